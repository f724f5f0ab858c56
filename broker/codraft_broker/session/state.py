"""What a session's events add up to. Nothing here is ever changed in place, so an old state stays true.

All that an agent may do hangs off `Session.launch`. Dropping that one value is what ends a generation.
"""

from datetime import datetime, timedelta
from typing import NamedTuple

import msgspec

from codraft_broker.bridge.state import Attachment
from codraft_contracts.events import (
    BridgeAttached,
    LookupAnswered,
    LookupRequested,
    Prepared,
    Released,
    SentFile,
    SnapshotStaged,
    Started,
)
from codraft_contracts.values import Execution, Failure, FileText, Phase, Snapshot
from codraft_contracts.views import MessageView, PatchView


class Seen(NamedTuple):
    digest: str
    version: int


class Exposure(NamedTuple):
    """The fields that a generation `could_know`, and those that it was `given`, through history too.

    `written` has the path of each value that it put into the form, with `*` for a position in a list.
    """

    could_know: frozenset[str]
    given: frozenset[str] = frozenset()
    written: frozenset[tuple[str, ...]] = frozenset()


class SnapshotInLog(Snapshot, kw_only=True):
    """Stands for a snapshot whose fields and page the state has let go of. They are in the log at this `version`."""

    version: int


class HeldSnapshot(NamedTuple):
    """A staged snapshot that the state still has whole."""

    snapshot: Snapshot
    version: int
    size_bytes: int


class Turn(msgspec.Struct, frozen=True):
    """One message of the person's, and the agent's answer to it. The Launch counts as turn 0, with no message id.

    The agent has `received` the message, `consumed` its context, and proposed this many `patches`.
    """

    number: int
    message_id: str | None
    snapshot: Snapshot
    received: bool = False
    consumed: bool = False
    patches: int = 0
    # The fields of the Launch that had been unticked when the snapshot was taken.
    unticked: tuple[str, ...] = ()
    # The withheld fields that the person was warned of, and sent the message all the same.
    may_carry: tuple[str, ...] = ()
    files: tuple[SentFile, ...] = ()


class Lookup(NamedTuple):
    requested: LookupRequested
    answered: LookupAnswered | None = None


class Launch(msgspec.Struct, frozen=True):
    """The live generation. `started` is its consent as it stands: a later definition may withdraw ticks."""

    started: Started
    at: datetime
    turns: dict[str | None, Turn]
    # The turn that the agent last received, and those that it has yet to acknowledge.
    current: str | None = None
    queue: tuple[str, ...] = ()
    awaiting_agent: bool = True
    staged: dict[str, SnapshotStaged] = {}
    held: tuple[HeldSnapshot, ...] = ()
    held_bytes: int = 0
    releases: dict[str, Released] = {}
    lookups: dict[str, Lookup] = {}
    # The agent's own ids for its questions and patches, each with the id that the session stores it under.
    questions: dict[str, str] = {}
    patches: dict[str, str] = {}
    # Message ids: of each answered question with its answer, and of the question that has no answer yet.
    answers: dict[str, str] = {}
    pending_question: str | None = None
    # Message ids: of the last question before a submit, and of the Yes to it while that still allows one.
    submit_question: str | None = None
    yes: str | None = None
    disconnect_count: int = 0
    files_attached: int = 0

    @property
    def generation(self) -> int:
        return self.started.generation


class Session(msgspec.Struct, frozen=True):
    """`version` and `at` are those of the last stored message."""

    prepared: Prepared
    version: int
    at: datetime
    phase: Phase
    execution: Execution
    control_revision: int = 0
    launch: Launch | None = None
    failure: Failure | None = None
    ended_by_operator: bool = False
    # The key and the exposure of each generation there has been.
    key_hashes: dict[int, str] = {}
    exposures: dict[int, Exposure] = {}
    cancelled_starts: frozenset[str] = frozenset()
    messages: dict[str, MessageView] = {}
    patches: dict[str, PatchView] = {}
    files: dict[str, FileText] = {}
    # The version at which a message or a patch was last changed, where that is not its own.
    revised_messages: dict[str, int] = {}
    revised_patches: dict[str, int] = {}
    # The commands that have been stored, by id.
    seen: dict[str, Seen] = {}
    # Each walkthrough's actions, by generation. They outlast it, because the page may report on them later.
    attachments: dict[int, Attachment] = {}
    # A walkthrough of format 1 kept its actions on another subject, so `attachments` may lack some.
    has_format_1_launch: bool = False
    # How often the page has changed the definition, and the hash of the last one that it gave.
    definition_changes: int = 0
    changed_form_hash: str | None = None

    @property
    def form_hash(self) -> str:
        """Of the definition that is in force."""
        return self.changed_form_hash or self.prepared.form_hash

    @property
    def is_disconnected(self) -> bool:
        attachment = self.attachments.get(self.launch.generation) if self.launch else None
        return attachment is not None and not attachment.connected

    def generation_of(self, key_hash: str) -> int | None:
        return next((generation for generation, its_hash in self.key_hashes.items() if its_hash == key_hash), None)

    def attachment_of(self, launch: Launch) -> Attachment:
        """A walkthrough stores no `BridgeAttached`. All that one would say follows from its Launch."""
        if attachment := self.attachments.get(launch.generation):
            return attachment
        attached = BridgeAttached(
            user=self.prepared.user,
            site=self.prepared.site,
            form_id=self.prepared.form_id,
            form_version=self.prepared.form_version,
            form_hash=self.prepared.form_hash,
            recipient=launch.started.execution,
            key_hash=launch.started.key_hash,
            session_id=self.prepared.session_id,
            generation=launch.generation,
            shared=launch.started.shared,
        )
        return Attachment(attached)

    def expires_at(self) -> datetime:
        return self.at + timedelta(seconds=self.prepared.idle_seconds)
