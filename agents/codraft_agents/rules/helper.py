"""The offline helper's side of the conversation. All it knows of a form is what the context tells any agent."""

from datetime import datetime
from itertools import count

from codraft_agents.mcp_client import Gateway, Json
from codraft_agents.rules.rules import Ambiguous, Placed, Reading, read
from codraft_contracts import tools as t
from codraft_contracts.forms.paths import field_name
from codraft_contracts.refusals import Refusal

HOW = "Write one field on each line, as “Label: value”."
MOST_LISTED = 20


class Helper:
    promise = ""

    def __init__(self, gateway: Gateway) -> None:
        self.gateway = gateway
        self._numbers = count(1)
        self._asked: dict[str, Ambiguous] = {}

    async def greet(self) -> None:
        fields = (await self.gateway.context(None))["form"]["fields"]
        labels = [field["label"][:80] for field in fields if "*" not in field["path"]]
        await self.say(
            f"Hello. I follow simple rules and use no model. {HOW} I can fill {listed(labels)}.{self.promise}"
        )

    async def take_turn(self) -> None:
        message = await self.gateway.call(t.Receive, timeout_seconds=0)
        await self.answer(message, await self.gateway.context(message["message_id"]))
        await self.gateway.call(t.Ack, message_id=message["message_id"])

    async def answer(self, message: Json, context: Json) -> None:
        await self.fill(message, context)

    async def fill(self, message: Json, context: Json) -> list[str]:
        """The names of the fields that it proposed, unless it had to ask about one."""
        asked = self._asked.pop(message.get("in_reply_to", ""), None)
        fields = [asked.field] if asked else context["form"]["fields"]
        text = f"{asked.field['path'][-1]}: {message['text']}" if asked else message["text"]
        reading = read(text, fields, datetime.fromisoformat(context["now"]).date(), context["locale"])
        await self.propose(reading, context)
        question = None if self._asked else next(iter(reading.ambiguous), None)
        if report := _report(reading, question):
            await self.say(report)
        if question:
            await self._ask(question)
        return [] if question else [field_name(placed.field["path"]) for placed in reading.placed]

    async def propose(self, reading: Reading, context: Json) -> None:
        """One bad value refuses a whole patch, so those that a refusal names are set aside and the rest go again."""
        while reading.placed:
            operations = [
                {"op": "set", "path": placed.field["path"], "value": placed.value, "reason": "From your message."}
                for placed in reading.placed
            ]
            result = await self.gateway.attempt(
                t.ProposePatch,
                consumption_receipt_id=context["consumption_receipt_id"],
                patch_id=self._id("patch"),
                operations=operations,
            )
            if not isinstance(result, Refusal):
                return
            blamed = [(placed, why) for placed in reading.placed if (why := blame(placed, result))]
            for placed, why in blamed or [(placed, result.error) for placed in reading.placed]:
                reading.placed.remove(placed)
                reading.unplaced.append(f"{placed.field['label']}: {why}")

    async def _ask(self, question: Ambiguous) -> None:
        question_id = self._id("question")
        text = f"{question.field['label']}: which date is {question.typed[:80]}?"
        await self.gateway.call(
            t.Ask, question_id=question_id, question=text, response_type="choice", choices=question.choices
        )
        self._asked[question_id] = question

    async def say(self, text: str) -> None:
        await self.gateway.call(t.Send, reply_id=self._id("reply"), text=text)

    def _id(self, kind: str) -> str:
        return f"{kind}-{next(self._numbers)}"


def blame(placed: Placed, refusal: Refusal) -> str | None:
    prefix = f"{field_name(placed.field['path'])}."
    return next((why for name, why in refusal.errors_by_field.items() if f"{name}.".startswith(prefix)), None)


def _report(reading: Reading, asking: Ambiguous | None) -> str:
    unplaced = reading.unplaced + [
        f"{unsure.field['label']}: {unsure.typed[:80]} could be {' or '.join(unsure.choices)}. Which is it?"
        for unsure in reading.ambiguous
        if unsure is not asking
    ]
    lines = [f"I proposed {listed([p.field['label'][:80] for p in reading.placed])}."] if reading.placed else []
    if unplaced:
        lines += ["I could not place:", *(f"- {line[:240]}" for line in unplaced[:MOST_LISTED])]
        lines += [f"…and {len(unplaced) - MOST_LISTED} more."] * (len(unplaced) > MOST_LISTED)
    return "\n".join(lines + [HOW] * (not reading.placed and not asking))


def listed(labels: list[str]) -> str:
    if len(labels) > MOST_LISTED:
        labels = [*labels[:MOST_LISTED], f"{len(labels) - MOST_LISTED} more"]
    return " and ".join(filter(None, [", ".join(labels[:-1]), *labels[-1:]])) or "nothing here"
