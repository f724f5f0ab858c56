"""Real brokers on a log in memory, in which every read and append waits until the test lets it happen."""

import asyncio
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import count
from typing import NamedTuple

from codraft_broker.broker import Broker, BrokerConfig
from codraft_broker.log.stream import Stored
from codraft_contracts.commands import Request
from codraft_contracts.connection import Outage
from codraft_contracts.views import ModelOption
from deciders.bridge_scenario import BOOKING, HOSTED
from deciders.scenario import FORMS
from support.sites import default_site_with

PATIENCE = timedelta(days=365)
MOST_STEPS = 500


@dataclass(eq=False)
class Flight:
    """One delivery of a command. `sent` and `answered` are moments on the cluster's own counter."""

    command: object
    node: int
    sent: int
    task: asyncio.Task = None
    gate: asyncio.Future = None
    just_appended: bool = False
    answer: object = None
    answered: int | None = None


class Launched(NamedTuple):
    key: str
    binding: str


class CountingProvider:
    name, capacity, costs_tokens, probes = HOSTED.provider, 1, False, 0

    async def options(self):
        self.probes += 1
        return [ModelOption(HOSTED.provider, HOSTED.model, "Hosted")]


class MemoryStream:
    def __init__(self, pause):
        self.messages, self._pause, self._sequences = [], pause, count(1)

    def on(self, subject):
        prefix = subject.rstrip("*>")
        return [
            s for s in self.messages if s.subject == subject or (prefix != subject and s.subject.startswith(prefix))
        ]

    async def head(self, subject):
        await self._pause()
        return next(reversed(self.on(subject)), None)

    async def first(self, subject, *, after=0):
        await self._pause()
        return next((stored for stored in self.on(subject) if stored.sequence > after), None)

    async def append(self, subject, data, *, expected):
        await self._pause()
        if expected not in (None, max((stored.sequence for stored in self.on(subject)), default=0)):
            return None
        self.messages.append(stored := Stored(subject, next(self._sequences), data))
        await self._pause(stored if expected is not None else None)
        return stored.sequence

    async def read(self, subject, *, after=0, until):
        await self._pause()
        if batch := [stored for stored in self.on(subject) if after < stored.sequence <= until]:
            yield batch

    async def last_sequence(self):
        return self.messages[-1].sequence if self.messages else 0

    async def subjects(self, wildcard):
        return list(dict.fromkeys(stored.subject for stored in self.on(wildcard)))

    async def purge(self, subject, *, before):
        self.messages = [s for s in self.messages if s.subject != subject or s.sequence >= before]


class Cluster:
    def __init__(self, shares=None):
        self._shares = shares
        self.loop, self.now, self.moments = asyncio.new_event_loop(), datetime(2027, 1, 1, tzinfo=UTC), count()
        self.log, self.live = MemoryStream(self._pause), MemoryStream(self._pause)
        self.flights, self.bugs, self.heard = [], [], [0, 0]
        self.provider, self.launches = CountingProvider(), []
        self.brokers = [self._boot(), self._boot()]

    def send(self, command, node):
        flight = Flight(command, node, next(self.moments))

        async def deliver():
            try:
                flight.answer = await self.brokers[node].handle(Request(command, self.now + PATIENCE))
            except Exception as bug:
                self.bugs.append(bug)
            flight.answered = next(self.moments)

        flight.task = self.loop.create_task(deliver())
        self.flights.append(flight)
        self._run()
        return flight

    def ask(self, command, node=0):
        """The answer to a command that nothing disturbs."""
        flight = self.send(command, node)
        self.finish(flight)
        return flight.answer

    def waiting(self):
        return [flight for flight in self.flights if flight.gate and not flight.gate.done()]

    def step(self, flight, *, lost=False):
        """Lets one read or append happen. A flight that waits for its broker's lock moves the holder on instead."""
        movable = self.waiting()
        moved = flight if flight in movable else next(other for other in movable if other.node == flight.node)
        moved.gate.set_result(lost)
        self._run()

    def finish(self, flight, *, until_append=False):
        for _ in range(MOST_STEPS):
            if flight.task.done() or (until_append and flight.just_appended):
                return
            self.step(flight)
        raise AssertionError("A command never ends.")

    def crash(self, node):
        for flight in self.flights:
            if flight.node == node:
                flight.task.cancel()
        self._run()
        self.brokers[node] = self._boot()

    def follow(self, node, *, skip=0):
        for stored in self.log.messages[self.heard[node] + skip :]:
            self.brokers[node].store.hear(stored)
        self.heard[node] = len(self.log.messages)

    def at_once(self, work):
        return self.loop.run_until_complete(work)

    def close(self):
        self.crash(0)
        self.crash(1)
        self.loop.run_until_complete(self.loop.shutdown_asyncgens())
        self.loop.close()

    def _boot(self):
        """A driver is noted and not run: the test makes its calls."""
        config = BrokerConfig(default_site_with(FORMS | {"booking": BOOKING}, self._shares), [self.provider])
        broker = Broker(config, self.log, self.live, lambda: self.now)

        def launch(ref, _execution, key, *_):
            self.launches.append(Launched(key, f"{ref.session_id}-{ref.generation}"))

        broker.supervisor.launch = launch
        return broker

    async def _pause(self, appended=None):
        if flight := next((f for f in reversed(self.flights) if f.task is asyncio.current_task()), None):
            flight.gate, flight.just_appended = self.loop.create_future(), appended is not None
            if await flight.gate:
                raise Outage("The answer was lost.")

    def _run(self):
        """Until every flight is at a gate, waits for a lock, or is done. Handing a lock on takes two turns."""
        # A flight that is past its deadline hands the lock on without reaching a gate, so there may be a chain.
        for _ in range(len(self.flights) + 1):
            self.at_once(asyncio.sleep(0))
            under_way = {flight.node for flight in self.flights if not flight.task.done()}
            if under_way <= {flight.node for flight in self.waiting()}:
                break
        assert not self.bugs, self.bugs
