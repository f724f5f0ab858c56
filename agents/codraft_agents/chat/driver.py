"""A turn with a chat model: receive, read the context, ask a bounded number of times, reply, acknowledge."""

import asyncio
from dataclasses import replace

from codraft_agents.bridge_client import ANSWER_FIRST, BridgeClient
from codraft_agents.chat import prompt
from codraft_agents.chat.answer import read_answer
from codraft_agents.chat.files import files_to_show
from codraft_agents.chat.filling import Filling
from codraft_agents.chat.model import Model
from codraft_agents.chat.partial import PartialSender, sending_partials
from codraft_agents.chat.task import MALFORMED, MakeTask, Reply, Task
from codraft_agents.chat.walkthrough import Walkthrough
from codraft_agents.findings import Field, Unsettled
from codraft_agents.mcp_client import Gateway, Json, new_id
from codraft_agents.page_errors import error_report, errors_on, without_question
from codraft_contracts import limits
from codraft_contracts import tools as t
from codraft_contracts.forms.faults import clip
from codraft_contracts.forms.form import Form
from codraft_contracts.providers import Assignment
from codraft_contracts.refusals import Refusal

# The first answer, and those after a search or a refusal.
ANSWERS_PER_TURN = 4
# UTF-8 spends up to four bytes on a character.
REPLY_CHARACTERS = limits.MESSAGE_BYTES // 4


class Chat:
    def __init__(self, gateway: Gateway, model: Model, assignment: Assignment) -> None:
        self._gateway = gateway
        self._model = model
        self._assignment = assignment
        self._make_task: MakeTask = Walkthrough if assignment.mode == "walkthrough" else Filling
        self._unsettled: list[Unsettled] = []

    async def greet(self) -> None:
        """In the driver's own words: a local model can take a minute over its first answer."""
        form, context = self._assignment.form, await self._gateway.context(None)
        task = await asyncio.to_thread(self._make_task, self._gateway, form, context, self._unsettled)
        await self._say(Reply(task.greeting()), new_id("reply"))

    async def take_turn(self) -> None:
        message = await self._gateway.call(t.Receive, timeout_seconds=0)
        context = await self._gateway.context(message["message_id"])
        context["files"] = await files_to_show(self._gateway, context, message["message_id"])
        form = await self._assignment.present_form()
        context["message"] = message["text"]
        # Choosing among a large form's fields, for a long file, would hold up every other session.
        task = await asyncio.to_thread(self._make_task, self._gateway, form, context, self._unsettled)
        messages = await asyncio.to_thread(prompt.messages, task, context)
        async with sending_partials(self._assignment, context["form"]["fields"]) as partial:
            reply = await task.settle(message) or await self._ask_model(task, messages, partial)
        await self._say(_with_errors(reply, form, context["form"]["fields"], message["text"]), partial.reply_id)
        await self._gateway.call(t.Ack, message_id=message["message_id"])

    async def _ask_model(self, task: Task, messages: list[Json], partial: PartialSender) -> Reply:
        previous = None
        for number in range(1, ANSWERS_PER_TURN + 1):
            partial.show("")
            text = await self._model.answer(messages, task.schema(), partial.show)
            # A model that repeats itself has nothing better to offer.
            last = number == ANSWERS_PER_TURN or text == previous
            given, previous = read_answer(text), text
            outcome = MALFORMED if given is None else await task.act(given, last=last)
            if isinstance(outcome, Reply):
                return outcome
            if last:
                break
            messages += [{"role": "assistant", "content": text}, {"role": "user", "content": outcome.feedback}]
        return task.give_up()

    async def _say(self, reply: Reply, reply_id: str) -> None:
        """A question that cannot be asked with buttons, as when one is pending already, is asked in words."""
        if reply.asks_to_submit:
            if await BridgeClient(self._gateway, self._assignment.form).ask_to_submit(reply.text):
                return
            reply = Reply(f"{reply.text}\n\n{ANSWER_FIRST}")
        if reply.choices:
            yes_or_no = [choice.casefold() for choice in reply.choices] == ["yes", "no"]
            kind = {"response_type": "boolean"} if yes_or_no else {"response_type": "choice", "choices": reply.choices}
            asked = await self._gateway.attempt(t.Ask, question_id=reply_id, question=reply.text, **kind)
            if not isinstance(asked, Refusal):
                return
        text = "\n- ".join([reply.text, *reply.choices])
        await self._gateway.call(t.Send, reply_id=reply_id, text=clip(text, REPLY_CHARACTERS))


def _with_errors(reply: Reply, form: Form, fields: list[Field], message: str) -> Reply:
    """A model may make up why a form was rejected. So the page's own words go first, unless it has quoted them all."""
    if without_question(form, fields, message) is None:
        return reply
    errors = errors_on(form, fields)
    if errors and all(text in reply.text for _, text in errors):
        return reply
    return replace(reply, text=f"{error_report(errors)}\n\n{reply.text}")
