"""Judges a cluster's history from the stored JSON and from what callers were told. It uses none of the deciders."""

import json
from collections import Counter
from itertools import accumulate

from codraft_broker.log.replica import Replica
from codraft_broker.session.projector import SESSIONS
from codraft_contracts import commands as c
from codraft_contracts.canonical import canonical, sha256
from codraft_contracts.refusals import Refusal
from codraft_contracts.views import Accepted

MARKER = "MARKER"
ENDINGS = {"Started", "Stopped", "Ended", "ExecutionSelected"}


def envelopes(cluster):
    return [json.loads(stored.data) for stored in cluster.log.on(SESSIONS.subject("*"))]


def succeeded(cluster, kind):
    flights = (f for f in cluster.flights if isinstance(f.command, kind) and f.answered is not None)
    return [flight for flight in flights if not isinstance(flight.answer, Refusal)]


def at_most_one_generation_is_live(cluster):
    """And each is begun, and stopped, only by a command that named the revision or the Start that it met."""
    bodies = {f"{type(f.command).__name__}:{f.command.body.request_id}": f.command.body for f in _controls(cluster)}
    revision, live = 0, None
    for version, envelope in enumerate(envelopes(cluster), 1):
        assert envelope["version"] == version, "The log has forked."
        for event in envelope["events"]:
            body = bodies.get(envelope["command"])
            if event["type"] in ENDINGS and body:
                named = live and getattr(body, "start_request_id", None) == live["requestId"]
                assert body.expected_control_revision == revision or named, "A stale command took effect."
            if event["type"] in ENDINGS | {"Expired"}:
                revision += event["type"] in ENDINGS
                live = event if event["type"] == "Started" else None
            elif event["type"] == "Released" or "provenance" in event:
                assert live, "An agent acted with no generation live."
                assert event.get("provenance", event)["generation"] == live["generation"] == revision
                assert set(event.get("fields", ())) <= set(live["shared"]), "A field went without consent."


def whatever_was_given_is_on_record(cluster):
    events = [event for envelope in envelopes(cluster) for event in envelope["events"]]
    recorded = {(event["generation"], event["hash"]) for event in events if event["type"] == "Released"}
    for flight in succeeded(cluster, c.CallTool):
        generation = int((flight.command.call.binding or flight.answer["binding"]).rpartition("-")[2])
        for part in {"snapshot", "text", "history"} & flight.answer.keys():
            if flight.answer[part] != []:
                assert (generation, sha256(canonical(flight.answer[part]))) in recorded, f"A {part} is not on record."


def nothing_follows_an_answered_revocation(cluster):
    revisions = [
        0,
        *accumulate(sum(e["type"] in ENDINGS for e in envelope["events"]) for envelope in envelopes(cluster)),
    ]
    controls = succeeded(cluster, c.OnSession)
    for call in succeeded(cluster, c.CallTool):
        generation = int((call.command.call.binding or call.answer["binding"]).rpartition("-")[2])
        for control in controls:
            ended = control.answered < call.sent and revisions[control.answer.version] > generation
            assert not ended, "An agent was served after its Stop was answered."
        for revoke in succeeded(cluster, c.RevokeAgent):
            revoked = revoke.answered < call.sent and f"_{revoke.command.name}_" in call.command.key
            assert not revoked, "An agent was served after its key was revoked."
        opt_ins = [f for f in cluster.flights if isinstance(f.command, c.ChangeSettings) and f.command.body.assistance]
        for out in succeeded(cluster, c.ChangeSettings):
            if not out.command.body.assistance and out.answered < call.sent:
                undone = any(f.sent < call.answered and (f.answered or call.answered) > out.sent for f in opt_ins)
                assert undone, "An agent was served after the opt-out was answered."


def a_repeated_command_appends_nothing(cluster):
    stored = Counter(envelope["command"] for envelope in envelopes(cluster) if envelope["digest"])
    assert max(stored.values(), default=1) == 1, "A command was stored twice."
    first = {}
    for flight in succeeded(cluster, c.Start | c.StageSnapshot | c.SendMessage):
        assert isinstance(flight.answer, Accepted)
        assert first.setdefault(id(flight.command), flight.answer) == flight.answer, "A repeat got another answer."


def the_live_state_is_the_replayed_state(cluster, session_id):
    for broker in cluster.brokers:
        if live := broker.store._cache.get(SESSIONS.subject(session_id)):
            replayed = cluster.at_once(Replica(cluster.log).at(SESSIONS, session_id, live.version))
            assert live == replayed


def the_marker_is_nowhere(cluster):
    assert not any(MARKER.encode() in stored.data for stored in cluster.log.messages), "The marker is in the log."
    assert not any(MARKER in repr(flight.answer) for flight in cluster.flights), "The marker is in an answer."


def _controls(cluster):
    return [flight for flight in cluster.flights if isinstance(flight.command, c.Start | c.Stop | c.SelectExecution)]
