"""What a consent covers, and whether a release or an output stays inside it."""

import msgspec

from codraft_broker.audit.checks.confirmation import Confirmation
from codraft_broker.audit.checks.lookups import Lookups
from codraft_broker.audit.checks.receipts import Receipts
from codraft_contracts import events as e
from codraft_contracts.refusals import Refusal
from codraft_contracts.values import Execution, Mode

LAUNCH = ""


class Values(msgspec.Struct, array_like=True):
    """A snapshot, a section of one, or a page's state: its hash, and the fields that it holds."""

    hash: str
    fields: frozenset[str]


class Turn(msgspec.Struct, array_like=True):
    """Its snapshot, whole and in sections. `message` and `answer` are hashes: of its text, and of what a poll gives.

    `stored_as` is the key of the snapshot's content in `Content`, where a later check can need more than its hash.
    """

    snapshot: Values
    sections: dict[str, Values]
    message: str | None = None
    answer: str | None = None
    may_carry: tuple[str, ...] = ()
    stored_as: str | None = None


class LiveConsent(msgspec.Struct, array_like=True):
    """What a `Started` or a `BridgeAttached` allows, and what there is to release under it.

    `holder` is the actor of the agent's own messages in the log.

    Only an attachment has a `form`. It has a `session` if it is a walkthrough's of format 1. A Launch of format 1 has
    no `history_may_carry`: if it shared history, it shared all of it.
    """

    generation: int
    recipient: Execution
    key_hash: str | None
    holder: e.Actor
    shared: frozenset[str]
    form_hash: str
    form: str | None = None
    session: str | None = None
    mode: Mode | None = None
    shares_history: bool = False
    history_may_carry: frozenset[str] | None = None
    connected: bool = True
    confirmation: Confirmation = msgspec.field(default_factory=Confirmation)
    turns: dict[str, Turn] = {}
    staged: dict[str, Turn] = {}
    patches: Receipts = msgspec.field(default_factory=Receipts)
    sets: Receipts = msgspec.field(default_factory=Receipts)
    page_state: Values | None = None
    outcomes: dict[str, Refusal | None] = {}
    lookups: Lookups = msgspec.field(default_factory=Lookups)
    releases: int = 0
    form_is_from_page: bool = False
    was_redefined: bool = False

    @property
    def is_launched(self) -> bool:
        return self.form is None or self.session is not None

    def release(self, actor: e.Actor, event: e.Released) -> str | None:
        self.releases += 1
        if event.generation != self.generation:
            return f"is a release under generation {event.generation}, which is not the live one"
        if event.recipient != self.recipient:
            return "is a release to another recipient than the one consented to"
        if actor != self.holder:
            return "is a release taken by a caller that does not hold the live consent"
        if not self.shared.issuperset(event.fields):
            return f"releases {min(set(event.fields) - self.shared)!r}, which the person did not share"
        if self.form:
            is_of_the_bridge = event.kind in ("bridge_state", "bridge_outcome", "receipts")
            return None if is_of_the_bridge else "releases part of a conversation, where there is none"
        if event.kind == "bridge_state" and self.mode == "patches":
            return "releases the page's state, under a Launch that was not a walkthrough"
        if (event.turn_id or LAUNCH) not in self.turns:
            return "is a release for a turn that the person did not send"
        return None

    def produce(self, actor: e.Actor, provenance: e.Provenance) -> str | None:
        if provenance.generation != self.generation or provenance.producer != self.recipient or actor != self.holder:
            return "comes from an agent that does not hold the live consent"
        if provenance.releases != self.releases:
            return f"claims {provenance.releases} releases, where its generation had {self.releases}"
        return None

    def covers(self, other: "LiveConsent") -> bool:
        return (self.recipient, self.key_hash) == (other.recipient, other.key_hash) and self.shared >= other.shared
