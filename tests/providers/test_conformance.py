"""The gateway as other people's MCP clients find it."""

import asyncio
import json

import pytest
from aiohttp import web

from codraft_agents.mcp_client import open_gateway
from codraft_contracts.providers import Assignment
from codraft_contracts.tools import Send
from providers.machine import NODE, tool
from providers.puppet import said
from support.gateway import GatewayProcess

# The others need a test server's own tools, prompts and resources.
SCENARIOS = ["server-initialize", "ping", "tools-list", "dns-rebinding-protection", "caching", "http-header-validation"]
# These checks of `caching` list prompts and resources, which the gateway neither has nor advertises.
NOT_SERVED = {
    "caching": ["PromptsListCachingHints", "ResourcesListCachingHints", "ResourcesTemplatesListCachingHints"],
}


@pytest.fixture(scope="module")
async def keyed(shared):
    """The suite can send no key, so this relay adds one. Every other header goes through as it came, Host too."""
    key = (await shared.pair()).key

    async def relay(request):
        headers = [*request.headers.items(), ("Authorization", f"Bearer {key}")]
        sent = {"headers": headers, "data": await request.read(), "skip_auto_headers": ["Accept", "Content-Type"]}
        async with shared.http.request(request.method, shared.mcp_url, **sent) as answer:
            return web.Response(status=answer.status, headers=answer.headers, body=await answer.read())

    runner = web.ServerRunner(web.Server(relay, handler_cancellation=True))
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    yield f"http://127.0.0.1:{runner.addresses[0][1]}/mcp"
    await runner.cleanup()


@pytest.mark.parametrize("scenario", SCENARIOS)
async def test_the_official_conformance_scenario_passes(keyed, scenario, tmp_path):
    command = [NODE, tool(".bin/conformance"), "server", "--url", keyed, "--scenario", scenario, "-o", tmp_path]
    process = await asyncio.create_subprocess_exec(*command, env={}, cwd=tmp_path)
    await process.wait()

    (report,) = tmp_path.rglob("checks.json")
    checks = json.loads(report.read_bytes())
    assert [each["name"] for each in checks if each["status"] in ("FAILURE", "WARNING")] == NOT_SERVED.get(scenario, [])
    assert "SUCCESS" in [check["status"] for check in checks]


@pytest.fixture
async def gateway(shared, tmp_path):
    gateway = GatewayProcess(shared, tmp_path / "gateway.out")
    await gateway.start()
    yield gateway
    await gateway.kill()


async def test_connected_clients_go_on_after_the_gateway_is_killed_and_restarted(shared, gateway):
    """One of each protocol era, and a driver's own, which calls while there is no gateway and waits for the next."""
    agent = shared.agent((paired := await shared.pair()).key, url=gateway.url)
    session = await shared.api().launch(paired)
    binding = (await agent.launch())["binding"]
    assignment = Assignment("model", None, binding, gateway.url, agent.key, None)

    async with agent.connect() as modern, agent.connect("legacy") as legacy, open_gateway(assignment) as driver:
        # A client's handshake ends with a notification, which may still be on its way until a call has been answered.
        for client in (modern, legacy, driver.client):
            await client.list_tools()
        await gateway.kill()
        waiting = asyncio.create_task(driver.attempt(Send, reply_id="driver", text="driver"))
        await gateway.start()
        await waiting
        for name, client in {"modern": modern, "legacy": legacy}.items():
            await client.call_tool("conversation_send", {"binding": binding, "reply_id": name, "text": name})

    assert said(await session.end()) == ["Hello.", "driver", "modern", "legacy"]
