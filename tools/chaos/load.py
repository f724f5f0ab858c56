"""The steady load: five people, who between them use every kind of agent, and the operator."""

import asyncio
from collections import Counter
from random import Random

from chaos.people import Operator, Person

# The first one's messages are long, so that a stall of that tab fills the buffers behind it.
CAST = (("paired", 20_000), ("paired", 0), ("paired", 0), ("offline", 0), ("program", 0))
STEPS = ("start", "messages", "stop", "end", "submit")
STEPS_TO_GO_ON = 6


class Load:
    def __init__(self, deployment, http, ledger, seed):
        def client(name):
            return name, deployment, http, ledger, Random(f"{seed} {name}")

        self._ledger, self._calm = ledger, asyncio.Event()
        self.operator = Operator(*client("operator"), operator=True)
        self.people = [
            Person(*client(f"{helper}-{n}"), operator=self.operator, helper=helper, padding=padding)
            for n, (helper, padding) in enumerate(CAST, 1)
        ]
        self.tabs = {f"tab-{n}": person.tab for n, person in enumerate(self.people, 1)}
        self.unfinished = {person.name for person in self.people}

    async def run(self):
        async def converse(person):
            await person.run(self._calm)
            self.unfinished.remove(person.name)

        await self.operator.allow(True)
        async with asyncio.TaskGroup() as group:
            group.create_task(self.operator.opt_out_now_and_then(self._calm))
            for person in self.people:
                group.create_task(converse(person))

    def wind_down(self):
        self._calm.set()

    def goes_on(self):
        """A test of whether conversations have moved since now. A message needs an agent's answer to the last."""
        since = len(self._ledger.told)

        def has_moved():
            steps = [told.what for told in self._ledger.told[since:] if told.what in STEPS and not told.refusal]
            return len(steps) >= STEPS_TO_GO_ON and "messages" in steps

        return has_moved

    def everybody_goes_on(self):
        """A test of whether each person has, since now, got two messages through."""
        since = len(self._ledger.told)

        def all_have_moved():
            sent = Counter(
                told.who for told in self._ledger.told[since:] if told.what == "messages" and not told.refusal
            )
            return all(sent[person.name] >= 2 for person in self.people)

        return all_have_moved
