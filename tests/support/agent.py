"""An agent that is the MCP SDK's own client, and does as a test says. A refusal is raised as `Refused`."""

import json
from functools import cache

import httpx2
import jsonschema_rs
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client

from codraft_gateway.schemas import definition
from codraft_gateway.server import TOOLS
from support.api import Refused, new_id
from support.waiting import until


@cache
def output_validator(tool):
    """The SDK's own check would list the tools again for each call, since each has a client of its own."""
    return jsonschema_rs.validator_for(definition(TOOLS[tool]).output_schema)


class Agent:
    def __init__(self, url, key, *, name=None, mode="auto", keep_alive=False):
        self.url, self.key, self.name, self.mode = url, key, name, mode
        self.binding = self.receipt = self.message_id = None
        headers = {"Authorization": f"Bearer {key}"}
        # Connections are not kept by default, because tests restart servers.
        limits = httpx2.Limits(max_keepalive_connections=int(keep_alive))
        self._http = httpx2.AsyncClient(headers=headers, timeout=60, trust_env=False, verify=False, limits=limits)

    def connect(self, mode=None):
        transport = streamable_http_client(self.url, http_client=self._http)
        return Client(transport, mode=mode or self.mode, validate_tool_results=False)

    async def close(self):
        await self._http.aclose()

    async def tools(self):
        async with self.connect() as client:
            return (await client.list_tools()).tools

    async def call(self, tool, **arguments):
        """Adds the binding, once there is one. The revision is pinned, so that the call is the only request."""
        bound = {"binding": self.binding} if self.binding and tool != "dashboard_interact" else {}
        async with self.connect("2026-07-28" if self.mode == "auto" else None) as client:
            try:
                result = await client.call_tool(tool, bound | arguments)
            except MCPError as error:
                result = error
        if isinstance(result, MCPError):
            raise Refused(result.data, 401) if isinstance(result.data, dict) and "ok" in result.data else result
        if result.is_error:
            raise Refused(json.loads(result.content[0].text))
        output_validator(tool).validate(result.structured_content)
        return result.structured_content

    async def context(self, message_id=None, **more):
        context = await self.call(
            "assisted_draft_context_get", **more | ({"message_id": message_id} if message_id else {})
        )
        self.binding, self.receipt = context["binding"], context["consumption_receipt_id"]
        return context

    async def launch(self, greeting="Hello."):
        """Waits for a Launch that it has not had yet, reads its context, greets, and returns the context."""
        previous = self.binding

        async def newest():
            self.binding = None
            try:
                context = await self.context()
            except Refused as refused:
                if refused.code != "no_launch":
                    raise
                return None
            return context["binding"] != previous and context

        context = await until(newest)
        if greeting:
            await self.say(greeting)
        return context

    async def turn(self):
        """Waits for the next message, and returns its context with its `message_id` and `text`."""
        message = await self.call("conversation_receive")
        assert message["status"] == "message"
        self.message_id = message["message_id"]
        return message | await self.context(self.message_id)

    async def propose(self, changes, *, patch_id=None, reason=None):
        """`changes` is a list of operations, or values to set by field name or by path tuple."""
        if isinstance(changes, dict):
            paths = {path: [path] if isinstance(path, str) else list(path) for path in changes}
            why = {"reason": reason} if reason else {}
            changes = [{"op": "set", "path": paths[path], "value": value, **why} for path, value in changes.items()]
        return await self.call(
            "assisted_draft_propose_patch",
            consumption_receipt_id=self.receipt,
            patch_id=patch_id or new_id("patch"),
            operations=changes,
        )

    async def say(self, text, *, reply_id=None):
        return await self.call("conversation_send", reply_id=reply_id or new_id("reply"), text=text)

    async def ask(self, question, choices=None, *, question_id="question-1"):
        kind = {"response_type": "choice", "choices": choices} if choices else {"response_type": "boolean"}
        return await self.call("conversation_ask", question_id=question_id, question=question, **kind)

    async def ack(self):
        return await self.call("conversation_ack", message_id=self.message_id)
