"""The private server's life, on real processes."""

import asyncio
import json
import os
import signal
import socket
import sys
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

import pytest

from codraft.data_folder import DataFolder, FolderInUse
from codraft.nats_server import find_program, private_server, running_server
from codraft.problem import Problem
from codraft_contracts.connection import connect

# After Ctrl-C it makes one more request, as a role does that is finishing its work.
OWNER = """
import asyncio, pathlib, signal, sys
from codraft.data_folder import DataFolder
from codraft.nats_server import private_server
from codraft_contracts.connection import connect

async def main():
    interrupted = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGINT, interrupted.set)
    async with private_server(DataFolder(pathlib.Path(sys.argv[1]))) as access, connect(access, "broker") as client:
        print("ready", flush=True)
        await interrupted.wait()
        await client.jetstream().account_info()

asyncio.run(main())
"""


@pytest.fixture
def folder(tmp_path):
    return DataFolder(tmp_path / """Zoë's "data" $HOME \\n""")


@asynccontextmanager
async def another_process_serving(folder):
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-c", OWNER, folder.path, stdout=asyncio.subprocess.PIPE, start_new_session=True
    )
    try:
        assert await process.stdout.readline() == b"ready\n"
        yield process
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():  # noqa: ASYNC110  Another process changes it, so there is no event to wait on.
            await asyncio.sleep(0.01)


def server_pid(folder):
    (ports,) = folder.path.glob("nats/*.ports")
    return int(ports.stem.rpartition("_")[2])


def listens(access):
    address = urlsplit(access.urls[0])
    with socket.socket() as probe:
        return probe.connect_ex((address.hostname, address.port)) == 0


async def store(access, data):
    async with connect(access, "broker") as client:
        await client.jetstream().add_stream(name="CODRAFT_LOG", subjects=["codraft.log.>"])
        await client.jetstream().publish("codraft.log.a", data)


async def stored(access):
    async with connect(access, "broker") as client:
        return (await client.jetstream().get_last_msg("CODRAFT_LOG", "codraft.log.a")).data


@pytest.mark.both_servers
async def test_it_serves_on_loopback_stops_cleanly_and_keeps_its_data(folder):
    large = b"x" * 2_000_000
    assert running_server(folder) is None
    async with private_server(folder) as access:
        assert urlsplit(access.urls[0]).hostname == "127.0.0.1"
        await store(access, large)
    assert not listens(access)
    assert running_server(folder) is None
    assert "Server Exiting" in (folder.path / "nats.log").read_text()
    async with private_server(folder) as access:
        assert await stored(access) == large


async def test_it_syncs_every_append_where_the_server_can(folder):
    async with private_server(folder):
        jetstream = json.loads((folder.path / "nats.conf").read_text())["jetstream"]
    assert jetstream.get("sync_interval") == ("always" if find_program().version >= (2, 10) else None)


async def test_a_connection_that_is_closed_just_as_its_server_dies_cancels_nobody(folder):
    async def use(access):
        async with connect(access, "operator") as client:
            # nats-py's reconnection waits here, and closing the client cancels it.
            reconnection = asyncio.create_task(client._transport.wait_closed())
            await client.flush()
            reconnection.cancel()

    async with private_server(folder) as access:
        assert await asyncio.gather(use(access), return_exceptions=True) == [None]


@pytest.mark.both_servers
async def test_a_server_that_dies_comes_back_on_its_port_with_its_data(folder):
    async with private_server(folder) as access:
        await store(access, b"kept")
        for _ in range(2):
            os.kill(killed := server_pid(folder), signal.SIGKILL)
            await until(lambda killed=killed: any(str(killed) not in p.name for p in folder.path.glob("nats/*.ports")))
            assert await stored(access) == b"kept"
    assert not listens(access)


async def test_another_process_finds_the_server_and_cannot_start_a_second(folder):
    async with another_process_serving(folder):
        with pytest.raises(FolderInUse, match="Another Codraft is using"):
            async with private_server(folder):
                pass
        await store(running_server(folder), b"from outside")
        assert await stored(running_server(folder)) == b"from outside"


async def test_a_killed_parent_leaves_no_server_and_no_address(folder):
    async with another_process_serving(folder) as parent:
        access = running_server(folder)
        parent.kill()
        await until(lambda: running_server(folder) is None)
    assert not listens(access)


async def test_it_starts_straight_after_its_last_parent_was_killed(folder):
    async with another_process_serving(folder) as parent:
        await store(running_server(folder), b"kept")
        os.kill(server_pid(folder), signal.SIGSTOP)
        parent.kill()
        await parent.wait()
    async with private_server(folder) as access:
        assert await stored(access) == b"kept"


async def test_ctrl_c_reaches_the_server_only_after_its_clients_have_finished(folder):
    async with another_process_serving(folder) as parent:
        access = running_server(folder)
        os.killpg(parent.pid, signal.SIGINT)
        assert await parent.wait() == 0
    assert not listens(access)
    assert (folder.path / "nats.log").read_text().count("Starting nats-server") == 1


async def test_a_server_that_cannot_start_points_to_its_log(folder):
    (folder.path / "nats").mkdir(parents=True)
    (folder.path / "nats/jetstream").write_text("in the way")
    with pytest.raises(Problem, match=r"nats-server did not start\. Its log is .*nats\.log"):
        async with private_server(folder):
            pass
    assert "storage directory" in (folder.path / "nats.log").read_text()
