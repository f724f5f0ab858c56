"""A gateway's way to the rest of Codraft: brokers for the assistance tools, and dashboards for the bridge."""

from typing import Any, Protocol

from nats.aio.client import Client

from codraft_contracts import tools as t
from codraft_contracts.bridge import Interact
from codraft_contracts.bus import Bus, Shortcut
from codraft_contracts.commands import CallTool, Identify
from codraft_contracts.refusals import Refusal
from codraft_gateway.bridge import interact


class Link(Protocol):
    async def tools_of(self, key: str) -> list[str] | Refusal: ...

    async def call(self, key: str, call: t.AssistanceTool | Interact) -> dict[str, Any] | Refusal: ...


class NatsLink:
    def __init__(self, client: Client, shortcut: Shortcut | None = None) -> None:
        self.client = client
        self._bus = Bus(client, "gateway", shortcut)
        self.ping = self._bus.ping

    async def tools_of(self, key: str) -> list[str] | Refusal:
        return await self._bus.send(Identify(key), list[str])

    async def call(self, key: str, call: t.AssistanceTool | Interact) -> dict[str, Any] | Refusal:
        if isinstance(call, Interact):
            return await interact(self.client, key, call)
        wait_seconds = call.timeout_seconds if isinstance(call, t.Receive | t.Poll) else 0
        return await self._bus.send(CallTool(key, call), dict[str, Any], wait_seconds=wait_seconds)
