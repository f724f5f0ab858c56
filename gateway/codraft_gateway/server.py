"""The MCP server. It keeps nothing and decides nothing: each call goes to a broker with the caller's key."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import msgspec
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext

from codraft_contracts import metrics
from codraft_contracts import tools as t
from codraft_contracts.bridge import Interact
from codraft_contracts.rate import RateLimit
from codraft_contracts.refusals import NO_SUCH_TOOL, UNKNOWN_KEY, Refusal
from codraft_gateway.arguments import read_arguments
from codraft_gateway.link import Link
from codraft_gateway.schemas import definition

Context = ServerRequestContext[Any, Any]

TOOLS: dict[str, type[t.AssistanceTool | Interact]] = {**t.ASSISTANCE_TOOLS, t.name_of(Interact): Interact}
INSTRUCTIONS = (
    "Codraft lets you help a person fill a web form. You see only what they share, and you only propose changes. "
    "If you were given no binding, conversation_receive without one names each person who needs you. "
    "For a Launch: assisted_draft_context_get, then greet them. Then, for each message: conversation_receive, "
    "assisted_draft_context_get with its message_id, any patch, conversation_send, conversation_ack. "
    "If dashboard_interact is your only tool, follow its description instead."
)


@dataclass
class Caller:
    """`needs_check` is true until the key has been sent on with a tool call. `is_refused` is what came of that."""

    key: str
    needs_check: bool = True
    is_refused: bool = False


class Gateway:
    def __init__(self, link: Link, rate_limit: int) -> None:
        self._link = link
        self._rate = RateLimit(rate_limit)
        # Partial replies are counted apart, so that however many an agent sends, its finished reply still passes.
        self._partial_rate = RateLimit(rate_limit)

    async def call(self, caller: Caller, name: str, arguments: dict[str, Any]) -> dict[str, Any] | Refusal:
        is_partial = name == t.name_of(t.Send) and arguments.get("partial") in (True, "true", "True", "TRUE", "1")
        rate = self._partial_rate if is_partial else self._rate
        if refusal := rate.take(caller.key, time.monotonic()):
            # A check would put on the brokers the load that the limit keeps from them.
            caller.needs_check = False
            return refusal
        if (tool := TOOLS.get(name)) is None:
            return NO_SUCH_TOOL
        call: t.AssistanceTool | Interact | Refusal = read_arguments(tool, arguments)
        if isinstance(call, Refusal):
            return call
        result = await self._link.call(caller.key, call)
        caller.needs_check = False
        caller.is_refused = result == UNKNOWN_KEY
        return result

    def server(self, caller_of: Callable[[Context], Caller]) -> Server[Any]:
        async def list_tools(context: Context, _: types.PaginatedRequestParams | None) -> types.ListToolsResult:
            names = await self._link.tools_of(caller_of(context).key)
            if isinstance(names, Refusal):
                raise MCPError(types.INVALID_REQUEST, names.error, msgspec.to_builtins(names))
            return types.ListToolsResult(tools=[definition(TOOLS[name]) for name in names])

        async def call_tool(context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
            began = time.perf_counter()
            result = await self.call(caller_of(context), params.name, params.arguments or {})
            label = params.name if params.name in TOOLS else "unknown"
            metrics.TOOL_CALLS.record(label, result, time.perf_counter() - began)
            text = types.TextContent(type="text", text=msgspec.json.encode(result).decode())
            if isinstance(result, Refusal):
                return types.CallToolResult(content=[text], is_error=True)
            return types.CallToolResult(content=[text], structured_content=result)

        server: Server[Any] = Server(
            "codraft",
            version=version("codraft"),
            instructions=INSTRUCTIONS,
            # The SDK would search a schema at each call for arguments that are sent as headers too. No tool has any.
            get_tool_input_schema=lambda _name: None,
            on_list_tools=list_tools,
            on_call_tool=call_tool,
        )
        # The SDK's only middleware makes a tracing span for each call, which nothing here exports.
        server.middleware.clear()
        return server
