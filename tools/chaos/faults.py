"""Which faults, on what, and for how long. The seed fixes all of that; what they interrupt is up to chance."""

import asyncio
import math
import signal
from collections import defaultdict
from contextlib import asynccontextmanager
from typing import NamedTuple

from chaos.deployment import eventually
from chaos.partition import partitioned
from chaos.stored import leader

LEADER = "leader"
NODES = ("nats-1", "nats-2", "nats-3")
SECONDS = {"kill": (0, 1), "pause": (0.2, 4), "drop": (0.1, 0.8), "stall": (2, 4), "partition": (1, 4)}
# Around the length of an election, and of a broker's lease.
LONG_SECONDS = (5, 13)
# How long a cluster has to go on without a process that is gone or frozen.
OUTAGE_SECONDS = 60
OUTAGES = (("kill", LEADER), ("pause", LEADER), ("pause", "broker-1"))
# A shorter run has no long pause and no outage.
FULL_RUN = 50
FAULTS_PER_CUT = 30


class Fault(NamedTuple):
    """It begins `after` seconds into its burst. One with no `seconds` lasts until everybody has gone on regardless."""

    kind: str
    target: str
    after: float
    seconds: float | None


def plan(random, count, processes, relays, tabs):
    """Bursts of faults that overlap. They are dealt from a deck, so that every kind meets every target."""
    is_cluster, is_full = "nats-3" in processes, count >= FULL_RUN
    outages = [[Fault(*card, 0, None)] for card in OUTAGES if is_cluster and is_full]
    deck = [(kind, name) for name in [*processes, *[LEADER] * 2 * is_cluster] for kind in ("kill", "pause")]
    deck += [("drop", name) for name in relays] + [("drop", random.choice(tabs)), ("stall", tabs[0])]
    deck += [("partition", name) for name in (LEADER, LEADER, *NODES, "nats-1 nats-2", "nats-2 nats-3") if is_cluster]
    cuts = [[Fault("cut", random.choice(["store", "all"]), 0, 0)] for _ in range(math.ceil(count / FAULTS_PER_CUT))]
    cards = [card for _ in range(count // len(deck) + 1) for card in random.sample(deck, len(deck))]
    cards, bursts = cards[: count - len(outages) - len(cuts)], outages + cuts
    while cards:
        size = random.choice([3, 4, 5, 6])
        hand, cards = cards[:size], cards[size:]
        bursts.append([_fault(random, *card, is_full) for card in hand])
    return random.sample(bursts, len(bursts))


def _fault(random, kind, target, may_be_long):
    seconds = random.uniform(*SECONDS[kind])
    if kind in ("pause", "partition") and may_be_long and random.random() < (0.5 if target == LEADER else 0.1):
        seconds = random.uniform(*LONG_SECONDS)
    return Fault(kind, target, round(random.uniform(0, 2), 2), round(seconds, 2))


class Injector:
    """For all but a cut, which ends the load. What it does and finds goes into the report."""

    def __init__(self, deployment, load, report):
        self._deployment, self._load, self._report = deployment, load, report
        self._busy = defaultdict(asyncio.Lock)

    async def inject(self, fault):
        await asyncio.sleep(fault.after)
        try:
            name = await leader(self._deployment.nats) if fault.target == LEADER else fault.target
        except TimeoutError:
            self._report.add("progress", "The cluster elected no leader")
            return
        self._report.faults.append(fault)
        if fault.kind == "partition":
            self._report.partitions.append(await partitioned(self._deployment, name.split(), fault.seconds))
            return
        async with self._busy[name], self._hurting(fault.kind, name, fault.seconds):
            if fault.seconds is None and not await eventually(self._load.everybody_goes_on(), OUTAGE_SECONDS):
                held_up = f"Somebody was held up for {OUTAGE_SECONDS} s by a {fault.kind} of {name} alone"
                self._report.add("progress", held_up)

    @asynccontextmanager
    async def _hurting(self, kind, name, seconds):
        if process := self._deployment.targets.get(name):
            await eventually(process.exists, OUTAGE_SECONDS)
            await process.kill() if kind == "kill" else process.signal(signal.SIGSTOP)
            try:
                yield
                await asyncio.sleep(seconds or 0)
            finally:
                await process.start() if kind == "kill" else process.signal(signal.SIGCONT)
            return
        if tab := self._load.tabs.get(name):
            await eventually(tab.is_open, OUTAGE_SECONDS)
        yield
        if relay := self._deployment.relays.get(name):
            await relay.drop(seconds)
        elif kind == "stall":
            await tab.stall(seconds)
        else:
            tab.drop()
