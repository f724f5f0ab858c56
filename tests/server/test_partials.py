"""Partial replies, with two brokers and two dashboards. NATS gives each call to either broker."""

import asyncio
import json
import signal
from contextlib import AsyncExitStack

import pytest

from codraft_broker.drivers.signs_of_life import SignsOfLife
from codraft_broker.leases import Leases
from codraft_broker.read_model import ReadModel
from codraft_contracts.connection import connect
from codraft_contracts.frames import PartialReply
from codraft_contracts.tasks import background
from codraft_contracts.wire import convert
from codraft_gateway.link import NatsLink
from codraft_gateway.server import Caller, Gateway
from support.api import Api, refusal
from support.processes import fork
from support.server import Server
from support.sites import default_site_with
from support.waiting import until

CHUNKS = ["x" * length for length in range(1, 9)]


@pytest.fixture(scope="module")
async def cluster(tmp_path_factory):
    """`serve`, and the owner's API on a second dashboard."""
    folder = tmp_path_factory.mktemp("partials")
    server = await Server(folder / "data", providers="none").start()
    await server.api().patch("/api/settings", {"assistance": True})
    roles = {"broker": ["--providers", "none", "--status-port", 0], "dashboard": ["--port", 0]}
    processes = []
    for role, options in roles.items():
        with (folder / role).open("wb") as output:
            processes.append(await fork(role, "--data", server.data, *options, stdout=output, stderr=output))
    await until(lambda: all('"ready"' in (folder / role).read_text() for role in roles))
    ready = next(line for line in (folder / "dashboard").read_text().splitlines() if '"ready"' in line)
    yield server, Api(server.http, json.loads(ready)["url"].rstrip("/"), server.token())
    for process in processes:
        process.send_signal(signal.SIGTERM)
        await process.wait()
    await server.close()


async def frames_until(socket, holds):
    frames = [await socket.receive_json()]
    while not holds(frames[-1]):
        frames.append(await socket.receive_json())
    return frames


async def follow(stack, api, session, *, partials=True):
    socket = await stack.enter_async_context(api.socket())
    if partials:
        await socket.send_json({"type": "partials", "on": True})
    await socket.send_json({"type": "follow", "sessionId": session.id, "version": 0})
    await frames_until(socket, lambda frame: frame["type"] in ("session", "refused"))
    return socket


def write(agent, text, **more):
    return agent.call("conversation_send", reply_id="r1", text=text, partial=True, **more)


def is_partial(frame):
    return frame["type"] == "partial"


async def in_a_turn(server):
    session = await server.api().launch(agent := await server.pair())
    await agent.launch()
    await session.say("Please help.")
    await agent.turn()
    return session, agent


async def test_a_reply_streams_to_its_own_users_tabs_that_asked_and_one_message_is_stored(cluster):
    server, second = cluster
    session, agent = await in_a_turn(server)
    async with AsyncExitStack() as stack:
        tabs = [await follow(stack, api, session) for api in (server.api(), second)]
        released = await follow(stack, second, session, partials=False)
        stranger = await follow(stack, server.api("mallory"), session)
        stored = await server.stored(f"session.{session.id}")
        for text in CHUNKS:
            await write(agent, text, field="due_date")
            for tab in tabs:
                frame = await tab.receive_json()
                assert (frame["type"], frame["text"], frame["field"]) == ("partial", text, ["due_date"])
        assert await server.stored(f"session.{session.id}") == stored

        await agent.say("Done.", reply_id="r1")
        assert await write(agent, "Late") == {"replayed": True}
        await session.end()
        for tab in (*tabs, released):
            frames = await frames_until(tab, lambda frame: is_partial(frame) or frame["session"]["phase"] == "ended")
            assert [each["text"] for frame in frames for each in frame["session"]["messages"]] == ["Done."]
        await stranger.send_json({"type": "follow", "sessionId": session.id, "version": 0})
        assert (await stranger.receive_json())["type"] == "refused"


@pytest.mark.parametrize("code", ["stale_binding", "assistance_off"])
async def test_once_a_stop_or_an_opt_out_is_answered_no_broker_admits_one_and_no_dashboard_shows_one(cluster, code):
    server, second = cluster
    session, agent = await in_a_turn(server)
    async with AsyncExitStack() as stack:
        tab = await follow(stack, second, session)
        await write(agent, "Half")
        on_its_way = convert(await tab.receive_json(), PartialReply)
        # This one has no follower, like a dashboard that has not heard the news yet.
        behind = ReadModel(await stack.enter_async_context(connect(server.nats, "dashboard")), default_site_with({}))
        assert await behind.may_show(on_its_way)

        stack.push_async_callback(second.patch, "/api/settings", {"assistance": True})
        await (session.stop() if code == "stale_binding" else second.patch("/api/settings", {"assistance": False}))
        assert not await behind.may_show(on_its_way)
        assert {(await refusal(write(agent, text))).code for text in CHUNKS} == {code}


async def test_partials_leave_the_keys_rate_limit_to_the_finished_reply(cluster):
    server, _ = cluster
    _, agent = await in_a_turn(server)
    reply = {"binding": agent.binding, "reply_id": "r1", "text": "Done."}
    async with connect(server.nats, "gateway") as client:
        gateway = Gateway(NatsLink(client), rate_limit=1)
        calls = [reply | {"partial": spelling} for spelling in (True, "true", True)] + [reply]
        *partials, final = await asyncio.gather(
            *(gateway.call(Caller(agent.key), "conversation_send", c) for c in calls)
        )
    assert ([each.code for each in partials[1:]], final) == (["rate_limited"] * 2, {"replayed": False})


async def test_a_partial_on_any_broker_is_a_sign_of_life_to_the_one_that_runs_the_driver(cluster):
    server, _ = cluster
    _, agent = await in_a_turn(server)
    signs, heard = SignsOfLife(), asyncio.Event()
    async with connect(server.nats, "broker") as client, background(Leases("third", signs, alone=False).keep(client)):
        with signs.watching(agent.binding, heard.set):

            async def write_until_heard():
                await write(agent, "Half")
                return heard.is_set()

            assert await until(write_until_heard)
