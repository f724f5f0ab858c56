"""What a consent covers, and whether a release or an output stays inside it.

This restates the rules of `access/` on purpose, so that the audit trusts none of the broker's code.
A check returns what is wrong, as the end of a sentence, or nothing.
"""

from contextlib import suppress
from typing import Any

import msgspec

from codraft_broker.audit.confirmation import Confirmation
from codraft_contracts import events as e
from codraft_contracts import sections
from codraft_contracts.canonical import canonical, sha256
from codraft_contracts.values import Execution, Fields, Mode, Snapshot

LAUNCH = ""

# A much faster encoder than `canonical`. It gives the same bytes for any text, and for most snapshots.
_quick = msgspec.json.Encoder(order="sorted").encode


class TurnHashes(msgspec.Struct, array_like=True):
    """Hashes: of the snapshot, of its sections if it is large enough to be cut, and of the message."""

    snapshot: str
    sections: dict[str, str] = {}
    message: str | None = None


class LiveConsent(msgspec.Struct, array_like=True):
    """What a `Started` or a `BridgeAttached` allows, and what has been given under it.

    Only an attachment has a `form`. It has a `session` if it is a walkthrough's of format 1.
    """

    generation: int
    recipient: Execution
    key_hash: str | None
    shared: frozenset[str]
    form: str | None = None
    session: str | None = None
    mode: Mode | None = None
    connected: bool = True
    confirmation: Confirmation = msgspec.field(default_factory=Confirmation)
    turns: dict[str, TurnHashes] = {}
    staged: dict[str, TurnHashes] = {}
    page_state: str | None = None
    releases: int = 0

    def stage(self, turn_id: str, snapshot: Snapshot) -> str | None:
        spelled = _quick(snapshot.fields)
        if sha256(spelled) != snapshot.hash and _hash(snapshot.fields) != snapshot.hash:
            return "holds a snapshot that does not have its hash"
        turn = TurnHashes(snapshot.hash)
        if turn_id == LAUNCH:
            self.turns[turn_id] = turn
        else:
            self.staged[turn_id] = turn
        if len(spelled) > sections.PART_BYTES:
            by_name = sections.pack("snapshot", sections.split(snapshot.fields))
            turn.sections = {name: _hash(section) for name, section in by_name.items()}
        return None

    def send(self, event: e.MessageSent) -> str | None:
        # An answer may go with the last snapshot that the person shared.
        turn = self.staged.pop(event.message_id, None) or next(reversed(self.turns.values()), None)
        if turn is None:
            return "is a message outside any Launch"
        self.turns[event.message_id] = TurnHashes(turn.snapshot, turn.sections, sha256(_quick(event.text)))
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
        if event.kind == "bridge_state" and self.mode == "patches":
            return "releases the page's state, under a Launch that was not a walkthrough"
        turn = self.turns.get(event.turn_id or LAUNCH)
        if turn is None:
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

    def covers(self, other: "LiveConsent") -> bool:
        return (self.recipient, self.key_hash) == (other.recipient, other.key_hash) and self.shared >= other.shared


def _is_context_of(turn: TurnHashes, event: e.Released) -> bool:
    if (section := event.detail.get("section")) is None:
        return event.hash == turn.snapshot
    if str(section).startswith("snapshot"):
        # `stage` hashes sections only for a large snapshot. An extreme form can split a small one, which is unchecked.
        return not turn.sections or turn.sections.get(section) == event.hash
    return not event.fields and event.hash == _hash(section)


def _hash(value: Any) -> str:
    with suppress(ValueError):
        return sha256(canonical(value))
    return ""
