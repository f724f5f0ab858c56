"""The helper on a form that it may submit: it sets what it reads, and asks once nothing required is empty."""

from codraft_agents.findings import Field, Reading
from codraft_agents.helper import Helper, NotNow, Reads, blame, provenance
from codraft_agents.mcp_client import Gateway, Json, new_id
from codraft_agents.replies import labels_of, still_needed
from codraft_agents.required import still_empty
from codraft_agents.walk import ANSWER_FIRST, CONFIRMATION, Walk
from codraft_contracts import tools as t
from codraft_contracts.forms.form import Form
from codraft_contracts.forms.paths import field_name
from codraft_contracts.providers import is_walkthrough
from codraft_contracts.refusals import Refusal

ASKING_TO_SUBMIT = ("submit", "done", "yes", "go ahead")


def helper_for(gateway: Gateway, form: Form, reads: Reads) -> Helper:
    return (Walkthrough if is_walkthrough(form) else Helper)(gateway, form, reads)


class Walkthrough(Helper):
    promise = " I will ask before I submit."

    def __init__(self, gateway: Gateway, form: Form, reads: Reads) -> None:
        super().__init__(gateway, form, reads)
        self._walk = Walk(gateway, form)

    async def greet(self) -> None:
        await self._walk.do("form_open")
        await super().greet()

    async def answer(self, message: Json, context: Json) -> None:
        if told := await self._walk.settle(message):
            await self.say(told)
            return
        typed = message["text"].strip().rstrip(".!").casefold()
        if typed in (*ASKING_TO_SUBMIT, self.form.manifest.submit_label.casefold()):
            await self._take_stock(context["form"]["fields"], [], insisted=True)
            return
        asked, reading = self.asked, await self.fill(message, context)
        if await self.reply(reading, missing=[]):
            return
        if reading.placed:
            await self._take_stock(context["form"]["fields"], [placed.field for placed in reading.placed])
        else:
            self.asked = asked

    async def propose(self, reading: Reading, context: Json) -> None:
        for placed in list(reading.placed):
            name = field_name(placed.field["path"])
            result = await self._walk.do("form_field_set", field=name, value=placed.value, **provenance(placed))
            if isinstance(result, Refusal):
                if not (why := blame(placed, result)):
                    raise NotNow(self._walk.relay(result))
                self.set_aside(reading, placed, why)

    async def _take_stock(self, fields: list[Field], placed: list[Field], *, insisted: bool = False) -> None:
        if isinstance(state := await self._walk.do("form_get_state"), Refusal):
            raise NotNow(self._walk.relay(state))
        statuses = {receipt["field"]: receipt["status"] for receipt in state["receipts"]}
        waiting = [field for field in placed if statuses.get(field_name(field["path"])) == "pending"]
        seen = [field for field in fields if field["path"][0] not in state.get("omitted", ())]
        self.asked = [] if insisted else still_empty(self.form, seen, state["fields"], waiting)
        lines = []
        if waiting:
            lines.append(
                f"Only suggested: {labels_of(self.form, waiting)}. Apply or dismiss that, then write “submit”."
            )
        if self.asked:
            lines.append(still_needed(self.form, self.asked, ask=self.reads.takes_answers))
        if lines:
            await self.say("\n".join(lines))
        else:
            await self._ask_to_submit()

    async def _ask_to_submit(self) -> None:
        question = {"question_id": new_id(CONFIRMATION), "question": self._walk.question, "response_type": "boolean"}
        if isinstance(await self.gateway.attempt(t.Ask, **question), Refusal):
            await self.say(ANSWER_FIRST)
