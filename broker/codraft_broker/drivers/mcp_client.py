"""The protocol's bookkeeping, for drivers that run inside the broker. They go through the gateway like any agent."""

import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

import httpx2
import msgspec
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import TextContent

from codraft_broker.drivers.interface import Assignment, DriverFailed
from codraft_broker.session.sections import join
from codraft_contracts import tools as t
from codraft_contracts.refusals import Refusal

Json = dict[str, Any]

CALL_SECONDS = 60


@dataclass(frozen=True)
class Gateway:
    client: Client
    binding: str

    async def attempt(self, tool: type[t.Tool], **arguments: Any) -> Json | Refusal:
        result = await self.client.call_tool(t.name_of(tool), {"binding": self.binding, **arguments})
        if result.is_error and isinstance(text := result.content[0], TextContent):
            return msgspec.json.decode(text.text, type=Refusal)
        return dict(result.structured_content or {})

    async def call(self, tool: type[t.Tool], **arguments: Any) -> Json:
        if isinstance(result := await self.attempt(tool, **arguments), Refusal):
            raise DriverFailed("exited")
        return result

    async def context(self, message_id: str | None) -> Json:
        """Whole, however many sections it comes in."""
        context = await self.call(t.GetContext, message_id=message_id)
        sections = [
            await self.call(t.GetContext, message_id=message_id, section=s) for s in context.get("sections", [])
        ]
        context["form"].setdefault("fields", [f for s in sections for f in s.get("form", {}).get("fields", [])])
        context.setdefault("snapshot", join(part for s in sections for part in s.get("snapshot_parts", [])))
        return context


@asynccontextmanager
async def open_gateway(assignment: Assignment) -> AsyncIterator[Gateway]:
    headers = {"Authorization": f"Bearer {assignment.key}"}
    # The machine's proxy is for the outside world, and must not be handed the key.
    async with httpx2.AsyncClient(headers=headers, timeout=CALL_SECONDS, trust_env=False, verify=_tls()) as http:
        transport = streamable_http_client(assignment.mcp_url, http_client=http)
        async with Client(transport, validate_tool_results=False) as client:
            yield Gateway(client, assignment.binding)


@cache
def _tls() -> ssl.SSLContext:
    """Loading the machine's certificates takes longer than a whole turn, so it is done once."""
    return ssl.create_default_context()
