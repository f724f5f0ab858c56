"""The provider that needs no model and no network."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from codraft_broker.bridge.grants import is_walkthrough
from codraft_broker.drivers.interface import Assignment, Driver
from codraft_broker.drivers.mcp_client import open_gateway
from codraft_broker.drivers.offline.helper import Helper
from codraft_broker.drivers.offline.walkthrough import Walkthrough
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
