"""The provider that needs no model and no network."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from codraft_agents.files import File
from codraft_agents.findings import Reading
from codraft_agents.helper import Message
from codraft_agents.mcp_client import open_gateway
from codraft_agents.rules.read_file import read_file
from codraft_agents.rules.rules import NO_FIELD, read
from codraft_agents.walkthrough import helper_for
from codraft_contracts.providers import Assignment, Driver
from codraft_contracts.views import ModelOption


class Offline:
    name = "offline"
    capacity = 1_000

    async def options(self) -> list[ModelOption]:
        return [ModelOption(provider=self.name, model="rules", label="Offline helper (rules, no model)")]

    @asynccontextmanager
    async def open(self, assignment: Assignment) -> AsyncIterator[Driver]:
        async with open_gateway(assignment) as gateway:
            yield helper_for(gateway, assignment, _Rules())


class _Rules:
    advice = "Write one field on each line, as “Label: value”."
    takes_answers = False

    def greeting(self, labels: str) -> str:
        return f"Hello. I follow simple rules and use no model. {self.advice} I can fill {labels}."

    async def read(self, message: Message) -> Reading:
        writer = message.writer
        reading = read(message.text, message.fields, writer.today, writer.locale, writer.time_zone)
        if message.files:
            # Words such as "here is my receipt" need no answer.
            reading.unplaced = [line for line in reading.unplaced if not line.endswith(NO_FIELD)]
        return reading

    async def read_file(self, message: Message, file: File) -> Reading:
        return await asyncio.to_thread(read_file, file.text, message.fields, message.writer)
