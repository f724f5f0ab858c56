"""How one subject stands, from its first and its last message."""

import asyncio
from dataclasses import dataclass
from datetime import datetime

from codraft_broker.audit.kinds import split
from codraft_broker.log.chain import BrokenLog, NewerLog, unseal
from codraft_broker.log.stream import Stored, Stream
from codraft_contracts import events as e
from codraft_contracts.users import User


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

    @property
    def kind(self) -> str:
        return split(self.subject)[0]

    @property
    def name(self) -> str:
        return split(self.subject)[1]


async def inspect(log: Stream, subject: str) -> Target | None:
    """None if nothing is stored on it. Raises `NewerLog`."""
    first, head = await asyncio.gather(log.first(subject), log.head(subject))
    if first is None or head is None:
        return None
    oldest, newest = _readable(first), _readable(head)
    opening = oldest.events[0] if oldest else None
    owner, belongs_to = owner_named_by(opening), _belongs_to(opening)
    if newest is None:
        return Target(subject, first.sequence, owner=owner, belongs_to=belongs_to, is_damaged=True)
    last = newest.events[-1]
    if isinstance(last, e.Erased):
        is_unfinished = last.more or not isinstance(opening, e.Erased)
        owner, belongs_to = owner or last.owner, belongs_to or last.part_of
        return Target(
            subject, first.sequence, newest.version, owner, belongs_to, last.last_used_at, last, is_unfinished
        )
    if isinstance(last, e.Retired):
        is_unfinished = first.sequence < head.sequence
        return Target(subject, first.sequence, newest.version, owner, belongs_to, None, last, is_unfinished)
    is_bare = [type(event) for event in newest.events] == [e.BridgeAttached, e.BridgeDisconnected]
    return Target(subject, first.sequence, newest.version, owner, belongs_to, newest.at, is_only_a_disconnect=is_bare)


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


def _readable(stored: Stored) -> e.Envelope | None:
    try:
        envelope = unseal(stored)
    except NewerLog:
        raise
    except BrokenLog:
        return None
    return envelope if envelope.events else None
