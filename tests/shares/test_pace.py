"""A user is charged for the time that their requests take, and only they wait for it."""

import asyncio
import time
from types import SimpleNamespace

import pytest
from aiohttp.test_utils import make_mocked_request

from codraft_contracts import limits, pacing, slow_work
from codraft_contracts.pacing import Pacer
from codraft_contracts.users import User
from codraft_contracts.values import Person
from codraft_dashboard.api import Route
from codraft_dashboard.dashboard import DASHBOARD
from codraft_dashboard.request_pace import wait_for_turn
from support.api import Refused, new_id, refusal

ANN, BOB = User("", "ann"), User("", "bob")


class Clock:
    """Stands for the module `time`. Only `work` moves its processor time, and nothing moves its time of day."""

    def __init__(self):
        self.worked_seconds = 0

    def work(self, seconds):
        self.worked_seconds += seconds

    def thread_time(self):
        return self.worked_seconds

    def monotonic(self):
        return 1000


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(pacing, "time", clock := Clock())
    return clock


def wait_after(seconds):
    return pytest.approx((seconds - limits.USER_TIME_BURST_SECONDS) / limits.USER_TIME_PART)


async def test_a_request_is_charged_for_its_own_work_and_not_for_what_runs_while_it_waits(clock):
    pacer, answer = Pacer(), asyncio.Future()

    async def request():
        clock.work(1)
        try:
            return await answer
        finally:
            clock.work(2)

    timed = asyncio.create_task(pacer.timed(ANN, request()))
    await asyncio.sleep(0)
    clock.work(100)
    answer.set_result("answer")
    assert await timed == "answer"
    assert (pacer.wait_seconds(ANN), pacer.wait_seconds(BOB)) == (wait_after(3), 0)

    answer = asyncio.Future()
    timed = asyncio.create_task(pacer.timed(BOB, request()))
    await asyncio.sleep(0)
    timed.cancel()
    with pytest.raises(asyncio.CancelledError):
        await timed
    assert pacer.wait_seconds(BOB) == wait_after(3)


async def test_work_in_a_thread_is_charged_too(clock):
    def work():
        began = time.thread_time()
        while time.thread_time() < began + 0.01:
            pass

    pacer = Pacer()
    pacer.charge(ANN, limits.USER_TIME_BURST_SECONDS)
    await pacer.timed(ANN, slow_work.in_thread(ANN, work))
    assert pacer.wait_seconds(ANN) > 0.009 / limits.USER_TIME_PART


async def test_a_user_who_is_far_overdrawn_is_refused_and_another_is_not(clock):
    pacer = Pacer()
    pacer.charge(ANN, 10)
    refused = await wait_for_turn(pacer, ANN, 0)
    assert (refused.code, refused.limit.whose) == ("rate_limited", "user")
    assert await wait_for_turn(pacer, BOB, limits.BODY_BYTES) is None


async def test_urgent_requests_wait_only_behind_their_users_other_urgent_ones(clock):
    async def sign_in(_):
        return SimpleNamespace(person=Person(name="ann"))

    async def stop(_):
        clock.work(10)

    app = SimpleNamespace(
        guards=SimpleNamespace(sign_in=sign_in),
        config=SimpleNamespace(rate_limit=100),
        log=SimpleNamespace(pacer=Pacer()),
        urgent_pacer=Pacer(),
    )
    app.log.pacer.charge(ANN, 10)
    route, request = Route("POST", "/stop", stop, object, urgent=True), make_mocked_request("POST", "/stop")
    request.app[DASHBOARD] = app
    assert [(await route.serve(request)).status for _ in range(2)] == [200, 429]


async def test_large_bodies_use_up_the_allowance_before_the_rate_does_and_a_stop_still_passes(serve):
    server = await serve("--rate-limit", 1000)
    await server.api().patch("/api/settings", {"assistance": True})
    ann, values = server.api("ann"), {"title": "One", "bulk": "x" * 500_000}
    session = await ann.launch(await server.pair())
    posts = (
        ann.post("/api/forms/task-create/proposals", {"requestId": new_id(), "values": values}) for _ in range(200)
    )
    tasks = [asyncio.create_task(post) for post in posts]
    try:
        with pytest.raises(Refused, match="share of the server's time"):
            await asyncio.gather(*tasks)
        assert (await session.stop())["phase"] == "stopped"
        bulky = (ann.post(f"{session.path}/end", {"requestId": "x" * 500_000}) for _ in range(50))
        tasks += map(asyncio.create_task, bulky)
        for answer in asyncio.as_completed(tasks[-50:]):
            if (await refusal(answer)).code == "rate_limited":
                break
        else:
            pytest.fail("Large bodies on an urgent route were not held back.")
        await server.api("bob").prepare()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
