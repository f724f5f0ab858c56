"""One damaged subject keeps no other from being served, on a log in memory."""

from datetime import UTC, datetime

import pytest

from codraft_broker.broker import Broker, BrokerConfig
from codraft_broker.session.projector import SESSIONS
from codraft_contracts import bodies
from codraft_contracts import commands as c
from codraft_contracts import tools as t
from codraft_contracts.values import Person
from deciders.scenario import ADA, FORMS, prepared, start
from simulation.cluster import PATIENCE, MemoryStream
from support.sites import default_site_with

OWNER, ZOE = Person(name="owner", operator=True), Person(name="zoe")
NOW = datetime(2027, 1, 1, tzinfo=UTC)
SOUND, DAMAGED = "1" * 32, "2" * 32


async def at_once(_=None):
    pass


class Store:
    """Each command is given to a new broker, so that no cache hides the damage."""

    def __init__(self):
        self.log, self.live = MemoryStream(at_once), MemoryStream(at_once)

    def broker(self):
        return Broker(BrokerConfig(default_site_with(FORMS)), self.log, self.live, lambda: NOW)

    async def send(self, command):
        return await self.broker().handle(c.Request(command, NOW + PATIENCE))

    def damage_the_last_message(self):
        self.log.messages[-1] = self.log.messages[-1]._replace(data=b"damaged")


@pytest.fixture
async def store():
    """An agent has two Launches, of which the newer is damaged."""
    store = Store()
    store.key = await store.send(c.AddAgent(OWNER, bodies.AddAgent(ADA.model)))
    await store.send(c.ChangeSettings(OWNER, bodies.ChangeSettings(assistance=True, chat_execution_default=ADA)))
    for session_id in (SOUND, DAMAGED):
        await store.send(c.Prepare(ZOE, session_id, bodies.Prepare("open", prepared().form_id, prepared().identity)))
        await store.send(c.Start(ZOE, session_id, start(0).body))
    store.damage_the_last_message()
    return store


async def test_a_revocation_succeeds_and_stops_the_launches_that_are_sound(store):
    answer = await store.send(c.RevokeAgent(OWNER, ADA.model))
    assert [(agent.name, agent.revoked) for agent in answer.agents] == [(ADA.model, True)]
    assert (await store.broker().store.load(SESSIONS, SOUND)).state.phase == "stopped"


async def test_an_agent_that_names_no_launch_is_given_the_newest_sound_one(store):
    context = await store.send(c.CallTool(store.key, t.GetContext(None)))
    assert context["binding"] == f"{SOUND}-1"


async def test_a_damaged_pairing_is_good_for_nothing_and_hides_no_other(store):
    key = await store.send(c.AddAgent(OWNER, bodies.AddAgent("other")))
    store.damage_the_last_message()
    assert [option.model for option in (await store.send(c.ListModels(ZOE))).options] == [ADA.model]
    assert [agent.name for agent in (await store.send(c.ListAgents(OWNER))).agents] == [ADA.model]
    assert "damaged" in (await store.send(c.Identify(key))).error
