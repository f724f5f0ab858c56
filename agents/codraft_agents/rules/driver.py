"""The provider that needs no model and no network."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from codraft_agents.mcp_client import open_gateway
from codraft_agents.rules.helper import Helper
from codraft_agents.rules.walkthrough import Walkthrough
from codraft_contracts.providers import Assignment, Driver, is_walkthrough
from codraft_contracts.views import ModelOption


class Offline:
    name = "offline"
    capacity = 1_000

    async def options(self) -> list[ModelOption]:
        return [ModelOption(provider=self.name, model="rules", label="Offline helper (rules, no model)")]

    @asynccontextmanager
    async def open(self, assignment: Assignment) -> AsyncIterator[Driver]:
        async with open_gateway(assignment) as gateway:
            yield Walkthrough(gateway, assignment.form) if is_walkthrough(assignment.form) else Helper(gateway)
