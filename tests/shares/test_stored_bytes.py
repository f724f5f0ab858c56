"""A user cannot store more than their share, by any way in, and nobody else notices that they have tried."""

import asyncio
import os
import signal

import pytest

from bridge.tab import Driver, Tab
from codraft_broker.log.jetstream import NatsStream
from codraft_broker.log.quota import Quota
from codraft_broker.stored_bytes.entries import Entries
from codraft_broker.stored_bytes.ledger import Ledger
from codraft_broker.stored_bytes.meter import Meter, OverShare, step_of
from codraft_broker.stored_bytes.share import share_of
from codraft_contracts import subjects
from codraft_contracts.connection import connect
from codraft_contracts.forms.catalog import Catalog
from codraft_contracts.registry import Registry
from codraft_contracts.shares import Shares
from codraft_contracts.sites import Site, Sites
from codraft_contracts.tasks import background
from codraft_contracts.users import User
from operations.spoiling import block_of
from operations.test_format_1 import restore_the_backup, unpack_the_store
from support.api import IDENTITY, Refused, S, new_id, refusal
from support.waiting import until

TASKS = "/api/forms/task-create"
SHARE = 1024 * 1024
STEP = step_of(SHARE)
ANN = User("", "ann")


@pytest.fixture
async def server(serve):
    server = await serve("--stored-per-user", "1MiB")
    await server.api().patch("/api/settings", {"assistance": True})
    return server


def add(api, kind="records", size=10):
    return api.post(f"{TASKS}/{kind}", {"requestId": new_id(), "values": {"title": "One", "summary": "x" * size}})


async def until_refused(store):
    """The refusal that `store(size)` meets at last, even with a small size."""
    for size in (100_000, 5_000, 10):
        for _ in range(100):
            try:
                await store(size)
            except Refused as error:
                refused = error
                break
        else:
            pytest.fail("It was never refused.")
    assert (refused.code, refused.body["limit"]) == (
        "over_share",
        {"name": "stored_bytes", "whose": "user", "frees": None},
    )
    return refused


async def fill_session(session):
    await until_refused(lambda size: session.say("More", {"summary": "x" * size}))


async def holdings(server):
    return {row.pop("user"): row for row in (await server.cli("stored", "--json")).rows}


async def counted(server, user=ANN):
    async with connect(server.nats, "operator") as client:
        return (await Entries(NatsStream(client, subjects.LIVE_STREAM)).read(user.digest)).total


async def is_refused(call):
    try:
        await call
    except Refused as refused:
        return refused.code == "over_share"
    return False


async def test_200_proposals_of_500_kb_do_not_fill_a_store_of_100_mb(serve):
    server = await serve("--store-limit", "100MB")
    ann, bob = server.api("ann"), server.api("bob")
    undeclared = {"title": "One", **{f"key-{number}": "x" * 5_000 for number in range(100)}}
    for _ in range(20):
        await ann.post(f"{TASKS}/proposals", {"requestId": new_id(), "values": undeclared})
    assert (await holdings(server))["ann"]["total"] < 20 * 5_000

    outcomes = await asyncio.gather(*(add(ann, "proposals", 500_000) for _ in range(200)), return_exceptions=True)
    refusals = [outcome for outcome in outcomes if isinstance(outcome, Refused)]
    assert {(refused.status, refused.code) for refused in refusals} == {(429, "over_share")}
    assert refusals[0].body["error"] == (
        "There is no room left in your own share of storage, which is 23.84 MiB. "
        "It frees when an operator erases some of your data."
    )
    assert 24_000_000 < (await holdings(server))["ann"]["total"] <= 25_000_000
    await add(bob, "proposals", 500_000)


async def test_past_the_share_only_winding_down_is_left_until_something_is_retired(server):
    ann, agent = server.api("ann"), await server.pair()
    task, (to_stop, to_end, filler) = await add(ann), [await ann.launch(agent) for _ in range(3)]
    async with Tab.open(ann) as tab:
        await Driver(ann, "job-create").do("form_field_set", field="name", value="nightly")
        await tab.next()
        await fill_session(filler)
        assert await is_refused(ann.prepare())
        assert await is_refused(filler.attach("note.txt", b"Some words. " * 200))
        await until_refused(lambda size: add(ann, "proposals", size))
        await tab.connect_agent(False)
    assert (await to_stop.stop())["phase"] == "stopped"
    assert (await to_end.end())["phase"] == "ended"
    await ann.delete(f"{TASKS}/records/{task['id']}")
    await add(server.api("bob"), "proposals", 400_000)
    await (await server.api("bob").launch(agent)).say("Hello", {"summary": "x" * 200_000})

    held = (await holdings(server))["ann"]
    assert SHARE - 1000 < held["total"] < SHARE + 2 * STEP
    assert held["bridge"] > 0
    await server.cli("retire", "--session", filler.id, "--yes")
    assert await counted(server) == (await holdings(server))["ann"]["total"] < SHARE / 4
    await ann.prepare()
    await add(ann, "proposals", 400_000)

    await server.cli("retire", "--user", "ann", "--records", "--yes")
    assert (await counted(server), list(await holdings(server))) == (0, ["bob"])


async def test_an_agents_output_counts_and_one_that_serves_many_goes_on_with_the_others(server):
    agent = await server.pair()
    anns = await server.api("ann").launch(agent)
    await agent.launch()
    await anns.say("Hello")
    await agent.turn()
    await agent.ack()
    await fill_session(anns)
    await agent.say("A message that was taken can still be answered.")
    await until_refused(lambda size: agent.say("x" * min(size, 20_000)))
    assert (await holdings(server))["ann"]["total"] <= SHARE + STEP

    bobs = await server.api("bob").launch(agent)
    agent.binding = None
    assert (await agent.call("conversation_receive"))["binding"].startswith(bobs.id)


async def test_a_turn_that_had_no_room_is_offered_once_an_operator_has_made_some(server):
    ann, agent = server.api("ann"), await server.pair()
    filler = await ann.launch(await server.pair())
    await filler.say("Much", {"summary": "x" * 200_000})
    waiting = await ann.launch(agent)
    await agent.launch()
    await waiting.say("Hello")
    agent.binding = None
    await until_refused(lambda size: add(ann, "proposals", size))
    await until_refused(lambda size: add(ann, "records", min(size, 5_000)))
    # A new broker reads the total before its first append.
    await server.restart()
    assert await agent.call("conversation_receive", timeout_seconds=0) == {"status": "empty"}

    async def offered():
        return (await agent.call("conversation_receive", timeout_seconds=1)).get("binding")

    await server.cli("erase", "--session", filler.id, "--yes")
    assert (await until(offered)).startswith(waiting.id)


async def test_a_hosted_agent_that_has_no_room_to_answer_says_so(serve):
    server = await serve("--stored-per-user", "16KiB")
    await server.api().patch("/api/settings", {"assistance": True})
    session = await server.api("ann").launch()
    await session.answered()
    room_bytes = 16 * 1024 - (await holdings(server))["ann"]["total"]
    await session.say("x" * (room_bytes - 1_500))
    failure = (await session.answered())["failure"]
    assert (failure["code"], failure["limit"]["name"]) == ("over_share", "stored_bytes")


async def test_a_start_that_finds_no_room_holds_no_place_among_the_launches(serve):
    server = await serve("--stored-per-user", "1MiB", "--launches-per-user", 1)
    await server.api().patch("/api/settings", {"assistance": True})
    ann, agent = server.api("ann"), await server.pair()
    first, second, filler = await ann.prepare(), await ann.prepare(), await ann.launch(agent)
    await fill_session(filler)
    for session in (first, second):
        assert (await refusal(session.start({"summary": "x" * 5_000}))).body["limit"]["name"] == "stored_bytes"
    await server.cli("erase", "--session", filler.id, "--yes")
    assert (await ann.launch()).view["phase"] == "active"


async def test_stops_that_end_nothing_cannot_go_on_for_ever_and_leave_room_for_a_submit(serve):
    server = await serve("--stored-per-user", "16KiB")
    await server.api().patch("/api/settings", {"assistance": True})
    session = await server.api("ann").launch(await server.pair())
    await until_refused(lambda _: session.stop(expectedControlRevision=0, startRequestId=new_id()))
    assert (await session.stop(startRequestId=new_id()))["phase"] == "stopped"
    version = session.view["version"]
    assert (await session.stop())["version"] == version
    assert await is_refused(session.stop(startRequestId=new_id()))
    await until_refused(lambda size: add(session.api, "proposals", size))
    await add(session.api)
    await until_refused(lambda _: add(session.api))
    assert (await session.end())["phase"] == "ended"


@pytest.mark.parametrize("put_in_place", [unpack_the_store, restore_the_backup])
async def test_data_of_format_1_is_counted(put_in_place, serve, tmp_path):
    await put_in_place(tmp_path / "data-0")
    server = await serve("--stored-per-user", "1KiB")
    held = await holdings(server)
    assert all(held["owner"][kind] > 0 for kind in ("sessions", "bridge", "records"))
    await server.cli("fence", "lift", "--yes", check=False)
    await server.api().patch("/api/settings", {"readOnly": False})
    for name, holding in held.items():
        assert await is_refused(add(server.api(name), "proposals", 2_000))
        assert await counted(server, User("", name)) == holding["total"]


async def test_definitions_from_a_page_count_until_their_session_is_retired(server):
    ann = server.api("ann")

    def prepare(size, request_id=None):
        definition = {"description": new_id() + "x" * size, "properties": {"note": {"type": "string"}}}
        body = {"formId": "page:note", "definition": definition, "identity": IDENTITY}
        return ann.post(S, body | {"requestId": request_id or new_id()})

    first = await prepare(200_000, "once")
    assert (await refusal(prepare(200_000, "once"))).code == "id_conflict"
    await until_refused(prepare)
    pinned = await server.stored("form.*")
    held = (await holdings(server))["ann"]
    assert sum(len(each["events"][0]["schema"]["description"]) for each in pinned) < held["definitions"] <= SHARE
    assert await counted(server) == held["total"]
    await server.cli("retire", "--session", first["sessionId"], "--yes")
    await prepare(150_000)


async def test_the_count_holds_across_a_crash_and_a_restore(server, serve, tmp_path):
    ann = server.api("ann")
    await add(ann, "proposals", 400_000)
    await fill_session(await ann.launch(await server.pair()))
    await server.restart(signal.SIGKILL)
    assert await is_refused(add(ann, "proposals", 2 * STEP))
    total = (await holdings(server))["ann"]["total"]
    assert await counted(server) == total

    await server.cli("backup", tmp_path / "backup")
    await server.stop()
    server.data = tmp_path / "restored"
    await server.cli("restore", tmp_path / "backup")
    await server.start()
    assert await is_refused(add(server.api("ann"), "proposals", 2 * STEP))
    assert await counted(server) == (await holdings(server))["ann"]["total"] > total


async def test_a_log_that_has_lost_its_end_and_reuses_sequences_is_counted_afresh(server):
    ann, agent = server.api("ann"), await server.pair()
    lost = await ann.launch(agent)
    for _ in range(60):
        await lost.say("More", {"summary": "x" * 2_000})
    await fill_session(lost)
    await server.stop()
    os.truncate(block := block_of(server.data, subjects.LOG_STREAM), 20_000)
    # With this file NATS would remember its last sequence, and use none again.
    block.with_name("index.db").unlink(missing_ok=True)
    await server.start()
    await server.cli("fence", "lift")

    await fill_session(await ann.launch(agent))
    assert SHARE - 1000 < await counted(server) == (await holdings(server))["ann"]["total"] <= SHARE + STEP


async def test_retiring_an_attachment_past_the_share_still_carries_its_disconnect(server):
    ann = server.api("ann")
    async with Tab.open(ann) as tab:
        await Driver(ann, "job-create").do("form_field_set", field="name", value="nightly")
        await tab.next()
        await tab.connect_agent(False)
    await fill_session(await ann.launch(await server.pair()))
    await server.cli("retire", "--session", tab.attachment["id"], "--yes")
    assert (await server.stored("bridge.*"))[-1]["events"][-1]["type"] == "Retired"
    assert (await server.stored("bridge.*"))[0]["events"][-1]["type"] == "BridgeDisconnected"


class CountingStream(NatsStream):
    read_messages = 0

    async def read(self, *arguments, **range_):
        async for batch in super().read(*arguments, **range_):
            self.read_messages += len(batch)
            yield batch


async def test_several_brokers_overshoot_by_a_step_each_and_a_start_reads_only_what_is_new(server):
    session = await server.api("ann").prepare()
    subject, data = f"{subjects.LOG}.session.{session.id}", b"x" * 10_000
    async with connect(server.nats, "operator") as client:
        log, index = CountingStream(client, subjects.LOG_STREAM), NatsStream(client, subjects.LIVE_STREAM)
        ledgers = [Ledger(log, index, await log.last_sequence()) for _ in range(3)]
        meters = [Meter(log, lambda _: SHARE, ledger.total) for ledger in ledgers]
        async with background(*(ledger.run() for ledger in ledgers)):
            appends = (meter.append(ANN, "new", subject, data, expected=None) for meter in meters * 200)
            outcomes = await asyncio.gather(*appends, return_exceptions=True)
            assert {type(outcome) for outcome in outcomes} == {int, OverShare}
            await ledgers[0].total(ANN, await log.last_sequence())
        total = (await holdings(server))["ann"]["total"]
        assert SHARE - 2 * len(data) < total <= SHARE + 2 * (STEP + 2 * len(data))

        log.read_messages = 0
        await log.append(subject, b"new", expected=None)
        restarted = Ledger(log, index, await log.last_sequence())
        async with background(restarted.run()):
            assert (await restarted.total(ANN, 0)).size_bytes == total + len(subject) + 3
        assert log.read_messages <= 1


async def test_an_ordinary_append_waits_for_no_total(server):
    asked = []

    async def read_total(user, through):
        asked.append(through)
        return await ledger.total(user, through)

    async with connect(server.nats, "operator") as client:
        log = NatsStream(client, subjects.LOG_STREAM)
        ledger = Ledger(log, NatsStream(client, subjects.LIVE_STREAM), 0)
        meter = Meter(log, lambda _: SHARE, read_total)
        for _ in range(50):
            await meter.append(ANN, "new", f"{subjects.LOG}.notes.one", b"A note", expected=None)
    # Only a total that a command waits for names the append that it must cover.
    assert set(asked) == {0}
    assert len(asked) < 5


@pytest.mark.parametrize(
    ("chosen", "store_limit", "share"),
    [
        (None, 0, 256 * 2**20),
        (None, 10**10, 256 * 2**20),
        (None, 10**8, 25 * 10**6),
        (0, 10**8, 0),
        (9**8, 10**8, 9**8),
    ],
)
def test_only_the_default_share_gives_way_to_a_small_store(chosen, store_limit, share):
    shares = Shares() if chosen is None else Shares(stored_bytes=chosen)
    assert share_of(Sites(Site("", Catalog({}, {}, Registry()), shares=shares)), Quota(store_limit), ANN) == share
