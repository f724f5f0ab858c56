"""What a consent covers, and whether a release or an output stays inside it. No decider's code is trusted for that.

A check returns what is wrong, as the end of a sentence, or nothing.
"""

from contextlib import suppress
from typing import Any

import msgspec

from codraft_contracts import events as e
from codraft_contracts import sections
from codraft_contracts.canonical import canonical, sha256
from codraft_contracts.values import Execution, Fields, Snapshot

LAUNCH = ""

# The same bytes as RFC 8785 for text, and for most snapshots, in a small part of the time.
_quick = msgspec.json.Encoder(order="sorted").encode


class Turn(msgspec.Struct, array_like=True):
    """Hashes: of the snapshot, of its sections if it is large enough to be cut, and of the message."""

    snapshot: str
    sections: dict[str, str] = {}
    message: str | None = None


class Grant(msgspec.Struct, array_like=True):
    """A Launch, or a bridge attachment. That has the `form` that it drives, and in a walkthrough its `session`."""

    generation: int
    recipient: Execution
    key_hash: str | None
    shared: frozenset[str]
    form: str | None = None
    session: str | None = None
    connected: bool = True
    turns: dict[str, Turn] = {}
    staged: dict[str, Turn] = {}
    page_state: str | None = None
    releases: int = 0

    def stage(self, turn_id: str, snapshot: Snapshot) -> str | None:
        spelled = _quick(snapshot.fields)
        if sha256(spelled) != snapshot.hash and _hash(snapshot.fields) != snapshot.hash:
            return "holds a snapshot that does not have its hash"
        turn = (self.turns if turn_id == LAUNCH else self.staged)[turn_id] = Turn(snapshot.hash)
        if len(spelled) > sections.PART_BYTES:
            parts = sections.pack("snapshot", sections.split(snapshot.fields))
            turn.sections = {name: _hash(part) for name, part in parts.items()}
        return None

    def send(self, event: e.MessageSent) -> str | None:
        # An answer may go with the last snapshot that the person shared.
        if (turn := self.staged.pop(event.message_id, None) or next(reversed(self.turns.values()), None)) is None:
            return "is a message outside any Launch"
        self.turns[event.message_id] = Turn(turn.snapshot, turn.sections, sha256(_quick(event.text)))
        return None

    def page_answered(self, fields: Fields | None) -> None:
        self.page_state = None if fields is None else _hash(fields)

    def release(self, event: e.Released) -> str | None:
        self.releases += 1
        if event.generation != self.generation:
            return f"is a release under generation {event.generation}, which is not the live one"
        if event.recipient != self.recipient:
            return "is a release to another recipient than the one consented to"
        if not self.shared.issuperset(event.fields):
            return f"releases {min(set(event.fields) - self.shared)!r}, which the person did not share"
        if event.kind == "bridge_state" and event.hash != self.page_state:
            return "releases a state that is not the one the page answered with"
        if self.form:
            return None
        if (turn := self.turns.get(event.turn_id or LAUNCH)) is None:
            return "is a release for a turn that the person did not send"
        if event.kind == "context" and not _is_context_of(turn, event):
            return "releases a context that is not its turn's snapshot"
        if event.kind == "message" and event.hash != turn.message:
            return "releases a message that is not the one the person sent"
        return None

    def produce(self, provenance: e.Provenance) -> str | None:
        if provenance.generation != self.generation or provenance.producer != self.recipient:
            return "comes from an agent that does not hold the live consent"
        if provenance.releases != self.releases:
            return f"claims {provenance.releases} releases, where its generation had {self.releases}"
        return None

    def covers(self, other: "Grant") -> bool:
        return (self.recipient, self.key_hash) == (other.recipient, other.key_hash) and self.shared >= other.shared


def _is_context_of(turn: Turn, event: e.Released) -> bool:
    if (section := event.detail.get("section")) is None:
        return event.hash == turn.snapshot
    if str(section).startswith("snapshot"):
        # Under the size at which `stage` hashes sections, only an extreme form leaves no room for the whole snapshot.
        return not turn.sections or turn.sections.get(section) == event.hash
    return not event.fields and event.hash == _hash(section)


def _hash(value: Any) -> str:
    with suppress(ValueError):
        return sha256(canonical(value))
    return ""
