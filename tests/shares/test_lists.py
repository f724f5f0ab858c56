"""A list is paged or streamed, and neither a page nor a `unique` check reads all of a user's records."""

import asyncio
import tracemalloc
from datetime import UTC, datetime

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as HttpServer

from codraft_broker.log.jetstream import NatsStream
from codraft_contracts import limits, subjects
from codraft_contracts.connection import Outage, connect
from codraft_contracts.forms.catalog import load_forms
from codraft_contracts.forms.form import compile_form
from codraft_contracts.pacing import Pacer
from codraft_contracts.users import User
from codraft_dashboard import submissions
from codraft_dashboard.long_answers import LongAnswers
from codraft_dashboard.records import RecordStore
from codraft_dashboard.undeclared import without_undeclared_bulk
from support.api import new_id, refusal

TASKS = "/api/forms/task-create"


@pytest.fixture
def user():
    return User("", new_id("user"))


@pytest.fixture
def api(shared, user):
    return shared.api(user.name)


class CountingStream(NatsStream):
    """`messages` is how many it has handed out."""

    messages = 0

    async def read(self, *arguments, **range_):
        async for batch in super().read(*arguments, **range_):
            self.messages += len(batch)
            yield batch

    async def first(self, *arguments, **range_):
        self.messages += 1
        return await super().first(*arguments, **range_)


@pytest.fixture
async def stream(shared):
    async with connect(shared.nats, "operator") as client:
        yield CountingStream(client, subjects.RECORDS_STREAM)


def add(api, title, kind="records", **values):
    return api.post(f"{TASKS}/{kind}", {"requestId": new_id(), "values": {"title": title, **values}})


def titles(page, kind="records"):
    return [item["values"]["title"] for item in page[kind]]


async def test_pages_go_back_from_the_newest_and_no_change_moves_or_repeats_a_record(api):
    a, b, _, d, _ = [await add(api, title) for title in "abcde"]
    assert list(await api.get(f"{TASKS}/records")) == ["records"]
    first = await api.get(f"{TASKS}/records?limit=2")
    assert (titles(first), first["total"]) == (["d", "e"], 5)

    await add(api, "f")
    await api.delete(f"{TASKS}/records/{d['id']}")
    await api.request("PUT", f"{TASKS}/records/{b['id']}", {"values": {"title": "B"}})
    second = await api.get(f"{TASKS}/records?limit=2&before={first['next']}")
    last = await api.get(f"{TASKS}/records?before={second['next']}")
    assert (titles(second), titles(last), last["next"]) == (["B", "c"], ["a"], None)
    assert (await api.get(f"{TASKS}/records?limit=5"))["next"] is None
    assert titles(await api.get(f"{TASKS}/records")) == ["a", "B", "c", "e", "f"]
    assert await api.get(f"{TASKS}/records/{a['id']}") == a
    assert (await refusal(api.get(f"{TASKS}/records/{d['id']}"))).code == "not_found"


async def test_a_page_of_waiting_proposals_has_no_settled_ones_and_an_accepted_one_is_the_newest_record(api):
    accepted, failed, dismissed, _ = [await add(api, title, "proposals") for title in ("a", " ", "c", "d")]
    await add(api, "submitted")
    for proposal, verb in ((accepted, "accept"), (failed, "accept"), (dismissed, "dismiss")):
        await api.post(f"{TASKS}/proposals/{proposal['id']}/{verb}", {"requestId": new_id()})
    assert titles(await api.get(f"{TASKS}/proposals?limit=3"), "proposals") == [" ", "c", "d"]
    assert titles(await api.get(f"{TASKS}/proposals?limit=3&waiting=true"), "proposals") == [" ", "d"]
    assert titles(await api.get(f"{TASKS}/records")) == ["submitted", "a"]
    assert (await api.get(f"{TASKS}/proposals/{dismissed['id']}"))["status"] == "dismissed"


async def test_a_page_that_cannot_be_is_refused(shared, api):
    others = await add(shared.api(new_id()), "Not mine")
    for query in ("limit=0", "limit=1001", "limit=", "limit=٣", "before=", f"before={others['id']}", "waiting=1"):
        assert (await refusal(api.get(f"{TASKS}/proposals?{query}"))).code == "invalid_request"
    assert await api.get(f"{TASKS}/records?limit=1") == {"records": [], "next": None, "total": 0}


async def test_a_list_forgets_what_was_retired(shared, api, user):
    await add(api, "old")
    await api.get(f"{TASKS}/records")
    await shared.cli("retire", "--user", user.name, "--records", "--yes")
    await add(api, "new")
    page = await api.get(f"{TASKS}/records?limit=1")
    assert (titles(page), page["next"], page["total"]) == (["new"], None, 1)


async def test_twelve_listings_at_once_of_large_proposals_take_little_memory(api, user, stream):
    """It is the dashboard's own listing code, in this process, where its memory can be counted."""
    for number in range(40):
        await add(api, str(number), "proposals", summary="x" * 500_000)
    answer = await api.get(f"{TASKS}/proposals")
    assert titles(answer, "proposals") == [str(number) for number in range(40)]
    del answer
    store, long_answers = RecordStore(stream), LongAnswers(Pacer(part=1))

    async def handle(request):
        async with long_answers.turn(user):
            listing = await store.listing("task-create", user, "proposals")
            return await long_answers.write(request, user, {}, {"proposals": listing.runs})

    async def size_of_answer(url):
        async with api.http.get(url) as response:
            return sum([len(chunk) async for chunk in response.content.iter_any()])

    async with HttpServer(
        web.Application(middlewares=[web.middleware(lambda request, handler: handle(request))])
    ) as http:
        tracemalloc.start()
        try:
            sizes = await asyncio.gather(*(size_of_answer(http.make_url("/")) for _ in range(12)))
            _, peak_bytes = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
    assert min(sizes) > 20_000_000
    assert peak_bytes < 25_000_000


async def test_a_list_that_fails_half_way_is_cut_off(api, user):
    async def runs():
        yield ["x" * 1_000_000]
        raise Outage

    async def handle(request):
        return await LongAnswers(Pacer()).write(request, user, {}, {"items": runs()})

    app = web.Application()
    app.router.add_get("/", handle)
    async with HttpServer(app) as http, api.http.get(http.make_url("/")) as response:
        with pytest.raises(aiohttp.ClientError):
            await response.read()


async def test_a_page_and_a_submit_with_a_unique_field_read_only_a_few_records(stream, user):
    code = {"type": "integer", "x-codraft": {"unique": True}}
    form, store = compile_form({"properties": {"code": code}}, "asset"), RecordStore(stream)

    def submit(value):
        submission_id = submissions.short_hash(new_id())
        request = submissions.Request(submission_id, form, {}, user, datetime.now(UTC), {"code": value})
        return store.change(request, submissions.submit)

    for number in range(50):
        await submit(number)
    await store.listing("asset", user, "records", limit=1)
    stream.messages = 0
    assert list((await submit("7")).errors_by_field) == ["code"]
    assert (await submit(50)).values == {"code": 50}
    listing = await store.listing("asset", user, "records", limit=2)
    assert [each.values["code"] async for run in listing.runs for each in run] == [49, 50]
    assert stream.messages < 10


async def test_a_large_sessions_view_is_streamed_and_whole(shared, api):
    session, text = await api.launch(await shared.pair()), "😀" + "x" * 24_000
    for _ in range(25):
        await session.say(text)
    async with api.http.get(api.url + session.path, headers=api.headers) as response:
        assert response.headers["Transfer-Encoding"] == "chunked"
        assert await response.json() == session.view
    assert [message["text"] for message in session.view["messages"]] == [text] * 25
    assert (session.view["phase"], session.view["patches"]) == ("active", [])


async def test_bulk_reading_rests_once_its_user_has_had_a_burst(monkeypatch):
    rests, pacer = [], Pacer()

    async def sleep(seconds):
        rests.append(seconds)

    with monkeypatch.context() as patched:
        patched.setattr(asyncio, "sleep", sleep)
        await pacer.rest("ann", 0, 0, worked_seconds=100)
        await pacer.rest("bob", 0, 0, worked_seconds=0.01)
    assert rests == [pytest.approx((100 - limits.USER_TIME_BURST_SECONDS) / limits.USER_TIME_PART), 0]


async def test_a_proposal_keeps_small_undeclared_keys_and_fails_on_a_large_one_that_it_has_emptied(api):
    body = {"requestId": "once", "values": {"title": "One", "mine": "kept", "bulk": "x" * 400_000, "more": 1}}
    proposal, repeated = [await api.post(f"{TASKS}/proposals", body) for _ in range(2)]
    assert proposal == repeated
    assert proposal["values"] == {"title": "One", "mine": "kept", "bulk": None}
    for values in (None, body["values"]):
        failed = await api.post(f"{TASKS}/proposals/{proposal['id']}/accept", {"requestId": new_id(), "values": values})
        assert (failed["status"], failed["values"]) == ("failed", proposal["values"])
        assert "bulk" in failed["errorsByField"]


def test_only_keys_that_the_form_would_refuse_are_left_out():
    bulk, row = "x" * 5_000, {"type": "object", "properties": {"name": {"type": "string"}}}
    rows = {"type": "array", "items": row | {"additionalProperties": False}}
    form = compile_form({"properties": {"rows": rows, "open": row}}, "form")
    values = {"extra": bulk, "open": {"extra": bulk}, "rows": [{"name": bulk, "extra": bulk}]}
    assert without_undeclared_bulk(form, values) == values | {"rows": [{"name": bulk, "extra": None}]}
    job = {"name": "one", "params": {"anything": bulk}}
    assert without_undeclared_bulk(load_forms(None)["job-create"], job) == job
