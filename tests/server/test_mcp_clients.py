"""What other people's MCP clients depend on: a 401 for a bad key, and a stdio gateway that outlives its server."""

import asyncio
import json
import signal
import sys

import pytest
from mcp import Client, StdioServerParameters

from codraft_agents.mcp_client import open_gateway
from codraft_contracts import subjects
from codraft_contracts.connection import connect
from codraft_contracts.providers import Assignment
from codraft_contracts.refusals import UNKNOWN_KEY
from codraft_contracts.tools import Receive
from server.test_gateway import begin_a_wait
from support.api import refusal
from support.processes import environment
from support.server import Server
from support.waiting import PATIENCE_SECONDS

MODERN = "2026-07-28"
META = {"io.modelcontextprotocol/protocolVersion": MODERN, "io.modelcontextprotocol/clientCapabilities": {}}


async def post(server, key, method, params, *, version, url=None):
    headers = {
        "Authorization": f"Bearer {key}",
        "Accept": "application/json, text/event-stream",
        "MCP-Protocol-Version": version,
        "Mcp-Method": method,
        "Mcp-Name": params.get("name", ""),
    }
    params = params | {"_meta": META} if version == MODERN else params
    request = {"jsonrpc": "2.0", "id": 7, "method": method, "params": params}
    async with server.http.post(url or server.mcp_url, json=request, headers=headers) as response:
        return response.status, response.headers.get("WWW-Authenticate"), await response.json()


def call(name, **arguments):
    return "tools/call", {"name": name, "arguments": arguments}


@pytest.mark.parametrize("version", [MODERN, "2025-06-18"])
async def test_a_bad_unknown_or_revoked_key_gets_401_whatever_it_asks(shared, version):
    agent, revoked = await shared.pair(), await shared.pair()
    session = await shared.api().launch(agent)
    binding = (await agent.launch())["binding"]
    await shared.api().delete(f"/api/agents/{revoked.name}")
    secret = "0" * 48
    keys = ["nonsense", f"cdk_nobody_{secret}", f"cdk_{agent.name}_{secret}", f"cdh_{session.id}_{secret}", revoked.key]
    requests = [
        ("tools/list", {}),
        ("tools/call", {}),
        call("assisted_draft_context_get"),
        call("conversation_receive"),
        call("conversation_send", binding=binding, reply_id="one", text="Hello"),
        call("conversation_send", unknown_argument=1),
        call("dashboard_interact", action="form_open", form_id="job-create"),
        call("no_such_tool"),
    ]
    for key in keys:
        for request in requests:
            assert (await post(shared, key, *request, version=version))[:2] == (401, "Bearer"), (key, request)
    *_, body = await post(shared, revoked.key, *call("conversation_receive"), version=version)
    assert (body["id"], body["error"]["data"]["code"]) == (7, "unauthorized")


async def test_a_key_that_is_revoked_during_a_wait_gets_a_refusal_as_that_calls_result_and_then_401(shared):
    agent = await shared.pair()
    await shared.api().launch(agent)
    await agent.launch()
    wait = await begin_a_wait(shared, agent)
    await shared.api().delete(f"/api/agents/{agent.name}")
    refusals = await refusal(wait), await refusal(agent.say("Hello"))
    assert [(refused.code, refused.status) for refused in refusals] == [("unauthorized", None), ("unauthorized", 401)]


async def test_a_tool_call_is_one_command_and_a_typed_refusal_is_still_a_result(shared):
    agent = await shared.pair()
    session = await shared.api().launch(agent)
    receive = call("conversation_receive", binding=(await agent.launch())["binding"])
    await session.stop()
    url = await shared.separate_mcp_url()
    async with connect(shared.nats, "broker") as client:
        commands = await client.subscribe(subjects.commands("gateway"))
        await client.flush()
        status, _, body = await post(shared, agent.key, *receive, version=MODERN, url=url)
        await post(shared, agent.key, *receive, version="2025-06-18", url=url)
        await post(shared, agent.key, "tools/call", {}, version=MODERN, url=url)
        sent = []
        while not sent or b"Identify" not in sent[-1]:
            data = (await commands.next_msg(PATIENCE_SECONDS)).data
            sent += [data] * (agent.key.encode() in data)
    assert (status, json.loads(body["result"]["content"][0]["text"])["code"]) == (200, "stale_binding")
    assert [b"conversation_receive" in data for data in sent] == [True, True, False]


async def test_a_drivers_client_reads_a_401_as_a_refusal(shared):
    agent = await shared.pair()
    async with open_gateway(Assignment("model", None, "any", shared.mcp_url, agent.key, None)) as gateway:
        await shared.api().delete(f"/api/agents/{agent.name}")
        assert await gateway.attempt(Receive) == UNKNOWN_KEY


async def test_the_stdio_gateway_starts_before_serve_and_outlives_it(server):
    await server.api().patch("/api/settings", {"assistance": True})
    agent = await server.pair()
    session = await server.api().launch(agent)
    await server.stop()
    env = environment(CODRAFT_KEY=agent.key, CODRAFT_DATA=server.data)
    async with Client(StdioServerParameters(command=sys.executable, args=["-m", "codraft", "mcp"], env=env)) as client:

        async def receive(**arguments):
            result = await client.call_tool("conversation_receive", arguments)
            return json.loads(result.content[0].text)

        assert len((await client.list_tools()).tools) == 9
        not_running = f"Codraft is not running on {server.data}. Start `codraft serve`, then try again."
        assert (await receive())["error"] == not_running

        await server.start()
        launch, first_nats = await receive(), server.nats.urls
        assert (launch["binding"].startswith(session.id), len((await client.list_tools()).tools)) == (True, 8)
        waiting = asyncio.create_task(receive(working_on=[launch["turn"]], timeout_seconds=50))
        await receive()
        await server.stop(signal.SIGKILL)
        assert (await asyncio.wait_for(waiting, PATIENCE_SECONDS))["code"] == "unavailable"
        assert len((await client.list_tools()).tools) == 8

        elsewhere = Server(server.data)
        try:
            await elsewhere.start()
            assert (await receive(), elsewhere.nats.urls != first_nats) == (launch, True)
        finally:
            await elsewhere.close()
