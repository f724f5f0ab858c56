"""One user's tokens for a day. The model is a mock on loopback, and everything else is real."""

import asyncio
import json
from datetime import UTC, datetime, time, timedelta

import pytest
from aiohttp import web

from audit.logs import memory_stream
from codraft_broker.drivers.token_meter import TokenMeter
from codraft_broker.shares.daily_tokens import DailyTokens
from codraft_contracts import limits
from codraft_contracts.providers import DriverFailed
from codraft_contracts.shares import Shares
from codraft_contracts.users import User
from codraft_contracts.values import Usage
from providers.mock_model import LISTED, MockModel
from simulation.cluster import MemoryStream
from support.api import new_id, refusal, snapshot
from support.processes import single_role
from support.server import Server
from support.sites import default_site_with
from support.waiting import until

CHAT, OFFLINE = ("openai-compatible", LISTED[0]), ("offline", "rules")
# Any one request is estimated at more than this.
SHARE = limits.UNCOUNTED_ANSWER_TOKENS
REPLY = json.dumps({"reply": "Done."})


@pytest.fixture(scope="module")
async def metered(tmp_path_factory):
    model = await MockModel().start()
    options = ["--openai-base-url", f"{model.url}/v1", "--daily-tokens-per-user", SHARE]
    server = await Server(tmp_path_factory.mktemp("tokens"), *options, providers="offline,openai-compatible").start()
    await server.api().patch("/api/settings", {"assistance": True})
    yield server, model
    await server.close()
    await model.close()


@pytest.fixture
async def chat(metered):
    server, model = metered
    model.reset()
    session = await server.api(new_id("user")).launch(CHAT)
    await session.answered()
    return server, model, session


async def answer(model, text, tokens):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
    usage = {"prompt_tokens": tokens - 1, "completion_tokens": 1, "total_tokens": tokens}
    (await model.request()).response.set_result(web.json_response({"choices": [choice], "usage": usage}))


def tomorrow():
    return datetime.combine(datetime.now(UTC).date() + timedelta(days=1), time(), UTC)


async def test_it_holds_at_a_message_and_a_launch_and_outlasts_a_retirement_and_a_restart(chat):
    server, model, session = chat
    for tokens in (SHARE - 2, 2):
        sent = await session.say("Hello")
        await answer(model, REPLY, tokens)
        await session.answered()

    refused = await refusal(session.say("Once more"))
    limit = refused.body["limit"]
    assert (refused.status, refused.code, limit["name"], limit["whose"]) == (429, "over_share", "daily_tokens", "user")
    assert datetime.fromisoformat(limit["frees"]) == tomorrow()
    assert f"{datetime.now(UTC).date()} (UTC)" in refused.body["error"]
    await session.command("snapshots", {"messageId": sent, **snapshot({}, 1)})
    await session.command("messages", {"messageId": sent, "text": "Hello"})

    await server.cli("retire", "--session", session.id, "--yes")
    await server.restart()
    assert (await refusal(session.api.launch(CHAT))).code == "over_share"
    await server.api(new_id("other")).launch(CHAT)
    free = await session.api.launch(OFFLINE)
    await free.say("Title: Report")
    assert (await free.until(lambda view: view["patches"]))["failure"] is None
    assert len(model.requests) == 2


async def test_it_holds_between_the_answers_of_one_turn(chat):
    _, model, session = chat
    await session.say("Hello")
    await answer(model, "This is no JSON, so the model would be asked again.", SHARE)
    view = await session.until(lambda view: view["failure"])
    assert (view["failure"]["code"], view["failure"]["limit"]["name"]) == ("over_share", "daily_tokens")
    assert (len(model.requests), view["messages"][-1]["text"]) == (1, "Hello")


async def test_an_answer_that_is_stopped_before_its_usage_is_known_is_paid_for(chat):
    _, model, session = chat
    await session.say("Hello")
    request = await model.request()
    await session.end()
    await until(request.response.cancelled)
    assert (await refusal(session.api.launch(CHAT))).code == "over_share"


async def test_a_request_that_the_provider_refuses_costs_nothing(chat):
    _, model, session = chat
    model.status = 429
    await session.say("Hello")
    assert (await session.until(lambda view: view["failure"]))["failure"]["code"] == "rate_limited"
    assert len(model.requests) > 1
    await session.start()


async def test_what_either_of_two_brokers_has_charged_holds_on_both(metered, tmp_path):
    server, model = metered
    model.reset()
    options = "--data", server.data, "--mcp-url", server.mcp_url, "--status-port", 0, "--daily-tokens-per-user", SHARE
    models = "--providers", CHAT[0], "--openai-base-url", f"{model.url}/v1"
    second = await single_role("broker", *options, *models, output=tmp_path / "broker.out")
    api, by_broker = server.api(new_id("user")), {}

    async def is_launched_on_both():
        """NATS gives each command to either broker."""
        session = await api.launch(CHAT)
        await session.answered()
        events = [event for each in await server.stored(f"session.{session.id}") for event in each["events"]]
        by_broker[next(event["broker"] for event in events if event["type"] == "Started")] = session
        return len(by_broker) == 2

    try:
        await until(is_launched_on_both)
        for session in by_broker.values():
            await session.say("Hello")
            await answer(model, REPLY, SHARE // 2)
            assert (await session.answered())["failure"] is None
        refused = [await refusal(session.say("Once more")) for session in [*by_broker.values()] * 6]
        assert {each.body["limit"]["name"] for each in refused} == {"daily_tokens"}
        assert len(model.requests) == 2
    finally:
        second.terminate()
        await second.wait()


class Day:
    def __init__(self, share):
        self.now, self.live, self.user = datetime(2027, 1, 1, 23, 59, tzinfo=UTC), memory_stream(), User("", "ann")
        self.tokens = DailyTokens(self.live, default_site_with({}, Shares(daily_tokens=share)), lambda: self.now)
        self.meter = TokenMeter(self.tokens, self.user)

    def used(self):
        return [json.loads(stored.data)["tokens"] for stored in self.live.messages]


@pytest.mark.parametrize(
    ("usage", "characters", "charged"),
    [
        (Usage(input_tokens=7, output_tokens=3), 40_000, 10),
        (Usage(input_tokens=7), 40_000, 10_007),
        (Usage(), 8, 1_000 + limits.UNCOUNTED_ANSWER_TOKENS),
    ],
)
async def test_what_the_provider_did_not_count_is_charged_by_its_length(usage, characters, charged):
    day = Day(share=0)
    await day.meter.before_request(4_000)
    await day.meter.answered(usage, characters)
    assert day.used() == [charged]


async def test_a_programs_turn_that_reports_nothing_costs_as_much_as_the_one_before():
    day = Day(share=150_000)
    await day.meter.before_turn()
    await day.meter.answered(Usage(input_tokens=80_000, output_tokens=0), 0)
    await day.meter.before_turn()
    with pytest.raises(DriverFailed, match="over_share"):
        await day.meter.before_turn()


async def test_no_use_is_lost_when_brokers_race_or_a_program_reports_it_late():
    day = Day(share=0)
    live = MemoryStream(lambda *_: asyncio.sleep(0))
    meters = [TokenMeter(DailyTokens(live, default_site_with({}), lambda: day.now), day.user) for _ in range(8)]
    await asyncio.gather(*(meter.before_turn() for meter in meters))
    for _ in range(2):
        await asyncio.gather(*(meter.answered(Usage(input_tokens=9, output_tokens=1), 0) for meter in meters))
    assert [json.loads(stored.data) for stored in live.messages] == [{"tokens": 160}]


async def test_the_share_is_new_at_midnight_utc_and_past_days_are_forgotten():
    day = Day(share=100)
    await day.meter.before_request(0)
    assert (await day.tokens.check(day.user)).limit.frees == datetime(2027, 1, 2, tzinfo=UTC)
    assert await day.tokens.check(User("shop", "ann")) is None

    day.now += timedelta(minutes=1)
    await day.meter.answered(Usage(input_tokens=900, output_tokens=100), 0)
    assert await day.tokens.check(day.user) is None
    await day.tokens.forget_past_days()
    assert day.used() == [1_000]
    day.now += timedelta(days=1)
    await day.tokens.forget_past_days()
    assert day.used() == []
