"""A log of a million events against one of a hundred thousand. Both are copies of one real conversation."""

import asyncio
import json
import os
import subprocess
import sys
import time
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from statistics import median

import msgspec

from bench import usage
from bench.rig import DRAFT, Figure, alternate, seconds, serving
from codraft.data_folder import DataFolder
from codraft.nats_server import find_program, render_config
from codraft_broker.log.jetstream import NatsStream
from codraft_broker.session.projector import SESSIONS
from codraft_contracts import subjects
from codraft_contracts.canonical import sha256
from codraft_contracts.connection import NatsAccess, connect
from support.processes import environment
from support.waiting import until

WINDOW = 1000


async def large_log(rig):
    sizes = rig.count(1_000_000, least=400), rig.count(100_000, least=40)
    async with AsyncExitStack() as stack:
        servers = [await stack.enter_async_context(filled(rig.folder / f"log-{size}", size)) for size in sizes]
        starts = [[await _restart(server) for server in servers] for _ in range(rig.count(5, least=1))]
        agents = [await server.pair() for server in servers]

        async def pairs():
            for _ in range(rig.count(25)):
                senders = [rig.commands(await s.api().launch(agent)) for s, agent in zip(servers, agents, strict=True)]
                for _ in range(40):
                    yield senders

        times = await alternate(pairs())
        memory = [usage.megabytes(server.process.pid) for server in servers]
        replay_seconds = await seconds(partial(_replay, servers[0]))
        (verify_seconds, large), (_, small) = [await asyncio.to_thread(_verify, server) for server in servers]
    return [
        Figure("1,000,000 events against 100,000: start-up", *map(median, zip(*starts, strict=True)), "s", 1.3),
        Figure("1,000,000 events against 100,000: a command", *times, "ms", 1.3),
        Figure("1,000,000 events against 100,000: broker memory", *memory, "MB", 1.3),
        Figure("`audit verify`", sizes[0] / verify_seconds, sizes[0] / replay_seconds, "/s", 0.4, at_least=True),
        Figure("`audit verify` memory, 1,000,000 against 100,000", large, small, "MB", 1.3),
    ]


@asynccontextmanager
async def filled(data, events, at_first=None):
    async with serving(data) as server:
        if at_first:
            await at_first(server)
        agent = await server.pair()
        session = await server.api().launch(agent, DRAFT)
        await agent.launch()
        for _ in range(5):
            await session.say("Please help.", DRAFT)
            await agent.turn()
            patch = await agent.propose({"title": "Send the Q3 report"})
            await agent.say("I proposed a title.")
            await agent.ack()
            await session.receipt(patch["patch_id"], applied=["title"])
        await session.end()
        envelopes = await server.stored(f"session.{session.id}")
        await server.stop()
        async with _unsynced(DataFolder(data)) as client:
            await _copy(client, envelopes, -(-events // sum(len(envelope["events"]) for envelope in envelopes)))
        # Its broker signs what was copied in, which takes longer than a test waits for a start.
        await server.cli("fence", "status")
        yield await server.start()


@asynccontextmanager
async def _unsynced(folder):
    """Only for filling. A million synced appends would take most of the run."""
    passwords, ports = folder.secrets().nats_passwords, folder.path / "filling"
    ports.mkdir()
    config = render_config(passwords, store_dir="nats", sync_always=False, extra={"ports_file_dir": ports.name})
    command = find_program().path, "--config", folder.write_private("filling.conf", config.encode())
    process = await asyncio.create_subprocess_exec(*command, cwd=folder.path, stderr=subprocess.DEVNULL)
    try:
        listening = await until(lambda: next((file.read_bytes() for file in ports.iterdir()), None))
        async with connect(NatsAccess(tuple(json.loads(listening)["nats"]), passwords), "operator") as client:
            yield client
    finally:
        process.terminate()
        await process.wait()


async def _copy(client, envelopes, copies):
    stream, unconfirmed = NatsStream(client, subjects.LOG_STREAM), 0
    for number in range(copies):
        session_id, prev = sha256(b"%d" % number)[:32], None
        envelopes[0]["events"][0]["sessionId"] = session_id
        for envelope in envelopes:
            prev = sha256(data := msgspec.json.encode(envelope | {"prev": prev}))
            unconfirmed = (unconfirmed + 1) % WINDOW
            if unconfirmed and (number, envelope["version"]) != (copies - 1, len(envelopes)):
                await client.publish(SESSIONS.subject(session_id), data)
            else:
                await stream.append(SESSIONS.subject(session_id), data, expected=None)


async def _restart(server):
    await server.stop()
    return await seconds(server.start)


async def _replay(server):
    """Every stored message into this process, and nothing done with it."""
    async with connect(server.nats, "operator") as client:
        stream = NatsStream(client, subjects.LOG_STREAM)
        async for _ in stream.read(f"{subjects.LOG}.>", until=await stream.last_sequence()):
            pass


def _verify(server):
    """The whole command, start-up included: seconds, and its most memory in MB."""
    command = [sys.executable, "-m", "codraft", "audit", "verify", "--data", server.data]
    began, most = time.perf_counter(), 0
    with subprocess.Popen(command, env=environment(), stdout=subprocess.DEVNULL) as process:
        while not os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            most = max(most, usage.megabytes(process.pid, measure="VmHWM"))
            time.sleep(0.05)
    assert process.returncode == 0
    return time.perf_counter() - began, most
