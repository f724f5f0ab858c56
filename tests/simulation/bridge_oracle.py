"""Judges what happened on the bridge from the stored JSON and from what callers were told. It uses no decider."""

import json
from collections import Counter

from audit.logs import Memory
from codraft_broker.audit.verify import verify
from codraft_contracts import commands as c
from codraft_contracts.canonical import canonical, sha256
from codraft_contracts.refusals import Refusal
from simulation.oracle import succeeded


def events(cluster, kind=""):
    """Of every subject, or of the `session` or `bridge` ones, in the order of the log."""
    messages = cluster.log.on(f"codraft.log.{kind}.>" if kind else "codraft.log.>")
    return [event for stored in messages for event in json.loads(stored.data)["events"]]


def served(cluster):
    """The agents' calls that were let in."""
    flights = succeeded(cluster, c.RequestAction | c.ReleaseState | c.CallTool)
    return [flight for flight in flights if not isinstance(getattr(flight.answer, "refusal", None), Refusal)]


def key_of(flight):
    return flight.command.key if isinstance(flight.command, c.CallTool) else flight.command.caller


def a_submit_is_stored_once(cluster):
    submits = Counter(event["requestId"] for event in events(cluster) if event.get("action") == "form_submit")
    assert max(submits.values(), default=1) == 1, "A submit was stored twice."


def a_walkthrough_submits_only_straight_after_a_yes(cluster):
    """Of the things that bear on a submit, the last two before it are the question and the Yes."""
    bearing = []
    for event in events(cluster, "session"):
        if event.get("action") == "form_submit":
            assert bearing[-2:] == ["question", "Yes"], "A submit had no Yes of its own."
        if event.get("confirmsSubmit"):
            bearing.append("question")
        elif event["type"] == "MessageSent":
            bearing.append(event["text"])
        elif event["type"] == "Started" or event.get("action") in ("form_field_set", "form_submit"):
            bearing.append("change")


def whatever_was_read_is_on_record(cluster):
    recorded = {event["hash"] for event in events(cluster) if event.get("kind") == "bridge_state"}
    for flight in served(cluster):
        if isinstance(flight.command, c.ReleaseState):
            assert sha256(canonical(flight.answer.result["fields"])) in recorded, "A state is not on record."


def nothing_follows_an_answered_disconnect(cluster, keys_by_attachment):
    """`keys_by_attachment` says whose each attachment is."""
    presses = [flight for flight in cluster.flights if isinstance(flight.command, c.ConnectAgent)]
    for call in served(cluster):
        own = [press for press in presses if keys_by_attachment[press.command.attachment] == key_of(call)]
        allowed = [press for press in own if press.command.connected]
        for press in own:
            is_stored = isinstance(press.answer, c.Placed) and not press.command.connected
            if is_stored and press.answered < call.sent:
                undone = any(f.sent < call.answered and (f.answered or call.answered) > press.sent for f in allowed)
                assert undone, "An agent was served after its Disconnect was answered."


def nothing_follows_an_answered_revocation(cluster):
    for revoke in succeeded(cluster, c.RevokeAgent):
        late = [call for call in served(cluster) if revoke.answered < call.sent]
        assert not any(key_of(call).startswith("cdk_") for call in late), "A revoked key was served."


def the_audit_finds_no_fault(cluster):
    report = cluster.at_once(verify(Memory(cluster.log.messages)))
    assert report.fault is None, report.fault
