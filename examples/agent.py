"""A paired agent for many people. Run it with the key from `codraft agents add NAME --for everyone` in CODRAFT_KEY."""

import asyncio
import json
import logging
import os
import sys
from typing import Any

import httpx2
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client

URL = os.environ.get("CODRAFT_MCP_URL", "http://127.0.0.1:8471/mcp")
HTTP = httpx2.AsyncClient(headers={"Authorization": f"Bearer {os.environ['CODRAFT_KEY'].strip()}"}, timeout=75)
NO_ANSWER = {"code": "unavailable", "error": f"Codraft does not answer at {URL}."}
TEMPORARY = ("unavailable", "rate_limited", "assistance_off", "read_only", "restore_fence", "store_full")
log = logging.getLogger("agent")


async def answer(text: str, context: Any, turn: str) -> str:
    """Put your model here. This one reads a message such as "Title: Send the report"."""
    label, _, value = text.partition(":")
    for field in context["form"].get("fields", []):
        if field["label"].lower() == label.strip().lower():
            ids = {"binding": context["binding"], "consumption_receipt_id": context["consumption_receipt_id"]}
            operations = [{"op": "set", "path": field["path"], "value": value.strip()}]
            patch = await call("assisted_draft_propose_patch", **ids, patch_id=turn, operations=operations)
            # `id_conflict` means that this turn's patch was stored before a crash.
            return "I proposed that." if patch.get("code") in (None, "id_conflict") else "I could not propose that."
    return f"Hello, {context.get('user', 'there')}. Write a field's label, a colon and a value."


async def take_turn(binding: str, turn: str, message_id: str | None = None, text: str = "", **_: Any) -> None:
    """A greeting has no `message_id`. The ids come from `turn`, so a turn that is taken twice has one effect."""
    context = await call("assisted_draft_context_get", binding=binding, message_id=message_id)
    if "code" in context:  # The person has pressed Stop, for example.
        return
    try:
        reply = await answer(text, context, turn)
    except Exception:
        log.exception("Turn %s failed.", turn)
        reply = "Something went wrong. Try again."
    await call("conversation_send", binding=binding, reply_id=turn, text=reply)
    if message_id:
        await call("conversation_ack", binding=binding, message_id=message_id)


async def serve() -> None:
    tasks: dict[str, asyncio.Task[None]] = {}
    while "status" in (received := await call("conversation_receive", working_on=list(tasks))):
        tasks = {turn: task for turn, task in tasks.items() if not task.done()}
        if received["status"] != "empty":
            tasks[received["turn"]] = asyncio.create_task(take_turn(**received))
        if len(tasks) >= 100:
            await asyncio.wait(tasks.values(), return_when=asyncio.FIRST_COMPLETED)
    sys.exit(received["error"])


async def call(tool: str, **arguments: Any) -> Any:
    """The result, or a refusal with its `code`. It waits out a restart, and any refusal that is temporary."""
    while True:
        transport = streamable_http_client(URL, http_client=HTTP)
        try:
            async with Client(transport, mode="2026-07-28", validate_tool_results=False) as client:
                try:
                    result = json.loads((await client.call_tool(tool, arguments)).content[0].model_dump()["text"])
                except MCPError as error:  # A 401 has the refusal as its data.
                    result = error.data or NO_ANSWER
        except* httpx2.TransportError:
            result = NO_ANSWER
        if result.get("code") not in TEMPORARY:
            return result
        log.warning(result["error"])
        await asyncio.sleep(1)


if __name__ == "__main__":
    asyncio.run(serve())
