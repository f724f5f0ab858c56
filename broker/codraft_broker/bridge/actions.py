"""Decides an agent's action, and the person's Disconnect. What is wrong with a call is said before `no_tab` is."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from msgspec import UNSET

from codraft_broker.bridge import answers
from codraft_broker.bridge.grants import Grant
from codraft_broker.bridge.state import Attachment, Request, Shown, State, token
from codraft_broker.log import digests
from codraft_broker.log.store import Answer
from codraft_contracts import events as e
from codraft_contracts.bridge import Interact
from codraft_contracts.forms.patch import check_patch
from codraft_contracts.forms.paths import path_of
from codraft_contracts.forms.wording import UNDECLARED, nearest_field
from codraft_contracts.refusals import ID_CONFLICT, Refusal
from codraft_contracts.values import Operation

NO_TAB = Refusal("no_tab", "The person has no tab open that can show this form. Ask them to open one.")
USER_ONLY = Refusal("forbidden", "Only the person may submit this form. Ask them to.")
DISCONNECTED = Refusal("disconnected", "The person has disconnected you from this form. Only they can allow you again.")
# Never sent: the service goes on to the next attachment.
FULL = Refusal("limit_reached", "This attachment is full.")


@dataclass(frozen=True, slots=True)
class Action:
    """A call that has been checked against its form. `request_id` is as the page will see it."""

    call: Interact
    request_id: str
    operation: Operation | None

    @property
    def digest(self) -> str:
        return digests.digest([self.call.action, self.operation])


def read_action(grant: Grant, call: Interact, request_id: str) -> Action | Refusal:
    form = grant.form
    if call.action == "form_submit" and form.manifest.submit_policy != "agent_allowed":
        return USER_ONLY
    if call.action == "form_get_state" and call.field and (key := path_of(call.field)[0]) not in form.root.children:
        return Refusal("invalid_request", UNDECLARED, suggestions=nearest_field(form.root, key))
    if isinstance(operation := _operation(grant, call) if call.action == "form_field_set" else None, Refusal):
        return operation
    return Action(call, page_request_id(request_id, grant.attached.session_id and grant.attached.key_hash), operation)


def page_request_id(request_id: str, hosted_key_hash: str | None) -> str:
    """Each walkthrough's agent starts again from `submit-1`, so its ids count within its generation."""
    return token(hosted_key_hash, request_id) if hosted_key_hash else request_id


def _operation(grant: Grant, call: Interact) -> Operation | Refusal:
    if not call.field or call.value is UNSET:
        return Refusal("invalid_request", "form_field_set takes `field` and `value`. A null value clears the field.")
    operation = Operation(
        op="remove" if call.value is None else "set",
        path=[*path_of(call.field)],
        value=call.value,
        source=call.source,
        suggest=call.suggest,
    )
    checked = check_patch(grant.form, [operation], grant.messages)
    return checked if isinstance(checked, Refusal) else checked[0]


def request(
    state: State, grant: Grant, action: Action, tab: str | None, inherited: Shown | None, now: datetime
) -> Answer | Refusal:
    """The answer's result is what the agent is told, or none while that is the page's to say."""
    if isinstance(state, e.Retired):
        return FULL
    if state and not state.connected:
        return DISCONNECTED
    if state and (earlier := state.requests.get(action.request_id)):
        if earlier.digest != action.digest:
            return ID_CONFLICT
        # Reading twice does no harm, and the first reading may be out of date.
        if action.call.action != "form_get_state":
            return _again(state, grant, earlier)
    if state and state.is_full:
        return FULL
    if tab is None:
        return NO_TAB
    call, attached = action.call, grant.attached
    requested = e.BridgeRequested(
        request_id=action.request_id,
        action=call.action,
        tab=tab,
        provenance=e.Provenance(attached.recipient, attached.generation, grant.turn_id, state.releases if state else 0),
        expires_at=now + timedelta(seconds=call.timeout_seconds) if call.waits else None,
        operation=action.operation,
        base=_base(grant, (state.shown if state else None) or inherited, action.operation),
    )
    return Answer(None if call.waits else answers.OK, [requested] if state else [attached, requested])


def _again(state: Attachment, grant: Grant, earlier: Request) -> Answer:
    if earlier.event.action != "form_submit":
        return Answer(answers.OK, [])
    return answers.tell_outcome(state, grant, earlier) if earlier.answered else Answer(None, [])


def _base(grant: Grant, shown: Shown | None, operation: Operation | None) -> str | None:
    """The last thing that showed the agent this field: a read in this turn, or else the turn's snapshot."""
    if operation is None:
        return None
    if shown and shown.turn_id == grant.turn_id and operation.path[0] not in shown.omitted:
        return shown.key
    return grant.turn_base


def set_connection(state: State, attached: e.BridgeAttached, connected: bool) -> list[e.AnyEvent] | Refusal:
    if state is None:
        return [] if connected else [attached, e.BridgeDisconnected()]
    if isinstance(state, e.Retired) or state.is_full:
        return FULL
    if connected == state.connected:
        return []
    return [e.BridgeReconnected() if connected else e.BridgeDisconnected()]
