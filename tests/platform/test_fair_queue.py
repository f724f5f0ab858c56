import asyncio

import pytest

from codraft_contracts.fair_queue import FairQueue, QueueFull
from support.waiting import until


class Callers:
    """A request is named by its user's letter and a number. It holds its turn until `finish`."""

    def __init__(self, most=10, most_per_user=3):
        self.queue, self.served, self.tasks, self._finished = FairQueue(most, most_per_user), [], {}, asyncio.Event()

    async def arrive(self, *names):
        for name in names:
            arrived = asyncio.Event()
            self.tasks[name] = asyncio.create_task(self._call(name, arrived))
            await arrived.wait()

    async def finish(self):
        self._finished.set()
        await asyncio.wait(self.tasks.values())
        return self.served

    async def _call(self, name, arrived):
        arrived.set()
        async with self.queue.turn(name[0]):
            self.served.append(name)
            await self._finished.wait()


async def test_users_take_turns_and_one_is_served_at_a_time():
    callers = Callers()
    await callers.arrive("a1", "a2", "a3", "b1", "b2", "c1")
    assert callers.served == ["a1"]
    assert await callers.finish() == ["a1", "b1", "c1", "a2", "b2", "a3"]


async def test_a_full_share_refuses_that_user_alone_and_a_full_queue_anyone():
    callers = Callers(most=4)
    await callers.arrive("a1", "a2", "a3", "a4", "b1", "c1")
    assert await callers.finish() == ["a1", "b1", "a2", "a3"]
    for name, is_own_share in (("a4", True), ("c1", False)):
        with pytest.raises(QueueFull) as full:
            await callers.tasks[name]
        assert full.value.is_own_share is is_own_share


async def test_a_caller_that_is_cancelled_gives_up_its_place_or_its_turn():
    callers = Callers()
    await callers.arrive("a1", "b1", "c1")
    callers.tasks["b1"].cancel()
    callers.tasks["a1"].cancel()
    await until(lambda: callers.served == ["a1", "c1"])
    assert await callers.finish() == ["a1", "c1"]
