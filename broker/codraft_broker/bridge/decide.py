"""Every decision about an attachment enters here, and meets the shared checks in one order before its own rules.

A person: is it theirs. What their page reports is a fact, and Disconnect is like Stop, so no setting is consulted.
An agent, once past the gates: has it a grant, is it a repeat. So a disconnected agent gets nothing, not even again.
"""

from dataclasses import dataclass
from datetime import datetime

from codraft_broker.access import grant as grants
from codraft_broker.access.grant import DISCONNECTED, Grant
from codraft_broker.bridge import actions, answers
from codraft_broker.bridge.actions import FULL
from codraft_broker.bridge.location import locate
from codraft_broker.bridge.state import Attachment, State
from codraft_broker.log.store import Answer
from codraft_broker.session import guards
from codraft_broker.session.decide import after_expiry
from codraft_broker.session.projector import as_of
from codraft_broker.session.state import Session
from codraft_contracts import commands as c
from codraft_contracts import events as e
from codraft_contracts.forms.form import Form
from codraft_contracts.refusals import NO_SUCH_ATTACHMENT, NO_SUCH_TOOL, NOT_AWAITED, Refusal

Events = list[e.AnyEvent]
PersonCommand = c.SettleSubmit | c.RecordSetReceipt | c.ConnectAgent


@dataclass(frozen=True, slots=True)
class BridgeCall:
    """One call on one attachment. `attached` says who is calling, as the attachment's first event would.

    In a series, `previous` is the attachment before this one, and `disconnected_later` tells of those after it.
    """

    command: c.RequestAction | c.ReleaseState
    attachment_id: str
    attached: e.BridgeAttached
    form: Form
    previous: Attachment | None = None
    disconnected_later: bool = False


def for_agent(state: Session | State, call: BridgeCall, now: datetime) -> Answer | Refusal:
    """`state` is that of the attachment's subject, which in a walkthrough is the session's."""
    if isinstance(state, Session):
        return _agent_in_session(state, call, now)
    if call.attached.session_id:
        return grants.STALE_BINDING
    if isinstance(state, e.TOMBSTONES):
        return FULL if isinstance(call.command, c.RequestAction) else NOT_AWAITED
    attachment = state or Attachment(call.attached)
    grant = DISCONNECTED if call.disconnected_later else grants.of_attachment(attachment, call.form)
    if isinstance(grant, Refusal):
        return grant
    decision = _agent(grant, attachment, call, now)
    if state is None and isinstance(decision, Answer):
        return Answer(decision.result, [call.attached, *decision.events])
    return decision


def for_person(
    state: Session | State, attachment_id: str, attached: e.BridgeAttached, command: PersonCommand, now: datetime
) -> Events | Refusal:
    """`attached` is the first event of the attachment that the person named, or of another in its series."""
    location = locate(attachment_id)
    attachment = location.attachment_in(state) or Attachment(attached)
    if not attachment.belongs_to(command.person):
        return not_found(command)
    if isinstance(state, Session):
        return _person_in_session(state, attachment, command, now)
    if location.generation is not None:
        return not_found(command)
    if isinstance(command, c.ConnectAgent) and (isinstance(state, e.TOMBSTONES) or attachment.is_full):
        return FULL
    events = _person(attachment, command)
    if state is None and isinstance(events, list) and events:
        return [attached, *events]
    return events


def not_found(command: PersonCommand) -> Refusal:
    return NOT_AWAITED if isinstance(command, c.SettleSubmit) else NO_SUCH_ATTACHMENT


def _agent_in_session(session: Session, call: BridgeCall, now: datetime) -> Answer | Refusal:
    grant = grants.of_launch(session, call.attached.generation, call.attached.key_hash, call.form, now)
    if isinstance(grant, Refusal):
        return grant
    if grant.mode != "walkthrough":
        return NO_SUCH_TOOL
    return guards.within_capacity(session, _agent(grant, session.attachment_of(grant.launch), call, now))


def _agent(grant: Grant, attachment: Attachment, call: BridgeCall, now: datetime) -> Answer | Refusal:
    if isinstance(call.command, c.RequestAction):
        return actions.request(grant, attachment, call.previous, call.command, now)
    if attachment.attached != call.attached:
        return NOT_AWAITED
    return answers.release_state(grant, attachment, call.previous, call.command)


def _person_in_session(
    session: Session, attachment: Attachment, command: PersonCommand, now: datetime
) -> Events | Refusal:
    launch = as_of(session, now).launch
    is_live = launch is not None and launch.generation == attachment.attached.generation
    if isinstance(command, c.ConnectAgent) and not is_live:
        return []
    events = _person(attachment, command)
    if isinstance(events, Refusal) or not events:
        return events
    if events == [e.BridgeDisconnected()]:
        return events
    return guards.check_capacity(session) or after_expiry(session, now, events)


def _person(attachment: Attachment, command: PersonCommand) -> Events | Refusal:
    match command:
        case c.SettleSubmit():
            return answers.settle_submit(attachment, command.request_id, command.postback)
        case c.RecordSetReceipt():
            return answers.record_receipt(attachment, command.body)
        case c.ConnectAgent():
            return actions.set_connection(attachment, connected=command.connected)
