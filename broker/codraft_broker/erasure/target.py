"""How one subject stands, from its first and its last message."""

import asyncio
from dataclasses import dataclass, replace
from datetime import datetime

from codraft_broker.audit.kinds import CLAIM, split, subject_of
from codraft_broker.bridge.location import locate
from codraft_broker.log.chain import BrokenLog, NewerLog, unseal
from codraft_broker.log.stream import Stored, Stream
from codraft_contracts import events as e
from codraft_contracts.users import User
from codraft_contracts.values import Address


@dataclass(frozen=True)
class Target:
    """`tombstone` is its last message, if that is one. It `is_unfinished` while anything before that is still stored.

    `belongs_to` is the session of a walkthrough of format 1, or the attachment of a claim. One that
    `is_only_a_disconnect` was stored to keep an agent disconnected, and has never had content. If it `is_damaged`, its
    last message cannot be read.
    """

    subject: str
    first_sequence: int
    version: int = 0
    owner: User | None = None
    belongs_to: str | None = None
    last_used_at: datetime | None = None
    tombstone: e.Tombstone | None = None
    is_unfinished: bool = False
    is_only_a_disconnect: bool = False
    is_damaged: bool = False
    address: Address | None = None

    @property
    def kind(self) -> str:
        return split(self.subject)[0]

    @property
    def name(self) -> str:
        return split(self.subject)[1]

    @property
    def holder(self) -> str | None:
        """The subject that it `belongs_to`."""
        if self.belongs_to is None:
            return None
        return locate(self.belongs_to).subject if self.kind == CLAIM else subject_of("session", self.belongs_to)

    def may_belong_to(self, user: User) -> bool:
        """For one that the index lists as this user's. A damaged one may no longer say whose it is."""
        return self.owner == user or (self.owner is None and self.tombstone is None)


async def inspect(log: Stream, subject: str) -> Target | None:
    """None if nothing is stored on it. Raises `NewerLog`."""
    first, head = await asyncio.gather(log.first(subject), log.head(subject))
    if first is None:
        return None
    # A subject may have been opened between the two reads. Otherwise its last message fails its checksum.
    head = head or await log.head(subject)
    oldest, newest = readable(first), readable(head) if head else None
    opening = oldest.events[0] if oldest else None
    begun = Target(
        subject,
        first.sequence,
        version=newest.version if newest else 0,
        owner=owner_named_by(opening),
        belongs_to=_belongs_to(opening),
        address=opening.address if isinstance(opening, e.Prepared) else None,
    )
    if head is None or newest is None:
        return replace(begun, is_damaged=True)
    match newest.events:
        case [*_, e.Erased() as last]:
            return replace(
                begun,
                owner=begun.owner or last.owner,
                belongs_to=begun.belongs_to or last.part_of,
                last_used_at=last.last_used_at,
                tombstone=last,
                is_unfinished=last.more or not isinstance(opening, e.Erased),
            )
        case [*_, e.Retired() as retired]:
            return replace(begun, tombstone=retired, is_unfinished=first.sequence < head.sequence)
        case [e.BridgeAttached(), e.BridgeDisconnected()]:
            return replace(begun, last_used_at=newest.at, is_only_a_disconnect=True)
    return replace(begun, last_used_at=newest.at)


def owner_named_by(event: e.AnyEvent | None) -> User | None:
    if isinstance(event, e.SubmitClaimed):
        return User(event.site, event.user)
    return event.owner if isinstance(event, e.Prepared | e.BridgeAttached | e.Erased) else None


def _belongs_to(event: e.AnyEvent | None) -> str | None:
    match event:
        case e.BridgeAttached():
            return event.session_id
        case e.SubmitClaimed():
            return event.attachment
        case e.Erased():
            return event.part_of
    return None


def readable(stored: Stored) -> e.Envelope | None:
    """None for a damaged message. Raises `NewerLog`."""
    try:
        envelope = unseal(stored)
    except NewerLog:
        raise
    except BrokenLog:
        return None
    return envelope if envelope.events else None
