"""Codex as someone's own paired client, which decides from the tools' annotations what needs approval."""

import asyncio
import json
import subprocess

from aiohttp import web

from providers.machine import codex
from support.api import new_id


async def test_codex_runs_the_reads_without_approval_and_passes_the_schemas_on(machine, model, shared):
    """`codex exec` has nobody to ask, so it refuses a call that needs approval. The patch shows that."""
    agent = await shared.pair()
    session = await shared.api().launch(agent, {"title": "Draft"})
    settings = [
        f'model_providers.mock={{name="mock",base_url="{model.url}/v1",env_key="OPENAI_API_KEY"}}',
        "model_provider=mock",
        f'mcp_servers={{codraft={{url="{shared.mcp_url}",bearer_token_env_var="CODRAFT_KEY",required=true}}}}',
    ]
    command = [codex(), "exec", "--skip-git-repo-check", "-m", "mock", *(f"-c{each}" for each in settings), "Hello"]
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    env = machine.env | {"CODRAFT_KEY": agent.key}
    process = await asyncio.create_subprocess_exec(*command, env=env, cwd=machine.tmp, **quiet)
    try:
        assert '{"type": "array", "items": {"anyOf": [' in json.dumps((await model.request()).body["tools"])
        assert f"{session.id}-" in await output_of(model, "conversation_receive", timeout_seconds=0)
        assert "Draft" in await output_of(model, "assisted_draft_context_get")
        context = await agent.context()
        ids = {name: context[name] for name in ("binding", "consumption_receipt_id")}
        operations = [{"op": "set", "path": ["title"], "value": "Report"}]
        refused = await output_of(model, "assisted_draft_propose_patch", patch_id="one", operations=operations, **ids)
        assert ("approval" in refused, (await session.read())["patches"]) == (True, []), refused
        await model.say("Done.")
    except BaseException:
        process.terminate()
        raise
    finally:
        await process.wait()


async def output_of(model, tool, **arguments):
    """The mock model calls one of an MCP server's tools, which Codex keeps in a namespace."""
    call = {"type": "function_call", "call_id": new_id(), "namespace": "mcp__codraft", "name": tool}
    events = [
        {"type": "response.output_item.done", "item": call | {"arguments": json.dumps(arguments)}},
        {"type": "response.completed", "response": {"id": new_id()}},
    ]
    stream = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    (await model.request()).response.set_result(web.Response(text=stream, content_type="text/event-stream"))
    items = (await model.request()).body["input"]
    return json.dumps([item["output"] for item in items if item.get("call_id") == call["call_id"] and "output" in item])
