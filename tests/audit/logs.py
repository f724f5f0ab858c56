"""Logs to audit: ways to make one on a real server, and ways to spoil one in memory."""

import asyncio
from contextlib import asynccontextmanager

from msgspec import json

from codraft_broker.audit.source import picked
from codraft_broker.log.stream import Stored
from codraft_contracts.canonical import sha256
from simulation.cluster import MemoryStream
from support.api import new_id

BRIDGED = "jobs-add-job"


class Memory:
    whole = True

    def __init__(self, messages, end=None):
        self.messages, self.end = messages, end or max(stored.sequence for stored in messages)

    async def read(self):
        yield self.messages

    def on(self, *subjects):
        return picked(self.read(), subjects)


def memory_stream(messages=()):
    async def never_wait(*_):
        pass

    stream = MemoryStream(never_wait)
    stream.messages += messages
    return stream


class Forgery:
    """A log as JSON, to be changed at will. `sealed` mends every chain, as someone with the store in hand could."""

    def __init__(self, messages):
        self.entries = [(stored.subject, json.decode(stored.data)) for stored in messages]

    def find(self, type, nth=0, on="", **having):
        """An event, its envelope, and that one's position."""
        found = [
            (event, envelope, position)
            for position, (subject, envelope) in enumerate(self.entries)
            for event in envelope["events"]
            if event["type"] == type and on in subject and having.items() <= event.items()
        ]
        return found[nth]

    def insert(self, position, subject, *events, **envelope):
        beside = self.entries[min(position, len(self.entries) - 1)][1]
        self.entries.insert(position, (subject, beside | {"events": list(events)} | envelope))

    def sealed(self):
        heads, messages = {}, []
        for sequence, (subject, envelope) in enumerate(self.entries, 1):
            version, prev = heads.get(subject, (0, None))
            data = json.encode(envelope | {"version": version + 1, "prev": prev})
            heads[subject] = version + 1, sha256(data)
            messages.append(Stored(subject, sequence, data))
        return messages


def with_tombstone(messages, name, kind="session"):
    """The log after Olga has retired this session, and purged it."""
    forgery, subject = Forgery(messages), f"codraft.log.{kind}.{name}"
    by = {"actor": {"kind": "person", "name": "olga"}, "at": "2027-02-03T04:05:06Z"}
    forgery.insert(len(messages), subject, {"type": "Retired", "formId": "clinic"}, **by)
    *before, tombstone = forgery.sealed()
    return [*(stored for stored in before if stored.subject != subject), tombstone]


@asynccontextmanager
async def bridge_tab(api, fields):
    """A tab that answers each read with `fields`, and each submit with success. Yields the attachments it has met."""
    attachments = []

    async def answer(socket):
        async for message in socket:
            if (frame := message.json())["type"] == "bridge" and frame["attachment"]:
                attachments.append(frame["attachment"]["id"])
                for action in frame["actions"]:
                    if action["type"].endswith(("get_state", "submit")):
                        state = {"fields": fields} if action["type"].endswith("get_state") else {}
                        await api.post(f"/api/dashboard/interact/result/{action['requestId']}", {"ok": True, **state})

    async with api.socket() as socket:
        offer = {"type": "tab", "tab": new_id(), "forms": None, "focusedSecondsAgo": 0, "following": {}}
        await socket.send_json(offer)
        while (await socket.receive_json())["type"] != "bridge":
            pass
        answering = asyncio.create_task(answer(socket))
        yield attachments
        answering.cancel()


def interact(agent, action, **more):
    return agent.call("dashboard_interact", action=action, form_id=BRIDGED, **more)
