"""What the log holds. These shapes are stored for good: add optional fields and new events, and change nothing else.

Keys and tokens are never here; their hashes are.
"""

from datetime import datetime
from typing import Any, Final, Literal

from msgspec import field

from codraft_contracts.values import (
    Execution,
    Failure,
    Identity,
    Operation,
    Receipt,
    ResponseType,
    Settings,
    Snapshot,
    Wire,
)

FORMAT: Final = 1
# The rules that a session was made under. One of an older protocol stays readable, and going on takes a new one.
PROTOCOL: Final = 1

ReleaseKind = Literal["context", "history", "receipts", "message", "answer", "reference", "bridge_state"]
StopCause = Literal["person", "tab_gone", "driver"]


class Event(Wire, tag_field="type", tag=True):
    pass


class Prepared(Event):
    """`form_hash` names the `FormPinned` that holds the definition."""

    protocol: int
    session_id: str
    user: str
    identity: Identity
    form_id: str
    form_version: int
    form_hash: str
    execution: Execution
    idle_seconds: float


class ExecutionSelected(Event):
    execution: Execution


class Started(Event):
    """The person's consent: `shared` may go to the holder of this key, until the generation stops.

    `broker` runs the driver; a paired agent has none.
    """

    generation: int
    request_id: str
    execution: Execution
    key_hash: str
    broker: str | None
    shared: tuple[str, ...]
    share_history: bool
    snapshot: Snapshot
    time_zone: str
    locale: str | None


class StartCancelled(Event):
    """A Stop overtook this Start."""

    request_id: str


class Stopped(Event):
    cause: StopCause
    failure: Failure | None = None


class Expired(Event):
    pass


class Ended(Event):
    pass


class SnapshotStaged(Event):
    message_id: str
    snapshot: Snapshot


class MessageSent(Event):
    message_id: str
    text: str
    in_reply_to: str | None = None


class ReceiptRecorded(Event):
    patch_id: str
    receipt: Receipt


class Released(Event):
    """Content is about to go to an agent. `hash` is the SHA-256 of its RFC 8785 form; `fields` had values in it.

    `turn_id` is the person's message that it belongs to, or none for the Launch. `detail` holds what the rest of
    the log cannot tell: a section's name, the messages in a history, a search and its results.
    """

    release_id: str
    kind: ReleaseKind
    generation: int
    recipient: Execution
    turn_id: str | None
    hash: str
    fields: tuple[str, ...] = ()
    detail: dict[str, Any] = field(default_factory=dict)


class Provenance(Wire):
    """Who produced an output. It had been given the first `releases` releases of its generation, in log order."""

    producer: Execution
    generation: int
    turn_id: str | None
    releases: int


class Replied(Event):
    message_id: str
    text: str
    provenance: Provenance


class Asked(Event):
    """`question_id` is the agent's name for it, which is `message_id` too unless that was taken."""

    message_id: str
    question_id: str
    text: str
    response_type: ResponseType
    choices: list[str]
    provenance: Provenance


class PatchProposed(Event):
    """`agent_patch_id` is the agent's name for it, which is `patch_id` too unless that was taken."""

    patch_id: str
    agent_patch_id: str
    base_revision: int
    base_hash: str
    operations: list[Operation]
    provenance: Provenance


class TurnAcknowledged(Event):
    message_id: str


class Retired(Event):
    """A tombstone: everything before it on its subject may be gone."""


class SettingsSaved(Event):
    settings: Settings


class KeyIssued(Event):
    key_hash: str
    owner: str
    bridge: str | None


class KeyRevoked(Event):
    pass


class FormPinned(Event):
    schema: dict[str, Any]


AnyEvent = (
    Prepared
    | ExecutionSelected
    | Started
    | StartCancelled
    | Stopped
    | Expired
    | Ended
    | SnapshotStaged
    | MessageSent
    | ReceiptRecorded
    | Released
    | Replied
    | Asked
    | PatchProposed
    | TurnAcknowledged
    | Retired
    | SettingsSaved
    | KeyIssued
    | KeyRevoked
    | FormPinned
)


class Actor(Wire):
    kind: Literal["person", "agent", "system"]
    name: str


class Envelope(Wire):
    """One stored message, for one command.

    `version` counts from 1 on each subject, and `prev` is the SHA-256 of the stored message before. `digest` is the
    hash of the command's content, where its id makes it repeatable. `basis` is the version of the settings that the
    command was checked against.
    """

    format: int
    version: int
    command: str
    digest: str | None
    at: datetime
    actor: Actor
    basis: int | None
    prev: str | None
    events: list[AnyEvent]
