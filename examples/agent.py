"""A paired agent that serves everyone who launches it. Run it with its key in CODRAFT_KEY."""

import asyncio
import json
import os
import sys
from typing import Any

import httpx2
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client

URL = os.environ.get("CODRAFT_MCP_URL", "http://127.0.0.1:8471/mcp")
HEADERS = {"Authorization": f"Bearer {os.environ['CODRAFT_KEY'].strip()}"}


async def decide(text: str, context: Any) -> list[Any]:
    """Put your model here. This one reads a message such as "Title: Send the report"."""
    label, _, value = text.partition(":")
    fields = [field for field in context["form"].get("fields", []) if field["label"].lower() == label.strip().lower()]
    return [{"op": "set", "path": field["path"], "value": value.strip()} for field in fields]


async def call(client: Client, tool: str, **arguments: Any) -> Any:
    """The result, or a refusal with its `code`. A call that is repeated has one effect."""
    while True:
        try:
            result = json.loads((await client.call_tool(tool, arguments)).content[0].model_dump()["text"])
        except MCPError as error:  # A 401 has the refusal as its data.
            if not error.data:
                raise
            return error.data
        if result.get("code") not in ("unavailable", "rate_limited", "assistance_off", "read_only", "restore_fence"):
            return result
        await asyncio.sleep(1)


async def take_turn(client: Client, binding: str, turn: str, message_id: str | None = None, **message: Any) -> None:
    context = await call(client, "assisted_draft_context_get", binding=binding, message_id=message_id)
    if "code" in context:  # The person has pressed Stop, for example.
        return
    reply = f"Hello, {context['user']}. Write a field's label, a colon and a value."
    if message_id and (operations := await decide(message["text"], context)):
        ids = {"binding": binding, "consumption_receipt_id": context["consumption_receipt_id"], "patch_id": turn}
        patch = await call(client, "assisted_draft_propose_patch", operations=operations, **ids)
        reply = "I could not propose that." if "code" in patch else "I proposed that."
    await call(client, "conversation_send", binding=binding, reply_id=turn, text=reply)
    if message_id:
        await call(client, "conversation_ack", binding=binding, message_id=message_id)


async def serve(client: Client) -> Any:
    tasks: dict[str, asyncio.Task[None]] = {}
    while "status" in (received := await call(client, "conversation_receive", working_on=list(tasks))):
        tasks = {turn: task for turn, task in tasks.items() if not task.done()}
        if received["status"] != "empty":
            tasks[received["turn"]] = asyncio.create_task(take_turn(client, **received))
        if len(tasks) >= 100:
            await asyncio.wait(tasks.values(), return_when=asyncio.FIRST_COMPLETED)
    return received["error"]


async def main() -> Any:
    async with httpx2.AsyncClient(headers=HEADERS, timeout=75) as http:
        while True:
            try:
                async with Client(streamable_http_client(URL, http_client=http), mode="2026-07-28") as client:
                    return await serve(client)
            except* (httpx2.TransportError, MCPError):  # Codraft is restarting.
                await asyncio.sleep(1)


sys.exit(asyncio.run(main()))
