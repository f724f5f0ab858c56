"""What the log holds. These shapes are stored for good: add optional fields and new events, and change nothing else.

An older version of the same format skips a field that it does not know. So a field that it would be wrong to skip
needs a new format. Keys and tokens are never here; their hashes are.
"""

from datetime import datetime
from typing import Any, Final, Literal

from msgspec import UNSET, UnsetType, field

from codraft_contracts import stored
from codraft_contracts.audiences import Audience
from codraft_contracts.inventory import Damage, Noted
from codraft_contracts.kept import AnyKept
from codraft_contracts.kept import ReleaseKind as ReleaseKind
from codraft_contracts.losses import Loss
from codraft_contracts.refusals import Refusal
from codraft_contracts.sign_ins import EndedSignIns
from codraft_contracts.users import DEFAULT_SITE, User
from codraft_contracts.values import (
    Address,
    BridgeAction,
    Execution,
    Failure,
    Fields,
    FileText,
    Identity,
    LookupFailure,
    LookupResult,
    Mode,
    Operation,
    Receipt,
    ResponseType,
    Settings,
    Snapshot,
    Usage,
    Wire,
)

FORMAT: Final = stored.FORMAT
# The rules that a session was made under. One of an older protocol stays readable, and going on takes a new one.
PROTOCOL: Final = 1

RetireReason = Literal["session", "user", "age"]
StopCause = Literal["person", "tab_gone", "driver", "unattended", "signed_out"]


class Event(Wire, tag_field="type", tag=True):
    pass


class Prepared(Event, omit_defaults=True):
    """`form_hash` names the `FormPinned` that holds the definition. One that is `from_page` may change later."""

    protocol: int
    session_id: str
    user: str
    identity: Identity
    form_id: str
    form_version: int
    form_hash: str
    execution: Execution
    idle_seconds: float
    site: str = DEFAULT_SITE
    from_page: bool = False
    address: Address | None = None

    @property
    def owner(self) -> User:
        return User(self.site, self.user)


class DefinitionChanged(Event, omit_defaults=True):
    """From here on the session is judged by the pinned form `form_hash`. The live generation goes on.

    `added` are the new units of consent, and `withdrawn` are those that leave the live generation's consent. `split`
    has each field in a list that now has a tick of its own, or is never shared, with the tick that covered it so far.
    """

    form_hash: str
    added: tuple[str, ...] = ()
    withdrawn: tuple[str, ...] = ()
    split: dict[str, str] = field(default_factory=dict)


class ExecutionSelected(Event):
    execution: Execution


class Started(Event):
    """The person's consent: `shared` may go to the holder of this key, until the generation stops.

    `broker` runs the driver; a paired agent has none. Only format 1 lacks `mode`.

    With `share_history`, an earlier generation's messages may go too, if every field that it could have known is in
    `shared` or `history_may_carry`. The latter are unticked fields, and take an outright `shareHistory: true`.
    Format 1 had no such test: `share_history` let all of them go.

    `lookups` are the scopes of the site's own data that the agent may have the page search.
    `scope` is the page's own name for the draft's record. Only a Launch to a paired agent has one.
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
    mode: Mode | None = None
    history_may_carry: tuple[str, ...] = ()
    lookups: tuple[str, ...] = ()
    scope: str | UnsetType = UNSET


class StartCancelled(Event):
    """A Stop overtook this Start."""

    request_id: str


class Stopped(Event):
    cause: StopCause
    failure: Failure | None = None


class Expired(Event):
    pass


class Ended(Event, omit_defaults=True):
    """The envelope's actor is the session's user or, with `by_operator`, the operator who ended it."""

    by_operator: bool = False


class SnapshotStaged(Event):
    """`unticked` are the fields of the Launch that the person had unticked by then."""

    message_id: str
    snapshot: Snapshot
    unticked: tuple[str, ...] = ()


class FileAttached(Event):
    """A file has been read. Its text goes to no agent until a message sends it."""

    file_id: str
    file: FileText


class SentFile(Wire):
    """Its text goes with `struck_lines` empty. They count from 1, through all of its pages."""

    file_id: str
    struck_lines: tuple[int, ...] = ()


class MessageSent(Event):
    """The person chose to send this text and these files after being told that they `may_carry` withheld fields."""

    message_id: str
    text: str
    in_reply_to: str | None = None
    may_carry: tuple[str, ...] = ()
    files: tuple[SentFile, ...] = ()


class ReceiptRecorded(Event):
    patch_id: str
    receipt: Receipt


class Released(Event):
    """Content is about to go to an agent. `hash` is the SHA-256 of its RFC 8785 form; `fields` had values in it.

    `turn_id` is the person's message that it belongs to, or none for the Launch. `detail` holds what the rest of
    the log cannot tell: a section's name, the messages in a history, a search and its results. A `page`
    release is of the `names` in its turn's `Snapshot.page`, and its `fields` are the ticks that those rest on.
    A `file` release is of the text that its turn sent of `fileId`, or of a `span` of that, in code points.
    A `context` that `namesUser` also held the session's user and the draft's scope.

    A history `may_carry` fields, named as in `fields`, that its messages from earlier generations could quote: those
    that were ticked then and are not now, and those that were released then and are not in the context beside it.
    A message `may_carry` what its `MessageSent` does. For any later history those fields count as ticked and released,
    and so do the fields that an agent has put a value into.
    """

    release_id: str
    kind: ReleaseKind
    generation: int
    recipient: Execution
    turn_id: str | None
    hash: str
    fields: tuple[str, ...] = ()
    detail: dict[str, Any] = field(default_factory=dict)
    may_carry: tuple[str, ...] = ()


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
    """`question_id` is the agent's name for it, which is `message_id` too unless that was taken.

    With `confirms_submit`, the text ends with the broker's own question, and a Yes to it allows one submit.
    """

    message_id: str
    question_id: str
    text: str
    response_type: ResponseType
    choices: list[str]
    provenance: Provenance
    confirms_submit: bool = False


class PatchProposed(Event):
    """`agent_patch_id` is the agent's name for it, which is `patch_id` too unless that was taken."""

    patch_id: str
    agent_patch_id: str
    base_revision: int
    base_hash: str
    operations: list[Operation]
    provenance: Provenance


class LookupRequested(Event):
    """The agent asks the person's page to search the site's own data. No answer is taken after `expires_at`."""

    lookup_id: str
    scope: str
    query: str
    expires_at: datetime
    provenance: Provenance


class LookupAnswered(Event):
    """The page's answer. The agent has it only once a `reference` release names this `lookup_id`."""

    lookup_id: str
    results: list[LookupResult]
    failure: LookupFailure | None = None


class ModelRequested(Event):
    """A hosted driver is about to send its model a request, whose body has this SHA-256. A retry has its own event."""

    generation: int
    recipient: Execution
    hash: str


class ModelAnswered(Event):
    """What an answer cost. It may be stored after its generation has ended."""

    generation: int
    recipient: Execution
    usage: Usage


class TurnAcknowledged(Event):
    message_id: str


class BridgeAttached(Event, omit_defaults=True):
    """Opens each `bridge` subject: `shared` may go to `recipient`, from `user`'s pages, until they disconnect it.

    The consent is the pairing of `key_hash` (under `recipient.model`) or, with no key, the user's own request. The
    subject takes the other `Bridge` events, `Released`, and `ReceiptRecorded` under a set's `request_id`.

    A walkthrough stores those events on its session's subject, where `Started` is the consent. Only in format 1 did
    it have a `bridge` subject, whose first event then names its `session_id` and `generation`.
    """

    user: str
    form_id: str
    form_version: int
    form_hash: str
    recipient: Execution
    key_hash: str | None
    session_id: str | None
    generation: int
    shared: tuple[str, ...]
    site: str = DEFAULT_SITE

    @property
    def owner(self) -> User:
        return User(self.site, self.user)


class BridgeRequested(Event):
    """An action for one `tab`, which does not start it after `expires_at`.

    A set has its `operation`, and in `base` names what the agent had last been shown of that field, if anything.
    On a `bridge` subject, `provenance.releases` counts the releases on that subject.
    """

    request_id: str
    action: BridgeAction
    tab: str
    provenance: Provenance
    expires_at: datetime | None = None
    operation: Operation | None = None
    base: str | None = None


class BridgeAnswered(Event):
    """A page's answer to a submit or a read. `fields` is the state that the `bridge_state` release beside it hashes.

    A submit's outcome is taken even after the consent has ended. A `bridge_outcome` release records who was told.
    """

    request_id: str
    refusal: Refusal | None = None
    fields: Fields | None = None


class BridgeDisconnected(Event):
    pass


class BridgeReconnected(Event):
    pass


class SubmitClaimed(Event, omit_defaults=True):
    """The one message of a `submit` subject: this user's request id belongs to that attachment, for good."""

    user: str
    attachment: str
    site: str = DEFAULT_SITE


class Retired(Event):
    """A tombstone: everything before it on its subject may be gone. It holds no content, and names no user."""

    reason: RetireReason = "session"
    form_id: str | None = None


class Erased(Event, omit_defaults=True):
    """A tombstone that keeps who released which fields to whom. It holds no content.

    Part 0 ends whatever is live, and keeps nothing yet. Further parts follow it for as long as there is `more`, and
    together they hold all that is `kept`. Only then may the messages before part 0 be gone. A `Retired` may follow.

    `last_used_at` is the time of the message before part 0. A walkthrough of format 1 was `part_of` a session.
    A claim has only part 0, which names no user.
    """

    reason: RetireReason = "session"
    part: int = 0
    more: bool = False
    user: str | None = None
    site: str = DEFAULT_SITE
    form_id: str | None = None
    part_of: str | None = None
    last_used_at: datetime | None = None
    kept: tuple[AnyKept, ...] = ()

    @property
    def owner(self) -> User | None:
        return None if self.user is None else User(self.site, self.user)


Tombstone = Retired | Erased
TOMBSTONES: Final = (Retired, Erased)


class SettingsSaved(Event):
    settings: Settings


class LossFound(Event):
    """The log was behind a signed checkpoint. The `SettingsSaved` beside this raises the fence."""

    loss: Loss


class RecordsNoted(Event):
    """These messages were in the records' stream. Unless an erasure's mark names one, it must stay there."""

    entries: tuple[Noted, ...]


class DamageCarried(Event):
    """Part of the list, `total` long, of what a store had lost when it was backed up."""

    total: int
    damage: tuple[Damage, ...]


class KeyIssued(Event, omit_defaults=True):
    """A `bridge` key acts in the tabs of its `owner`. Any other is owned by the operator who paired it, and takes the
    Launches of its `audience`, or with none stated those of the default site.

    It would be wrong to skip `audience`, so it is part of format 2, which the first release refuses whole.
    """

    key_hash: str
    owner: str
    bridge: str | None
    site: str = DEFAULT_SITE
    audience: Audience | None = None


class KeyRevoked(Event):
    pass


class SignedOut(Event, omit_defaults=True):
    """The user signed one browser out. `ended` is all of their sign-ins that no longer count."""

    user: str
    ended: EndedSignIns
    site: str = DEFAULT_SITE


class SignInsRevoked(Event, omit_defaults=True):
    """An operator signed the user out everywhere. `ended` is all of their sign-ins that no longer count."""

    user: str
    ended: EndedSignIns
    site: str = DEFAULT_SITE


class SignInsEndedAgain(Event):
    """The log had lost a user's sign-out or revocation. `ended` is from a checkpoint, which does not name the user."""

    ended: EndedSignIns


class FormPinned(Event):
    schema: dict[str, Any]


AnyEvent = (
    Prepared
    | DefinitionChanged
    | ExecutionSelected
    | Started
    | StartCancelled
    | Stopped
    | Expired
    | Ended
    | SnapshotStaged
    | FileAttached
    | MessageSent
    | ReceiptRecorded
    | Released
    | Replied
    | Asked
    | PatchProposed
    | LookupRequested
    | LookupAnswered
    | ModelRequested
    | ModelAnswered
    | TurnAcknowledged
    | BridgeAttached
    | BridgeRequested
    | BridgeAnswered
    | BridgeDisconnected
    | BridgeReconnected
    | SubmitClaimed
    | Retired
    | Erased
    | SettingsSaved
    | LossFound
    | RecordsNoted
    | DamageCarried
    | KeyIssued
    | KeyRevoked
    | SignedOut
    | SignInsRevoked
    | SignInsEndedAgain
    | FormPinned
)


class Actor(Wire, omit_defaults=True):
    kind: Literal["person", "agent", "system"]
    name: str
    site: str = DEFAULT_SITE

    @classmethod
    def of(cls, user: User) -> "Actor":
        return cls(kind="person", name=user.name, site=user.site)

    def __str__(self) -> str:
        return str(User(self.site, self.name))


class Envelope(Wire):
    """One stored message, for one command.

    `version` counts from 1 on each subject, and `prev` is the SHA-256 of the stored message before. `digest` is the
    hash of the command's content, where its id makes it repeatable. `basis` is the version of the settings that the
    command was checked against.

    A message's SHA-256 outlives it, so its random `salt` keeps anybody from testing a guess at its content. Format 1
    had none, so a tombstone has no `prev` after a message of that format.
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
    salt: str | None = None
