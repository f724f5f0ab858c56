"""`codraft serve` when its nats-server is killed, or it is, and on a server that is too old for what is asked."""

import os
import platform
import signal
from contextlib import suppress

import pytest

from codraft.nats_server import debian
from support.api import Refused
from support.processes import codraft
from support.waiting import until


def nats_pid(server):
    (ports,) = server.data.glob("nats/*.ports")
    return int(ports.stem.rpartition("_")[2])


async def greeted(server):
    await server.api().patch("/api/settings", {"assistance": True})
    session = await server.api().launch()
    await session.answered()
    return session


async def fills(session, title):
    await session.say(f"Title: {title}")
    return (await session.answered())["patches"][-1]["operations"][0]["value"] == title


async def test_it_restarts_a_nats_server_that_died_and_the_same_launch_and_socket_go_on(server):
    session = await greeted(server)

    async def reads():
        with suppress(Refused):
            return await session.read() and await session.api.get("/readyz")

    async with session.api.socket() as socket:
        await socket.send_json({"type": "follow", "sessionId": session.id, "version": 0})
        while (await socket.receive_json())["type"] != "session":
            pass
        os.kill(killed := nats_pid(server), signal.SIGKILL)
        await until(lambda: "nats_server_died" in server.output)
        await until(reads)
        assert await fills(session, "After the crash")
        while not (await socket.receive_json())["session"]["patches"]:
            pass
    assert nats_pid(server) != killed


async def test_it_starts_straight_after_being_killed_and_has_lost_nothing(server):
    session = await greeted(server)
    assert await fills(session, "Before")
    said = session.view["messages"]

    await server.restart(signal.SIGKILL)

    view = await session.read()
    assert (view["phase"], view["failure"]["code"], view["messages"]) == ("stopped", "interrupted", said)
    await session.start()
    await session.answered()
    assert await fills(session, "After")
    assert '"level": "error"' not in server.output
    await server.cli("audit", "verify")


async def test_replicas_are_refused_on_a_server_that_could_fork_a_session(tmp_path):
    if platform.system() != "Linux" or platform.freedesktop_os_release().get("VERSION_CODENAME") != "bookworm":
        pytest.skip("nats-server 2.9.10 comes from Debian bookworm")
    env = {"CODRAFT_NATS_SERVER": debian.download(tmp_path / "old", None)}
    options = "--data", tmp_path / "data", "--no-browser", "--providers", "offline", "--port", 0, "--mcp-port", 0

    refused = await codraft("serve", *options, "--replicas", 3, env=env, check=False)

    assert refused.status == 1
    assert "More than one replica needs nats-server 2.10.27 or later" in refused.err
    assert "2.9.10" in (tmp_path / "data/nats.log").read_text()
    assert not list(tmp_path.glob("data/nats/jetstream/*/streams/*"))
