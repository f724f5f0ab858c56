"""Two brokers, two tabs and an agent, with commands duplicated, delayed, reordered and dropped, and brokers dying."""

from datetime import timedelta
from itertools import count

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test
from msgspec.structs import replace

from codraft_broker.access import admit, grant
from codraft_broker.log.chain import BrokenLog
from codraft_broker.log.replica import Replica
from codraft_broker.session import control, guards, messages
from codraft_broker.session.projector import SESSIONS
from codraft_contracts import bodies
from codraft_contracts import commands as c
from codraft_contracts import tools as t
from codraft_contracts.values import Operation, Person
from deciders.scenario import ANN, ID, end, prepared, receipt, select, send, stage, start, stop
from simulation import oracle
from simulation.cluster import Cluster, MemoryStream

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
FATES = ["answered"] * 5 + ["delayed", "half done", "dropped", "answer lost", "broker dies after the append"]
trips = st.tuples(either, st.sampled_from(FATES))


class Laws(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.cluster, self.ids, self.sent = Cluster(), count(), []
        # What each tab last saw: the revision, and its own last Start.
        self.revisions, self.starts = [0, 0], [None, None]
        self.issue(c.ChangeSettings(OWNER, bodies.ChangeSettings(assistance=True)))
        self.key = self.issue(c.AddAgent(OWNER, bodies.AddAgent("ada")))
        self.issue(c.AddAgent(OWNER, bodies.AddAgent("bo")))
        self.issue(c.Prepare(ANN, ID, bodies.Prepare("open", "task-create", prepared().identity)))
        self.issue(select(0, "ada"))
        self.sent.clear()
        self.launch(0, True, False, (0, "answered"))
        self.issue(c.CallTool(self.key, t.GetContext()), (1, "answered"))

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

    def known(self, key, default):
        """The agent acts on the last thing that it was told, however old."""
        answers = (flight.answer for flight in reversed(self.cluster.flights) if isinstance(flight.answer, dict))
        return next((answer[key] for answer in answers if key in answer), default)

    def look(self, tab):
        self.revisions[tab] = self.cluster.at_once(Replica(self.cluster.log).load(SESSIONS, ID)).state.control_revision

    def draft(self, leaks):
        """The person never ticks Project, and Private notes cannot be ticked. A faulty page sends them anyway."""
        secret = ["project", "private_notes"][len(self.sent) % 2]
        return {"title": self.new("title")} | ({secret: oracle.MARKER} if leaks else {})

    @rule(tab=either, looks=st.booleans(), leaks=st.sampled_from([False] * 4 + [True]), trip=trips)
    def launch(self, tab, looks, leaks, trip):
        if looks:
            self.look(tab)
        self.starts[tab] = self.new("start")
        command = start(self.revisions[tab], self.draft(leaks), request_id=self.starts[tab], shared_fields=["title"])
        self.issue(command, trip)

    @rule(tab=either, looks=st.booleans(), what=st.sampled_from(["stop"] * 6 + ["ada", "ada", "bo"]), trip=trips)
    def stop_or_change_model(self, tab, looks, what, trip):
        if looks:
            self.look(tab)
        revision = self.revisions[tab]
        self.issue(stop(revision, self.starts[tab]) if what == "stop" else select(revision, what), trip)

    @rule(leaks=st.sampled_from([False] * 4 + [True]), first=trips, second=trips)
    def say(self, leaks, first, second):
        message_id = self.new("message")
        self.issue(stage(message_id, self.draft(leaks)), first)
        self.issue(send(message_id, self.new("text")), second)

    @rule(trip=trips)
    def report(self, trip):
        self.issue(receipt(self.known("patch_id", "none")), trip)

    @rule(moves=st.lists(st.tuples(st.integers(0, 5), trips), min_size=1, max_size=4))
    def agent(self, moves):
        for move, trip in moves:
            binding, message_id = self.known("binding", None), self.known("message_id", None)
            patch = {"consumption_receipt_id": self.known("consumption_receipt_id", "none")}
            calls = [
                t.GetContext(),
                t.Receive(binding=binding, timeout_seconds=0),
                t.GetContext(binding=binding, message_id=message_id),
                t.ProposePatch(
                    binding=binding, patch_id=self.new("patch"), operations=[Operation("set", ["title"], "X")], **patch
                ),
                t.Send(binding=binding, reply_id=self.new("reply"), text="Done."),
                t.Ack(binding=binding, message_id=message_id or "none"),
            ]
            self.issue(c.CallTool(self.key, calls[move]), trip)

    @rule(on=st.sampled_from([True, True, False]), trip=trips)
    def opt(self, on, trip):
        self.issue(c.ChangeSettings(OWNER, bodies.ChangeSettings(assistance=on)), trip)

    @rule(what=st.sampled_from(["revoke", "end", "expire"]), trip=trips)
    def finish_for_good(self, what, trip):
        if len(self.sent) < 25:
            return
        if what == "expire":
            self.cluster.now += timedelta(hours=9)
        else:
            self.issue(c.RevokeAgent(OWNER, "ada") if what == "revoke" else end(), trip)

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
        cluster = self.cluster
        try:
            while waiting := cluster.waiting():
                cluster.finish(waiting[-1])
            oracle.at_most_one_generation_is_live(cluster)
            oracle.whatever_was_given_is_on_record(cluster)
            oracle.nothing_follows_an_answered_revocation(cluster)
            oracle.a_repeated_command_appends_nothing(cluster)
            oracle.the_live_state_is_the_replayed_state(cluster, ID)
            oracle.the_marker_is_nowhere(cluster)
        finally:
            cluster.close()


def test_the_laws_hold_under_any_order_of_events():
    run_state_machine_as_test(seed(SEED)(Laws), settings=QUICK)


def trust_the_cache(real):
    return lambda store, caller, from_cache=False: real(store, caller, from_cache=True)


def skip_the_sequence_check(real):
    return lambda self, subject, data, expected: real(self, subject, data, expected=None)


def serve_any_generation(real):
    return lambda session, number, *rest: real(session, session.launch.generation if session.launch else number, *rest)


def stop_whatever_is_live(real):
    return lambda session, body: real(session, replace(body, expected_control_revision=session.control_revision))


FENCES = {
    "the head check": (admit, "read_gates", trust_the_cache, "was served after"),
    "the expected sequence": (MemoryStream, "append", skip_the_sequence_check, "forked|does not follow"),
    "the generation check": (grant, "of_launch", serve_any_generation, "its Stop was answered|not on record"),
    "the command ids": (guards, "is_repeat", lambda _: lambda *_: False, "stored twice"),
    "the scope of a Stop": (control, "stop", stop_whatever_is_live, "stale command took effect"),
    "the snapshot check": (messages, "check_snapshot", lambda _: lambda *_: None, "marker is in|without consent"),
}


@pytest.mark.timeout(300)
@pytest.mark.parametrize("fence", FENCES)
def test_the_machine_notices_a_missing_fence(fence, monkeypatch):
    owner, name, without, complaint = FENCES[fence]
    monkeypatch.setattr(owner, name, without(getattr(owner, name)))
    with pytest.raises((AssertionError, BrokenLog), match=complaint):
        run_state_machine_as_test(seed(SEED)(Laws), settings=settings(QUICK, max_examples=1000))
