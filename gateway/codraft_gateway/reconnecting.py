"""The link of a gateway over stdio. Its client starts it once, so it must outlive any number of servers.

A restarted `serve` has its NATS on another port. So a lost connection is closed, and the address is looked up again.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from codraft_contracts import tools as t
from codraft_contracts.bridge import Interact
from codraft_contracts.connection import NatsAccess, Outage, connect
from codraft_contracts.refusals import UNAVAILABLE, Refusal
from codraft_gateway.link import NatsLink
from codraft_gateway.server import TOOLS

# Raises `Outage`, in words for the person, if there is no NATS to name.
FindNats = Callable[[], NatsAccess]

LOOK_SECONDS = 0.5
# How long a call waits for a connection that is being made.
CONNECT_SECONDS = 3
NO_ANSWER = "Codraft is not running, or its NATS cannot be reached."


class ReconnectingLink:
    def __init__(self, find_nats: FindNats) -> None:
        self._find_nats = find_nats
        self._link: NatsLink | None = None
        self._why_not = NO_ANSWER
        self._wanted = asyncio.Event()
        self._attempted = asyncio.Event()
        self._waits: set[asyncio.Timeout] = set()
        self._last_tools: list[str] | None = None

    async def keep_connected(self) -> None:
        """Connects when a call wants it, so that a gateway with no server does nothing."""
        while True:
            await self._wanted.wait()
            try:
                async with connect(self._find_nats(), "gateway") as client:
                    self._link, self._why_not = NatsLink(client), NO_ANSWER
                    self._end_attempt()
                    while client.is_connected:  # noqa: ASYNC110 - `connect` has no callback for a disconnection
                        await asyncio.sleep(LOOK_SECONDS)
                    self._end_waits()
            except Outage as outage:
                self._why_not = str(outage)
                self._end_attempt()

    async def tools_of(self, key: str) -> list[str] | Refusal:
        """Many clients list tools only once. So until a broker has said which ones the key has, all are listed."""
        link = await self._connected()
        tools = link if isinstance(link, Refusal) else await link.tools_of(key)
        if not isinstance(tools, Refusal):
            self._last_tools = tools
        elif tools.code == UNAVAILABLE.code:
            return self._last_tools or list(TOOLS)
        return tools

    async def call(self, key: str, call: t.AssistanceTool | Interact) -> dict[str, Any] | Refusal:
        link = await self._connected()
        if isinstance(link, Refusal):
            return link
        if not isinstance(call, t.Receive | t.Poll):
            return await link.call(key, call)
        with suppress(TimeoutError):
            async with asyncio.timeout(None) as wait:
                self._waits.add(wait)
                try:
                    return await link.call(key, call)
                finally:
                    self._waits.discard(wait)
        return Refusal("unavailable", NO_ANSWER)

    async def _connected(self) -> NatsLink | Refusal:
        if not (self._link and self._link.client.is_connected):
            self._wanted.set()
            with suppress(TimeoutError):
                async with asyncio.timeout(CONNECT_SECONDS):
                    await self._attempted.wait()
        return self._link if self._link and self._link.client.is_connected else Refusal("unavailable", self._why_not)

    def _end_attempt(self) -> None:
        self._wanted.clear()
        self._attempted.set()
        self._attempted = asyncio.Event()

    def _end_waits(self) -> None:
        """A long poll on a server that was killed would otherwise wait out its whole time."""
        while self._waits:
            self._waits.pop().reschedule(0)
