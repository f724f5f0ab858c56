"""The steady load: six people, who between them use every kind of agent, and two operators."""

import asyncio
from collections import Counter
from random import Random

from chaos.bridge import BridgePerson
from chaos.erasing import Eraser
from chaos.people import Operator, Person

# The first one's messages are long, so that a stall of that tab fills the buffers behind it.
CAST = (("paired", 20_000), ("paired", 0), ("paired", 0), ("offline", 0), ("program", 0))
STEPS = ("start", "messages", "stop", "end", "submit")
STEPS_TO_GO_ON = 6


class Load:
    def __init__(self, deployment, http, ledger, seed):
        def client(name):
            return name, deployment, http, ledger, Random(f"{seed} {name}")

        self._ledger, self._calm, self._settled = ledger, asyncio.Event(), asyncio.Event()
        self.operator, self.eraser = Operator(*client("operator")), Eraser(*client("eraser"))
        staff = {"operator": self.operator, "eraser": self.eraser}
        self.bridged = BridgePerson(*client("bridged"), **staff)
        self.people = [
            Person(*client(f"{helper}-{n}"), **staff, helper=helper, padding=padding)
            for n, (helper, padding) in enumerate(CAST, 1)
        ]
        self.tabs = {f"tab-{n}": person.tab for n, person in enumerate(self.people, 1)}
        self.tabs["tab-bridge"] = self.bridged.tab
        self._clients = [*self.people, self.bridged, self.eraser]
        self.unfinished = {client.name for client in self._clients}

    async def run(self):
        """AI help must be on."""

        async def work(client):
            await client.run(self._calm)
            self.unfinished.remove(client.name)

        self._spare_agent = await self.operator.pair()
        async with asyncio.TaskGroup() as group:
            self._opting = group.create_task(self.operator.opt_out_now_and_then(self._settled))
            for client in self._clients:
                group.create_task(work(client))

    def wind_down(self):
        self._calm.set()
        self._settled.set()

    async def withdraw(self):
        """A Disconnect, a revocation and an opt-out, for a cut to take. The conversations go on meanwhile."""
        self._settled.set()
        await self._opting
        await self.bridged.disconnect_for_good()
        await self.operator.revoke(self._spare_agent)
        await self.operator.allow(False)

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
