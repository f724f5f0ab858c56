"""In a walkthrough, the agent may submit only on the person's Yes to a question that the broker has worded.

One Yes allows one submit, of the form as it was when they were asked. It lapses when the agent submits, changes the
form, asks again or acknowledges the Yes, and when the person writes again or presses Disconnect. A turn that brought a
file cannot submit, whatever has been answered.
"""

from msgspec.structs import replace

from codraft_broker.session.state import Launch
from codraft_contracts import events as e
from codraft_contracts.forms.faults import clip
from codraft_contracts.forms.form import Form
from codraft_contracts.refusals import Refusal

NO_YES = Refusal(
    "confirmation_required",
    'Nothing was submitted: that takes the person\'s Yes. Call conversation_ask with response_type "boolean" and '
    "confirm_submit true, acknowledge their message, and end your turn. When their Yes comes, call form_submit before "
    "you acknowledge it. One Yes allows one submit. After a set, or another message from them, ask again.",
)
TURN_HAS_A_FILE = Refusal(
    "confirmation_required",
    "Nothing was submitted: a turn with a file cannot submit. Acknowledge this message. A submit then takes the "
    "person's Yes to a question with confirm_submit.",
)


def check_submit(launch: Launch) -> Refusal | None:
    if launch.current in launch.queue and launch.turns[launch.current].files:
        return TURN_HAS_A_FILE
    return NO_YES if launch.yes is None else None


def question_text(form: Form, agents_words: str) -> str:
    """The agent may say something first, but cannot change what the Yes button answers."""
    question = f"Shall I submit the form as it stands (“{clip(form.manifest.submit_label, 200)}”)?"
    return f"{agents_words.strip()}\n\n{question}".lstrip()


def changes_the_form(event: e.AnyEvent) -> bool:
    return isinstance(event, e.BridgeRequested) and event.action in ("form_field_set", "form_cancel", "form_submit")


def evolve(launch: Launch, event: e.AnyEvent) -> Launch:
    if isinstance(event, e.Asked) and event.confirms_submit:
        return replace(launch, submit_question=event.message_id, yes=None)
    if isinstance(event, e.MessageSent):
        answers_it = event.in_reply_to is not None and event.in_reply_to == launch.submit_question
        return replace(launch, yes=event.message_id if answers_it and event.text == "Yes" else None)
    acknowledges_yes = isinstance(event, e.TurnAcknowledged) and event.message_id == launch.yes
    if acknowledges_yes or changes_the_form(event) or isinstance(event, e.BridgeDisconnected):
        return replace(launch, yes=None)
    return launch
