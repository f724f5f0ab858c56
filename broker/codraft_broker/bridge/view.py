"""An attachment and its actions, as the person's tab sees them. Reading has no effects."""

from itertools import takewhile
from typing import Any, Literal

from codraft_broker.bridge.state import Attachment, Request, key_of, series_of
from codraft_contracts.bridge import ActionView, AttachmentView

Status = Literal["connected", "disconnected", "over"]


def attachment_view(name: str, attachment: Attachment, status: Status) -> AttachmentView:
    attached = attachment.attached
    return AttachmentView(
        id=name,
        agent=series_of(attached),
        version=attachment.version,
        form_id=attached.form_id,
        recipient=attached.recipient,
        session_id=attached.session_id,
        generation=attached.generation,
        shared=list(attached.shared),
        status=status,
    )


def waiting_actions(name: str, attachment: Attachment, tab: str, since: int) -> list[ActionView]:
    """This tab's unanswered actions after version `since`, oldest first."""
    newest_first = takewhile(lambda request: request.version > since, reversed(attachment.requests.values()))
    waiting = [request for request in newest_first if request.event.tab == tab and not request.answered]
    return [_action_view(name, request) for request in reversed(waiting)]


def _action_view(name: str, request: Request) -> ActionView:
    event = request.event
    event_name: Any = f"dashboard.form.{event.action.removeprefix('form_')}"
    return ActionView(
        type=event_name,
        key=key_of(name, request),
        request_id=event.request_id,
        version=request.version,
        turn_id=event.provenance.turn_id,
        expires_at=event.expires_at,
        operation=event.operation,
        base=event.base,
    )
