"""A turn with a chat model: receive, read the context, ask a bounded number of times, reply, acknowledge."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace

from codraft_agents.bridge_client import ANSWER_FIRST, BridgeClient
from codraft_agents.chat import prompt
from codraft_agents.chat.answer import read_answer
from codraft_agents.chat.endpoint import Endpoint, Model
from codraft_agents.chat.files import files_to_show
from codraft_agents.chat.filling import Filling
from codraft_agents.chat.task import MALFORMED, MakeTask, Reply, Task
from codraft_agents.chat.walkthrough import Walkthrough
from codraft_agents.findings import Field, Unsettled
from codraft_agents.mcp_client import Gateway, Json, new_id, open_gateway
from codraft_agents.page_errors import error_report, errors_on, without_question
from codraft_agents.probe import Probe, Unavailable
from codraft_contracts import limits
from codraft_contracts import tools as t
from codraft_contracts.forms.faults import clip
from codraft_contracts.forms.form import Form
from codraft_contracts.providers import Assignment, Driver
from codraft_contracts.refusals import Refusal
from codraft_contracts.views import ModelOption

# The first answer, and those after a search or a refusal.
ANSWERS_PER_TURN = 4
MOST_MODELS = 200
# UTF-8 spends up to four bytes on a character.
REPLY_CHARACTERS = limits.MESSAGE_BYTES // 4

NOT_SET_UP = "No endpoint is set. An operator can start Codraft with --openai-base-url."
NO_MODELS = "The server lists no models. An operator can name them with --openai-models."
NO_USABLE_ANSWER = Reply("The model gave no answer that I could use, so I proposed nothing. Try other words.")


class OpenAiCompatible:
    name = "openai-compatible"

    def __init__(self, endpoint: Endpoint, models: Sequence[str], capacity: int) -> None:
        self.capacity = capacity
        self._endpoint = endpoint
        self._models = models
        self._probe = Probe(self.name, "OpenAI-compatible endpoint", self._find, self._labels(models))

    async def options(self) -> list[ModelOption]:
        return await self._probe.options()

    @asynccontextmanager
    async def open(self, assignment: Assignment) -> AsyncIterator[Driver]:
        async with open_gateway(assignment) as gateway, self._endpoint.client() as http:
            model = Model(http, assignment.model, self._endpoint.max_tokens, assignment.admit)
            task = Walkthrough if assignment.mode == "walkthrough" else Filling
            yield _Chat(gateway, model, assignment, task)

    async def _find(self) -> dict[str, str]:
        if not self._endpoint.base_url:
            raise Unavailable(NOT_SET_UP)
        listed = await self._endpoint.models()
        if not (models := self._models or sorted(listed)[:MOST_MODELS]):
            raise Unavailable(NO_MODELS)
        return self._labels(models)

    def _labels(self, models: Sequence[str]) -> dict[str, str]:
        return {model: f"{model} at {self._endpoint.host or 'an OpenAI-compatible endpoint'}" for model in models}


class _Chat:
    def __init__(self, gateway: Gateway, model: Model, assignment: Assignment, make_task: MakeTask) -> None:
        self._gateway = gateway
        self._model = model
        self._assignment = assignment
        self._make_task = make_task
        self._unsettled: list[Unsettled] = []

    async def greet(self) -> None:
        """In the driver's own words: a local model can take a minute over its first answer."""
        task = self._make_task(self._gateway, self._assignment.form, await self._gateway.context(None), self._unsettled)
        await self._say(Reply(task.greeting()))

    async def take_turn(self) -> None:
        message = await self._gateway.call(t.Receive, timeout_seconds=0)
        context = await self._gateway.context(message["message_id"])
        context["files"] = await files_to_show(self._gateway, context, message["message_id"])
        form = await self._assignment.present_form()
        task = self._make_task(self._gateway, form, context | {"message": message["text"]}, self._unsettled)
        messages = prompt.messages(task.instructions(), context, task.draft(), task.page(), message["text"])
        reply = await task.settle(message) or await self._ask_model(task, messages)
        await self._say(_with_errors(reply, form, context["form"]["fields"], message["text"]))
        await self._gateway.call(t.Ack, message_id=message["message_id"])

    async def _ask_model(self, task: Task, messages: list[Json]) -> Reply:
        previous = None
        for number in range(1, ANSWERS_PER_TURN + 1):
            text = await self._model.answer(messages, task.schema())
            # A model that repeats itself has nothing better to offer.
            last = number == ANSWERS_PER_TURN or text == previous
            given, previous = read_answer(text), text
            outcome = MALFORMED if given is None else await task.act(given, last=last)
            if isinstance(outcome, Reply):
                return outcome
            if last:
                break
            messages += [{"role": "assistant", "content": text}, {"role": "user", "content": outcome.feedback}]
        return NO_USABLE_ANSWER

    async def _say(self, reply: Reply) -> None:
        """A question that cannot be asked with buttons, as when one is pending already, is asked in words."""
        if reply.asks_to_submit:
            if await BridgeClient(self._gateway, self._assignment.form).ask_to_submit(reply.text):
                return
            reply = Reply(f"{reply.text}\n\n{ANSWER_FIRST}")
        if reply.choices:
            yes_or_no = [choice.casefold() for choice in reply.choices] == ["yes", "no"]
            kind = {"response_type": "boolean"} if yes_or_no else {"response_type": "choice", "choices": reply.choices}
            asked = await self._gateway.attempt(t.Ask, question_id=new_id("question"), question=reply.text, **kind)
            if not isinstance(asked, Refusal):
                return
        text = "\n- ".join([reply.text, *reply.choices])
        await self._gateway.call(t.Send, reply_id=new_id("reply"), text=clip(text, REPLY_CHARACTERS))


def _with_errors(reply: Reply, form: Form, fields: list[Field], message: str) -> Reply:
    """A model may make up why a form was rejected. So the page's own words go first, unless it has quoted them all."""
    if without_question(form, fields, message) is None:
        return reply
    errors = errors_on(form, fields)
    if errors and all(text in reply.text for _, text in errors):
        return reply
    return replace(reply, text=f"{error_report(errors)}\n\n{reply.text}")
