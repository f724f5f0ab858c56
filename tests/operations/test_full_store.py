"""However the store comes to be full: new work is refused, nothing is dropped, and winding down gets through."""

import asyncio
import json
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from bridge.tab import Driver, Tab
from codraft.problem import Problem
from codraft.sizes import size_in_bytes
from codraft_broker.log import api as jetstream
from codraft_broker.log.jetstream import NatsStream
from codraft_broker.log.quota import RESERVE_BYTES, Quota, QuotaStream, StorageMonitor
from codraft_broker.log.stream import StoreFull, everything
from codraft_contracts import subjects
from codraft_contracts.connection import connect
from operations.outside import status_of
from support.api import Refused, new_id, refusal
from support.processes import codraft
from support.waiting import until

RECORDS = "/api/forms/task-create/records"
LARGE = {"summary": "x" * 200_000}


class Busy:
    """A server with one of each thing that must still be able to end."""

    async def start(self, server):
        self.server, self.api = server, server.api()
        await self.api.patch("/api/settings", {"assistance": True})
        self.agent = await server.pair("agent")
        self.to_stop, self.to_end, self.to_exit = [await self.api.launch(self.agent) for _ in range(3)]
        self.for_operator = await server.api("ann").launch(self.agent)
        self.filler = await self.api.launch(self.agent)
        return self

    async def fill(self):
        for fields in (LARGE, {}):
            with pytest.raises(Refused, match="store_full"):  # noqa: PT012
                for _ in range(1000):
                    await self.filler.say("More", fields)

    async def wind_down(self):
        refused = await refusal(self.api.prepare())
        assert (refused.code, refused.status) == ("store_full", 507)
        assert (await refusal(self.agent.context())).code == "store_full"
        assert (await until(self._refused_record)).code == "store_full"
        assert "\ncodraft_store_full 1.0" in await until(self._metrics_when_full)
        assert await status_of(f"{self.server.dashboard_url}/readyz") == 200

        assert (await self.to_stop.stop())["phase"] == "stopped"
        assert (await self.to_end.end())["phase"] == "ended"
        await self.api.post(f"/api/audit/sessions/{self.for_operator.id}/end", None)
        assert (await self.for_operator.read())["endedByOperator"]
        assert (await self.api.delete("/api/agents/agent"))["agents"][0]["revoked"]
        assert (await self.to_exit.read())["failure"]["code"] == "revoked"
        assert (await refusal(self.api.prepare())).code == "store_full"
        assert not (await self.api.patch("/api/settings", {"assistance": False}))["assistance"]

    async def recover(self):
        async def prepared():
            with suppress(Refused):
                return await self.api.prepare()

        await self.api.patch("/api/settings", {"assistance": True})
        await until(prepared)

    async def retire_filler(self):
        await codraft("retire", "--session", self.filler.id, "--yes", "--data", self.server.data, env=self.server.env)

    async def _refused_record(self):
        try:
            await self.api.post(RECORDS, {"requestId": new_id(), "values": {"title": "One more"}})
        except Refused as refused:
            return refused

    async def _metrics_when_full(self):
        async with self.server.http.get(f"{self.server.dashboard_url}/metrics") as response:
            return "\ncodraft_store_full 1.0" in (text := await response.text()) and text


async def stored(access):
    async with connect(access, "operator") as client:
        return [m async for m in everything(NatsStream(client, subjects.LOG_STREAM), f"{subjects.LOG}.>")]


async def test_at_the_soft_limit(serve):
    busy = await Busy().start(server := await serve("--store-limit", "1 MB", "--stored-per-user", 0))
    async with Tab.open(server.api("bob")) as tab:
        await Driver(tab.api).set(name="Nightly")
        await tab.next()
        await tab.connect_agent(False)
    await busy.fill()
    before = await stored(server.nats)
    assert 0.9e6 < sum(len(message.data) for message in before) < 1.3e6
    await busy.wind_down()
    assert (await stored(server.nats))[: len(before)] == before
    # Bob's Disconnect outlives the erasure, in an attachment that is opened for it.
    assert (await busy.api.post("/api/audit/erase", {"user": "bob"}))["sessions"] == 1
    await busy.retire_filler()
    await busy.recover()


@pytest.mark.both_servers
async def test_when_nats_itself_refuses_and_also_after_a_restart(serve, nats):
    await nats.start(max_file_store=3_000_000)
    busy = await Busy().start(server := await serve(env=nats.env))
    await busy.fill()
    before = await stored(nats.access)
    await server.restart()
    await busy.wind_down()
    assert (await stored(nats.access))[: len(before)] == before
    await busy.retire_filler()
    await busy.recover()


async def test_at_a_cap_that_an_operator_put_on_the_stream(serve):
    busy = await Busy().start(server := await serve())
    async with connect(server.nats, "operator") as client:
        config = NatsStream(client, subjects.LOG_STREAM).config(subjects.LOG, replicas=1)
        await jetstream.call(client, f"STREAM.UPDATE.{subjects.LOG_STREAM}", config | {"max_bytes": 3_000_000})
    # A running server learns of a new cap within a second, and nothing shows when it has.
    await server.restart()
    await busy.fill()
    await busy.wind_down()


async def test_a_burst_between_two_measurements_stops_short_of_a_cap(nats):
    await nats.start()
    async with connect(nats.access, "operator") as client:
        storage = StorageMonitor(client, Quota())
        records = QuotaStream(client, subjects.RECORDS_STREAM, storage)
        config = records.config(subjects.RECORDS, replicas=1) | {"max_bytes": 3_000_000}
        await jetstream.call(client, f"STREAM.CREATE.{subjects.RECORDS_STREAM}", config)
        await storage.measure()
        with pytest.raises(StoreFull):  # noqa: PT012
            for number in range(100):
                await records.append(f"{subjects.RECORDS}.{number}", bytes(100_000), expected=0)
    assert storage.used_bytes < 3_000_000 - RESERVE_BYTES + 200_000


@pytest.fixture
async def small_disk(tmp_path):
    """A tmpfs in a mount namespace of the test's own, reached through the process that holds it."""
    (mount := tmp_path / "disk").mkdir()
    script = 'mount -t tmpfs -o size=80m none "$1" && echo mounted && read -r _'
    try:
        holder = await asyncio.create_subprocess_exec(
            "unshare", "-Urm", "sh", "-c", script, "sh", mount, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
    except FileNotFoundError:
        pytest.skip("There is no unshare, with which to make a small disk")
    if await holder.stdout.readline() != b"mounted\n":
        pytest.skip("This machine does not let a user mount a small disk")
    yield Path(f"/proc/{holder.pid}/root{mount}")
    holder.stdin.close()
    await holder.wait()


@pytest.mark.both_servers
async def test_when_something_else_fills_the_disk_to_its_last_block(small_disk, tmp_path, serve):
    (tmp_path / "data-0").symlink_to(small_disk)
    busy = await Busy().start(server := await serve())
    with (small_disk / "hog").open("wb", buffering=0) as hog, pytest.raises(OSError, match="No space"):  # noqa: PT012
        while True:
            hog.write(bytes(65536))
    await busy.wind_down()
    (small_disk / "hog").unlink()
    await busy.recover()
    await server.restart()
    assert (await busy.to_end.read())["phase"] == "ended"
    assert "MiB free" in next(json.loads(line)["cause"] for line in server.output.splitlines() if '"cause"' in line)


def test_a_size_is_read_as_people_write_it():
    sizes = ["0", "1500", " 1.5 gb ", "20GiB", "500M"]
    assert [size_in_bytes(size) for size in sizes] == [0, 1500, 1_500_000_000, 20 * 2**30, 500_000_000]
    for unclear in ("", "-1", "1,5GB", "lots"):
        with pytest.raises(Problem, match="takes a size"):
            size_in_bytes(unclear)
