"""The store on real JetStream: the chain, loading, and following."""

import asyncio
import gc
import hashlib
import json
from types import SimpleNamespace

import nats.errors
import pytest

from codraft.data_folder import DataFolder
from codraft.nats_server import private_server
from codraft_broker.log.chain import BrokenLog, Folded, advance, unseal
from codraft_broker.log.jetstream import NatsStream
from codraft_broker.log.stream import everything
from codraft_broker.session.projector import SESSIONS
from codraft_contracts import subjects
from codraft_contracts.connection import connect
from support.api import new_id


@pytest.fixture
async def client(shared):
    async with connect(shared.nats, "operator") as client:
        yield client


async def test_each_message_names_the_one_before_and_folding_fails_closed(shared, client):
    session = await shared.api().launch(await shared.pair())
    await session.say("Hello")
    stored = [m async for m in everything(NatsStream(client, subjects.LOG_STREAM), SESSIONS.subject(session.id))]
    envelopes = [json.loads(message.data) for message in stored]
    assert [envelope["version"] for envelope in envelopes] == [1, 2, 3, 4, 5]
    assert [e["prev"] for e in envelopes] == [None, *(hashlib.sha256(m.data).hexdigest() for m in stored[:-1])]

    def fold(messages):
        folded = Folded(SESSIONS, None)
        for message in messages:
            folded = advance(folded, message, unseal(message))
        return folded

    assert fold(stored).state.phase == "active"
    altered = stored[1]._replace(data=stored[1].data.replace(b"paired", b"PAIRED"))
    newer = stored[0]._replace(data=stored[0].data.replace(b'"format":2', b'"format":3'))
    for damaged in (stored[:1] + stored[2:], [stored[0], altered, stored[2]], [newer]):
        with pytest.raises(BrokenLog):
            fold(damaged)


@pytest.fixture
async def own_client(tmp_path):
    async with private_server(DataFolder(tmp_path)) as access, connect(access, "operator") as client:
        yield client


@pytest.mark.both_servers
async def test_a_reader_misses_nothing_across_batches_large_messages_and_a_lost_consumer(own_client):
    client = own_client
    name = new_id("STREAM")
    stream, jetstream = NatsStream(client, name), client.jetstream()
    await jetstream.add_stream(name=name, subjects=[f"{name}.>"], storage="memory")
    sent = [b"%d" % number for number in range(1200)] + [b"x" * 1_000_000] * 20
    for data in sent:
        await stream.append(f"{name}.one", data, expected=None)
    assert await stream.append(f"{name}.one", b"late", expected=1) is None
    assert [await stream.ends_at(len(sent) - behind) for behind in (0, 1)] == [True, False]

    read = []
    async for batch in stream.read(f"{name}.>", until=len(sent)):
        if not read:
            (consumer,) = await jetstream.consumers_info(name)
            await jetstream.delete_consumer(name, consumer.name)
        read += [stored.data for stored in batch]
    assert read == sent
    await jetstream.delete_stream(name)


async def test_a_read_of_the_head_is_shared_only_until_it_is_sent(server, monkeypatch):
    await server.api().patch("/api/settings", {"assistance": True})
    async with connect(server.nats, "operator") as client:
        stream, request = NatsStream(client, subjects.LOG_STREAM), client.request
        subject, answered, let_go = f"{subjects.LOG}.settings.main", asyncio.Queue(), asyncio.Event()

        async def held(*arguments, **options):
            answered.put_nowait(answer := await request(*arguments, **options))
            await let_go.wait()
            return answer

        monkeypatch.setattr(client, "request", held)
        early = asyncio.gather(stream.head(subject), stream.head(subject))
        await answered.get()
        for read_only in (True, False):
            await server.api().patch("/api/settings", {"readOnly": read_only})
        late = asyncio.create_task(stream.head(subject))
        await asyncio.sleep(0)
        let_go.set()
        first, second = await early
        assert first is second
        assert (await late).sequence > first.sequence


async def test_a_read_that_fails_after_its_callers_have_left_is_no_error(caplog):
    sent, fail = asyncio.Event(), asyncio.Event()

    async def request(*_, **__):
        sent.set()
        await fail.wait()
        raise nats.errors.TimeoutError

    others = asyncio.all_tasks()
    caller = asyncio.create_task(NatsStream(SimpleNamespace(request=request), "ANY").head("any"))
    await sent.wait()
    caller.cancel()
    await asyncio.wait([caller])
    fail.set()
    await asyncio.wait([task for task in asyncio.all_tasks() - others if "head" in task.get_coro().__name__])
    del caller
    gc.collect()
    assert "never retrieved" not in caplog.text


async def test_a_purge_before_a_streams_first_message_keeps_that_message(tmp_path):
    async with private_server(DataFolder(tmp_path / "data")) as access, connect(access, "operator") as client:
        await client.jetstream().add_stream(name=subjects.LIVE_STREAM, subjects=[f"{subjects.LIVE}.>"])
        index, subject = NatsStream(client, subjects.LIVE_STREAM), f"{subjects.LIVE}.first"
        assert await index.append(subject, b"kept", expected=0) == 1
        await index.purge(subject, before=1)
        assert [stored.data async for stored in everything(index, subject)] == [b"kept"]
