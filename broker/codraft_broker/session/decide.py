"""Every decision about a session enters here, and meets the shared checks in one order before its own rules.

A person: is it theirs, is it a repeat, do the settings allow it. So a retry gets its first answer whatever has changed.
An agent, once past the gates: has it a grant, is it a repeat. So a stopped agent gets nothing, not even a second time.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from codraft_broker.access import grant as grants
from codraft_broker.access.gates import check_settings
from codraft_broker.access.grant import LaunchGrant
from codraft_broker.log.chain import Stamp
from codraft_broker.log.store import Answer
from codraft_broker.session import (
    context,
    control,
    definitions,
    files,
    guards,
    lookups,
    messages,
    outputs,
    partials,
    reads,
)
from codraft_broker.session.control import Events, Recipient
from codraft_broker.session.lifecycle import refuse
from codraft_broker.session.modes import tools_of
from codraft_broker.session.projector import as_of, has_lapsed
from codraft_broker.session.state import Launch, Session
from codraft_broker.session.view import belongs_to
from codraft_contracts import commands as c
from codraft_contracts import events as e
from codraft_contracts import tools as t
from codraft_contracts.forms.form import Form
from codraft_contracts.references.source import ReferenceSources
from codraft_contracts.refusals import ID_CONFLICT, NO_SUCH_TOOL, SESSION_NOT_FOUND, Refusal
from codraft_contracts.users import User
from codraft_contracts.values import Execution, Settings

LAUNCH_CONTEXT_REQUIRED = Refusal("context_required", "First call assisted_draft_context_get, with no message_id.")
AGENT_DISCONNECTED = Refusal("disconnected", "You have disconnected the assistant. Press “Allow again” to go on.")
ENDED_BY_OPERATOR = Refusal("session_ended", "An operator ended this conversation. Start a new one to go on.")

SessionChange = (
    c.ChangeDefinition
    | c.SelectExecution
    | c.Start
    | c.StageSnapshot
    | c.AttachFile
    | c.SendMessage
    | c.RecordReceipt
    | c.AnswerLookup
    | c.Stop
    | c.End
)


@dataclass(frozen=True, slots=True)
class Inputs:
    """What a person's command depends on beyond the session: the settings, and the session's pinned form.

    `proposed` is the definition that a `ChangeDefinition` brings, compiled. `default` is the model that this
    person's new session opens with, in place of that of the settings.
    """

    settings: Settings
    form: Form
    proposed: Form | None = None
    default: Execution | None = None


@dataclass(frozen=True, slots=True)
class AgentCall:
    """One tool call, with the session's pinned form and what a search would look in."""

    key_hash: str
    generation: int
    tool: t.AssistanceTool
    form: Form
    references: ReferenceSources


def prepare(
    session: Session | None, command: c.Prepare, stamp: Stamp, inputs: Inputs, idle_seconds: float
) -> Events | Refusal:
    if session:
        return [] if guards.is_repeat(session, stamp) is True else ID_CONFLICT
    manifest = inputs.form.manifest
    prepared = e.Prepared(
        protocol=e.PROTOCOL,
        session_id=command.session_id,
        user=command.person.name,
        identity=command.body.identity,
        form_id=manifest.id,
        form_version=manifest.version,
        form_hash=manifest.hash,
        execution=inputs.default or inputs.settings.chat_execution_default,
        idle_seconds=idle_seconds,
        site=command.person.site,
        from_page=command.body.definition is not None,
        address=command.person.address,
    )
    return check_settings(inputs.settings) or [prepared]


def for_person(
    session: Session | None, command: SessionChange, stamp: Stamp, inputs: Inputs, recipient: Recipient, now: datetime
) -> Events | Refusal:
    if session is None or not belongs_to(session, command.person):
        return SESSION_NOT_FOUND
    if repeat := guards.is_repeat(session, stamp):
        return repeat if isinstance(repeat, Refusal) else []
    decision = _person(as_of(session, now), command, inputs, recipient, now)
    if isinstance(decision, Refusal) or not decision:
        return decision
    return after_expiry(session, now, decision)


def for_system(session: Session | None, decide: Callable[[Session], Events], now: datetime) -> Events:
    """A driver's exit, a tab that has gone, or only the passing of time."""
    return after_expiry(session, now, decide(as_of(session, now))) if session else []


def end_by_operator(session: Session | None, owner: User | None, now: datetime) -> Answer | Refusal:
    """The answer's result is whether the session had already ended."""
    if session is None or owner not in (None, session.prepared.owner):
        return SESSION_NOT_FOUND
    if session.phase == "ended":
        return Answer(True, [])
    return Answer(False, after_expiry(session, now, [e.Ended(by_operator=True)]))


def for_agent(session: Session | None, call: AgentCall, stamp: Stamp, now: datetime) -> Answer | Refusal:
    grant = grants.of_launch(session, call.generation, call.key_hash, call.form, now)
    if isinstance(grant, Refusal):
        return grant
    if refusal := definitions.check_in_force(grant.session, call.form):
        return refusal
    if t.name_of(type(call.tool)) not in tools_of(grant.mode):
        return NO_SUCH_TOOL
    if repeat := guards.is_repeat(grant.session, stamp):
        return repeat if isinstance(repeat, Refusal) else _first_answer(grant, call.tool)
    return guards.within_capacity(grant.session, _agent(grant, call, now))


def after_expiry(session: Session, now: datetime, events: Events) -> Events:
    """Any stored message counts as activity. So an expiry that is due goes first, or these events would undo it."""
    return [e.Expired(), *events] if has_lapsed(session, now) else events


def launch_to_converse_in(session: Session) -> Launch | Refusal:
    if session.ended_by_operator:
        return ENDED_BY_OPERATOR
    if session.failure and session.failure.code == "unattended":
        return Refusal("not_active", session.failure.message)
    if session.launch is None:
        return refuse(session.phase, "converse") or grants.STALE_BINDING
    return AGENT_DISCONNECTED if session.is_disconnected else session.launch


def _person(
    session: Session, command: SessionChange, inputs: Inputs, recipient: Recipient, now: datetime
) -> Events | Refusal:
    match command:
        case c.Stop():
            return control.stop(session, command.body)
        case c.End():
            return control.end(session)
        case c.RecordReceipt():
            return guards.check_capacity(session) or messages.record_receipt(session, command.body)
    if session.ended_by_operator:
        return ENDED_BY_OPERATOR
    if refusal := check_settings(inputs.settings) or guards.check_capacity(session):
        return refusal
    if refusal := definitions.check_in_force(session, inputs.form):
        return refusal
    match command:
        case c.ChangeDefinition():
            return definitions.change(session, inputs.form, inputs.proposed or inputs.form)
        case c.SelectExecution():
            return control.select(session, command.body)
        case c.Start():
            return control.start(session, command.body, inputs.form, recipient)
    launch = launch_to_converse_in(session)
    if isinstance(launch, Refusal):
        return launch
    match command:
        case c.AnswerLookup():
            return lookups.record_answer(launch, command.body, now)
        case c.StageSnapshot():
            return messages.stage(session, launch, command.body, inputs.form)
        case c.AttachFile():
            return files.attach(session, launch, command.body)
    return messages.send(session, launch, command.body, inputs.form)


def _agent(grant: LaunchGrant, call: AgentCall, now: datetime) -> Answer | Refusal:
    tool = call.tool
    if isinstance(tool, t.GetContext):
        return context.get_context(grant, tool, now)
    if isinstance(tool, t.Receive) and tool.binding is None:
        return reads.receive_unbound(grant, tool)
    if not grant.launch.turns[None].consumed:
        return LAUNCH_CONTEXT_REQUIRED
    match tool:
        case t.ProposePatch():
            return outputs.propose(grant, tool)
        case t.SearchReference() if tool.reference_kind in grant.launch.started.lookups:
            return lookups.request(grant, tool, now)
        case t.SearchReference():
            return reads.search_reference(grant, tool, call.references)
        case t.Send(partial=True):
            return partials.show(grant, tool, now)
        case t.Send():
            return outputs.send(grant, tool)
        case t.Ask():
            return outputs.ask(grant, tool)
        case t.Poll():
            return reads.poll(grant, tool)
        case t.Receive():
            return reads.receive(grant)
        case t.Ack():
            return outputs.acknowledge(grant.launch, tool)


def _first_answer(grant: LaunchGrant, tool: t.AssistanceTool) -> Answer:
    match tool:
        case t.ProposePatch():
            return Answer({"patch_id": tool.patch_id, "replayed": True}, [])
        case t.SearchReference() if tool.reference_kind in grant.launch.started.lookups:
            return Answer(lookups.PENDING, [])
        case t.SearchReference():
            return reads.repeat_search(grant, tool)
        case t.Ask():
            return Answer({"status": "pending", "replayed": True}, [])
    return Answer({"replayed": True}, [])
