"""The conversation that the offline helper and the reader share: read a message, propose what it gave, and reply."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any, Protocol, TypeVar

from codraft_agents.files import File, with_files
from codraft_agents.findings import Field, Placed, Reading, Unsettled
from codraft_agents.lookups import Lookups
from codraft_agents.mcp_client import Gateway, Json, writer_of
from codraft_agents.page_errors import HOW_TO_MEND, error_report, errors_on, without_question
from codraft_agents.page_options import for_reading, settle_unlisted
from codraft_agents.page_state import present, without_absent_namesakes
from codraft_agents.replies import full_label, listed, question_about, report
from codraft_agents.required import still_empty
from codraft_agents.typed_choice import typed_choice, value_chosen
from codraft_contracts import limits, slow_work
from codraft_contracts import tools as t
from codraft_contracts.forms.form import Form
from codraft_contracts.forms.paths import field_name
from codraft_contracts.providers import Assignment
from codraft_contracts.refusals import Refusal
from codraft_contracts.written import Value, Writer

T = TypeVar("T")


@dataclass(frozen=True)
class Message:
    """`held` is what the person has shared of the form. `asked` are the fields that the last reply asked for.

    With `files`, the text may be empty.
    """

    text: str
    form: Form
    fields: list[Field]
    writer: Writer
    held: Json
    asked: list[Field]
    files: list[File]


class NotNow(Exception):
    """The message could not be dealt with, and the conversation goes on. The text is the reply."""


class Reads(Protocol):
    """How one provider gets values out of a message."""

    @property
    def advice(self) -> str:
        """What to say when a message gave nothing."""

    @property
    def takes_answers(self) -> bool:
        """Whether it understands a bare answer, and so may ask for the required fields that are empty."""

    def greeting(self, labels: str) -> str: ...

    async def read(self, message: Message) -> Reading:
        """What the message's own text gives."""

    async def read_file(self, message: Message, file: File) -> Reading:
        """What one of its files gives, whatever the form holds."""


class Helper:
    promise = ""

    def __init__(self, gateway: Gateway, assignment: Assignment, reads: Reads) -> None:
        self.gateway = gateway
        # A form that comes from the page may gain fields, so each turn brings this up to date.
        self.form = assignment.form
        self._assignment = assignment
        self.reads = reads
        self.asked: list[Field] = []
        self._numbers = count(1)
        # Questions whose buttons are showing, by id. Only a press closes one.
        self._open_questions: dict[str, Unsettled] = {}
        # What the person has been asked to choose between, with buttons or in words, and has not yet settled.
        self._unsettled: list[Unsettled] = []
        self._last_snapshot: Json | None = None
        self._filled_since_snapshot: list[Field] = []

    async def greet(self) -> None:
        fields = (await self.gateway.context(None))["form"]["fields"]
        labels = [field["label"][:80] for field in present(fields) if "*" not in field["path"]]
        await self.say(self.reads.greeting(listed(labels)) + self.promise)

    async def take_turn(self) -> None:
        message = await self.gateway.call(t.Receive, timeout_seconds=0)
        context = await self.gateway.context(message["message_id"])
        self.form = await self._assignment.present_form()
        try:
            text = await self._tell_of_errors(message, context["form"]["fields"])
            if text or context.get("files"):
                await self.answer(message | {"text": text}, context)
        except NotNow as cause:
            await self.say(str(cause))
        await self.gateway.call(t.Ack, message_id=message["message_id"])

    async def work_out(self, work: Callable[[], T]) -> T:
        """A driver shares the broker's event loop, which a large form must not hold up."""
        return await slow_work.run(self._assignment.user, work)

    async def _tell_of_errors(self, message: Json, fields: list[Field]) -> str:
        """Answers a question about the page's errors, if the message has one. Gives the text that is left to read."""
        text: str = message["text"]
        rest = None if "in_reply_to" in message else without_question(self.form, fields, text)
        if rest is None:
            return text
        errors = errors_on(self.form, fields)
        await self.say(error_report(errors) + (f"\n{HOW_TO_MEND}" if errors and not rest else ""))
        if errors and self.reads.takes_answers:
            self.asked = [field for field in fields if "page_error" in field]
        return rest

    async def answer(self, message: Json, context: Json) -> None:
        reading = await self.fill(message, context)
        missing = []
        if self.reads.takes_answers:
            filled = self._filled_since(context, reading)
            fields, held = context["form"]["fields"], context["snapshot"]
            missing = await self.work_out(partial(still_empty, self.form, fields, held, filled))
        await self.reply(reading, missing)

    def _filled_since(self, context: Json, reading: Reading) -> list[Field]:
        """The fields filled since this snapshot. A message sent before the last patch landed has the earlier one."""
        was_undone = any(receipt["status"] in ("undone", "rejected") for receipt in context["host_receipts"][-1:])
        if context["snapshot"] != self._last_snapshot or was_undone:
            self._last_snapshot, self._filled_since_snapshot = context["snapshot"], []
        self._filled_since_snapshot += [each.field for each in reading.placed if each.sure and each.value is not None]
        return self._filled_since_snapshot

    async def fill(self, message: Json, context: Json) -> Reading:
        """Afterwards the reading's `placed` are those that were proposed."""
        writer = writer_of(context)
        files = [File(each["file_id"], each["name"], each["text"]) for each in context.get("files", [])]
        if question := self._open_questions.pop(message.get("in_reply_to", ""), None):
            reading = await self.work_out(partial(_answer_to, question, message["text"], message["text"], writer))
        elif not files and (chosen := typed_choice(self._unsettled, message["text"])):
            reading = _answer_to(*chosen, message["text"], writer)
        else:
            shown = without_absent_namesakes(context["form"]["fields"])
            fields = await self.work_out(partial(for_reading, self.form, shown))
            held = context["snapshot"]
            reading = await self._read(Message(message["text"], self.form, fields, writer, held, self.asked, files))
            await Lookups(self.gateway, context).settle(self.form, reading)
            settle_unlisted(self.form, reading, held)
        await self.propose(reading, context)
        dealt_with = [each.field["path"] for each in reading.placed]
        dealt_with += [each.field["path"] for each in reading.ambiguous]
        waiting = [each for each in self._unsettled if each.field["path"] not in dealt_with]
        self._unsettled = reading.ambiguous + waiting
        return reading

    async def _read(self, message: Message) -> Reading:
        own = await self.reads.read(message) if message.text.strip() else Reading()
        if not message.files:
            return own
        read = [(file, await self.reads.read_file(message, file)) for file in message.files]
        return with_files(self.form, message.held, own, read)

    async def propose(self, reading: Reading, context: Json) -> None:
        """One bad value refuses a whole patch, so those that a refusal names are set aside and the rest go again."""
        while reading.placed:
            result = await self.gateway.attempt(
                t.ProposePatch,
                consumption_receipt_id=context["consumption_receipt_id"],
                patch_id=self._id("patch"),
                operations=[_operation(placed) for placed in reading.placed],
            )
            if not isinstance(result, Refusal):
                return
            blamed = [(placed, why) for placed in reading.placed if (why := blame(placed, result))]
            for placed, why in blamed or [(placed, result.error) for placed in reading.placed]:
                self.set_aside(reading, placed, why)

    def set_aside(self, reading: Reading, placed: Placed, why: str) -> None:
        """A guess that the form refuses was most likely wrong, and is not worth the person's time."""
        reading.placed.remove(placed)
        if placed.sure:
            reading.unplaced.append(f"{full_label(self.form, placed.field)}: {why}")

    async def reply(self, reading: Reading, missing: list[Field]) -> bool:
        """Whether it ended with a question that has buttons. Only one of those can be open at a time."""
        question = None if self._open_questions else next(iter(reading.ambiguous), None)
        unsettled = [each.field for each in reading.ambiguous]
        missing = [field for field in missing if all(field["path"] != other["path"] for other in unsettled)]
        self.asked = unsettled + missing
        if text := report(self.form, reading, question, missing, self.reads.advice):
            await self.say(text)
        if question:
            await self._ask(question)
        return question is not None

    async def _ask(self, question: Unsettled) -> None:
        """A page's options may not do as buttons, as when two differ only in letter case. It is then asked in words."""
        question_id, text = self._id("question"), question_about(self.form, question)
        choices = question.choices[: limits.QUESTION_CHOICES]
        asked = await self.gateway.attempt(
            t.Ask, question_id=question_id, question=text, response_type="choice", choices=choices
        )
        if isinstance(asked, Refusal):
            await self.say("\n- ".join([text, *choices]))
        else:
            self._open_questions[question_id] = question

    async def say(self, text: str) -> None:
        await self.gateway.call(t.Send, reply_id=self._id("reply"), text=text)

    def _id(self, kind: str) -> str:
        return f"{kind}-{next(self._numbers)}"


def blame(placed: Placed, refusal: Refusal) -> str | None:
    prefix = f"{field_name(placed.path)}."
    return next((why for name, why in refusal.errors_by_field.items() if f"{name}.".startswith(prefix)), None)


def provenance(placed: Placed) -> dict[str, Any]:
    """The `source` and `suggest` of an operation or of a bridge's set."""
    source: Json = {"quote": placed.quote[: limits.QUOTE_CHARACTERS]}
    if placed.file_id:
        source |= {"fileId": placed.file_id, "page": placed.page}
    return {"source": source, "suggest": not placed.sure}


def _operation(placed: Placed) -> Json:
    change = {"op": "remove"} if placed.value is None else {"op": "set", "value": placed.value}
    return change | {"path": placed.path} | provenance(placed)


def _answer_to(question: Unsettled, answer: str, typed: str, writer: Writer) -> Reading:
    result = value_chosen(question, answer, writer)
    if isinstance(result, Value):
        return Reading(placed=[Placed(question.field, result.value, typed)])
    return Reading(unplaced=[f"{question.field['label']}: I could not read “{answer[:80]}”."])
