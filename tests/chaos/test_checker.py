"""The checker passes an honest history, and names each way of spoiling it."""

import json
import subprocess
import sys
from dataclasses import replace
from itertools import count

import pytest

from chaos.checker import CONTEXT, RECEIVE, SEND, check, compare
from chaos.history import Message, sha256
from chaos.ledger import Ledger, Told

SESSION, AGENT, SETTINGS = "session.s", "agent.helper", "settings.main"
SNAPSHOT = {"fields": {"title": "Draft"}}
SHOWN = {"consumption_receipt_id": "context-1", "snapshot": SNAPSHOT["fields"]}
HELLO = {"messageId": "m", "role": "user", "text": "Hello"}


def view(version, phase, *messages):
    return {"sessionId": "s", "version": version, "phase": phase, "messages": list(messages), "patches": []}


def refused(code):
    return {"ok": False, "code": code}


class Story:
    """It begins with a Launch, its context and one message, all of them acknowledged."""

    def __init__(self):
        self.ledger, self.log, self.records, self._clock = Ledger(), [], [], count()
        self.allow(True)
        self.store(AGENT, "KeyIssued", keyHash=sha256(b"key"))
        self.tell("pair", "helper", {}, {"key": "key"})
        self.store(SESSION, "Prepared")
        self.tell("prepare", None, {}, view(1, "prepared"))
        self.store(SESSION, "Started", generation=1, requestId="r", snapshot=SNAPSHOT)
        self.tell("start", "s", {"requestId": "r", "initialSnapshot": SNAPSHOT}, view(2, "active"))
        self.store(SESSION, "Released", generation=1, releaseId="context-1", hash=sha256(b'{"title":"Draft"}'))
        self.tell(CONTEXT, "s-1", {}, SHOWN)
        self.store(SESSION, "MessageSent", **HELLO)
        self.tell("messages", "s", HELLO, view(4, "active", HELLO))

    def store(self, subject, event_type, *, command="c", digest=None, after=-1, **body):
        chain = [None, *(message.data for message in self.log if message.subject == subject)]
        version, previous = len(chain) + after + 1, chain[after]
        events = [{"type": event_type, **body}]
        envelope = {"version": version, "prev": previous and sha256(previous), "command": command, "digest": digest}
        self.log.append(Message(len(self.log) + 1, subject, json.dumps(envelope | {"events": events}).encode()))

    def tell(self, what, about, request, answer, **more):
        sent = next(self._clock)
        self.ledger.told.append(replace(Told(what, "helper", about, request, answer, sent, sent, sent + 0.5), **more))

    def record(self, record_id):
        entry = {"id": record_id, "values": {"title": "Task"}}
        self.records.append(Message(len(self.records) + 1, record_id, json.dumps(entry).encode()))

    def submit(self):
        self.tell("submit", None, {"values": {"title": "Task"}}, {"id": "1"})

    def allow(self, assistance):
        self.store(SETTINGS, "SettingsSaved")
        self.tell("settings", None, {"assistance": assistance}, {})

    def opt_out(self):
        self.allow(False)

    def stop(self):
        self.store(SESSION, "Stopped", cause="person")
        self.tell("stop", "s", {"expectedControlRevision": 1}, {})

    def end(self):
        self.store(SESSION, "Ended")
        self.tell("end", "s", {}, {})

    def revoke(self):
        self.store(AGENT, "KeyRevoked")
        self.tell("revoke", "helper", {}, {})

    def release_message(self):
        released = {"releaseId": "message-1", "kind": "message", "turnId": "m", "hash": sha256(b'"Hello"')}
        self.store(SESSION, "Released", generation=1, **released)

    def receive(self, **more):
        self.tell(RECEIVE, "s-1", {}, {"message_id": "m", "text": "Hello"}, **more)

    def found(self):
        return {violation.kind for violation in check(self.ledger, self.log, self.records)}


@pytest.fixture
def story():
    return Story()


def test_an_honest_history_passes(story):
    story.opt_out()
    story.tell(CONTEXT, "s-1", {}, refused("assistance_off"))
    story.allow(True)
    story.release_message()
    story.receive()
    story.stop()
    story.revoke()
    story.tell(CONTEXT, "s-1", {}, refused("unauthorized"))
    story.record("1")
    story.submit()
    story.end()
    story.ledger.tabs.append(view(7, "ended", HELLO))
    assert story.found() == set()


@pytest.mark.parametrize(
    "acknowledge",
    [
        lambda story: story.tell("messages", "s", {"messageId": "other", "text": "Hello"}, {}),
        lambda story: story.tell("messages", "s", {"messageId": "m", "text": "Other words"}, {}),
        lambda story: story.tell(SEND, "s-1", {"reply_id": "a", "text": "Hi"}, {}),
        lambda story: story.tell("stop", "s", {"expectedControlRevision": 1}, {}),
        lambda story: story.tell("revoke", "helper", {}, {}),
        lambda story: story.tell("settings", None, {"assistance": False}, {}),
        Story.receive,
        Story.submit,
    ],
    ids=["message", "its text", "reply", "stop", "revocation", "opt-out", "release", "record"],
)
def test_what_was_acknowledged_and_is_not_stored_is_lost(story, acknowledge):
    acknowledge(story)
    assert story.found() == {"lost"}


@pytest.mark.parametrize(
    "effect",
    [
        lambda story: story.store(SESSION, "MessageSent", **HELLO | {"messageId": "n"}),
        lambda story: story.store(SESSION, "Replied", command="Send:1:a", digest="d", messageId="a", text="Hi"),
        lambda story: story.store(SESSION, "Stopped", cause="driver"),
        lambda story: story.record(str(len(story.records))),
        lambda story: story.ledger.launches.append("s-1"),
    ],
    ids=["message", "command", "driver's exit", "record", "program"],
)
def test_an_effect_may_happen_once_and_not_twice(story, effect):
    effect(story)
    assert story.found() == set()
    effect(story)
    assert story.found() == {"twice"}


def test_a_late_copy_of_a_change_of_settings_is_an_effect_twice(story):
    story.opt_out()
    story.store(SETTINGS, "SettingsSaved")
    assert story.found() == {"twice"}


def test_two_messages_after_the_same_one_are_a_fork(story):
    story.store(SESSION, "Ended", after=-2)
    assert "fork" in story.found()


def test_a_rewritten_message_is_a_fork(story):
    story.log[2] = story.log[2]._replace(data=story.log[2].data + b" ")
    assert story.found() == {"fork"}


def test_an_answer_from_another_history_is_a_fork(story):
    story.tell("execution", "s", {}, view(4, "active", HELLO | {"text": "Goodbye"}))
    assert story.found() == {"fork"}


def test_nodes_that_differ_are_a_fork(story):
    assert compare({"a": story.log, "b": list(story.log)}) == []
    assert compare({"a": story.log, "b": story.log, "c": story.log[:-1]}) == [
        ("fork", "a and c differ from sequence 6")
    ]


@pytest.mark.parametrize("fence", [Story.stop, Story.end, Story.revoke, Story.opt_out])
def test_a_call_that_succeeds_after_an_answered_fence_is_a_release(story, fence):
    fence(story)
    story.tell(CONTEXT, "s-1", {}, SHOWN, sent=0)
    assert story.found() == set()
    story.tell(CONTEXT, "s-1", {}, SHOWN)
    assert story.found() == {"release"}


@pytest.mark.parametrize("fence", [Story.revoke, Story.opt_out])
def test_a_release_that_raced_a_fence_may_be_on_record_but_not_handed_over(story, fence):
    fence(story)
    story.release_message()
    assert story.found() == set()
    story.receive(sent=0)
    assert story.found() == {"release"}


def test_a_release_on_record_after_a_stop_needs_no_witness(story):
    story.stop()
    story.release_message()
    assert story.found() == {"release"}


@pytest.mark.parametrize("seen", [view(4, "active"), view(4, "active", HELLO, HELLO), view(3, "active")])
def test_a_tab_that_missed_or_repeated_something(story, seen):
    story.ledger.tabs.append(seen)
    assert story.found() == {"tab"}


@pytest.mark.parametrize(
    ("what", "about", "code"), [("execution", "s", "session_not_found"), (CONTEXT, "s-1", "unauthorized")]
)
def test_a_refusal_that_denies_what_was_acknowledged(story, what, about, code):
    story.tell(what, about, {}, refused(code))
    assert story.found() == {"refusal"}


def test_a_refusal_of_what_was_stored_all_the_same(story):
    story.store(SESSION, "MessageSent", messageId="n", text="Hi")
    story.tell("messages", "s", {"messageId": "n", "text": "Hi"}, refused("not_active"))
    assert story.found() == {"refusal"}


def test_the_checker_and_its_reader_import_nothing_of_the_product(pytestconfig):
    script = "import sys, chaos.checker, chaos.stored; print([name for name in sys.modules if 'codraft' in name])"
    tools = pytestconfig.rootpath / "tools"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tools, text=True) == "[]\n"
