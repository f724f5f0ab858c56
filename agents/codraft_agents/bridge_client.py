"""A walkthrough's use of the bridge, for drivers that run inside the broker.

The broker words the question before a submit, and checks for the Yes. Here that Yes is acted on, with no model asked.
"""

from dataclasses import dataclass
from typing import Any, Final

from codraft_agents.mcp_client import Gateway, Json, new_id
from codraft_contracts import tools as t
from codraft_contracts.bridge import Interact
from codraft_contracts.forms.faults import clip
from codraft_contracts.forms.form import Form
from codraft_contracts.refusals import Code, Refusal

# The id of a question before a submit begins with this, so a driver recognises the answer by its `in_reply_to`.
CONFIRMATION: Final = "confirm"
SUBMIT_WAITS: Final = 3
MOST_ERRORS: Final = 20

ANSWER_FIRST = "Answer my question above with its buttons when you are ready."
NOT_SUBMITTED = "I have not submitted it. Tell me what to change, or write “submit”."
# A refusal is worded for an agent. These are the ones that the person must act on.
_TO_THE_PERSON: Final[dict[Code, str]] = {
    "no_tab": "I cannot reach the form: its tab is not connected.",
    "confirmation_required": "Something changed after your Yes, so I have not submitted it. Write “submit” to go on.",
    "request_expired": "The page was too busy to start, so nothing was submitted. Write “submit” to try again.",
    "timeout": "The page has not answered, so I do not know what came of that. Look at it before trying again.",
}


@dataclass(frozen=True)
class BridgeClient:
    gateway: Gateway
    form: Form

    async def do(self, action: str, **arguments: Any) -> Json | Refusal:
        call = {"action": action, "form_id": self.form.manifest.id, "request_id": new_id("action")}
        return await self.gateway.request(t.name_of(Interact), call | arguments)

    async def ask_to_submit(self, words: str = "") -> bool:
        """Whether the question was asked. It is not while one of another kind waits for its answer."""
        question = {"question_id": new_id(CONFIRMATION), "question": words, "response_type": "boolean"}
        return not isinstance(await self.gateway.attempt(t.Ask, confirm_submit=True, **question), Refusal)

    async def submit_if_confirmed(self, message: Json) -> str | None:
        """What to tell the person, if this message answers a question before a submit."""
        question_id = message.get("in_reply_to", "")
        if not question_id.startswith(f"{CONFIRMATION}-"):
            return None
        if message["text"] != "Yes":
            return NOT_SUBMITTED
        # The request takes the question's id, so that a turn which is taken again finds the first outcome.
        for _ in range(SUBMIT_WAITS):
            outcome = await self.do("form_submit", request_id=question_id)
            if not isinstance(outcome, Refusal):
                return "Done: the form was submitted."
            if outcome.code != "timeout":
                return self.explain(outcome)
        return _TO_THE_PERSON["timeout"]

    def explain(self, refusal: Refusal) -> str:
        if not refusal.errors_by_field:
            return _TO_THE_PERSON.get(refusal.code, refusal.error)
        errors = list(refusal.errors_by_field.items())[:MOST_ERRORS]
        lines = ["The form was not submitted:", *(f"- {self.label(name)}: {clip(why, 240)}" for name, why in errors)]
        unsaid = [one for one in refusal.suggestions if not any(one in why for _, why in errors)]
        if unsaid:
            lines.append(f"Perhaps: {', '.join(unsaid)}.")
        return "\n".join(lines)

    def label(self, name: str) -> str:
        node = self.form.nodes.get(name)
        return clip(node.field.label if node else name, 80)
