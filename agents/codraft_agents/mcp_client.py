"""The protocol's bookkeeping, for drivers that run inside the broker. They go through the gateway like any agent."""

import asyncio
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from secrets import token_hex
from typing import Any

import httpx2
import msgspec
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client
from mcp.types import CallToolResult, TextContent

from codraft_contracts import tools as t
from codraft_contracts.providers import Assignment, DriverFailed
from codraft_contracts.refusals import UNKNOWN_KEY, Refusal
from codraft_contracts.sections import join
from codraft_contracts.written import Writer

Json = dict[str, Any]

CALL_SECONDS = 60
# Every call has an id or changes nothing, so one whose outcome is unknown is simply made again.
PASSING = ("unavailable", "rate_limited")
PASSING_STATUSES = (502, 503, 504)
# Long enough for a gateway to restart, or a cluster to elect.
RETRY_PAUSES_SECONDS = (0.25, 0.5, 1, *[2] * 14)


def new_id(kind: str) -> str:
    return f"{kind}-{token_hex(6)}"


def writer_of(context: Json) -> Writer:
    return Writer(datetime.fromisoformat(context["now"]).date(), context["locale"], context["time_zone"])


@dataclass(frozen=True)
class Gateway:
    client: Client
    binding: str

    async def request(self, name: str, arguments: Json) -> Json | Refusal:
        """Any tool that the key has, with exactly these arguments."""
        for pause in RETRY_PAUSES_SECONDS:
            result = await self._request_once(name, arguments)
            if not (isinstance(result, Refusal) and result.code in PASSING):
                return result
            await asyncio.sleep(pause)
        return await self._request_once(name, arguments)

    async def _request_once(self, name: str, arguments: Json) -> Json | Refusal:
        try:
            return _read(await self.client.call_tool(name, arguments))
        except MCPError as error:
            # The gateway refuses a key with a 401, which the SDK raises.
            if isinstance(error.data, dict) and error.data.get("code") == UNKNOWN_KEY.code:
                return UNKNOWN_KEY
            raise

    async def attempt(self, tool: type[t.Tool], **arguments: Any) -> Json | Refusal:
        return await self.request(t.name_of(tool), {"binding": self.binding, **arguments})

    async def call(self, tool: type[t.Tool], **arguments: Any) -> Json:
        result = await self.attempt(tool, **arguments)
        if isinstance(result, Refusal):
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
        for file in context.get("files", []):
            file.setdefault("text", _text_of(file, sections))
        return context

    async def earlier_file(self, message_id: str, file: Json) -> Json:
        """One of a context's `earlier_files`, with its `text`."""
        sections = [await self.call(t.GetContext, message_id=message_id, section=name) for name in file["sections"]]
        return file | {"text": _text_of(file, sections)}


def _text_of(file: Json, sections: list[Json]) -> str:
    return "".join(each["files"][0]["text"] for each in sections if each["section"] in file.get("sections", ()))


class _Insistent(httpx2.AsyncHTTPTransport):
    """One broken connection ends the SDK's whole client, so the request is repeated here, beneath it."""

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        for pause in RETRY_PAUSES_SECONDS if request.method == "POST" else ():
            with suppress(httpx2.TransportError):
                response = await super().handle_async_request(request)
                await response.aread()
                if response.status_code not in PASSING_STATUSES:
                    return response
            await asyncio.sleep(pause)
        return await super().handle_async_request(request)


@asynccontextmanager
async def open_gateway(assignment: Assignment) -> AsyncIterator[Gateway]:
    headers = {"Authorization": f"Bearer {assignment.key}"}
    reconnecting = _Insistent(verify=tls())
    # The machine's proxy is for the outside world, and must not be handed the key.
    async with httpx2.AsyncClient(
        headers=headers, timeout=CALL_SECONDS, trust_env=False, transport=reconnecting
    ) as http:
        transport = streamable_http_client(assignment.mcp_url, http_client=http)
        async with Client(transport, validate_tool_results=False) as client:
            yield Gateway(client, assignment.binding)


def _read(result: CallToolResult) -> Json | Refusal:
    if result.is_error and isinstance(text := result.content[0], TextContent):
        return msgspec.json.decode(text.text, type=Refusal)
    return dict(result.structured_content or {})


@cache
def tls() -> ssl.SSLContext:
    """Loading the machine's certificates takes longer than a whole turn, so it is done once."""
    return ssl.create_default_context()
