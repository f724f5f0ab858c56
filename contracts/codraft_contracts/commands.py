"""What the dashboard, the gateway and the command line ask of the broker."""

from datetime import datetime
from typing import Any, dataclass_transform

import msgspec

from codraft_contracts import bodies
from codraft_contracts.bridge import Interact, Postback
from codraft_contracts.events import RetireReason
from codraft_contracts.inventory import Noted
from codraft_contracts.refusals import Refusal
from codraft_contracts.tools import AssistanceTool
from codraft_contracts.users import DEFAULT_SITE, User
from codraft_contracts.values import FileText, Id, Person


@dataclass_transform(frozen_default=True)
class Command(msgspec.Struct, frozen=True, tag=True, tag_field="command"):
    pass


class OnSession(Command):
    person: Person
    session_id: Id


class Prepare(OnSession):
    body: bodies.Prepare


class ChangeDefinition(OnSession):
    body: bodies.ChangeDefinition


class SelectExecution(OnSession):
    body: bodies.SelectExecution


class Start(OnSession):
    """`from_tab` is a Launch pressed in a browser, which is stopped once its tab has gone."""

    body: bodies.Start
    from_tab: bool = False


class StageSnapshot(OnSession):
    body: bodies.StageSnapshot


class AttachFile(OnSession):
    """A dashboard has read this from the person's upload."""

    body: FileText


class SendMessage(OnSession):
    body: bodies.SendMessage


class RecordReceipt(OnSession):
    body: bodies.RecordReceipt


class AnswerLookup(OnSession):
    body: bodies.AnswerLookup


class Stop(OnSession):
    body: bodies.Stop


class End(OnSession):
    body: bodies.End


class Abandon(Command):
    """No tab has followed this session since `last_seen`."""

    session_id: Id
    last_seen: datetime


class ListTabLaunches(Command):
    pass


class ListHostedLaunches(Command):
    """Answers with the sessions that may have a hosted Launch."""


class StopIfUnattended(Command):
    """No tab follows this session. Stop its hosted Launch, if nothing has been stored there for `seconds`."""

    session_id: Id
    seconds: float


class FreeAPlace(Command):
    """No tab follows these sessions. Stop the hosted Launch that has been quiet for longest, if that is `seconds`."""

    session_ids: list[Id]
    seconds: float


class ListModels(Command):
    """Those on offer to `person`. With none, those on offer to every user of the default site."""

    person: Person | None = None


class ReadDefaultModel(Command):
    """What this person's new session would open with."""

    person: Person


class ChangeSettings(Command):
    person: Person
    body: bodies.ChangeSettings


class LiftFence(Command):
    person: Person


class AddAgent(Command):
    person: Person
    body: bodies.AddAgent


class RevokeAgent(Command):
    person: Person
    name: Id


class ListAgents(Command):
    person: Person


class EndSession(Command):
    """An operator's End of anybody's session. With `owner`, a session of any other user's is not found."""

    person: Person
    session_id: Id
    owner: User | None = None


class Retire(Command):
    """Answers with the tombstone's sequence; or 0, if there is nothing to retire or it has moved past `version`."""

    person: Person
    kind: Id
    name: Id
    reason: RetireReason
    version: int | None = None
    is_scheduled: bool = False
    allow_damage: bool = False


class Erase(Command):
    """Stores every part of an erasure that is missing, and answers as `Retire` does. It overwrites nothing."""

    person: Person
    kind: Id
    name: Id
    reason: RetireReason
    version: int | None = None
    is_scheduled: bool = False


class EraseAndOverwrite(Command):
    """The whole of an erasure, by a broker that may overwrite. Answers with an `ErasureReport`."""

    person: Person
    body: bodies.EraseBody


class ListOwned(Command):
    """The subjects that may be this user's, in order, from after this one."""

    person: Person
    user: User
    after: str = ""


class SignOut(Command):
    """Ends the person's cookie that was signed at this time, in microseconds."""

    person: Person
    cookie_signed: int


class RevokeSignIns(Command):
    person: Person
    body: bodies.RevokeSignIns


class StopSignedOut(Command):
    """This generation's Start was let in before its user was signed out, and may have been stored only after."""

    session_id: Id
    generation: int


class StoredBytes(msgspec.Struct, frozen=True):
    """What one user has stored in the log and in the records, each counted up to a sequence of its stream."""

    log_bytes: int = 0
    log_through: int = 0
    record_bytes: int = 0
    records_through: int = 0

    @property
    def total(self) -> int:
        return self.log_bytes + self.record_bytes


class NoteRecords(Command):
    """Adds to the records' inventory, unless its last version is no longer `after_version`."""

    after_version: int
    entries: tuple[Noted, ...]


class CountRecords(Command):
    """The user's records after sequence `after` and up to `through` have this size. Answers with `StoredBytes`."""

    user: User
    after: int = 0
    through: int = 0
    size_bytes: int = 0


class Ping(Command):
    """Is there a broker, and can it read the log?"""


class Identify(Command):
    """Which tools does this key have?"""

    key: str


class CallTool(Command):
    key: str
    call: AssistanceTool


# A key, or a user who is driving their own tabs.
BridgeCaller = str | Person


class ChosenTab(msgspec.Struct, frozen=True):
    user: str
    id: Id
    site: str = DEFAULT_SITE


class RequestAction(Command):
    """A retry of a submit needs no `tab`."""

    caller: BridgeCaller
    call: Interact
    request_id: Id
    tab: ChosenTab | None


class ReleaseState(Command):
    """A page has answered this caller's read, and the caller is still waiting."""

    caller: BridgeCaller
    call: Interact
    attachment: Id
    request_id: Id
    postback: Postback


class SettleSubmit(Command):
    person: Person
    request_id: Id
    postback: Postback


class RecordSetReceipt(Command):
    person: Person
    attachment: Id
    body: bodies.RecordReceipt


class ConnectAgent(Command):
    person: Person
    attachment: Id
    connected: bool


class Placed(msgspec.Struct, frozen=True):
    """Where a bridge request is in the log, and under which id the page knows it."""

    attachment: str
    version: int
    request_id: str
    result: dict[str, Any] | None = None
    refusal: Refusal | None = None

    @property
    def told(self) -> dict[str, Any] | Refusal | None:
        """What the agent is told, or none while that is the page's to say."""
        return self.refusal or self.result


BridgeCommand = RequestAction | ReleaseState | SettleSubmit | RecordSetReceipt | ConnectAgent
SessionCommand = (
    Prepare
    | ChangeDefinition
    | SelectExecution
    | Start
    | StageSnapshot
    | AttachFile
    | SendMessage
    | RecordReceipt
    | AnswerLookup
    | Stop
    | End
)
OperatorCommand = ChangeSettings | LiftFence | AddAgent | RevokeAgent | ListAgents | EndSession | Retire | Erase
ErasingCommand = EraseAndOverwrite | ListOwned
AgentCommand = Ping | Identify | CallTool
UpkeepCommand = Abandon | ListTabLaunches | ListHostedLaunches | StopIfUnattended | FreeAPlace
SignOutCommand = SignOut | RevokeSignIns | StopSignedOut
AnyCommand = (
    SessionCommand
    | SignOutCommand
    | OperatorCommand
    | ErasingCommand
    | AgentCommand
    | BridgeCommand
    | UpkeepCommand
    | ListModels
    | ReadDefaultModel
    | CountRecords
    | NoteRecords
)


class Request(msgspec.Struct, frozen=True):
    """Past `deadline` the caller has given up, so the broker appends nothing."""

    command: AnyCommand
    deadline: datetime
