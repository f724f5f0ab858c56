"""The person's side of the conversation: a turn's snapshot, then its message, and later each patch's receipt."""

from msgspec import UNSET

from codraft_broker.session import files
from codraft_broker.session.receipts import read_receipt
from codraft_broker.session.state import Launch, Session
from codraft_contracts import bodies, limits
from codraft_contracts import events as e
from codraft_contracts.forms.form import Form
from codraft_contracts.forms.page_state import check_page
from codraft_contracts.forms.snapshot import check_snapshot
from codraft_contracts.refusals import ID_CONFLICT, Refusal, too_large
from codraft_contracts.values import Snapshot
from codraft_contracts.views import QuestionView

Events = list[e.AnyEvent]

SNAPSHOT_REQUIRED = Refusal("snapshot_required", "Stage this message's snapshot first, under the same message id.")
NO_MORE_TURNS = Refusal(
    "limit_reached", f"This Launch is at its limit of {limits.TURNS_PER_LAUNCH} turns. Launch again to go on."
)
_BOOLEAN_SPELLINGS = {"true": "yes", "false": "no"}


def check_text(text: str, *, may_be_empty: bool = False) -> Refusal | None:
    if len(text.encode()) > limits.MESSAGE_BYTES:
        return too_large("The message", limits.MESSAGE_BYTES)
    return None if text.strip() or may_be_empty else Refusal("invalid_request", "The message is empty.")


def stage(session: Session, launch: Launch, body: bodies.StageSnapshot, form: Form) -> Events | Refusal:
    if body.message_id in session.messages:
        return ID_CONFLICT
    if len(launch.turns) + len(launch.staged) > limits.TURNS_PER_LAUNCH:
        return NO_MORE_TURNS
    unticked = set(launch.started.shared).intersection(body.unticked or ())
    ticked, page = set(launch.started.shared) - unticked, body.page or {}
    if refusal := check_snapshot(form, body.fields, body.hash, ticked) or check_page(form, page, ticked):
        return refusal
    snapshot = Snapshot(
        draft_revision=body.draft_revision, fields=body.fields, hash=body.hash.lower(), page=page or UNSET
    )
    return [e.SnapshotStaged(message_id=body.message_id, snapshot=snapshot, unticked=tuple(sorted(unticked)))]


def send(session: Session, launch: Launch, body: bodies.SendMessage, form: Form) -> Events | Refusal:
    if refusal := check_text(body.text, may_be_empty=bool(body.files)):
        return refusal
    if body.message_id in session.messages:
        return ID_CONFLICT
    if len(launch.turns) > limits.TURNS_PER_LAUNCH:
        return NO_MORE_TURNS
    if body.in_reply_to is None:
        return _typed_message(session, launch, body, form) if body.message_id in launch.staged else SNAPSHOT_REQUIRED
    if body.files or body.struck_lines:
        return Refusal("invalid_answer", "An answer takes no files. Send them with a message of their own.")
    is_pending = body.in_reply_to == launch.pending_question
    question = session.messages[body.in_reply_to].question if is_pending else None
    if question is None:
        return Refusal("invalid_answer", "That question is not waiting for an answer.")
    choice = _choice(question, body.text)
    if choice is None:
        return Refusal("invalid_answer", "The answer must be one of the question's choices.")
    return [e.MessageSent(message_id=body.message_id, text=choice, in_reply_to=body.in_reply_to)]


def record_receipt(session: Session, body: bodies.RecordReceipt) -> Events | Refusal:
    """A receipt is a fact about the page, so it is taken in any phase."""
    patch = session.patches.get(body.patch_id)
    if patch is None:
        return Refusal("not_found", "This session has no such patch.")
    receipt = read_receipt(patch.operations, body)
    return receipt if isinstance(receipt, Refusal) else [e.ReceiptRecorded(patch_id=body.patch_id, receipt=receipt)]


def _typed_message(session: Session, launch: Launch, body: bodies.SendMessage, form: Form) -> Events | Refusal:
    may_carry = tuple(dict.fromkeys(body.may_carry or ()))
    if not all(name in form.nodes for name in may_carry):
        return Refusal("invalid_request", "`mayCarry` names a field that this session's form does not have.")
    sent = files.sent_with(session, launch, body)
    if isinstance(sent, Refusal):
        return sent
    return [e.MessageSent(message_id=body.message_id, text=body.text, may_carry=may_carry, files=sent)]


def _choice(question: QuestionView, text: str) -> str | None:
    typed = text.strip().casefold()
    if question.response_type == "boolean":
        typed = _BOOLEAN_SPELLINGS.get(typed, typed)
    return next((choice for choice in question.choices if choice.casefold() == typed), None)
