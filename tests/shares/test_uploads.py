"""One user's uploads keep nobody else's waiting, and hold a bounded number of bytes for a bounded time."""

import asyncio
from unittest.mock import Mock

import pytest
from aiohttp import StreamReader

from codraft_contracts import limits
from codraft_contracts.users import User
from codraft_dashboard.files import reading_time, refusals
from codraft_dashboard.files.reading_time import GaveWay, ReadingTime
from codraft_dashboard.upload_places import UploadPlaces
from support.api import new_id

ANN, BOB = User("", "ann"), User("", "bob")


def body(data, *, ends=True):
    content = StreamReader(Mock(), 2**16, loop=asyncio.get_running_loop())
    content.feed_data(data)
    if ends:
        content.feed_eof()
    return content


async def test_stalled_uploads_past_the_share_are_refused_and_hold_up_nobody_else(shared):
    anns, bobs = [await shared.api(new_id("user")).launch() for _ in range(2)]
    go_on = asyncio.Event()

    async def stalling():
        yield b"Title: "
        await go_on.wait()
        yield b"Report"

    uploads = [asyncio.create_task(anns.attach("note.txt", stalling())) for _ in range(limits.UPLOADS_PER_USER + 1)]
    (over,), stalled = await asyncio.wait(uploads, return_when=asyncio.FIRST_COMPLETED)
    refused = over.exception()
    assert (refused.status, refused.code) == (429, "over_share")
    assert refused.body["limit"] == {"name": "uploads", "whose": "user", "frees": None}
    assert (await bobs.attach("mine.txt", b"Title: Mine"))["text"].strip() == "Title: Mine"

    go_on.set()
    assert {file["text"].strip() for file in await asyncio.gather(*stalled)} == {"Title: Report"}
    assert (await anns.attach("next.txt", b"Title: Next"))["name"] == "next.txt"


@pytest.mark.parametrize("limit", ["UPLOAD_STALL_SECONDS", "UPLOAD_SECONDS"])
async def test_a_body_that_stalls_or_takes_too_long_loses_its_place(monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 0)
    async with UploadPlaces().body(ANN, body(b"half", ends=False)) as data:
        assert data == refusals.ARRIVED_TOO_SLOWLY


async def test_everybodys_bytes_are_bounded_and_the_refusal_says_that_it_is_the_servers_limit(monkeypatch):
    monkeypatch.setattr(limits, "UPLOADS_BYTES", 10)
    places = UploadPlaces()
    async with places.body(ANN, body(b"123456")) as first, places.body(BOB, body(b"123456")) as second:
        assert (first, second.limit.whose) == (b"123456", "server")
    async with places.body(BOB, body(b"1234567890")) as data:
        assert data == b"1234567890"


async def test_reading_time_is_given_up_only_to_a_user_who_has_some_left(monkeypatch):
    monkeypatch.setattr(reading_time, "GRACE_SECONDS", 0)
    time = ReadingTime(share_seconds=1e-9)

    async def read(user, *, waiting):
        with time.wanted_by(user), time.wanted_by(waiting):
            async with time.used_by(user):
                await asyncio.sleep(0.01)

    await read(ANN, waiting=ANN)
    with pytest.raises(GaveWay):
        await read(ANN, waiting=BOB)
    await read(BOB, waiting=ANN)
