"""The hash chain, with no I/O. Each message names the one before it, and folding fails closed where that is untrue."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Generic, TypeVar

import msgspec

from codraft_broker.log import digests
from codraft_broker.log.stream import Stored
from codraft_contracts import subjects
from codraft_contracts.canonical import sha256
from codraft_contracts.events import FORMAT, Actor, AnyEvent, Envelope, Retired
from codraft_contracts.refusals import LOG_BROKEN, STORED_BY_NEWER
from codraft_contracts.stored import UNREADABLE, NewerFormat, StoredDecoder

S = TypeVar("S")

_decode = StoredDecoder(Envelope).decode


class BrokenLog(Exception):
    """A stored message cannot be read, or does not follow from the one before."""

    refusal = LOG_BROKEN


class NewerLog(BrokenLog):
    """A stored message is of a format that only a later version can read. Nothing is damaged."""

    refusal = STORED_BY_NEWER


@dataclass(frozen=True)
class Aggregate(Generic[S]):
    """One kind of subject. With `from_head`, every message holds the whole state, so only the last is loaded."""

    kind: str
    initial: S
    fold: Callable[[S, Envelope], S]
    from_head: bool = False

    def subject(self, name: str) -> str:
        return f"{subjects.LOG}.{self.kind}.{name}"


@dataclass(frozen=True, slots=True)
class Folded(Generic[S]):
    """The state after the message with this `version` on its subject, `sequence` in the stream, and `hash`."""

    aggregate: Aggregate[S]
    state: S
    version: int = 0
    sequence: int = 0
    hash: str | None = None


@dataclass(frozen=True, slots=True)
class Stamp:
    """What an envelope says about the command that caused it. `content` is what `digest` is of, and is not stored."""

    command: str
    actor: Actor
    digest: str | None = None
    basis: int | None = None
    content: object = field(default=None, repr=False)

    def has_digest(self, stored_digest: str) -> bool:
        """Whether this is the command that was stored with that digest, in any format."""
        return stored_digest == self.digest or stored_digest == digests.format_1_digest(self.content)


def seal(known: Folded[S], stamp: Stamp, at: datetime, events: list[AnyEvent]) -> bytes:
    envelope = Envelope(
        format=FORMAT,
        version=known.version + 1,
        command=stamp.command,
        digest=stamp.digest,
        at=at,
        actor=stamp.actor,
        basis=stamp.basis,
        prev=known.hash,
        events=events,
    )
    return msgspec.json.encode(envelope)


def unseal(stored: Stored) -> Envelope:
    try:
        return _decode(stored.data)
    except NewerFormat as newer:
        raise NewerLog(f"Message {stored.sequence} on {stored.subject} {newer}") from None
    except UNREADABLE as error:
        raise BrokenLog(f"Message {stored.sequence} on {stored.subject} cannot be read.") from error


def follows(known: Folded[S], envelope: Envelope) -> bool:
    if known.aggregate.from_head or any(isinstance(event, Retired) for event in envelope.events):
        return envelope.version > known.version
    return envelope.version == known.version + 1 and envelope.prev == known.hash


def advance(known: Folded[S], stored: Stored, envelope: Envelope) -> Folded[S]:
    if not follows(known, envelope):
        raise BrokenLog(f"Message {stored.sequence} on {stored.subject} does not follow version {known.version}.")
    state = known.aggregate.fold(known.state, envelope)
    return Folded(known.aggregate, state, envelope.version, stored.sequence, sha256(stored.data))
