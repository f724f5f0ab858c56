"""The hash chain, with no I/O. Each message names the one before it, and folding fails closed where that is untrue."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from secrets import token_hex
from typing import Generic, TypeVar

import msgspec

from codraft_broker.log import digests
from codraft_broker.log.memory import memory_of
from codraft_broker.log.stream import Stored
from codraft_contracts import subjects
from codraft_contracts.canonical import sha256
from codraft_contracts.events import FORMAT, TOMBSTONES, Actor, AnyEvent, Envelope
from codraft_contracts.refusals import LOG_BROKEN, STORED_BY_NEWER
from codraft_contracts.stored import UNREADABLE, NewerFormat, StoredDecoder
from codraft_contracts.users import User

S = TypeVar("S")

SEQUENCE_BYTES = 8
SALT_BYTES = 16

_decode = StoredDecoder(Envelope).decode


class BrokenLog(Exception):
    """A stored message cannot be read, or does not follow from the one before."""

    refusal = LOG_BROKEN


class NewerLog(BrokenLog):
    """A stored message is of a format that only a later version can read. Nothing is damaged."""

    refusal = STORED_BY_NEWER


def _all_of_it(_: Envelope, data: bytes) -> int:
    return memory_of(data)


@dataclass(frozen=True)
class Aggregate(Generic[S]):
    """One kind of subject. With `from_head`, every message holds the whole state, so only the last is loaded.

    `owner` is the user whose data a state is. For a cache, `kept_bytes` estimates the memory that a message adds to the
    state for good, and `held_bytes` that of whatever a state holds only for a while.
    """

    kind: str
    initial: S
    fold: Callable[[S, Envelope], S]
    from_head: bool = False
    owner: Callable[[S], User | None] = lambda _: None
    kept_bytes: Callable[[Envelope, bytes], int] = _all_of_it
    held_bytes: Callable[[S], int] = lambda _: 0

    def subject(self, name: str) -> str:
        return f"{subjects.LOG}.{self.kind}.{name}"


@dataclass(frozen=True, slots=True)
class Folded(Generic[S]):
    """The state after the message with this `version` on its subject, `sequence` in the stream, and `hash`.

    `sequences` packs the sequence of each message that the state is made from, so that one can be read again.
    """

    aggregate: Aggregate[S]
    state: S
    version: int = 0
    sequence: int = 0
    hash: str | None = None
    sequences: bytes = field(default=b"", repr=False)
    kept_bytes: int = 0
    is_salted: bool = False

    @property
    def owner(self) -> User | None:
        return self.aggregate.owner(self.state)

    @property
    def held_bytes(self) -> int:
        return self.aggregate.held_bytes(self.state)

    @property
    def size_bytes(self) -> int:
        """An estimate of its memory."""
        return self.kept_bytes + self.held_bytes

    @property
    def message_count(self) -> int:
        return len(self.sequences) // SEQUENCE_BYTES

    def sequence_of(self, version: int) -> int | None:
        """None for a message that this state is not made from."""
        start = (self.message_count - 1 - (self.version - version)) * SEQUENCE_BYTES
        is_known = 0 <= start < len(self.sequences)
        return int.from_bytes(self.sequences[start : start + SEQUENCE_BYTES]) if is_known else None

    def stored_at(self, sequence: int) -> "Folded[S]":
        """For a state whose last message was folded before it had a sequence."""
        sequences = self.sequences[:-SEQUENCE_BYTES] + sequence.to_bytes(SEQUENCE_BYTES)
        return replace(self, sequence=sequence, sequences=sequences)


@dataclass(frozen=True, slots=True)
class Stamp:
    """What an envelope says about the command that caused it. `content` is what `digest` is of.

    A definition from a page is `charged_to` the user who sent it, and the command that names it `follows_pin`. These
    two and `content` are not stored.
    """

    command: str
    actor: Actor
    digest: str | None = None
    basis: int | None = None
    content: object = field(default=None, repr=False)
    charged_to: User | None = None
    follows_pin: bool = False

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
        prev=known.hash if known.is_salted or not isinstance(events[0], TOMBSTONES) else None,
        events=events,
        salt=token_hex(SALT_BYTES),
    )
    return msgspec.json.encode(envelope)


def unseal(stored: Stored) -> Envelope:
    try:
        return _decode(stored.data)
    except NewerFormat as newer:
        raise NewerLog(f"Message {stored.sequence} on {stored.subject} {newer}") from None
    except UNREADABLE as error:
        raise BrokenLog(f"Message {stored.sequence} on {stored.subject} cannot be read.") from error


def _starts_afresh(aggregate: Aggregate[S], envelope: Envelope) -> bool:
    return aggregate.from_head or any(isinstance(event, TOMBSTONES) for event in envelope.events)


def follows(known: Folded[S], envelope: Envelope) -> bool:
    if _starts_afresh(known.aggregate, envelope):
        return envelope.version > known.version
    return envelope.version == known.version + 1 and envelope.prev == known.hash


def advance(known: Folded[S], stored: Stored, envelope: Envelope) -> Folded[S]:
    if not follows(known, envelope):
        raise BrokenLog(f"Message {stored.sequence} on {stored.subject} does not follow version {known.version}.")
    aggregate = known.aggregate
    state = aggregate.fold(known.state, envelope)
    sequences, kept_bytes = stored.sequence.to_bytes(SEQUENCE_BYTES), aggregate.kept_bytes(envelope, stored.data)
    if not _starts_afresh(aggregate, envelope):
        sequences, kept_bytes = known.sequences + sequences, known.kept_bytes + kept_bytes
    own_hash, is_salted = sha256(stored.data), envelope.salt is not None
    return Folded(aggregate, state, envelope.version, stored.sequence, own_hash, sequences, kept_bytes, is_salted)
