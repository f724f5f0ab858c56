"""A session on two brokers, with two tabs and an agent, under any order of events."""

from datetime import timedelta

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import rule
from msgspec.structs import replace

from codraft_broker.access import admit, grant
from codraft_broker.log.replica import Replica
from codraft_broker.session import control, guards, messages
from codraft_broker.session.projector import SESSIONS
from codraft_contracts import bodies
from codraft_contracts import commands as c
from codraft_contracts import tools as t
from codraft_contracts.values import Operation
from deciders.scenario import ANN, ID, end, prepared, receipt, select, send, stage, start, stop
from simulation import oracle
from simulation.cluster import MemoryStream
from simulation.machine import OWNER, Machine, either, expect_a_complaint, run, seldom, trips


class Laws(Machine):
    def __init__(self):
        super().__init__()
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

    @rule(tab=either, looks=st.booleans(), leaks=seldom, trip=trips)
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

    @rule(leaks=seldom, first=trips, second=trips)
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

    def judge(self, cluster):
        oracle.at_most_one_generation_is_live(cluster)
        oracle.whatever_was_given_is_on_record(cluster)
        oracle.nothing_follows_an_answered_revocation(cluster)
        oracle.a_repeated_command_appends_nothing(cluster)
        oracle.the_live_state_is_the_replayed_state(cluster, ID)
        oracle.the_marker_is_nowhere(cluster)


def test_the_laws_hold_under_any_order_of_events():
    run(Laws)


def trust_the_cache(real):
    return lambda store, caller, from_cache=False: real(store, caller, from_cache=True)


def skip_the_sequence_check(real):
    return lambda self, subject, data, expected: real(self, subject, data, expected=None)


def serve_any_generation(real):
    return lambda session, number, *rest: real(session, session.launch.generation if session.launch else number, *rest)


def stop_whatever_is_live(real):
    return lambda session, body: real(session, replace(body, expected_control_revision=session.control_revision))


SAFEGUARDS = {
    "the head check": (admit, "read_gates", trust_the_cache, "was served after"),
    "the expected sequence": (MemoryStream, "append", skip_the_sequence_check, "forked|does not follow"),
    "the generation check": (grant, "of_launch", serve_any_generation, "its Stop was answered|not on record"),
    "the command ids": (guards, "is_repeat", lambda _: lambda *_: False, "stored twice"),
    "the scope of a Stop": (control, "stop", stop_whatever_is_live, "stale command took effect"),
    "the snapshot check": (messages, "check_snapshot", lambda _: lambda *_: None, "marker is in|without consent"),
}


@pytest.mark.timeout(300)
@pytest.mark.parametrize("safeguard", SAFEGUARDS)
def test_the_machine_notices_a_missing_safeguard(safeguard, monkeypatch):
    expect_a_complaint(Laws, monkeypatch, *SAFEGUARDS[safeguard])
