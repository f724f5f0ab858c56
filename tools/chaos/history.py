"""What the stored bytes say, worked out afresh. It imports nothing of Codraft's, so it shares no bug with it."""

import hashlib
import json
from collections import defaultdict
from typing import NamedTuple

ENDS_A_LAUNCH = {"ExecutionSelected": "prepared", "Stopped": "stopped", "Expired": "expired", "Ended": "ended"}


class Message(NamedTuple):
    sequence: int
    subject: str
    data: bytes


class Event(NamedTuple):
    """`name` is its session or agent. `live` is the generation that was live just before it, if one was."""

    sequence: int
    name: str
    version: int
    command: str
    live: int | None
    body: dict

    @property
    def type(self):
        return self.body["type"]

    @property
    def generation(self):
        """Of an agent's release or output."""
        return self.body.get("provenance", self.body).get("generation", self.live)


def sha256(data):
    return hashlib.sha256(data).hexdigest()


class History:
    def __init__(self, log):
        self.chains, self.events, self._by_name = defaultdict(list), [], defaultdict(list)
        live = {}
        for message in log:
            self.chains[message.subject].append(message)
            envelope, name = json.loads(message.data), message.subject.rpartition(".")[2]
            for body in envelope["events"]:
                event = Event(message.sequence, name, envelope["version"], envelope["command"], live.get(name), body)
                self.events.append(event)
                self._by_name[name].append(event)
                if event.type == "Started" or event.type in ENDS_A_LAUNCH:
                    live[name] = body.get("generation")

    def find(self, name, event_type, /, **holding):
        events = self._by_name[name]
        return [e for e in events if e.type == event_type and all(e.body.get(k) == v for k, v in holding.items())]

    def transcript(self, session_id, version=None):
        """In the shape of `gist`: at that version, or at the end."""
        reached, phase, messages, patches = 0, "prepared", [], {}
        for event in self._by_name[session_id]:
            if version is not None and event.version > version:
                break
            reached, body = event.version, event.body
            phase = "active" if event.type == "Started" else ENDS_A_LAUNCH.get(event.type, phase)
            if event.type in ("MessageSent", "Replied", "Asked"):
                messages.append(
                    (body["messageId"], "user" if event.type == "MessageSent" else "assistant", body["text"])
                )
            elif event.type == "PatchProposed":
                patches[body["patchId"]] = (body["patchId"], body["operations"], None)
            elif event.type == "ReceiptRecorded" and body["patchId"] in patches:
                patches[body["patchId"]] = (*patches[body["patchId"]][:2], body["receipt"])
        return reached, phase, messages, list(patches.values())


def gist(view):
    """Of a session as a client has it."""
    messages = [(each["messageId"], each["role"], each["text"]) for each in view["messages"]]
    patches = [(each["patchId"], each["operations"], each["receipt"]) for each in view["patches"]]
    return view["version"], view["phase"], messages, patches
