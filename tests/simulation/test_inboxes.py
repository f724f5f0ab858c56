"""What a receive with no binding reads, on a log in memory."""

import asyncio
from datetime import UTC, datetime

import pytest

from codraft_broker.broker import Broker, BrokerConfig
from codraft_broker.session.guards import KEPT_FOR_STOPPING
from codraft_broker.session.projector import SESSIONS
from codraft_contracts import bodies, limits
from codraft_contracts import commands as c
from codraft_contracts import tools as t
from codraft_contracts.values import Person
from deciders.scenario import ADA, FORMS, prepared, start
from simulation.cluster import PATIENCE, MemoryStream
from support.sites import default_site_with

OWNER = Person(name="owner", operator=True)
NOW = datetime(2027, 1, 1, tzinfo=UTC)


class Brokers:
    """People use one broker, and the agent another, which hears of each message once it is stored."""

    def __init__(self):
        self.log, live = MemoryStream(self._stored), MemoryStream(lambda _=None: asyncio.sleep(0))
        self.for_people, self.for_agent = (
            Broker(BrokerConfig(default_site_with(FORMS)), self.log, live, lambda: NOW) for _ in range(2)
        )

    async def _stored(self, stored=None):
        if stored:
            self.for_agent.store.hear(stored)

    async def send(self, command):
        return await self.for_people.handle(c.Request(command, NOW + PATIENCE))

    async def receive(self):
        return await self.for_agent.handle(c.Request(c.CallTool(self.key, t.Receive(None, 0)), NOW + PATIENCE))

    async def launch(self, number):
        person, session_id = Person(name=f"user-{number}"), f"{number:032x}"
        await self.send(c.Prepare(person, session_id, bodies.Prepare("open", prepared().form_id, prepared().identity)))
        await self.send(c.Start(person, session_id, start(0).body))
        return f"{session_id}-1"

    async def greet(self, binding):
        await self.send(c.CallTool(self.key, t.GetContext(binding)))
        assert await self.send(c.CallTool(self.key, t.Send(binding, "hello", "Hello."))) == {"replayed": False}


@pytest.fixture
async def brokers():
    brokers = Brokers()
    brokers.key = await brokers.send(c.AddAgent(OWNER, bodies.AddAgent(ADA.model)))
    await brokers.send(c.ChangeSettings(OWNER, bodies.ChangeSettings(assistance=True, chat_execution_default=ADA)))
    return brokers


async def test_only_the_first_receive_looks_at_idle_launches(brokers, monkeypatch):
    for number in range(20):
        await brokers.greet(await brokers.launch(number))
    store, looked_at = brokers.for_agent.store, set()

    async def peek(aggregate, name, real=store.peek):
        if aggregate is SESSIONS:
            looked_at.add(name)
        return await real(aggregate, name)

    monkeypatch.setattr(store, "peek", peek)
    assert (await brokers.receive(), len(looked_at)) == ({"status": "empty"}, 20)
    looked_at.clear()
    assert (await brokers.receive(), looked_at) == ({"status": "empty"}, set())
    binding = await brokers.launch(20)
    assert ((await brokers.receive())["binding"], looked_at) == (binding, {binding.partition("-")[0]})


async def test_a_damaged_session_holds_up_no_other(brokers):
    await brokers.launch(1)
    brokers.log.messages[-1] = brokers.log.messages[-1]._replace(data=b"damaged")
    sound = await brokers.launch(2)
    assert (await brokers.receive())["binding"] == sound


async def test_a_full_session_is_not_offered_because_no_agent_could_finish_its_turn(brokers, monkeypatch):
    await brokers.launch(1)
    assert (await brokers.receive())["status"] == "launch"
    monkeypatch.setattr(limits, "STORED_MESSAGES_PER_SESSION", 2 + KEPT_FOR_STOPPING)
    assert await brokers.receive() == {"status": "empty"}
