"""One user's sockets, their frames, and their bridge calls that wait."""

import asyncio
import json
from contextlib import AsyncExitStack, suppress
from datetime import UTC, datetime

import pytest
from aiohttp import WSMsgType

from bridge.tab import Driver, Tab
from codraft_contracts import limits
from codraft_contracts.users import User
from codraft_dashboard.socket_shares import SocketShares
from codraft_dashboard.tabs import OVER_SHARE
from support.api import new_id, refusal
from support.server import Server
from support.sites import default_site_with
from support.waiting import PATIENCE_SECONDS, until

SHARE, RATE = 2, 20


@pytest.fixture(scope="module")
async def limited(tmp_path_factory):
    server = await Server(tmp_path_factory.mktemp("sockets"), "--sockets-per-user", SHARE, "--rate-limit", RATE).start()
    await server.api().patch("/api/settings", {"assistance": True})
    yield server
    await server.close()


async def first_frame(api):
    async with api.socket() as socket:
        return await socket.receive_json(timeout=PATIENCE_SECONDS)


async def frames_until_closed(socket):
    frames = []
    while (message := await socket.receive(PATIENCE_SECONDS)).type is WSMsgType.TEXT:
        frames.append(json.loads(message.data))
    return frames, message.data


async def test_a_socket_past_the_share_is_told_why_and_gets_in_once_another_has_closed(limited):
    api = limited.api(new_id("user"))
    async with AsyncExitStack() as stack:
        sockets = [await stack.enter_async_context(api.socket()) for _ in range(SHARE + 1)]
        (frame,), code = await frames_until_closed(sockets[-1])
        assert (code, frame["type"], frame["refusal"]["code"]) == (OVER_SHARE, "refused", "over_share")
        assert frame["refusal"]["limit"] == {"name": "sockets", "whose": "user", "frees": None}
        assert (await first_frame(limited.api(new_id("other"))))["type"] == "settings"

        await sockets[0].close()

        async def is_let_in():
            return (await first_frame(api))["type"] == "settings"

        await until(is_let_in)


@pytest.mark.parametrize("kind", ["follow", "ping"])
async def test_a_flood_of_frames_closes_the_socket_and_says_when_it_may_return(limited, kind):
    api, began = limited.api(new_id("user")), datetime.now(UTC)
    session = await api.prepare()
    follow = {"type": "follow", "sessionId": session.id, "version": 0}
    async with api.socket() as socket:
        with suppress(ConnectionError):
            for _ in range(RATE * limits.FRAMES_BURST_SECONDS * 5):
                await (socket.ping() if kind == "ping" else socket.send_json(follow))
        frames, code = await frames_until_closed(socket)
    limit = frames[-1]["refusal"]["limit"]
    assert (code, limit["name"], limit["whose"]) == (OVER_SHARE, "frames", "user")
    assert datetime.fromisoformat(limit["frees"]) > began
    assert (await first_frame(limited.api(new_id("other"))))["type"] == "settings"


def test_work_that_was_done_is_owed_by_the_users_next_socket_too():
    shares, ann = SocketShares(default_site_with({}), frames_per_second=1), User("", "ann")
    shares.charge(ann, 10**9)
    refused = shares.admit(ann, open_sockets=0)
    assert (refused.limit.frees - datetime.now(UTC)).total_seconds() <= limits.FRAMES_BURST_SECONDS + 1
    assert shares.admit(User("shop", "ann"), open_sockets=0) is None


async def test_bridge_calls_past_the_share_are_refused_before_the_page_hears_of_them(limited):
    api = limited.api(new_id("user"))
    driver = Driver(api)
    async with Tab.open(api) as tab:
        reads = [driver.start("form_get_state", timeout_seconds=PATIENCE_SECONDS) for _ in range(SHARE)]
        actions = [await tab.next() for _ in reads]
        refused = await refusal(driver.submit())
        assert (refused.status, refused.code, refused.body["limit"]["name"]) == (429, "over_share", "bridge_calls")
        assert (await refusal(Driver(limited.api(new_id("other"))).state())).code == "no_tab"

        for action in actions:
            await tab.post_back(action, fields={})
        await asyncio.gather(*reads)
        read = driver.start("form_get_state", timeout_seconds=PATIENCE_SECONDS)
        action = await tab.next()
        await tab.post_back(action, fields={})
        assert (await read)["ok"]
