"""Decides an agent's action, and the person's Disconnect. What is wrong with a call is said before `no_tab` is."""

from datetime import datetime, timedelta

import msgspec
from msgspec import UNSET

from codraft_broker.access.grant import Grant, LaunchGrant
from codraft_broker.bridge import answers
from codraft_broker.bridge.state import Attachment, LastRead, Request, hashed_id
from codraft_broker.log.digests import digest
from codraft_broker.log.store import Answer
from codraft_broker.session.confirmation import check_submit
from codraft_broker.session.sources import check_operations
from codraft_contracts import commands as c
from codraft_contracts import events as e
from codraft_contracts import limits
from codraft_contracts.bridge import Interact
from codraft_contracts.forms.paths import path_of
from codraft_contracts.forms.sentences import UNDECLARED, nearest_field
from codraft_contracts.refusals import ID_CONFLICT, Refusal
from codraft_contracts.users import User
from codraft_contracts.values import Operation

NO_TAB = Refusal("no_tab", "The person has no tab open that can show this form. Ask them to open one.")
USER_ONLY = Refusal("forbidden", "Only the person may submit this form. Ask them to.")
NO_MORE_SETS = Refusal(
    "limit_reached",
    f"This Launch is at its limit of {limits.ATTACHMENT_VALUE_BYTES // limits.KIB:,} KiB of values. Launch again.",
)
# No caller is sent this: the service goes on to the next attachment of the series.
FULL = Refusal("limit_reached", "This attachment is full.")


def request(
    grant: Grant, attachment: Attachment, previous: Attachment | None, command: c.RequestAction, now: datetime
) -> Answer | Refusal:
    """The answer's result is what the agent is told, or none while the page has yet to answer."""
    call = command.call
    operation = _check_call(grant, call)
    if isinstance(operation, Refusal):
        return operation

    request_id = page_request_id(command.request_id, attachment.attached)
    if earlier := attachment.requests.get(request_id):
        if digest([earlier.event.action, earlier.event.operation]) != digest([call.action, operation]):
            return ID_CONFLICT
        # A read is simply made again, because the first may be out of date.
        if call.action != "form_get_state":
            return _first_answer(grant, earlier)

    if refusal := _check_new_action(grant, attachment, call):
        return refusal
    tab = command.tab
    if tab is None or User(tab.site, tab.user) != attachment.attached.owner:
        return NO_TAB
    last_read = attachment.last_read or (previous.last_read if previous else None)
    requested = e.BridgeRequested(
        request_id=request_id,
        action=call.action,
        tab=tab.id,
        provenance=grant.provenance(grant.turn_id),
        expires_at=now + timedelta(seconds=call.timeout_seconds) if call.waits else None,
        operation=operation,
        base=_base(grant, last_read, operation) if operation else None,
    )
    return Answer(None if call.waits else answers.OK, [requested])


def page_request_id(request_id: str, attached: e.BridgeAttached) -> str:
    """A request's id as the page and the log have it."""
    return walkthrough_request_id(request_id, attached.key_hash) if attached.session_id else request_id


def walkthrough_request_id(request_id: str, key_hash: str | None) -> str:
    """Each walkthrough's agent starts again from `submit-1`, so its key is mixed in to make the id unique."""
    return hashed_id(key_hash, request_id)


def set_connection(attachment: Attachment, *, connected: bool) -> list[e.AnyEvent]:
    if connected == attachment.connected:
        return []
    return [e.BridgeReconnected() if connected else e.BridgeDisconnected()]


def _check_call(grant: Grant, call: Interact) -> Operation | Refusal | None:
    """Checks a call against its form. A set is given back as an operation, with its value in the field's own type."""
    form = grant.form
    if call.action == "form_submit" and form.manifest.submit_policy != "agent_allowed":
        return USER_ONLY
    if call.action == "form_get_state" and call.field:
        name = path_of(call.field)[0]
        if name not in form.root.children:
            return Refusal("invalid_request", UNDECLARED, suggestions=nearest_field(form.root, name))
    if call.action != "form_field_set":
        return None
    if not call.field or call.value is UNSET:
        return Refusal("invalid_request", "form_field_set takes `field` and `value`. A null value clears the field.")
    operation = Operation(
        op="remove" if call.value is None else "set",
        path=[*path_of(call.field)],
        value=call.value,
        source=call.source,
        suggest=call.suggest,
    )
    checked = check_operations(grant, [operation], grant.turn_id)
    return checked if isinstance(checked, Refusal) else checked[0]


def _check_new_action(grant: Grant, attachment: Attachment, call: Interact) -> Refusal | None:
    if not isinstance(grant, LaunchGrant):
        return FULL if attachment.is_full else None
    if call.action == "form_submit":
        return check_submit(grant.launch)
    if call.action == "form_field_set" and attachment.value_bytes > limits.ATTACHMENT_VALUE_BYTES:
        return NO_MORE_SETS
    return None


def _first_answer(grant: Grant, earlier: Request) -> Answer:
    if earlier.event.action != "form_submit":
        return Answer(answers.OK, [])
    if not earlier.answered:
        return Answer(None, [])
    return answers.release_outcome(grant, earlier.event.request_id, earlier.refusal)


def _base(grant: Grant, last_read: LastRead | None, operation: Operation) -> str | None:
    """Names the last thing that showed the agent this field: a read in this turn, or else the turn's snapshot."""
    if last_read and last_read.turn_id == grant.turn_id and operation.path[0] not in last_read.omitted:
        return last_read.key
    if not isinstance(grant, LaunchGrant):
        return None
    turn = grant.launch.turns[grant.turn_id]
    if not turn.consumed:
        return None
    # The page keeps each snapshot that it stages under this same string.
    name = [grant.generation, turn.message_id, turn.snapshot.draft_revision, turn.snapshot.hash]
    return msgspec.json.encode(name).decode()
