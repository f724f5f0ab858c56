"""A thousand live sessions, each with a tab's socket. Either each has a long poll, or one agent waits on them all."""

import asyncio
import resource
import sys
from pathlib import Path

from mcp.types import LATEST_PROTOCOL_VERSION

from bench import usage
from bench.rig import DRAFT, Figure, serving
from codraft_contracts import limits
from support.processes import environment

EXAMPLE_AGENT = Path(__file__).parents[2] / "examples" / "agent.py"
META = {
    "io.modelcontextprotocol/protocolVersion": LATEST_PROTOCOL_VERSION,
    "io.modelcontextprotocol/clientCapabilities": {},
}


async def idle(rig):
    _allow_many_sockets()
    wait_seconds = rig.count(limits.POLL_SECONDS, least=1)
    async with serving(rig.folder / "idle") as server, asyncio.TaskGroup() as group:
        api, agent, tasks = server.api(), await server.pair(), []
        for _ in range(rig.count(1000)):
            session = await api.launch(agent, DRAFT)
            binding = (await agent.launch())["binding"]
            tasks.append(group.create_task(_follow(rig, session)))
            tasks.append(group.create_task(_wait(rig, agent, binding, wait_seconds)))
        processes = usage.family(server.process.pid)
        busy, memory = await _busy_seconds(processes, wait_seconds), usage.megabytes(*processes)
        for task in tasks:
            task.cancel()
    return [
        Figure("1,000 idle sessions: memory, against 500 MB", memory, 500, "MB", 1),
        Figure("1,000 idle sessions: processor, against a core", busy, 2 * wait_seconds, "s", 0.05),
    ]


async def idle_one_agent(rig):
    """The example agent greets every session, and its own process is counted too."""
    _allow_many_sockets()
    wait_seconds = rig.count(limits.POLL_SECONDS, least=1)
    async with serving(rig.folder / "idle-one-agent") as server, asyncio.TaskGroup() as group:
        paired, tasks = await server.pair(), []
        env = environment(CODRAFT_KEY=paired.key, CODRAFT_MCP_URL=server.mcp_url)
        agent = await asyncio.create_subprocess_exec(sys.executable, EXAMPLE_AGENT, env=env)
        try:
            for number in range(rig.count(1000)):
                session = await server.api(f"user-{number}").launch(paired, DRAFT)
                await session.answered()
                tasks.append(group.create_task(_follow(rig, session)))
            busy = await _busy_seconds([*usage.family(server.process.pid), agent.pid], wait_seconds)
            await session.say("Title: Still there?")
            assert (await session.answered())["patches"]
        finally:
            agent.terminate()
            await agent.wait()
        for task in tasks:
            task.cancel()
    return [Figure("1,000 idle sessions and one agent: processor, against a core", busy, 2 * wait_seconds, "s", 0.05)]


def _allow_many_sockets():
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))


async def _busy_seconds(processes, wait_seconds):
    """These sleeps are the measure: one round of polls to settle, and two to be timed."""
    await asyncio.sleep(wait_seconds)
    before = usage.processor_seconds(*processes)
    await asyncio.sleep(2 * wait_seconds)
    return usage.processor_seconds(*processes) - before


async def _follow(rig, session):
    async with rig.http.ws_connect(f"{session.api.url}/api/events", headers=session.api.headers) as socket:
        await socket.send_json({"type": "follow", "sessionId": session.id, "version": 0})
        async for _ in socket:
            pass
    raise AssertionError("A socket closed.")


async def _wait(rig, agent, binding, wait_seconds):
    """MCP written out, because a thousand of the SDK's clients would be most of what the machine was doing."""
    headers = {
        "Authorization": f"Bearer {agent.key}",
        "Content-Type": "application/json",
        "Accept": "application/json, text/event-stream",
        "MCP-Protocol-Version": LATEST_PROTOCOL_VERSION,
        "Mcp-Method": "tools/call",
        "Mcp-Name": "conversation_receive",
    }
    params = {"name": "conversation_receive", "arguments": {"binding": binding, "timeout_seconds": wait_seconds}}
    while True:
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params | {"_meta": META}}
        assert b'"status":"empty"' in await rig.post(agent.url, request, headers)
