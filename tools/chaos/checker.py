"""Compares what the clients were told with what is stored. It has no I/O, and imports nothing of Codraft's."""

import json
import math
from collections import Counter
from typing import NamedTuple

import rfc8785

from chaos.history import History, gist, sha256

CONTEXT, RECEIVE, PROPOSE = "assisted_draft_context_get", "conversation_receive", "assisted_draft_propose_patch"
SEND, ACK = "conversation_send", "conversation_ack"
TOOLS = (CONTEXT, RECEIVE, PROPOSE, SEND, ACK)
BY_AGENTS = ("Released", "Replied", "Asked", "PatchProposed", "TurnAcknowledged")
# What tells one effect from another of its type, within a session.
IDENTITIES = {
    "Prepared": (),
    "Ended": (),
    "Started": ("requestId",),
    "SnapshotStaged": ("messageId",),
    "MessageSent": ("messageId",),
    "TurnAcknowledged": ("messageId",),
    "Released": ("releaseId",),
    "PatchProposed": ("generation", "agentPatchId"),
    "KeyIssued": (),
    "KeyRevoked": (),
}
# The refusals that this load can earn. Any other, such as `session_not_found`, denies something that was acknowledged.
FENCED = {"assistance_off", "stale_binding", "session_ended", "unauthorized", "no_launch"}
EARNED = dict.fromkeys(TOOLS, FENCED) | {
    "prepare": {"assistance_off"},
    "execution": {"assistance_off"},
    "start": {"assistance_off", "provider_unavailable"},
    "snapshots": {"assistance_off", "not_active"},
    "messages": {"assistance_off", "not_active"},
    "pair": {"id_conflict"},
}


class Violation(NamedTuple):
    kind: str
    detail: str


def check(ledger, log, records):
    history, entries = History(log), [json.loads(message.data) for message in records]
    found = {
        "lost": _lost(ledger, history, entries),
        "twice": _twice(ledger, history, entries),
        "fork": _forks(ledger, history),
        "release": _releases(ledger, history),
        "tab": _tabs(ledger, history),
        "refusal": _refusals(ledger, history),
    }
    return [Violation(kind, detail) for kind, details in found.items() for detail in details]


def compare(copies):
    """Every node has to hold the same messages, under the same sequences."""
    (first, expected), *others = copies.items()
    return [
        Violation("fork", f"{first} and {name} differ from sequence {min(differing).sequence}")
        for name, copy in others
        if (differing := set(copy) ^ set(expected))
    ]


def _lost(ledger, history, entries):
    kept = {entry["id"]: entry["values"] for entry in entries}
    for told in ledger.told:
        if told.refusal:
            continue
        if told.what == "submit":
            if kept.get(told.answer["id"], {}).get("title") != told.request["values"]["title"]:
                yield f"{_name(told)} is not among the records"
        elif _effects(told, history) == []:
            yield f"{_name(told)} is not in the log"
    if len(saved := history.find("main", "SettingsSaved")) < len(_settings(ledger)):
        yield f"{len(_settings(ledger))} changes of the settings were acknowledged, and {len(saved)} are in the log"


def _effects(told, history):
    """The events that a request stands for, or none if it needs none."""
    request, answer = told.request, told.answer
    name, generation = _scope(told)

    def find(event_type, **holding):
        return [e for e in history.find(name, event_type, **holding) if generation in (None, e.generation)]

    def holding(events, fields):
        return [event for event in events if event.body["snapshot"]["fields"] == fields]

    if told.what == CONTEXT and not told.refusal:
        return find("Released", releaseId=answer["consumption_receipt_id"], hash=_hash(answer["snapshot"]))
    if told.what == RECEIVE and "text" in answer:
        return find("Released", turnId=answer["message_id"], kind="message", hash=_hash(answer["text"]))
    effects = {
        "prepare": lambda: find("Prepared"),
        "start": lambda: holding(find("Started", requestId=request["requestId"]), request["initialSnapshot"]["fields"]),
        "snapshots": lambda: holding(find("SnapshotStaged", messageId=request["messageId"]), request["fields"]),
        "messages": lambda: find("MessageSent", messageId=request["messageId"], text=request["text"]),
        "receipts": lambda: [e for e in find("ReceiptRecorded") if e.command.endswith(request["requestId"])],
        # A Stop that finds its generation stopped already has nothing to store.
        "stop": lambda: [e for e in find("Stopped") if e.live == request["expectedControlRevision"]],
        "end": lambda: find("Ended"),
        "pair": lambda: find("KeyIssued", keyHash=sha256(answer.get("key", "").encode())),
        "revoke": lambda: find("KeyRevoked"),
        PROPOSE: lambda: find("PatchProposed", agentPatchId=request["patch_id"], operations=request["operations"]),
        SEND: lambda: [e for e in find("Replied", text=request["text"]) if e.command.endswith(request["reply_id"])],
        ACK: lambda: find("TurnAcknowledged", messageId=request["message_id"]),
    }
    return effects[told.what]() if told.what in effects else None


def _twice(ledger, history, entries):
    def repeated(things):
        return [thing for thing, count in Counter(things).items() if count > 1]

    named = [(e, IDENTITIES[e.type]) for e in history.events if e.type in IDENTITIES]
    for effect in repeated(
        (e.name, e.type, *(str(e.body.get(part, e.generation)) for part in parts)) for e, parts in named
    ):
        yield f"{' '.join(effect)} is in the log more than once"
    envelopes = [(subject, json.loads(m.data)) for subject, chain in history.chains.items() for m in chain]
    for subject, command in repeated((subject, each["command"]) for subject, each in envelopes if each["digest"]):
        yield f"{command} was stored more than once on {subject}"
    for event in history.events:
        if event.type == "Stopped" and event.body["cause"] != "person" and event.live is None:
            yield f"Message {event.sequence} stops a generation of {event.name} that had stopped already"
    for title in repeated(entry["values"]["title"] for entry in entries):
        yield f"{title} was recorded more than once"
    for binding in repeated(ledger.launches):
        yield f"A program was started more than once for {binding}"
    if len(saved := history.find("main", "SettingsSaved")) > len(_settings(ledger)):
        yield f"{len(_settings(ledger))} changes of the settings were asked for, and {len(saved)} are in the log"


def _forks(ledger, history):
    for subject, chain in history.chains.items():
        previous = None
        for version, message in enumerate(chain, 1):
            envelope = json.loads(message.data)
            if (envelope["version"], envelope["prev"]) != (version, previous):
                yield f"Message {message.sequence} on {subject} does not follow the one before"
                break
            previous = sha256(message.data)
    for told in ledger.told:
        if "phase" in (view := told.answer) and gist(view) != history.transcript(view["sessionId"], view["version"]):
            yield f"{_name(told)} showed a version {view['version']} that the log does not have"


def _releases(ledger, history):
    for event in history.events:
        if event.type in BY_AGENTS and (event.live is None or event.generation != event.live):
            yield f"Message {event.sequence} has a {event.type} outside its generation"
    fences = list(_fences(ledger, history))
    for told in ledger.told:
        if told.what not in TOOLS or told.refusal:
            continue
        released = _effects(told, history) if told.what in (CONTEXT, RECEIVE) else None
        for fence, covered, sequence, lifted in fences:
            if covered in (None, told.who, _scope(told), _scope(told)[0]) and told.answered < lifted:
                if told.sent > fence.answered:
                    yield f"{_name(told)} was sent after {_name(fence)} had been answered, and succeeded"
                elif released and released[0].sequence > sequence:
                    yield f"{_name(told)} got content that was released after {_name(fence)} was stored"


def _fences(ledger, history):
    """Each answered revocation: whom it covers, its place in the log, and when its undoing was first sent."""
    for told in ledger.told:
        if told.what in ("stop", "end", "revoke") and not told.refusal:
            covered = (told.about, told.request["expectedControlRevision"]) if told.what == "stop" else told.about
            yield told, covered, min((e.sequence for e in _effects(told, history)), default=math.inf), math.inf
    changes, saved = _settings(ledger), history.find("main", "SettingsSaved")
    for number, told in enumerate(changes):
        if not told.request["assistance"]:
            lifted = changes[number + 1].began if number + 1 < len(changes) else math.inf
            yield told, None, saved[number].sequence if len(saved) == len(changes) else math.inf, lifted


def _tabs(ledger, history):
    for view in ledger.tabs:
        if gist(view) != history.transcript(view["sessionId"]):
            yield f"The tab of {view['sessionId']} ended with something other than the log's transcript"


def _refusals(ledger, history):
    revocations = {told.about: told.began for told in ledger.told if told.what == "revoke"}
    for told in ledger.told:
        if not told.refusal:
            continue
        too_soon = told.refusal == "unauthorized" and told.answered < revocations.get(told.who, math.inf)
        if too_soon or told.refusal not in EARNED.get(told.what, ()):
            yield f"{_name(told)} was refused with {told.refusal}, for no reason"
        elif told.attempts == 1 and _effects(told, history) and not _is_asked_again(told, ledger):
            yield f"{_name(told)} was refused with {told.refusal}, and is in the log"


def _is_asked_again(told, ledger):
    same = told.what, told.about, told.request
    return any(other is not told and (other.what, other.about, other.request) == same for other in ledger.told)


def _settings(ledger):
    """One operator makes them, one after another, and each reverses the last."""
    return [told for told in ledger.told if told.what == "settings" and not told.refusal]


def _scope(told):
    """The session or agent, and for an agent's call its generation."""
    if told.what not in TOOLS:
        return told.about or told.answer.get("sessionId"), None
    session_id, _, generation = (told.about or told.answer.get("binding", "-0")).rpartition("-")
    return session_id, int(generation)


def _hash(content):
    return sha256(rfc8785.dumps(content))


def _name(told):
    return f"{told.who}'s {told.what} of {told.about or '-'} at {told.sent:.2f}"
