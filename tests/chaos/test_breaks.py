"""Single breaks, each made to happen on purpose, that a long run meets only by chance."""

import asyncio
from contextlib import aclosing, asynccontextmanager
from dataclasses import replace
from functools import partial
from urllib.parse import urlsplit

import pytest

from chaos.relay import HOST, Relay
from codraft_agents.mcp_client import open_gateway
from codraft_broker.drivers.watch import Watch
from codraft_broker.live import GenerationRef
from codraft_broker.log import api
from codraft_broker.log.jetstream import NatsStream
from codraft_broker.log.replica import Replica
from codraft_broker.session.projector import SESSIONS
from codraft_contracts import subjects
from codraft_contracts.connection import Outage, connect
from codraft_contracts.providers import Assignment
from codraft_contracts.responder import Responder
from codraft_contracts.tools import Send
from support.api import refusal
from support.waiting import until


def relay_to(url):
    return Relay(urlsplit(url).port)


def through(server, *relays):
    return replace(server.nats, urls=tuple(f"nats://{HOST}:{relay.port}" for relay in relays))


@asynccontextmanager
async def deaf(relay):
    relay.is_deaf = True
    yield
    await relay.drop(0)


async def test_a_hosted_driver_whose_answer_is_lost_asks_again_and_speaks_once(shared):
    session = await shared.api().launch(agent := await shared.pair())
    binding = (await agent.launch(greeting=None))["binding"]
    async with relay_to(shared.mcp_url) as relay:
        assignment = Assignment("model", None, binding, f"http://{HOST}:{relay.port}/mcp", agent.key, None)
        async with open_gateway(assignment) as gateway:
            async with deaf(relay):
                sending = asyncio.create_task(gateway.call(Send, reply_id="once", text="Hello."))
                await session.answered()
            assert await sending == {"replayed": True}
    assert len((await session.end())["messages"]) == 1


async def test_a_hosted_driver_waits_out_an_outage_and_is_admitted_only_after_it(shared, monkeypatch):
    session = await shared.api().launch(await shared.pair())
    async with relay_to(shared.nats.urls[0]) as relay, connect(through(shared, relay), "operator") as client:
        replica = Replica(NatsStream(client, subjects.LOG_STREAM))
        state = (await replica.load(SESSIONS, session.id)).state
        monkeypatch.setattr("codraft_broker.log.api.TIMEOUT_SECONDS", 0.2)
        async with deaf(relay):
            sent = client.stats["out_msgs"]
            admitting = asyncio.create_task(Watch(replica, GenerationRef.of(state, state.launch)).raise_if_paused())
            await until(lambda: admitting.done() or client.stats["out_msgs"] > sent + 1)
            assert not admitting.done()
        await admitting


async def test_a_role_leaves_a_node_that_has_frozen_for_one_that_answers(shared):
    async with (
        relay_to(shared.nats.urls[0]) as one,
        relay_to(shared.nats.urls[0]) as other,
        connect(through(shared, one, other), "operator") as client,
    ):
        frozen, sound = (one, other) if client.connected_url.port == one.port else (other, one)
        async with deaf(frozen):
            await until(lambda: client.is_connected and client.connected_url.port == sound.port)


async def test_a_connection_that_is_lost_while_a_role_starts_is_an_outage(shared, monkeypatch):
    """A role waits an outage out, and exits on anything else."""
    async with relay_to(shared.nats.urls[0]) as relay, connect(through(shared, relay), "operator") as client:
        monkeypatch.setattr(client, "flush", partial(client.flush, timeout=0.2))
        async with Responder(client, client) as responder, deaf(relay):
            with pytest.raises(Outage):
                await responder.serve("starting", "gateway", str, asyncio.sleep)


async def test_a_late_copy_of_an_opt_in_does_not_undo_the_opt_out_after_it(server):
    owner = server.api()
    opt_in = {"assistance": True, "expectedVersion": (await owner.get("/api/settings"))["version"]}
    first = await owner.patch("/api/settings", opt_in)
    assert await owner.patch("/api/settings", opt_in) == first
    await owner.patch("/api/settings", {"assistance": False, "expectedVersion": first["version"]})

    assert (await refusal(owner.patch("/api/settings", opt_in))).code == "stale_revision"
    assert (await owner.get("/api/settings"))["assistance"] is False


class DeposedLeader(NatsStream):
    """It has not heard of any message yet."""

    async def head(self, subject):
        return None


async def test_a_head_that_is_older_than_what_the_follower_has_heard_is_not_believed(shared):
    session = await shared.api().prepare()
    async with connect(shared.nats, "operator") as client:
        replica = Replica(DeposedLeader(client, subjects.LOG_STREAM))
        replica.hear(await NatsStream(client, subjects.LOG_STREAM).head(SESSIONS.subject(session.id)))
        with pytest.raises(Outage):
            await replica.load(SESSIONS, session.id)


async def test_a_node_that_has_lost_its_leader_does_not_drown_out_the_one_that_answers(shared):
    """Every node hears every request, and the one with nothing to look up is the first to answer."""

    async def two_nodes(request):
        await request.respond(b'{"error": {"code": 503, "err_code": 10008, "description": "temporarily unavailable"}}')
        if request.subject.endswith(".SOUND"):
            await request.respond(b'{"total": 7}')

    async with connect(shared.nats, "operator") as client:
        await client.subscribe("$JS.API.TEST.*", cb=two_nodes)
        assert (await api.call(client, "TEST.SOUND", {})).total == 7
        with pytest.raises(Outage, match="temporarily unavailable"):
            await api.call(client, "TEST.LEADERLESS", {})


async def test_a_read_from_a_copy_that_is_behind_gives_nothing_from_before_its_start(shared):
    """Asked to start past its own end, a server starts at that end, and so delivers what it then catches up on."""
    async with connect(shared.nats, "operator") as client:
        stream = NatsStream(client, "BEHIND")
        await stream.create("behind")
        await stream.append("behind.a", b"", expected=None)
        async with aclosing(stream.read("behind.a", after=3, until=4)) as batches:
            reading = asyncio.create_task(anext(batches))

            async def has_a_reader():
                return (await client.jetstream().stream_info("BEHIND")).state.consumer_count

            await until(has_a_reader)
            for _ in range(3):
                await stream.append("behind.a", b"", expected=None)
            assert [stored.sequence for stored in await reading] == [4]
        await client.jetstream().delete_stream("BEHIND")


async def test_a_follower_leaves_a_node_whose_copy_has_stopped_growing(shared, monkeypatch):
    """Such a node's consumer sends heartbeats and no messages, as the first one does here."""
    call, created = api.call, []

    async def call_with_one_idle_consumer(client, verb, body, **options):
        if verb.startswith("CONSUMER.CREATE") and body["config"]["filter_subject"] == subject and not created:
            created.append(verb)
            body["config"]["filter_subject"] = f"{subjects.LOG}.nothing"
        return await call(client, verb, body, **options)

    session = await shared.api().launch(await shared.pair())
    subject = SESSIONS.subject(session.id)
    monkeypatch.setattr(api, "call", call_with_one_idle_consumer)
    monkeypatch.setattr("codraft_broker.log.consumer.MOST_IDLE_BEATS", 1)
    async with connect(shared.nats, "operator") as client:
        following = NatsStream(client, subjects.LOG_STREAM).read(subject, until=None)
        async with aclosing(following) as batches:
            assert (await anext(batches))[0].subject == subject
    assert created
