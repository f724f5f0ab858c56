"""What the stored bytes say, worked out afresh. It imports nothing of Codraft's, so it shares no bug with it."""

import hashlib
import json
from collections import defaultdict
from typing import NamedTuple

import rfc8785

ENDS_A_LAUNCH = {"ExecutionSelected": "prepared", "Stopped": "stopped", "Expired": "expired", "Ended": "ended"}
TOMBSTONES = ("Erased", "Retired")


class Message(NamedTuple):
    sequence: int
    subject: str
    data: bytes

    @property
    def events(self):
        return json.loads(self.data)["events"]

    @property
    def is_tombstone(self):
        return self.events[0]["type"] in TOMBSTONES


class Event(NamedTuple):
    """`name` is its session, attachment or agent. `live` is the generation that was live just before it, if one was."""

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


def hash_of(content):
    return sha256(rfc8785.dumps(content))


class History:
    """`overwritten` are copies of messages that the log may have lost to an erasure or a retirement since.

    `partial` names each subject with messages that neither has, and `attachments` are those of each bridge agent.
    """

    def __init__(self, log, overwritten=()):
        self.chains, self.events, self._by_name = defaultdict(list), [], defaultdict(list)
        self.partial, self.attachments = set(), defaultdict(list)
        live, attached = {}, {}
        for message in sorted({*log, *overwritten}):
            self.chains[message.subject].append(message)
            envelope, name = json.loads(message.data), message.subject.rpartition(".")[2]
            if envelope["events"][0]["type"] in TOMBSTONES:
                live[name] = None
                if envelope["version"] > len(self.chains[message.subject]):
                    self.partial.add(name)
                continue
            for body in envelope["events"]:
                event = Event(message.sequence, name, envelope["version"], envelope["command"], live.get(name), body)
                self.events.append(event)
                self._by_name[name].append(event)
                if event.type == "Started" or event.type in ENDS_A_LAUNCH:
                    live[name] = body.get("generation")
                elif event.type == "BridgeAttached":
                    self.attachments[body["recipient"]["model"]].append(name)
                    live[name] = attached[name] = body["generation"]
                elif event.type in ("BridgeDisconnected", "BridgeReconnected"):
                    live[name] = attached[name] if event.type == "BridgeReconnected" else None

    def find(self, name, event_type, /, **holding):
        events = self._by_name.get(name, ())
        return [e for e in events if e.type == event_type and all(e.body.get(k) == v for k, v in holding.items())]

    def find_on_bridge(self, agent, event_type, /, **holding):
        return [event for name in self.attachments[agent] for event in self.find(name, event_type, **holding)]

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
