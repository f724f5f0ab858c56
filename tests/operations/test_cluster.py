"""Three real nodes: racing appends, an erasure while a node is away, and a leader that is cut off."""

import asyncio
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from secrets import token_hex
from typing import get_args

import pytest

from chaos import blocks
from codraft.nats_server import find_program, render_config
from codraft.operations.archive import Archive
from codraft_broker.erasure.overwriting import NodeAway, Overwriter
from codraft_broker.log import api
from codraft_broker.log.jetstream import NatsStream
from codraft_broker.log.read_lease import ReadLease
from codraft_contracts import subjects
from codraft_contracts.connection import NatsAccess, Outage, connect
from codraft_contracts.subjects import Role
from operations.format_1 import BACKUP
from operations.outside import free_port
from support.api import Session, new_id, refusal
from support.processes import codraft
from support.waiting import until

RACES = 20
NODES = ("nats-0", "nats-1", "nats-2")


@pytest.fixture
async def cluster(processes):
    if find_program().version < (2, 10, 27):
        pytest.skip("A cluster needs nats-server 2.10.27 or later")
    passwords = {role: token_hex(32) for role in get_args(Role)}
    ports = {name: (free_port(), free_port()) for name in NODES}
    routes = [f"nats-route://127.0.0.1:{route}" for _, route in ports.values()]
    for name, (port, route) in ports.items():
        joined = {"name": "test", "host": "127.0.0.1", "port": route, "routes": routes, "no_advertise": True}
        extra = {"server_name": name, "cluster": joined}
        config = render_config(passwords, store_dir=name, sync_always=False, port=port, extra=extra)
        (processes.folder / f"{name}.conf").write_text(config)
        await processes.start(name, find_program().path, "--config", f"{name}.conf")
    await until(lambda: any("new JetStream cluster metadata leader" in processes.output(name) for name in ports))
    access = NatsAccess(tuple(f"nats://127.0.0.1:{port}" for port, _ in ports.values()), passwords)

    async def takes_three_copies():
        with suppress(Outage):
            await NatsStream(client, "RACES").create("races", replicas=3)
            return await NatsStream(client, "RACES").append("races.first", b"", expected=None)

    async with connect(access, "operator") as client:
        await until(takes_three_copies)
    return access


def environment_of(access):
    passwords = {f"CODRAFT_NATS_PASSWORD_{role.upper()}": password for role, password in access.passwords.items()}
    return passwords | {"CODRAFT_NATS": ",".join(access.urls), "CODRAFT_REPLICAS": 3}


@pytest.mark.current_server
@pytest.mark.timeout(240)
async def test_a_restore_racing_appends_racing_ends_and_a_backup(cluster, serve, tmp_path):
    """One test, because a cluster takes seconds to elect its leaders."""
    env = environment_of(cluster)
    await codraft("restore", BACKUP, env=env)

    async with AsyncExitStack() as stack:
        clients = [await stack.enter_async_context(connect(cluster, "operator")) for _ in range(4)]
        writers = [NatsStream(client, "RACES") for client in clients]

        async def race(writer, subject):
            """A loser must find the winner's message at once, or it would decide again on the same state."""
            sequence = await writer.append(subject, b"mine", expected=0)
            return sequence, (await writer.head(subject)).sequence

        for number in range(RACES):
            outcomes = await asyncio.gather(*(race(writer, f"races.{number}") for writer in writers))
            (won,) = [sequence for sequence, _ in outcomes if sequence]
            assert {head for _, head in outcomes} == {won}
        assert (await api.stream_info(clients[0], subjects.LOG_STREAM)).config.num_replicas == 3

    servers = [await serve(env=env) for _ in range(2)]
    await codraft("fence", "lift", env=env)
    await servers[0].api().patch("/api/settings", {"assistance": True})
    for _ in range(RACES):
        view = (await servers[0].api().prepare()).view
        ends = await asyncio.gather(*(Session(server.api(), view).end() for server in servers * 2))
        assert {ended["phase"] for ended in ends} == {"ended"}

    await codraft("backup", tmp_path / "backup", env=env)
    assert set(Archive(BACKUP).messages()) < set(Archive(tmp_path / "backup").messages())
    await codraft("audit", "verify", env=env)


@pytest.mark.current_server
@pytest.mark.timeout(240)
async def test_overwriting_waits_for_a_node_that_is_away(cluster, processes, serve):
    """A node that catches up from a snapshot drops what was overwritten meanwhile, and leaves it in its files."""
    env, marker, away = environment_of(cluster), new_id("marker"), "nats-0"
    server = await serve(env=env)
    await server.api().patch("/api/settings", {"assistance": True})
    session = await server.api().prepare()
    await session.select("paired", (await server.pair()).name)
    await session.start({"title": marker})

    def holders():
        return [name for name in NODES if blocks.files_with(marker, blocks.streams_in(processes.folder / name))]

    await until(lambda: len(holders()) == 3)
    await processes.stop(away)

    async def erase_says_why():
        """Until then the other two may be electing."""
        erased = await codraft("erase", "--session", session.id, env=env, check=False)
        assert erased.status
        return f"NATS node {away} is down or behind" in erased.err

    await until(erase_says_why)
    refused = await refusal(server.api().post("/api/audit/erase", {"session": session.id}))
    assert refused.code == "timeout"
    assert f"NATS node {away} is down or behind" in refused.body["error"]
    assert (await refusal(session.end())).code == "session_not_found"
    assert len(holders()) == 3
    assert f"down or behind: {away}." in " ".join((await codraft("doctor", "--providers", "none", env=env)).out.split())

    async def erase_finishes():
        return (await codraft("erase", "--session", session.id, env=env, check=False)).status == 0

    await processes.start(away, find_program().path, "--config", f"{away}.conf")
    await until(erase_finishes)
    await until(lambda: not holders())


@pytest.mark.both_servers
@pytest.mark.timeout(240)
async def test_a_leader_that_is_cut_off_is_not_believed_though_it_still_answers(cluster, processes, monkeypatch):
    monkeypatch.setattr("codraft_broker.log.read_lease.LEASE_SECONDS", 2)
    nodes = dict(zip(NODES, cluster.urls, strict=True))
    async with connect(cluster, "operator") as client:
        leader = (await client.jetstream().stream_info("RACES")).cluster.leader

    async with connect(replace(cluster, urls=(nodes[leader],)), "operator") as client:
        plain, leased = NatsStream(client, "RACES"), NatsStream(client, "RACES")
        leased.lease = ReadLease(client, "RACES")
        head = await leased.head("races.first")
        for node in nodes.keys() - {leader}:
            await processes.stop(node, kill=True)

        async def outage():
            try:
                await leased.head("races.first")
            except Outage as error:
                return str(error)

        assert await until(outage) == "The leader of RACES is cut off from the other nodes."
        assert await plain.head("races.first") == head


@pytest.mark.current_server
@pytest.mark.timeout(240)
async def test_a_node_that_goes_away_between_two_messages_is_said_to_have_kept_one(cluster, processes):
    async with connect(cluster, "operator") as client:
        leader = (await client.jetstream().stream_info("RACES")).cluster.leader
    away = next(name for name in NODES if name != leader)

    async with connect(replace(cluster, urls=(cluster.urls[NODES.index(leader)],)), "operator") as client:
        stream, overwriter = NatsStream(client, "RACES"), Overwriter(client, "RACES")
        first, second = [await stream.append("races.erased", b"words", expected=None) for _ in range(2)]
        await overwriter.message("races.erased", second)
        await processes.stop(away, kill=True)
        with pytest.raises(NodeAway, match=f"NATS node {away} .* may keep that message"):
            await overwriter.message("races.erased", first)
