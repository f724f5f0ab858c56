"""Two broker processes on one real JetStream. NATS gives each command to either, so every check is made many times."""

import asyncio
import signal

import pytest

from support.api import Refused, refusal
from support.processes import single_role
from support.server import Server
from support.waiting import until

TRIES = 12


@pytest.fixture(scope="module")
async def cluster(tmp_path_factory):
    """`serve`, with no provider of its own, and a second broker that has the offline one."""
    folder = tmp_path_factory.mktemp("two")
    server = await Server(folder / "data", providers="none").start()
    await server.api().patch("/api/settings", {"assistance": True})
    options = ["--data", server.data, "--providers", "offline", "--mcp-url", server.mcp_url]
    second = await single_role("broker", *options, "--status-port", 0, output=folder / "broker.out")
    yield server, second
    if second.returncode is None:
        second.terminate()
    await second.wait()
    await server.close()


async def events_of(server, session):
    return [event["type"] for envelope in await server.stored(f"session.{session.id}") for event in envelope["events"]]


async def test_any_broker_offers_every_launch_and_message_to_a_receive_with_no_binding(cluster):
    server, _ = cluster
    agent = await server.pair()
    for user in ("ann", "bob", "cy"):
        session = await server.api(user).launch(agent)
        launch = await agent.call("conversation_receive", timeout_seconds=0)
        assert (launch["status"], launch["binding"]) == ("launch", (await agent.launch())["binding"])
        agent.binding = None
        await session.say(user)
        message = await agent.call("conversation_receive", timeout_seconds=0)
        assert message["text"] == user
        await agent.call("assisted_draft_context_get", binding=message["binding"], message_id=message["message_id"])
        await agent.call("conversation_ack", binding=message["binding"], message_id=message["message_id"])


async def test_of_eight_racing_starts_one_wins(cluster):
    server, _ = cluster
    agent = await server.pair()
    for _ in range(4):
        session = await server.api().prepare()
        await session.select("paired", agent.name)
        starts = [session.command("start", session.start_body()) for _ in range(8)]
        outcomes = await asyncio.gather(*starts, return_exceptions=True)
        assert [outcome.code for outcome in outcomes if isinstance(outcome, Refused)] == ["stale_revision"] * 7
        assert (await events_of(server, session)).count("Started") == 1


async def test_an_answered_stop_or_opt_out_holds_at_once_on_both(cluster):
    server, _ = cluster
    api, agent = server.api(), await server.pair()
    session = await api.launch(agent)

    async def outcomes():
        calls = [agent.context() for _ in range(TRIES)]
        calls += [agent.call("conversation_receive", timeout_seconds=0.01) for _ in range(TRIES)]
        return {getattr(outcome, "code", "served") for outcome in await asyncio.gather(*calls, return_exceptions=True)}

    await agent.launch()
    assert await outcomes() == {"served"}
    await api.patch("/api/settings", {"assistance": False})
    assert await outcomes() == {"assistance_off"}
    await api.patch("/api/settings", {"assistance": True})
    assert await outcomes() == {"served"}
    await session.stop()
    assert await outcomes() == {"stale_binding"}


async def test_a_dead_brokers_generation_is_stopped_once_and_never_relaunched(cluster):
    server, second = cluster
    session = await server.api().prepare()

    async def launched():
        (outcome,) = await asyncio.gather(session.start(), return_exceptions=True)
        return not isinstance(outcome, Refused)

    await until(launched)
    await session.answered()
    second.send_signal(signal.SIGKILL)

    view = await session.until(lambda view: view["phase"] == "stopped")
    assert (view["controlRevision"], view["failure"]["code"]) == (2, "interrupted")
    assert (await refusal(session.start())).code == "provider_unavailable"
    assert [kind for kind in await events_of(server, session) if kind in ("Started", "Stopped")] == [
        "Started",
        "Stopped",
    ]
