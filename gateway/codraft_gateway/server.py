"""The MCP server. It keeps nothing and decides nothing: each call goes to a broker with the caller's key."""

import time
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import msgspec
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext

from codraft_contracts import metrics
from codraft_contracts import tools as t
from codraft_contracts.bridge import Interact
from codraft_contracts.bus import Bus
from codraft_contracts.commands import CallTool, Identify
from codraft_contracts.rate import RateLimit
from codraft_contracts.refusals import NO_SUCH_TOOL, Refusal
from codraft_gateway.arguments import read_arguments
from codraft_gateway.bridge import interact
from codraft_gateway.schemas import definition, input_schema

KNOWN_TOOLS = {*t.ASSISTANCE_TOOLS, "dashboard_interact"}

Context = ServerRequestContext[Any, Any]

TOOLS: dict[str, type[t.AssistanceTool | Interact]] = {**t.ASSISTANCE_TOOLS, t.name_of(Interact): Interact}
INSTRUCTIONS = (
    "Codraft lets you help a person fill a web form. You see only what they share, and you only propose changes. "
    "Start with assisted_draft_context_get and greet them. Then, for each message: conversation_receive, "
    "assisted_draft_context_get with its message_id, any patch, conversation_send, conversation_ack. "
    "If dashboard_interact is your only tool, follow its description instead."
)


class Gateway:
    def __init__(self, bus: Bus, rate_limit: int) -> None:
        self._bus = bus
        self.ping = bus.ping
        self._rate = RateLimit(rate_limit)
        # Partial replies are counted apart, so that however many an agent sends, its finished reply still passes.
        self._partial_rate = RateLimit(rate_limit)

    async def tools_of(self, key: str) -> list[str] | Refusal:
        return await self._bus.send(Identify(key), list[str])

    async def call(self, key: str, name: str, arguments: dict[str, Any]) -> dict[str, Any] | Refusal:
        is_partial = name == t.name_of(t.Send) and arguments.get("partial") in (True, "true", "True", "TRUE", "1")
        rate = self._partial_rate if is_partial else self._rate
        if refusal := rate.take(key, time.monotonic()):
            return refusal
        if (tool := TOOLS.get(name)) is None:
            return NO_SUCH_TOOL
        call: t.AssistanceTool | Interact | Refusal = read_arguments(tool, arguments)
        if isinstance(call, Refusal):
            return call
        if isinstance(call, Interact):
            return await interact(self._bus.client, key, call)
        wait_seconds = call.timeout_seconds if isinstance(call, t.Receive | t.Poll) else 0
        return await self._bus.send(CallTool(key, call), dict[str, Any], wait_seconds=wait_seconds)

    def server(self, key_of: Callable[[Context], str]) -> Server[Any]:
        async def list_tools(context: Context, _: types.PaginatedRequestParams | None) -> types.ListToolsResult:
            names = await self.tools_of(key_of(context))
            if isinstance(names, Refusal):
                raise MCPError(types.INVALID_REQUEST, names.error, msgspec.to_builtins(names))
            return types.ListToolsResult(tools=[definition(TOOLS[name]) for name in names])

        async def call_tool(context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
            began = time.perf_counter()
            result = await self.call(key_of(context), params.name, params.arguments or {})
            label = params.name if params.name in KNOWN_TOOLS else "unknown"
            metrics.TOOL_CALLS.record(label, result, time.perf_counter() - began)
            text = types.TextContent(type="text", text=msgspec.json.encode(result).decode())
            if isinstance(result, Refusal):
                return types.CallToolResult(content=[text], is_error=True)
            return types.CallToolResult(content=[text], structured_content=result)

        server: Server[Any] = Server(
            "codraft",
            version=version("codraft"),
            instructions=INSTRUCTIONS,
            get_tool_input_schema={name: input_schema(tool) for name, tool in TOOLS.items()}.get,
            on_list_tools=list_tools,
            on_call_tool=call_tool,
        )
        # The SDK's only middleware makes a tracing span for each call, which nothing here exports.
        server.middleware.clear()
        return server
