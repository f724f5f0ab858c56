"""What a process keeps of the log is bounded by bytes, and a large session costs the others nothing."""

import asyncio
import gc
import tracemalloc
from collections import Counter
from datetime import UTC, datetime

import msgspec
import pytest

from codraft_agents.chat.relevance import terms_of_label
from codraft_broker.audit.spill_map import SpillMap
from codraft_broker.log.chain import Aggregate, Stamp
from codraft_broker.log.jetstream import NatsStream
from codraft_broker.log.memory import memory_of
from codraft_broker.log.replica import Replica
from codraft_broker.log.store import Store
from codraft_broker.session.projector import SESSIONS
from codraft_broker.session.stamps import SYSTEM
from codraft_contracts import limits, subjects
from codraft_contracts.connection import connect
from codraft_contracts.events import MessageSent, Retired
from codraft_contracts.forms.catalog import Catalog
from codraft_contracts.registry import Registry
from codraft_contracts.sites import Signer, Site, Sites
from codraft_dashboard.site_tokens import SiteTokens
from support.api import new_id, snapshot
from support.sites import SECRETS, sign

KIB = 1024
NOTES = Aggregate("notes", (), lambda notes, envelope: (*notes, *envelope.events))


class CountingStream(NatsStream):
    """`replays` counts by the subject's last part."""

    def __init__(self, client):
        super().__init__(client, subjects.LOG_STREAM)
        self.replays = Counter()

    def read(self, subject, **range_):
        self.replays[subject.rpartition(".")[2]] += 1
        return super().read(subject, **range_)


@pytest.fixture
async def stream(server):
    async with connect(server.nats, "operator") as client:
        yield CountingStream(client)


@pytest.fixture
def small_caches(monkeypatch):
    monkeypatch.setattr(limits, "SMALL_AGGREGATE_BYTES", 20 * KIB)
    monkeypatch.setattr(limits, "CACHED_SMALL_BYTES", 100 * KIB)
    monkeypatch.setattr(limits, "CACHED_LARGE_BYTES", 200 * KIB)


def new_store(stream):
    return Store(stream, lambda: datetime.now(UTC))


async def note(store, name, size_bytes=10, times=1):
    event = MessageSent(message_id="note", text="x" * size_bytes)
    for _ in range(times):
        await store.transact(NOTES, name, Stamp("Note", SYSTEM), lambda *_: [event])


async def test_a_session_with_199_full_snapshots_keeps_few_and_its_agent_still_reads_each(server, stream):
    await server.api().patch("/api/settings", {"assistance": True})
    agent = await server.pair()
    session = await server.api().launch(agent)
    await agent.launch()
    first = await session.say("Hello", {"title": "The first"}, revision=7)
    full = snapshot({"summary": "x" * 250_000})
    for _ in range(198):
        await session.command("snapshots", {"messageId": new_id(), **full})

    replica = Replica(stream)
    tracemalloc.start()
    try:
        await asyncio.gather(*(replica.load(SESSIONS, session.id) for _ in range(12)))
        gc.collect()
        kept_bytes, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert stream.replays == {session.id: 1}
    assert kept_bytes < 3_000_000
    assert peak_bytes < 15_000_000
    assert 750_000 < replica.cached_bytes < 2_000_000

    turn = await agent.turn()
    assert (turn["message_id"], turn["snapshot"]) == (first, {"title": "The first"})
    await agent.propose({"title": "Changed"})
    [patch] = (await session.read())["patches"]
    assert (patch["baseRevision"], patch["baseHash"]) == (7, snapshot({"title": "The first"})["hash"])


@pytest.mark.usefixtures("small_caches")
async def test_the_cache_is_bounded_by_bytes(stream):
    store = new_store(stream)
    for number in range(30):
        await note(store, f"small-{number}", 5 * KIB, times=2)
        await note(store, f"large-{number}", 30 * KIB, times=2)
    assert 200 * KIB < store.cached_bytes <= 300 * KIB
    assert len((await store.load(NOTES, "large-0")).state) == 2


@pytest.mark.usefixtures("small_caches")
async def test_a_state_larger_than_the_cache_evicts_no_other_and_is_replayed_once(stream):
    writer, store = new_store(stream), new_store(stream)
    sizes = {"small": KIB, "large": 20 * KIB, "huge": 300 * KIB}
    for name, size_bytes in sizes.items():
        await note(writer, name, size_bytes, times=2)
    for _ in range(3):
        for name in sizes:
            await note(store, name)
    assert stream.replays == dict.fromkeys(sizes, 1)


async def test_a_version_that_has_just_been_superseded_needs_no_replay_and_none_outlives_a_tombstone(stream):
    store, replica = new_store(stream), Replica(stream, earlier_states=2)
    for _ in range(5):
        await note(store, "one")
        await replica.load(NOTES, "one")
    assert [len((await replica.at(NOTES, "one", version)).state) for version in (3, 4, 5)] == [3, 4, 5]
    assert not stream.replays
    assert len((await replica.at(NOTES, "one", 2)).state) == 2

    before = replica.cached_bytes
    await note(store, "one", 100 * KIB)
    await replica.load(NOTES, "one")
    assert replica.cached_bytes > before
    await store.transact(NOTES, "one", Stamp("Retire", SYSTEM), lambda *_: [Retired()])
    await replica.load(NOTES, "one")
    assert replica.cached_bytes == before


@pytest.mark.parametrize("item", ["{}", "[]", "1.5", '"ab"', '{"a":1}', '"' + "x" * 500 + '😀"', '"' + "ж" * 500 + '"'])
def test_the_estimate_of_memory_is_not_far_below_what_any_shape_of_json_takes(item):
    text = f"[{','.join([item] * 1000)}]".encode()
    tracemalloc.start()
    try:
        decoded = msgspec.json.decode(text)
        taken_bytes, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert len(decoded) == 1000
    assert memory_of(text) > 0.75 * taken_bytes


def retained_bytes(work):
    tracemalloc.start()
    try:
        work()
        gc.collect()
        return tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()


def test_the_audit_keeps_few_large_values_in_memory_and_loses_none():
    held = SpillMap(str)
    assert retained_bytes(lambda: [held.put(str(n), f"{n:100000}") and None for n in range(300)]) < 7_000_000
    assert [int(value) for value in held.values()] == list(range(300))


def test_long_labels_are_not_remembered():
    assert retained_bytes(lambda: [terms_of_label(f"{n:100000}") for n in range(50)]) < 1_000_000


async def test_large_tokens_of_a_sites_are_remembered_by_their_bytes():
    site = Site("", Catalog({}, {}, Registry()), signer=Signer("", SECRETS[""]))
    tokens, forms = SiteTokens(Sites(site)), [f"f{number}" for number in range(1000)]
    signed = [sign("", f"user-{number}", forms) for number in range(200)]
    for token in signed:
        assert (await tokens.read(token)).person.forms
    assert (tokens.has_seen(signed[0]), tokens.has_seen(signed[-1])) == (False, True)
