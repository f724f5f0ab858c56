"""What a session's walkthroughs did in each turn, so that the dock can say so whatever the agent claims.

A tab cannot tell by itself: its journal holds only the latest sets, and none that another browser took.
"""

from msgspec import UNSET, UnsetType

from codraft_broker.bridge.state import Request
from codraft_broker.session.state import Session
from codraft_contracts.forms.form import Form
from codraft_contracts.providers import is_walkthrough
from codraft_contracts.views import SubmitStatus, TurnActions

# A cancel takes back what the agent has set.
CHANGING = ("form_field_set", "form_cancel")


def actions_by_turn(session: Session, form: Form) -> list[TurnActions] | UnsetType:
    """Unset where there can be no walkthrough, and where one of format 1 may have acted on a subject of its own."""
    if session.has_format_1_launch or not (session.attachments or is_walkthrough(form)):
        return UNSET
    by_turn: dict[tuple[int, str | None], list[Request]] = {}
    for generation, attachment in session.attachments.items():
        for request in attachment.requests.values():
            if request.event.action in (*CHANGING, "form_submit"):
                by_turn.setdefault((generation, request.event.provenance.turn_id), []).append(request)
    return [
        TurnActions(
            generation=generation,
            turn_id=turn_id,
            changes=any(request.event.action in CHANGING for request in requests),
            submit=_submit_status(requests),
        )
        for (generation, turn_id), requests in by_turn.items()
    ]


def _submit_status(requests: list[Request]) -> SubmitStatus:
    """A page that refuses a submit may not know itself whether the form went, as when its own code failed."""
    submits = [request for request in requests if request.event.action == "form_submit"]
    if any(request.answered and request.refusal is None for request in submits):
        return "confirmed"
    return "unconfirmed" if submits else "none"
