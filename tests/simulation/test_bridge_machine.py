"""The bridge on two brokers, with a page, a paired key and a walkthrough, under any order of events."""

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import rule

from codraft_broker.access import grant
from codraft_broker.bridge import answers
from codraft_broker.bridge.series import Series
from codraft_broker.bridge.service import Bridge
from codraft_broker.log.replica import Replica
from codraft_broker.session import confirmation
from codraft_broker.session.projector import SESSIONS
from codraft_broker.session.state import Session
from codraft_contracts import bodies, limits
from codraft_contracts import commands as c
from codraft_contracts import tools as t
from codraft_contracts.bridge import Interact, Postback
from codraft_contracts.values import Person
from deciders.bridge_scenario import HOSTED, TAB, start_hosted
from deciders.scenario import ANN, ID, prepared, send, stop
from simulation import bridge_oracle, oracle
from simulation.machine import OWNER, Machine, either, expect_a_complaint, run, seldom, some, trips

FORM = "booking"
ANN_AS_OPERATOR = Person(name=ANN.name, operator=True)
agents = st.sampled_from(["paired", "hosted"])


@pytest.fixture(autouse=True)
def small_attachments(monkeypatch):
    """So that a history crosses from one attachment of a series to the next."""
    monkeypatch.setattr(limits, "STORED_MESSAGES_PER_ATTACHMENT", 3)


class BridgeLaws(Machine):
    def __init__(self):
        super().__init__()
        self.issue(c.ChangeSettings(OWNER, bodies.ChangeSettings(assistance=True, chat_execution_default=HOSTED)))
        self.paired_key = self.issue(c.AddAgent(ANN_AS_OPERATOR, bodies.AddAgent("ada", FORM)))
        self.issue(c.Prepare(ANN, ID, bodies.Prepare("open", FORM, prepared().identity)))
        self.sent.clear()
        self.launch(False, (0, "answered"))
        for agent in ("paired", "hosted"):
            self.issue(self.request(agent, "form_open"))

    def key(self, agent):
        return self.paired_key if agent == "paired" else self.cluster.launches[-1].key

    def session(self):
        return self.cluster.at_once(Replica(self.cluster.log).load(SESSIONS, ID)).state

    def request(self, agent, action, **more):
        return c.RequestAction(self.key(agent), Interact(action, FORM, **more), self.new("request"), TAB)

    def placed(self, action=None):
        """The actions that the page has heard of."""
        flights = (f for f in self.cluster.flights if isinstance(f.command, c.RequestAction))
        return [f for f in flights if isinstance(f.answer, c.Placed) and action in (None, f.command.call.action)]

    def call_tool(self, tool, trip, **arguments):
        launch = self.cluster.launches[-1]
        return self.issue(c.CallTool(launch.key, tool(binding=launch.binding, **arguments)), trip)

    @rule(only_stops=seldom, trip=trips)
    def launch(self, only_stops, trip):
        revision = self.session().control_revision
        self.issue(stop(revision) if only_stops else start_hosted(revision, self.new("start")), trip)
        self.call_tool(t.GetContext, (1, "answered"))

    @rule(agent=agents, trip=trips)
    def set_a_field(self, agent, trip):
        self.issue(self.request(agent, "form_field_set", field="guest", value=self.new("guest")), trip)

    @rule(agent=agents, page_is_slow=st.booleans(), leaks=seldom, first=trips, second=trips)
    def read(self, agent, page_is_slow, leaks, first, second):
        self.issue(self.request(agent, "form_get_state"), first)
        if not page_is_slow:
            self.post_a_state(0, leaks, second)

    @rule(which=either, leaks=seldom, trip=trips)
    def post_a_state(self, which, leaks, trip):
        """Nobody shares the SSN. A faulty page sends it anyway."""
        for flight in self.placed("form_get_state")[-1 - which :][:1]:
            fields = {"guest": self.new("guest")} | ({"ssn": oracle.MARKER} if leaks else {})
            read, placed = flight.command, flight.answer
            postback = Postback(True, fields=fields)
            self.issue(c.ReleaseState(read.caller, read.call, placed.attachment, placed.request_id, postback), trip)

    @rule(answer=st.sampled_from(["Yes", "Yes", "No"]), submits=st.integers(0, 2), first=trips, second=trips)
    def ask_and_answer(self, answer, submits, first, second):
        question_id = self.new("question")
        self.call_tool(t.Ask, first, question_id=question_id, question="", response_type="boolean", confirm_submit=True)
        self.issue(send(self.new("answer"), answer, in_reply_to=question_id), second)
        for node in range(submits):
            self.submit("hosted", (node, second[1]))

    @rule(agent=agents, trip=trips)
    def submit(self, agent, trip):
        self.issue(self.request(agent, "form_submit"), trip)

    @rule(which=some, trip=trips)
    def post_an_outcome_and_retry(self, which, trip):
        if submits := self.placed("form_submit"):
            flight = submits[which % len(submits)]
            self.issue(c.SettleSubmit(ANN, flight.answer.request_id, Postback(True)), trip)
            self.issue(flight.command, trip)

    @rule(trip=trips)
    def receive(self, trip):
        self.call_tool(t.Receive, trip, timeout_seconds=0)

    @rule(which=some, connected=st.booleans(), first=trips, second=trips)
    def connect(self, which, connected, first, second):
        """The agent then tries its earlier action again, and the page answers a read that was under way."""
        placed = self.placed()
        flight = placed[-1 - which % len(placed)]
        self.issue(c.ConnectAgent(ANN, flight.answer.attachment, connected), first)
        self.issue(flight.command, second)
        self.post_a_state(0, False, second)

    @rule(agent=agents, trip=trips)
    def disconnect_during_a_long_read(self, agent, trip):
        """Meanwhile the agent's actions have moved on to the next attachment of its series."""
        answered = (0, "answered")
        self.read(agent, True, False, answered, answered)
        for _ in range(limits.STORED_MESSAGES_PER_ATTACHMENT):
            self.set_a_field(agent, answered)
        self.connect(0, False, answered, trip)

    @rule(trip=trips)
    def revoke(self, trip):
        if len(self.sent) > 35:
            self.issue(c.RevokeAgent(OWNER, "ada"), trip)

    def judge(self, cluster):
        keys_by_attachment = {flight.answer.attachment: flight.command.caller for flight in self.placed()}
        bridge_oracle.a_submit_is_stored_once(cluster)
        bridge_oracle.a_walkthrough_submits_only_straight_after_a_yes(cluster)
        bridge_oracle.whatever_was_read_is_on_record(cluster)
        bridge_oracle.nothing_follows_an_answered_disconnect(cluster, keys_by_attachment)
        bridge_oracle.nothing_follows_an_answered_revocation(cluster)
        oracle.the_live_state_is_the_replayed_state(cluster, ID)
        oracle.the_marker_is_nowhere(cluster)
        bridge_oracle.the_audit_finds_no_fault(cluster)


def test_the_bridges_laws_hold_under_any_order_of_events():
    run(BridgeLaws)


def returning(value):
    return lambda _: lambda *_: value


def claim_nothing(_):
    async def claim(self, agent, call, *_):
        return call.attachment_id

    return claim


def look_no_further(_):
    async def is_disconnected_after(*_):
        return False

    return is_disconnected_after


def ignore_a_disconnect(real):
    return lambda attachment, form: real(
        type(attachment)(attachment.attached, release_ids=attachment.release_ids), form
    )


SAFEGUARDS = {
    "the Yes": (confirmation, "NO_YES", lambda _: None, "no Yes of its own"),
    "the lapse of a Yes": (confirmation, "changes_the_form", returning(False), "no Yes of its own"),
    "the claim": (Bridge, "_claim", claim_nothing, "stored twice"),
    "the check of a state": (answers, "check_snapshot", returning(None), "marker is in"),
    "a key's Disconnect": (grant, "of_attachment", ignore_a_disconnect, "its Disconnect|no live consent"),
    "a Disconnect later in the series": (Series, "is_disconnected_after", look_no_further, "after its Disconnect"),
    "a walkthrough's Disconnect": (Session, "is_disconnected", lambda _: False, "its Disconnect|no live consent"),
}


@pytest.mark.timeout(300)
@pytest.mark.parametrize("safeguard", SAFEGUARDS)
def test_the_machine_notices_a_missing_safeguard(safeguard, monkeypatch):
    expect_a_complaint(BridgeLaws, monkeypatch, *SAFEGUARDS[safeguard])
