"""The helper in a walkthrough: it sets what it reads, and asks to submit once nothing required is empty."""

from functools import partial

from codraft_agents.bridge_client import ANSWER_FIRST, BridgeClient
from codraft_agents.findings import Field, Reading
from codraft_agents.helper import Helper, NotNow, Reads, blame, provenance
from codraft_agents.mcp_client import Gateway, Json
from codraft_agents.outstanding import outstanding
from codraft_contracts.forms.paths import field_name
from codraft_contracts.providers import Assignment
from codraft_contracts.refusals import Refusal

ASKING_TO_SUBMIT = ("submit", "done", "yes", "go ahead")


def helper_for(gateway: Gateway, assignment: Assignment, reads: Reads) -> Helper:
    if assignment.mode == "walkthrough":
        return Walkthrough(gateway, assignment, reads)
    return Helper(gateway, assignment, reads)


class Walkthrough(Helper):
    promise = " I will ask before I submit."

    def __init__(self, gateway: Gateway, assignment: Assignment, reads: Reads) -> None:
        super().__init__(gateway, assignment, reads)
        self._bridge = BridgeClient(gateway, assignment.form)
        self._awaits_yes_or_no = False

    async def greet(self) -> None:
        await self._bridge.do("form_open")
        await super().greet()

    async def answer(self, message: Json, context: Json) -> None:
        was_asked_to_confirm, self._awaits_yes_or_no = self._awaits_yes_or_no, False
        if told := await self._bridge.submit_if_confirmed(message):
            await self.say(told)
            return
        typed = message["text"].strip().rstrip(".!").casefold()
        asks_to_submit = typed in (*ASKING_TO_SUBMIT, self.form.manifest.submit_label.casefold())
        if asks_to_submit and not context.get("files"):
            await self._ask_what_is_next(context["form"]["fields"], [])
            return
        asked_before = self.asked
        reading = await self.fill(message | {"text": ""} if asks_to_submit else message, context)
        if await self.reply(reading, missing=[]):
            return
        # A typed yes or no answers only the last message, so a question that was passed over is asked again.
        if reading.placed or was_asked_to_confirm:
            await self._ask_what_is_next(context["form"]["fields"], [placed.field for placed in reading.placed])
        else:
            self.asked = asked_before

    async def propose(self, reading: Reading, context: Json) -> None:
        for placed in list(reading.placed):
            name = field_name(placed.path)
            result = await self._bridge.do("form_field_set", field=name, value=placed.value, **provenance(placed))
            if isinstance(result, Refusal):
                why = blame(placed, result)
                if not why:
                    raise NotNow(self._bridge.explain(result))
                self.set_aside(reading, placed, why)

    async def _ask_what_is_next(self, fields: list[Field], placed: list[Field]) -> None:
        """Asks for what is still needed, or else whether to submit."""
        state = await self._bridge.do("form_get_state")
        if isinstance(state, Refusal):
            raise NotNow(self._bridge.explain(state))
        just_set = [field_name(field["path"]) for field in placed]
        left = await self.work_out(partial(outstanding, self.form, fields, state, just_set))
        self.asked = left.missing
        if words := left.words(self.form, ask=self.reads.takes_answers):
            await self.say(words)
        elif await self._bridge.ask_to_submit():
            self._awaits_yes_or_no = True
        else:
            await self.say(ANSWER_FIRST)
