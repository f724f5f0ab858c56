"""The offline helper on a form that it may submit: it sets what it reads, and asks once nothing required is empty."""

from functools import reduce

from codraft_agents.mcp_client import Gateway, Json, new_id
from codraft_agents.rules.helper import Helper, blame, listed
from codraft_agents.rules.rules import Reading
from codraft_agents.walk import ANSWER_FIRST, CONFIRMATION, Walk
from codraft_contracts import tools as t
from codraft_contracts.forms.form import Form
from codraft_contracts.forms.paths import field_name
from codraft_contracts.forms.reading import is_blank
from codraft_contracts.refusals import Refusal

ASKING_TO_SUBMIT = ("submit", "done", "yes", "go ahead")


class _Unreachable(Exception):
    """Its text is for the person."""


class Walkthrough(Helper):
    promise = " I will ask before I submit."

    def __init__(self, gateway: Gateway, form: Form) -> None:
        super().__init__(gateway)
        self._walk = Walk(gateway, form)

    async def greet(self) -> None:
        await self._walk.do("form_open")
        await super().greet()

    async def answer(self, message: Json, context: Json) -> None:
        if told := await self._walk.settle(message):
            await self.say(told)
            return
        typed = message["text"].strip().rstrip(".!").casefold()
        wanted = typed in (*ASKING_TO_SUBMIT, self._walk.form.manifest.submit_label.casefold())
        try:
            placed = [] if wanted else await self.fill(message, context)
            if wanted or placed:
                await self._take_stock(context["form"]["fields"], placed, insisted=wanted)
        except _Unreachable as cause:
            await self.say(str(cause))

    async def propose(self, reading: Reading, context: Json) -> None:
        for placed in list(reading.placed):
            result = await self._walk.do("form_field_set", field=field_name(placed.field["path"]), value=placed.value)
            if isinstance(result, Refusal):
                if not (why := blame(placed, result)):
                    raise _Unreachable(self._walk.relay(result))
                reading.placed.remove(placed)
                reading.unplaced.append(f"{placed.field['label']}: {why}")

    async def _take_stock(self, fields: list[Json], placed: list[str], *, insisted: bool) -> None:
        if isinstance(state := await self._walk.do("form_get_state"), Refusal):
            raise _Unreachable(self._walk.relay(state))
        statuses = {receipt["field"]: receipt["status"] for receipt in state["receipts"]}
        if waiting := [self._walk.label(name) for name in placed if statuses.get(name) == "pending"]:
            await self.say(f"Only suggested: {listed(waiting)}. Apply or dismiss that, then write “submit”.")
        elif not insisted and (missing := [field["label"][:80] for field in fields if _is_missing(field, state)]):
            await self.say(f"Still needed: {listed(missing)}.")
        else:
            await self._ask_to_submit()

    async def _ask_to_submit(self) -> None:
        question = {"question_id": new_id(CONFIRMATION), "question": self._walk.question, "response_type": "boolean"}
        if isinstance(await self.gateway.attempt(t.Ask, **question), Refusal):
            await self.say(ANSWER_FIRST)


def _is_missing(field: Json, state: Json) -> bool:
    """One that the helper cannot see may well be filled."""
    seen = field.get("shared", True) and "*" not in field["path"] and field["path"][0] not in state.get("omitted", ())
    value = reduce(lambda held, key: held.get(key) if isinstance(held, dict) else None, field["path"], state["fields"])
    return bool(seen and field.get("required") and field["type"] != "boolean" and is_blank(value))
