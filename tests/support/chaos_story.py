"""A small honest history for the checker of `make chaos`, which a test continues or spoils."""

import json
from dataclasses import replace
from itertools import count

from chaos.checker import CONTEXT, RECEIVE, check
from chaos.history import Message, sha256
from chaos.ledger import Ledger, Told

SESSION, AGENT, SETTINGS = "log.session.s", "log.agent.helper", "log.settings.main"
SNAPSHOT = {"fields": {"title": "Draft"}}
SHOWN = {"consumption_receipt_id": "context-1", "snapshot": SNAPSHOT["fields"]}
RECIPIENT = {"model": "helper"}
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
        self.tell("start", "s", {"requestId": "r", "initialSnapshot": SNAPSHOT, **RECIPIENT}, view(2, "active"))
        release = {"releaseId": "context-1", "kind": "context", "recipient": RECIPIENT, "fields": ["title"]}
        self.store(SESSION, "Released", generation=1, **release, hash=sha256(b'{"title":"Draft"}'))
        self.tell(CONTEXT, "s-1", {}, SHOWN)
        self.store(SESSION, "MessageSent", **HELLO)
        self.tell("messages", "s", HELLO, view(4, "active", HELLO))

    def store(self, subject, event_type, *, command="c", digest=None, after=-1, **body):
        chain = [None, *(message.data for message in self.log if message.subject == subject)]
        version, previous = len(chain) + after + 1, chain[after]
        events = [{"type": event_type, **body}]
        envelope = {"version": version, "prev": previous and sha256(previous), "command": command, "digest": digest}
        sequence = self.log[-1].sequence + 1 if self.log else 1
        self.log.append(Message(sequence, subject, json.dumps(envelope | {"events": events}).encode()))

    def tell(self, what, about, request, answer, **more):
        sent = self.now()
        self.ledger.told.append(replace(Told(what, "helper", about, request, answer, sent, sent, sent + 0.5), **more))

    def now(self):
        return next(self._clock)

    def record(self, record_id):
        entry = {"id": record_id, "values": {"title": "Task"}}
        self.records.append(Message(len(self.records) + 1, record_id, json.dumps(entry).encode()))

    def submit(self):
        self.tell("submit", None, {"values": {"title": "Task"}}, {"id": "1"})

    def allow(self, assistance):
        version = sum(message.subject == SETTINGS for message in self.log)
        self.store(SETTINGS, "SettingsSaved")
        self.tell("settings", None, {"assistance": assistance, "expectedVersion": version}, {})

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

    def violations(self):
        return check(self.ledger, self.log, self.records)

    def found(self):
        return {violation.kind for violation in self.violations()}
