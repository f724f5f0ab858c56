"""Erasing one user from a large log against a small one. Each user has one session at its start, and one at its end."""

from contextlib import AsyncExitStack
from functools import partial

from bench.large_log import filled
from bench.rig import DRAFT, Figure, alternate
from codraft_broker.erasure.owners import OwnersKeeper
from codraft_broker.log.jetstream import NatsStream
from codraft_contracts import subjects
from codraft_contracts.connection import connect


async def erasing(rig):
    sizes = rig.count(400_000, least=80), rig.count(20_000, least=40)
    users = [f"user-{number}" for number in range(rig.count(11, least=1))]
    async with AsyncExitStack() as stack:
        servers = [
            await stack.enter_async_context(filled(rig.folder / f"erasing-{size}", size, partial(_converse, users)))
            for size in sizes
        ]
        for server in servers:
            await _index(server)
            await _converse(users, server)

        async def pairs():
            for user in users:
                yield [partial(_erase, server, user) for server in servers]

        times = await alternate(pairs())
    return [Figure("400,000 events against 20,000: erasing one user", *times, "ms", 2)]


async def _converse(users, server):
    agent = await server.pair()
    for user in users:
        session = await server.api(user).launch(agent, DRAFT)
        await agent.launch()
        await session.say("Please help.", DRAFT)
        await agent.turn()
        await session.end()


async def _index(server):
    """The copies went in behind the broker's back. One that had stored them would have indexed them as they came."""
    async with connect(server.nats, "operator") as client:
        log = NatsStream(client, subjects.LOG_STREAM)
        await OwnersKeeper(log, NatsStream(client, subjects.LIVE_STREAM), await log.last_sequence()).save()


async def _erase(server, user):
    report = await server.api().post("/api/audit/erase", {"user": user})
    assert (report["finished"], report["sessions"]) == (True, 2), report
