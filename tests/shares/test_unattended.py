"""A hosted Launch that no tab follows and nobody writes to gives up its driver."""

import asyncio
from datetime import timedelta
from unittest.mock import AsyncMock

import pytest
from msgspec.structs import replace

from codraft_broker.session import control
from codraft_contracts import events as e
from codraft_contracts import limits, share_refusals
from codraft_contracts.providers import unattended
from codraft_contracts.views import Accepted
from codraft_dashboard.unattended import start_making_room
from deciders.scenario import given, prepared, started
from support.api import Api, refusal
from support.dashboard import second_dashboard

SECONDS = limits.UNATTENDED_SECONDS
GREETED = e.Replied(message_id="hello", text="Hello.", provenance=e.Provenance(started(1).execution, 1, None, 0))
HOSTED = replace(started(1), broker="one")


async def follow(socket, session):
    await socket.send_json({"type": "follow", "sessionId": session.id, "version": 0})
    while (await socket.receive_json())["type"] != "session":
        pass


@pytest.mark.parametrize(
    ("events", "quiet_seconds", "paused", "stops"),
    [
        ([HOSTED, GREETED], SECONDS, False, True),
        ([HOSTED, GREETED], SECONDS - 1, False, False),
        ([started(1), GREETED], SECONDS, False, False),
        ([HOSTED], SECONDS, False, False),
        ([HOSTED], SECONDS, True, True),
        ([HOSTED, e.Stopped(cause="person")], SECONDS, False, False),
    ],
    ids=["quiet", "not for long enough", "paired", "in a turn", "in a paused turn", "stopped"],
)
def test_only_a_hosted_launch_with_nothing_under_way_is_stopped(events, quiet_seconds, paused, stops):
    session = given(prepared(), *events)
    now = session.now + timedelta(seconds=quiet_seconds)
    stopped = [e.Stopped(cause="unattended", failure=unattended(SECONDS))]
    decided = session.system(lambda s: control.unattended(s, now, SECONDS, unattended(SECONDS), paused=paused))
    assert decided == (stopped if stops else [])


async def test_a_scripts_launch_is_stopped_and_told_why_while_one_that_a_tab_follows_runs_on(serve):
    server = await serve("--unattended-seconds", 1, "--tab-gone-seconds", 3, "--launches-per-user", 2)
    await server.api().patch("/api/settings", {"assistance": True})
    api = server.api("ann")
    followed = await api.prepare()
    async with api.socket() as socket:
        await follow(socket, followed)
        await followed.start()
        await followed.answered()
        script = await api.launch()

        failure = (await script.until(lambda view: view["failure"]))["failure"]
        assert (script.view["phase"], failure["code"]) == ("stopped", "unattended")
        refused = await refusal(script.say("Are you there?"))
        assert (refused.code, refused.body["error"]) == ("not_active", failure["message"])
        steps = (await server.api().get(f"/api/audit/sessions/{script.id}"))["steps"]
        assert steps[-1]["summary"] == "Stopped, because no tab followed it and nobody wrote to it"

        # The place is free again. By the time this Launch has stopped too, the followed one has been quiet for longer.
        await (await api.launch()).until(lambda view: view["failure"])
        assert (await followed.read())["phase"] == "active"


async def test_the_longest_quiet_launch_that_no_tab_follows_on_any_dashboard_gives_way_to_a_new_one(serve):
    server = await serve("--launches-per-user", 3)
    await server.api().patch("/api/settings", {"assistance": True})
    api, sessions = server.api("ann"), []

    async def launch():
        sessions.append(await api.launch())
        await sessions[-1].answered()

    async with second_dashboard(server) as other, Api(server.http, other.url, server.token("ann")).socket() as tab:
        for _ in range(3):
            await launch()
        await follow(tab, sessions[0])
        await sessions[1].say("Still in use")
        await sessions[1].answered()
        await launch()
        assert [(await each.read())["phase"] for each in sessions] == ["active", "active", "stopped", "active"]
        assert "to make room for another of yours" in (await refusal(sessions[2].say("Hello?"))).body["error"]

        await follow(tab, sessions[1])
        await follow(tab, sessions[3])
        assert (await refusal(sessions[2].start())).code == "over_share"


async def test_racing_starts_each_get_the_place_of_a_quiet_launch(serve):
    server = await serve("--launches-per-user", 3)
    await server.api().patch("/api/settings", {"assistance": True})
    api = server.api("ann")
    quiet = [await api.launch() for _ in range(3)]
    for session in quiet:
        await session.answered()
    await asyncio.gather(*(api.launch() for _ in range(3)))
    assert [(await each.read())["phase"] for each in quiet] == ["stopped"] * 3


@pytest.mark.parametrize("after_the_wait", [Accepted(session_id="new", version=2), control.START_CANCELLED])
async def test_nothing_gives_way_if_a_place_came_free_or_the_start_was_cancelled_meanwhile(after_the_wait):
    bus, presence = AsyncMock(), AsyncMock(**{"unfollowed.return_value": ["quiet"]})
    start = AsyncMock(side_effect=[share_refusals.launches(1, ["quiet"]), after_the_wait])
    assert await start_making_room(bus, presence, start) == after_the_wait
    bus.send.assert_not_called()
