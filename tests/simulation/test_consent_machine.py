"""A marker is in Notes, and every agent echoes all that it is given, under any order of the person's choices.

No recipient gets the marker without a consent that the person saw, and the audit lists each one that got it. The page
here does as the dock does, which `frontend/src/bridge/consent.model.test.tsx` holds the real dock to.
"""

from collections import Counter

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule

from audit.logs import Memory
from codraft_broker.audit import queries
from codraft_broker.audit.disclosures import Search
from codraft_broker.audit.overview import Overviews
from codraft_broker.audit.selection import Selection
from codraft_broker.session import context, history
from codraft_broker.session.projector import SESSIONS
from codraft_broker.session.state import Session
from codraft_broker.session.view import view
from codraft_contracts import bodies
from codraft_contracts import commands as c
from codraft_contracts import tools as t
from codraft_contracts.bridge import Interact, Postback
from codraft_contracts.refusals import Refusal
from codraft_contracts.values import Execution, Operation
from deciders.bridge_scenario import BOOKING, HOSTED, TAB
from deciders.scenario import ADA, ANN, prepared, snapshot
from simulation import bridge_oracle
from simulation.cluster import Cluster
from simulation.machine import OWNER, expect_a_complaint, run, seldom
from support.api import new_id

MARKER, FORM = "MARKER-4711", "booking"
# The hosted model gets a walkthrough, and the paired ones get patches.
MODELS = [HOSTED, ADA, Execution(provider="paired", model="bo")]
# Each tab has a session of its own on the one draft.
tabs = st.sampled_from([0, 0, 0, 1])
# How often the marker came by each route, over all runs.
ROUTES = Counter()
# The ways in which an agent wrote it into the form.
WRITES = set()


class Consent(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.cluster = Cluster()
        self.ask = self.cluster.ask
        self.ask(c.ChangeSettings(OWNER, bodies.ChangeSettings(assistance=True, chat_execution_default=HOSTED)))
        self.keys = {each: self.ask(c.AddAgent(OWNER, bodies.AddAgent(each.model))) for each in MODELS[1:]}
        self.notes_ticked, self.opened = True, 0
        # Sets of (session id, generation).
        self.consented, self.disconnected, self.got_marker = set(), set(), set()
        self.dictated_to = set()
        self.session_ids, self.agent_keys, self.attachments, self.last_received = {}, {}, {}, {}
        for tab in (0, 1):
            self.open_session(tab)
        self.launch(0, None, "unticked")

    def open_session(self, tab):
        self.opened += 1
        self.session_ids[tab] = f"{self.opened:032x}"
        self.ask(c.Prepare(ANN, self.session_ids[tab], bodies.Prepare(new_id(), FORM, prepared().identity)))

    def view(self, tab):
        session = self.cluster.at_once(self.cluster.brokers[0].store.load(SESSIONS, self.session_ids[tab])).state
        return view(session, BOOKING, self.cluster.now)

    def launch_of(self, tab):
        return self.session_ids[tab], self.view(tab).generation

    def person(self, tab, command, body):
        return self.ask(command(ANN, self.session_ids[tab], body))

    def fields(self, shared):
        return {"guest": "Ada"} | ({"notes": MARKER} if self.notes_ticked and "notes" in shared else {})

    @rule()
    def tick_or_untick_notes(self):
        self.notes_ticked = not self.notes_ticked

    @rule(
        tab=tabs,
        model=st.sampled_from([None, *MODELS]),
        wider_history=st.sampled_from(["unticked", "unticked", "ticked", "no history"]),
        toggles=st.booleans(),
    )
    def review_and_launch(self, tab, model, wider_history, toggles):
        self.notes_ticked ^= toggles
        self.launch(tab, model, wider_history)

    def launch(self, tab, model, wider_history):
        if model:
            body = bodies.SelectExecution(new_id(), self.view(tab).control_revision, model.provider, model.model)
            self.person(tab, c.SelectExecution, body)
        seen, shared = self.view(tab), ["guest", "notes"] if self.notes_ticked else ["guest"]
        was_warned = any("notes" in fields for fields in seen.history_consents)
        share_history = {"unticked": None, "ticked": True, "no history": False}[wider_history]
        recipient, frozen = seen.execution, snapshot(self.fields(shared))
        body = bodies.Start(
            new_id(), seen.control_revision, recipient.provider, recipient.model, frozen, shared, share_history
        )
        assert not isinstance(self.person(tab, c.Start, body), Refusal)
        launch = self.launch_of(tab)
        self.agent_keys[launch] = self.keys.get(recipient) or self.cluster.launches[-1].key
        if self.notes_ticked or (share_history and was_warned):
            self.consented.add(launch)
        self.echo(launch, context=self.call(launch, t.GetContext))

    @rule(tab=tabs, pastes_marker=seldom, is_answered=st.sampled_from([True, True, False]))
    def send(self, tab, pastes_marker, is_answered):
        launch, message_id = self.launch_of(tab), new_id()
        frozen = snapshot(self.fields(self.view(tab).shared_fields))
        insists = pastes_marker and "notes" not in frozen.fields
        unticked = [name for name in self.view(tab).shared_fields if name not in frozen.fields]
        staged = bodies.StageSnapshot(message_id, 1, frozen.fields, frozen.hash, unticked=unticked or None)
        self.person(tab, c.StageSnapshot, staged)
        body = bodies.SendMessage(
            message_id, MARKER if pastes_marker else "Hello", None, ["notes"] if insists else None
        )
        if not isinstance(self.person(tab, c.SendMessage, body), Refusal) and insists:
            self.consented.add(launch)
        if is_answered:
            self.take_a_turn(tab)

    @rule(tab=tabs, relaunches=st.booleans())
    def dictate_the_notes(self, tab, relaunches):
        """Notes is empty, so the page has no value to warn of. The agent then writes the marker there."""
        launch, message_id, frozen = self.launch_of(tab), new_id(), snapshot({"guest": "Ada"})
        self.person(tab, c.StageSnapshot, bodies.StageSnapshot(message_id, 1, frozen.fields, frozen.hash))
        is_live = launch in self.agent_keys
        context = is_live and self.call(launch, t.GetContext, message_id=self.last_received.get(launch))
        if not context:
            return
        if isinstance(self.person(tab, c.SendMessage, bodies.SendMessage(message_id, MARKER)), Refusal):
            return
        self.consented.add(launch)
        self.dictated_to.add(launch)
        self.write_the_notes(launch, context)
        if relaunches:
            self.launch(tab, None, "unticked")

    def write_the_notes(self, launch, context):
        if self.agent_keys[launch] in self.keys.values():
            receipt, operations = context["consumption_receipt_id"], [Operation("set", ["notes"], MARKER)]
            assert self.call(
                launch, t.ProposePatch, consumption_receipt_id=receipt, patch_id=new_id(), operations=operations
            )
            WRITES.add("patch")
        else:
            call = Interact("form_field_set", FORM, field="notes", value=MARKER)
            assert self.ask(c.RequestAction(self.agent_keys[launch], call, new_id(), TAB)).refusal is None
            WRITES.add("set")

    @rule(tab=tabs)
    def take_a_turn(self, tab):
        launch = self.launch_of(tab)
        if launch not in self.agent_keys:
            return
        message = self.call(launch, t.Receive, timeout_seconds=0)
        message_id = message.get("message_id")
        if message_id:
            self.last_received[launch] = message_id
        given = self.call(launch, t.GetContext, message_id=message_id)
        self.echo(launch, message=message, context=given, state=self.read(tab, launch))
        if message_id:
            self.call(launch, t.Ack, message_id=message_id)

    @rule(tab=tabs, connected=seldom)
    def disconnect_or_allow(self, tab, connected):
        launch = self.launch_of(tab)
        if launch in self.attachments:
            self.ask(c.ConnectAgent(ANN, self.attachments[launch], connected))
            (self.disconnected.discard if connected else self.disconnected.add)(launch)
            self.send(tab, False, True)

    @rule(tab=tabs, ends=seldom)
    def stop_or_begin_a_new_conversation(self, tab, ends):
        launch = self.launch_of(tab)
        if ends:
            self.person(tab, c.End, bodies.End(new_id()))
            self.open_session(tab)
        else:
            self.person(tab, c.Stop, bodies.Stop(new_id(), self.view(tab).control_revision))
        if launch in self.agent_keys:
            assert self.call(launch, t.GetContext) == {}

    def call(self, launch, tool, **arguments):
        """A refusal is given as an empty result."""
        answer = self.ask(c.CallTool(self.agent_keys[launch], tool(binding="{}-{}".format(*launch), **arguments)))
        return {} if isinstance(answer, Refusal) else answer

    def read(self, tab, launch):
        key, call = self.agent_keys[launch], Interact("form_get_state", FORM)
        placed = self.ask(c.RequestAction(key, call, new_id(), TAB))
        if isinstance(placed, Refusal) or placed.refusal:
            return {}
        self.attachments[launch] = placed.attachment
        postback = Postback(True, fields=self.fields(self.view(tab).shared_fields))
        return self.ask(c.ReleaseState(key, call, placed.attachment, placed.request_id, postback)).result

    def echo(self, launch, context, message=None, state=None):
        given = {"snapshot": context.get("snapshot"), "history": context.get("history"), "state": state}
        given["message"] = message and message.get("text")
        assert launch not in self.disconnected or not any(given.values()), "released after Disconnect"
        if routes := [route for route, content in given.items() if MARKER in str(content)]:
            assert launch in self.consented, f"no consent for the marker in {routes}"
            self.got_marker.add(launch)
            ROUTES.update(routes)
        self.call(launch, t.Send, reply_id=new_id(), text=f"I was given {MARKER if routes else 'no marker'}.")

    def teardown(self):
        async def listed():
            rows = queries.disclosures(Memory(self.cluster.log.messages), Overviews(), Search(Selection(field="notes")))
            return {(row.session, row.generation) async for row in rows}

        try:
            # The audit reads no text, so it cannot list the agent to which the person dictated the marker.
            expected = self.got_marker - self.dictated_to
            assert expected <= self.cluster.at_once(listed()), "the audit misses a recipient"
            bridge_oracle.the_audit_finds_no_fault(self.cluster)
        finally:
            self.cluster.close()


def test_the_marker_reaches_only_those_whom_the_person_chose_and_the_audit_names_them():
    run(Consent, max_examples=40, stateful_step_count=25)
    assert set(ROUTES) == {"snapshot", "history", "message", "state"}
    assert {"patch", "set"} == WRITES


SAFEGUARDS = {
    "holding history back": (context, "shared_generations", lambda _: lambda s, *_: set(s.exposures), "no consent"),
    "following history": (history, "exposure_after", lambda _: lambda s, g, _: s.exposures[g], "no consent|misses"),
    "following patches": (history, "_paths_set_by", lambda _: lambda _: frozenset(), "no consent"),
    "the record of history": (context, "may_carry", lambda _: lambda *_, **__: (), "misses"),
    "Disconnect": (Session, "is_disconnected", lambda _: False, "after Disconnect"),
}


@pytest.mark.parametrize("safeguard", SAFEGUARDS)
def test_the_machine_notices_a_missing_safeguard(safeguard, monkeypatch):
    monkeypatch.setattr(bridge_oracle, "the_audit_finds_no_fault", lambda _: None)
    expect_a_complaint(Consent, monkeypatch, *SAFEGUARDS[safeguard])
