"""What an agent produces: replies, questions, patches and acknowledgements. Each says what it had been given."""

from collections.abc import Container

from codraft_broker.access.grant import LaunchGrant
from codraft_broker.log.store import Answer
from codraft_broker.session import confirmation
from codraft_broker.session.messages import check_text
from codraft_broker.session.snapshots import snapshot_needed
from codraft_broker.session.sources import check_operations
from codraft_broker.session.state import Launch, Session, Turn
from codraft_contracts import events as e
from codraft_contracts import limits
from codraft_contracts import tools as t
from codraft_contracts.forms.page_options import with_page_options
from codraft_contracts.forms.page_state import shared_page
from codraft_contracts.refusals import Refusal

TURN_NOT_RECEIVED = Refusal("turn_not_received", "You have not received that message. Call conversation_receive.")
QUESTION_PENDING = Refusal("question_pending", "Your last question has no answer yet. Ask one at a time.")
ONLY_THE_PERSON_SUBMITS = Refusal("forbidden", "You cannot submit this form, so leave `confirm_submit` out.")
NO_MORE_PATCHES = Refusal("limit_reached", f"This turn is at its limit of {limits.PATCHES_PER_TURN} patches.")


def consumed_turn(launch: Launch, receipt_id: str) -> Turn | Refusal:
    """The turn whose context gave this receipt, unless the agent has received a later one since."""
    release = launch.releases.get(receipt_id)
    turn = launch.turns[release.turn_id] if release and release.kind == "context" else None
    if turn and turn.number >= launch.turns[launch.current].number:
        return turn
    return context_required(launch.current)


def send(grant: LaunchGrant, call: t.Send) -> Answer | Refusal:
    if refusal := check_text(call.text):
        return refusal
    message_id = _free_id(call.reply_id, grant.session.messages, grant.session)
    replied = e.Replied(message_id=message_id, text=call.text, provenance=grant.provenance(grant.turn_id))
    return Answer({"replayed": False}, [replied])


def ask(grant: LaunchGrant, call: t.Ask) -> Answer | Refusal:
    text = call.question
    if call.confirm_submit:
        if grant.mode != "walkthrough":
            return ONLY_THE_PERSON_SUBMITS
        if call.response_type != "boolean":
            return Refusal("invalid_request", 'With `confirm_submit`, `response_type` must be "boolean".')
        text = confirmation.question_text(grant.form, call.question)
    if refusal := check_text(text):
        return refusal
    choices = _choices(call)
    if isinstance(choices, Refusal):
        return choices
    # A question before a submit gives way to the next, so that the person has the open question before them.
    if grant.launch.pending_question not in (None, grant.launch.submit_question):
        return QUESTION_PENDING
    asked = e.Asked(
        message_id=_free_id(call.question_id, grant.session.messages, grant.session),
        question_id=call.question_id,
        text=text,
        response_type=call.response_type,
        choices=choices,
        provenance=grant.provenance(grant.turn_id),
        confirms_submit=call.confirm_submit,
    )
    return Answer({"status": "pending"}, [asked])


def propose(grant: LaunchGrant, call: t.ProposePatch) -> Answer | Refusal:
    turn = consumed_turn(grant.launch, call.consumption_receipt_id)
    if isinstance(turn, Refusal):
        return turn
    if turn.patches >= limits.PATCHES_PER_TURN:
        return NO_MORE_PATCHES
    if needed := snapshot_needed(turn):
        return needed
    page = shared_page(grant.form, turn.snapshot.page or {}, grant.shared)
    operations = check_operations(grant, with_page_options(grant.form, call.operations, page), turn.message_id)
    if isinstance(operations, Refusal):
        return operations
    proposed = e.PatchProposed(
        patch_id=_free_id(call.patch_id, grant.session.patches, grant.session),
        agent_patch_id=call.patch_id,
        base_revision=turn.snapshot.draft_revision,
        base_hash=turn.snapshot.hash,
        operations=operations,
        provenance=grant.provenance(turn.message_id),
    )
    return Answer({"patch_id": call.patch_id, "replayed": False}, [proposed])


def acknowledge(launch: Launch, call: t.Ack) -> Answer | Refusal:
    turn = launch.turns.get(call.message_id)
    if call.message_id in launch.queue[1:]:
        return Refusal("out_of_order", "Messages are acknowledged in order. Call conversation_receive for the next.")
    if turn is None or not turn.received:
        return TURN_NOT_RECEIVED
    if call.message_id not in launch.queue:
        return Answer({"acked": True}, [])
    if not turn.consumed:
        return context_required(call.message_id)
    return Answer({"acked": True}, [e.TurnAcknowledged(message_id=call.message_id)])


def _choices(call: t.Ask) -> list[str] | Refusal:
    choices = [choice.strip() for choice in call.choices or []]
    if call.response_type == "boolean":
        return Refusal("invalid_request", "A boolean question takes no `choices`.") if choices else ["Yes", "No"]
    distinct = {choice.casefold() for choice in choices if choice}
    if 2 <= len(distinct) == len(choices) <= limits.QUESTION_CHOICES:
        return choices
    return Refusal("invalid_request", f"A choice question takes 2 to {limits.QUESTION_CHOICES} different `choices`.")


def _free_id(wanted: str, taken: Container[str], session: Session) -> str:
    """An earlier generation, or the person, may have used this id. The transcript's ids stay unique."""
    candidate, number = wanted, session.version
    while candidate in taken:
        candidate, number = f"{wanted[:100]}:{number}", number + 1
    return candidate


def context_required(message_id: str | None) -> Refusal:
    argument = f"message_id {message_id}" if message_id else "no message_id"
    return Refusal("context_required", f"First call assisted_draft_context_get with {argument}, for its receipt.")
