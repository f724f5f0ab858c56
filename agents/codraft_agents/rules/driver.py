"""The provider that needs no model and no network."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial

from codraft_agents.files import File
from codraft_agents.findings import Reading
from codraft_agents.helper import Message, NotNow
from codraft_agents.mcp_client import open_gateway
from codraft_agents.rules.read_file import read_file
from codraft_agents.rules.rules import NO_FIELD, read
from codraft_agents.walkthrough import helper_for
from codraft_contracts import limits, slow_work
from codraft_contracts.providers import Assignment, Driver
from codraft_contracts.users import User
from codraft_contracts.views import ModelOption
from codraft_contracts.work import OverBudget, budget, expect

TOO_MUCH_WORK = (
    "That takes too much work to check against this form, so I filled in nothing. Send fewer values at once."
)


class Offline:
    name = "offline"
    capacity = 1_000
    costs_tokens = False

    async def options(self) -> list[ModelOption]:
        return [ModelOption(provider=self.name, model="rules", label="Offline helper (rules, no model)")]

    @asynccontextmanager
    async def open(self, assignment: Assignment) -> AsyncIterator[Driver]:
        async with open_gateway(assignment) as gateway:
            yield helper_for(gateway, assignment, _Rules(assignment.user))


class _Rules:
    advice = "Write one field on each line, as “Label: value”."
    takes_answers = False

    def __init__(self, user: User | None) -> None:
        self._user = user

    def greeting(self, labels: str) -> str:
        return f"Hello. I follow simple rules and use no model. {self.advice} I can fill {labels}."

    async def read(self, message: Message) -> Reading:
        writer = message.writer
        reading_text = partial(read, message.text, message.fields, writer.today, writer.locale, writer.time_zone)
        reading = await slow_work.run(self._user, partial(_within_budget, message.text, reading_text))
        if message.files:
            # Words such as "here is my receipt" need no answer.
            reading.unplaced = [line for line in reading.unplaced if not line.endswith(NO_FIELD)]
        return reading

    async def read_file(self, message: Message, file: File) -> Reading:
        reading_file = partial(read_file, file.text, message.fields, message.writer)
        return await slow_work.in_thread(self._user, partial(_within_budget, file.text, reading_file))


def _within_budget(text: str, reading: Callable[[], Reading]) -> Reading:
    """A page writes its own form's patterns, and each value in the text is tried against them."""
    expect(2 * len(text))
    try:
        with budget(limits.RULES_READING_STEPS):
            return reading()
    except OverBudget:
        raise NotNow(TOO_MUCH_WORK) from None
