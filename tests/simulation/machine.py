"""What the state machines share: commands that are duplicated, delayed, reordered and dropped, and brokers that die."""

from itertools import count

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test

from codraft_broker.log.chain import BrokenLog
from codraft_contracts.values import Person
from simulation.cluster import Cluster

OWNER = Person(name="owner", operator=True)
SEED = 2027
# Shrinking a history takes minutes. Add `Phase.shrink` when there is a failure to read.
QUICK = settings(
    max_examples=100,
    stateful_step_count=40,
    phases=[Phase.generate],
    report_multiple_bugs=False,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)

either = st.integers(0, 1)
some = st.integers(0, 50)
seldom = st.sampled_from([False] * 4 + [True])
FATES = ["answered"] * 5 + ["delayed", "half done", "dropped", "answer lost", "broker dies after the append"]
# Which broker a command goes to, and what becomes of it.
trips = st.tuples(either, st.sampled_from(FATES))


class Machine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.cluster, self.ids, self.sent = Cluster(), count(), []

    def judge(self, cluster):
        raise NotImplementedError

    def issue(self, command, trip=(0, "answered")):
        (node, fate), cluster = trip, self.cluster
        self.sent.append(command)
        if fate == "dropped":
            return None
        flight = cluster.send(command, node)
        if fate == "half done" and not flight.task.done():
            cluster.step(flight)
        elif fate != "delayed":
            cluster.finish(flight, until_append=fate != "answered")
        if fate == "answer lost" and not flight.task.done():
            cluster.step(flight, lost=True)
        elif fate.startswith("broker dies"):
            cluster.crash(node)
        return flight.answer

    def new(self, kind):
        return f"{kind}-{next(self.ids)}"

    @rule(which=some, trip=trips)
    def duplicate(self, which, trip):
        self.issue(self.sent[-1 - which % len(self.sent)], trip)

    @rule(which=some, steps=st.integers(1, 6))
    def let_a_delayed_command_go_on(self, which, steps):
        for _ in range(steps):
            if waiting := self.cluster.waiting():
                self.cluster.step(waiting[which % len(waiting)])

    @rule(node=either, skip=either)
    def follow(self, node, skip):
        self.cluster.follow(node, skip=skip)

    def teardown(self):
        """The history only grows, so judging it once at the end finds all that judging each step would."""
        try:
            while waiting := self.cluster.waiting():
                self.cluster.finish(waiting[-1])
            self.judge(self.cluster)
        finally:
            self.cluster.close()


def run(machine, **options):
    run_state_machine_as_test(seed(SEED)(machine), settings=settings(QUICK, **options))


def expect_a_complaint(machine, monkeypatch, owner, name, without, complaint):
    """Replaces one safeguard by `without(it)`, and runs the machine until it notices."""
    monkeypatch.setattr(owner, name, without(getattr(owner, name)))
    with pytest.raises((AssertionError, BrokenLog), match=complaint):
        run(machine, max_examples=1000)
