"""One user's live hosted Launches, on a real server and in every order of two racing brokers."""

import asyncio
from contextlib import closing
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codraft_broker.live import START_WINDOW
from codraft_contracts import bodies, limits
from codraft_contracts import commands as c
from codraft_contracts.refusals import Refusal
from codraft_contracts.shares import Shares
from codraft_contracts.values import Person
from deciders.bridge_scenario import HOSTED
from deciders.scenario import ANN, prepared, snapshot
from simulation.cluster import Cluster
from support.api import Refused, new_id, refusal
from support.sites import running_sites
from support.streaming_model import CHAT, streaming_model

OWNER = Person(name="owner", operator=True)


async def attempt(call):
    try:
        return await call
    except Refused as refused:
        return refused


async def test_one_token_that_launches_sixteen_sessions_leaves_drivers_for_others_and_an_operator_ends_them(tmp_path):
    share = limits.LAUNCHES_PER_USER
    async with (
        streaming_model() as (model, _),
        running_sites(
            tmp_path,
            *model,
            *("--launches-per-user", share, "--unattended-seconds", 0),
            providers="openai-compatible",
            settings={"claims": "launches_per_user = 1"},
        ) as server,
    ):
        greedy = server.as_user("shop", "zoe")
        sessions = [await greedy.prepare("note") for _ in range(limits.CONCURRENT_DRIVERS)]
        for session in sessions:
            await session.select(*CHAT)
        outcomes = await asyncio.gather(*(attempt(session.start()) for session in sessions))
        running = [session for session in sessions if session.view["phase"] == "active"]
        refused = [outcome for outcome in outcomes if isinstance(outcome, Refused)]
        assert (len(running), {(each.status, each.code) for each in refused}) == (share, {(429, "over_share")})
        assert refused[0].body["limit"] == {"name": "launches", "whose": "user", "frees": None}
        assert set(refused[0].body["suggestions"]) == {session.id for session in running}

        await server.as_user("shop", "ann").launch(CHAT, form="note")
        namesake = server.as_user("claims", "zoe")
        await namesake.launch(CHAT, form="note")
        assert "1 at once" in (await refusal(namesake.launch(CHAT, form="note"))).body["error"]

        await running[0].start()
        await running[0].stop()
        await next(session for session in sessions if session not in running).start()
        assert (await refusal(running[0].start())).code == "over_share"

        ended = await server.cli("end", "--user", "zoe", "--site", "shop", "--json")
        assert {row["session"] for row in ended.rows} == {session.id for session in sessions}
        await greedy.launch(CHAT, form="note")


class Launches:
    """Two brokers that give Ann two places, and her sessions there."""

    def __init__(self):
        self.cluster = cluster = Cluster(Shares(launches=2))
        cluster.provider.capacity = 100
        cluster.ask(c.ChangeSettings(OWNER, bodies.ChangeSettings(assistance=True, chat_execution_default=HOSTED)))

    def prepare(self):
        name = new_id("session")
        body = bodies.Prepare(request_id=name, form_id="task-create", identity=prepared().identity)
        self.cluster.ask(c.Prepare(ANN, name, body))
        return name

    def start(self, name, revision=0):
        body = bodies.Start(
            request_id=new_id(),
            expected_control_revision=revision,
            provider=HOSTED.provider,
            model=HOSTED.model,
            initial_snapshot=snapshot(),
        )
        return c.Start(ANN, name, body)

    def is_launched(self, name=None, revision=0, node=0):
        return not isinstance(self.cluster.ask(self.start(name or self.prepare(), revision), node), Refusal)


@pytest.fixture
def launches():
    launches = Launches()
    yield launches
    launches.cluster.close()


@settings(max_examples=40, deadline=None)
@given(st.randoms(use_true_random=False))
def test_of_racing_starts_on_two_brokers_exactly_the_share_win(random):
    launches = Launches()
    cluster, names = launches.cluster, [launches.prepare() for _ in range(4)]
    flights = [cluster.send(launches.start(name), number % 2) for number, name in enumerate([*names, names[0]])]
    with closing(cluster):
        while waiting := cluster.waiting():
            cluster.step(random.choice(waiting))
    assert sum(not isinstance(flight.answer, Refusal) for flight in flights) == len(cluster.launches) == 2


def test_a_place_is_free_once_its_launch_has_lost_its_broker_or_expired(launches):
    cluster, first = launches.cluster, launches.prepare()
    assert [launches.is_launched(first), launches.is_launched(node=1), launches.is_launched()] == [True, True, False]
    assert launches.is_launched(first, revision=1)

    lost = cluster.brokers[1].id
    cluster.crash(1)
    cluster.brokers[0].leases.has_lapsed = lambda broker: broker == lost
    cluster.at_once(cluster.brokers[0].sweeper.stop_orphans())
    assert [launches.is_launched(), launches.is_launched()] == [True, False]

    cluster.now += timedelta(seconds=limits.SESSION_IDLE_SECONDS)
    assert [launches.is_launched(), launches.is_launched(), launches.is_launched()] == [True, True, False]


def test_a_start_that_died_on_its_way_holds_its_place_only_while_it_could_still_land(launches):
    cluster = launches.cluster
    assert launches.is_launched()
    cluster.finish(cluster.send(launches.start(launches.prepare()), 1), until_append=True)
    cluster.crash(1)
    assert not launches.is_launched()
    cluster.now += START_WINDOW + timedelta(seconds=1)
    assert launches.is_launched()


def test_a_tally_is_one_message_and_goes_once_it_holds_nothing(launches):
    cluster = launches.cluster
    assert [launches.is_launched(), launches.is_launched()] == [True, True]
    cluster.at_once(cluster.brokers[0].places.forget_free())
    assert len(cluster.live.on("codraft.live.share.>")) == 1
    assert cluster.ask(c.ListTabLaunches()) == []

    cluster.now += timedelta(seconds=limits.SESSION_IDLE_SECONDS)
    cluster.at_once(cluster.brokers[0].places.forget_free())
    assert cluster.live.on("codraft.live.share.>") == []
