"""Which message may become its subject's checkpointed head. No I/O.

Only one that continues the signed chain may, so a rewritten chain is not signed. A tombstone lets messages be absent,
so a broker never signs one that it has merely heard.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from codraft_broker.audit.kinds import split
from codraft_broker.checkpoints.journal import Head
from codraft_broker.log.stream import Stored
from codraft_contracts import events as e
from codraft_contracts.canonical import sha256
from codraft_contracts.sign_ins import EndedSignIns
from codraft_contracts.stored import UNREADABLE
from codraft_contracts.values import Settings

# These kinds of subject hold revocations and opt-outs, so their next message must always be fit to sign.
GATES = ("settings", "agent", "user")
NO_HEAD = Head(0, "")
_TOMBSTONES = {kind.__name__ for kind in e.TOMBSTONES}


class _Event(msgspec.Struct, rename="camel"):
    """The parts of any event that a checkpoint depends on. The rest, such as a snapshot, is not decoded."""

    type: str
    settings: dict[str, object] | None = None
    ended: dict[str, object] | None = None
    key_hash: str | None = None
    part: int = 0
    more: bool = False


class Outline(msgspec.Struct):
    """A message without its content. `hash` and `sequence` are filled in after decoding."""

    version: int
    prev: str | None
    events: list[_Event]
    salt: str | None = None
    hash: str = ""
    sequence: int = 0

    @property
    def is_tombstone(self) -> bool:
        return any(event.type in _TOMBSTONES for event in self.events)


class Linked(NamedTuple):
    """The heads that have moved, and the subjects on which a message contradicts the head or does not continue it."""

    heads: dict[str, Head]
    suspects: set[str]


_decode = msgspec.json.Decoder(Outline).decode


def is_gate(subject: str) -> bool:
    return split(subject)[0] in GATES


def outline(stored: Stored) -> Outline | None:
    try:
        message = _decode(stored.data)
    except UNREADABLE:
        return None
    message.hash, message.sequence = sha256(stored.data), stored.sequence
    return message


def continues(head: Head, message: Outline) -> bool:
    # A tombstone does not name a message of format 1, whose content could be guessed from its hash.
    is_unnamed = message.prev is None and message.is_tombstone
    return message.version == head.version + 1 and (message.prev == (head.hash or None) or is_unnamed)


def link(messages: Iterable[Stored], head_of: Callable[[str], Head | None], *, trusted: bool = False) -> Linked:
    """`trusted` takes each subject's messages as they are, with their gaps and their tombstones."""
    linked, known = Linked({}, set()), dict[str, Head]()
    for stored in messages:
        subject, message = stored.subject, outline(stored)
        if message is None:
            continue
        if subject not in known:
            signed = head_of(subject)
            known[subject] = signed if signed and not signed.lost else NO_HEAD
        head = known[subject]
        if message.version <= head.version:
            if message.version == head.version and message.hash != head.hash:
                linked.suspects.add(subject)
        elif trusted or (continues(head, message) and not message.is_tombstone):
            known[subject] = linked.heads[subject] = advance(head, message)
        elif head is NO_HEAD and is_gate(subject) and not message.is_tombstone:
            # Its start is missing, but nothing of it was signed that this could contradict.
            known[subject] = linked.heads[subject] = advance(head, message)
        elif not message.is_tombstone:
            linked.suspects.add(subject)
    return linked


def with_tombstones(signed: Head | None, found: list[Outline], *, is_own: bool) -> Head | None:
    """The head once a subject's tombstones are signed. None if they may not be, because they hide messages already."""
    head = signed if signed and not signed.lost else NO_HEAD
    if not found or not found[-1].is_tombstone:
        return None
    kept = {message.version for message in found if message.version >= head.kept_from}
    if not is_own and len(kept) <= found[-1].version - head.kept_from:
        return None
    return as_found(head, found)


def as_found(head: Head, found: list[Outline]) -> Head:
    for message in found:
        if message.version > head.version:
            head = advance(head, message)
    return head


def advance(head: Head, message: Outline) -> Head:
    if message.is_tombstone:
        last = message.events[-1]
        # An erasure comes in parts, and nothing may go until the last of them is stored.
        kept_from = head.kept_from if last.more else message.version - last.part
        return replace(head, version=message.version, hash=message.hash, kept_from=kept_from)
    head = replace(head, version=message.version, hash=message.hash, unsalted=head.unsalted or not message.salt)
    for event in message.events:
        head = _noting(head, event)
    return head


def _noting(head: Head, event: _Event) -> Head:
    if event.type == e.SettingsSaved.__name__:
        return replace(head, settings=_switches(event.settings or {}))
    if event.ended is not None:
        try:
            return replace(head, sign_ins=msgspec.convert(event.ended, EndedSignIns))
        except msgspec.ValidationError:
            return head
    if event.type == e.BridgeAttached.__name__:
        return replace(head, key_hash=event.key_hash)
    if event.type in (e.BridgeDisconnected.__name__, e.BridgeReconnected.__name__):
        return replace(head, disconnected=event.type == e.BridgeDisconnected.__name__)
    return head


def _switches(settings: dict[str, object]) -> Settings:
    return Settings(assistance=settings.get("assistance") is True, read_only=settings.get("readOnly") is True)
