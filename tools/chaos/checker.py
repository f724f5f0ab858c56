"""Compares what the clients were told with what is stored. It has no I/O, and imports nothing of Codraft's."""

import json
import math
from collections import Counter
from typing import NamedTuple

from chaos import bridge_checks, cut_checks, removal_checks
from chaos.history import History, gist, hash_of, sha256

CONTEXT, RECEIVE, PROPOSE = "assisted_draft_context_get", "conversation_receive", "assisted_draft_propose_patch"
SEND, ACK = "conversation_send", "conversation_ack"
TOOLS = (CONTEXT, RECEIVE, PROPOSE, SEND, ACK)
BY_AGENTS = ("Released", "Replied", "Asked", "PatchProposed", "TurnAcknowledged", "BridgeRequested")
# What tells one effect from another of its type, within a session.
IDENTITIES = {
    "Prepared": (),
    "Ended": (),
    "Started": ("requestId",),
    "SnapshotStaged": ("messageId",),
    "FileAttached": ("file",),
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
    "files": {"assistance_off", "not_active"},
    "messages": {"assistance_off", "not_active"},
    "pair": {"id_conflict"},
    "erase": {"timeout"},
    **bridge_checks.EARNED,
}


class Violation(NamedTuple):
    kind: str
    detail: str


def check(ledger, log, records):
    """`log` and `records` are the streams at the end of the ledger's stretch, before anything was cut off."""
    history = History(log, [message for removal in ledger.removals for message in removal.before])
    entries = [json.loads(message.data) for message in records]
    found = {
        "lost": _lost(ledger, history, entries),
        "twice": _twice(ledger, history, entries),
        "fork": _forks(ledger, history),
        "release": _releases(ledger, history),
        "tab": _tabs(ledger, history),
        "refusal": _refusals(ledger, history),
        "bridge": bridge_checks.check(ledger, history),
        "erasure": removal_checks.check(ledger, log, records),
        "unsaid": cut_checks.unsaid(ledger.cut) if ledger.cut else (),
        "revived": cut_checks.revived(ledger) if ledger.cut else (),
    }
    return [Violation(kind, detail) for kind, details in found.items() for detail in details]


def compare(copies):
    """Every node has to hold the same messages, under the same sequences.

    The copies are in the order in which they were read. Roles still write, so a later one may go on for longer.
    """
    (first, expected), *others = copies.items()
    end = expected[-1].sequence if expected else 0
    return [
        Violation("fork", f"{first} and {name} differ from sequence {min(differing).sequence}")
        for name, copy in others
        if (differing := {message for message in copy if message.sequence <= end} ^ set(expected))
    ]


def _lost(ledger, history, entries):
    kept = {entry["id"]: entry["values"] for entry in entries}
    for told in ledger.told:
        if told.refusal:
            continue
        if told.what == "submit":
            if kept.get(told.answer["id"], {}).get("title") != told.request["values"]["title"]:
                yield f"{told} is not among the records"
        elif _effects(told, history) == [] and _scope(told)[0] not in history.partial:
            yield f"{told} is not in the log"
    if len(saved := _settings_saved(ledger, history)) < len(_settings(ledger)):
        yield f"{len(_settings(ledger))} changes of the settings were acknowledged, and {len(saved)} are in the log"


def _effects(told, history):
    """The events that a request stands for, or none if it needs none."""
    request, answer = told.request, told.answer
    name, generation = _scope(told)

    def find(event_type, **holding):
        return [e for e in history.find(name, event_type, **holding) if generation in (None, e.generation)]

    def holding(events, fields):
        return [event for event in events if event.body["snapshot"]["fields"] == fields]

    def with_files(events, file_ids):
        return [event for event in events if [each["fileId"] for each in event.body.get("files", ())] == file_ids]

    def has_release(file):
        released = find("Released", kind="file", turnId=request.get("message_id"), hash=hash_of(file["text"]))
        return any(event.body["detail"]["fileId"] == file["file_id"] for event in released)

    if told.what in bridge_checks.EARNED:
        return bridge_checks.effects(told, history)
    if told.what == CONTEXT and not told.refusal:
        released = find("Released", releaseId=answer["consumption_receipt_id"], hash=hash_of(answer["snapshot"]))
        return released if all(map(has_release, answer.get("files", ()))) else []
    if told.what == RECEIVE and "text" in answer:
        return find("Released", turnId=answer["message_id"], kind="message", hash=hash_of(answer["text"]))
    effects = {
        "prepare": lambda: find("Prepared"),
        "start": lambda: holding(find("Started", requestId=request["requestId"]), request["initialSnapshot"]["fields"]),
        "snapshots": lambda: holding(find("SnapshotStaged", messageId=request["messageId"]), request["fields"]),
        "files": lambda: [e for e in find("FileAttached") if e.body["file"]["text"] == request["text"]],
        "messages": lambda: with_files(
            find("MessageSent", messageId=request["messageId"], text=request["text"]), request.get("files", [])
        ),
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
    # On the bridge, a read is made afresh for each retry, and a submit's retry stores the release of its outcome.
    repeatable = bridge_checks.READ, bridge_checks.SUBMIT
    envelopes = [(subject, json.loads(m.data)) for subject, chain in history.chains.items() for m in chain]
    for subject, command in repeated((subject, each["command"]) for subject, each in envelopes if each["digest"]):
        if not command.startswith(repeatable):
            yield f"{command} was stored more than once on {subject}"
    for event in history.events:
        if event.type == "Stopped" and event.body["cause"] != "person" and event.live is None:
            yield f"Message {event.sequence} stops a generation of {event.name} that had stopped already"
    for title in repeated(entry["values"]["title"] for entry in entries):
        yield f"{title} was recorded more than once"
    for binding in repeated(ledger.launches):
        yield f"A program was started more than once for {binding}"
    if len(saved := _settings_saved(ledger, history)) > len(_settings(ledger)):
        yield f"{len(_settings(ledger))} changes of the settings were asked for, and {len(saved)} are in the log"


def _forks(ledger, history):
    for subject, chain in history.chains.items():
        version, previous = 0, None
        for message in chain:
            envelope = json.loads(message.data)
            closes_a_gap = envelope["version"] > version + 1 and message.is_tombstone
            if (envelope["version"], envelope["prev"]) != (version + 1, previous) and not closes_a_gap:
                yield f"Message {message.sequence} on {subject} does not follow the one before"
                break
            version, previous = envelope["version"], sha256(message.data)
    for told in ledger.told:
        if "phase" not in (view := told.answer) or view["sessionId"] in history.partial:
            continue
        if gist(view) != history.transcript(view["sessionId"], view["version"]):
            yield f"{told} showed a version {view['version']} that the log does not have"


def _releases(ledger, history):
    for event in history.events:
        if event.type in BY_AGENTS and (event.live is None or event.generation != event.live):
            yield f"Message {event.sequence} has a {event.type} outside its generation"
    yield from _struck_lines(ledger)
    fences = list(_fences(ledger, history))
    for told in ledger.told:
        if told.what not in (*TOOLS, *bridge_checks.ACTIONS) or told.refusal:
            continue
        has_content = told.what in (CONTEXT, RECEIVE, bridge_checks.READ)
        released, scope = _effects(told, history) if has_content else None, _scope(told)
        for fence, covered, sequence, lifted in fences:
            if covered in (None, told.who, scope, scope[0]) and told.answered < lifted:
                if told.sent > fence.answered:
                    yield f"{told} was sent after {fence} had been answered, and succeeded"
                elif released and released[0].sequence > sequence:
                    yield f"{told} got content that was released after {fence} was stored"


def _struck_lines(ledger):
    texts = {told.answer["fileId"]: told.request["text"] for told in ledger.told if "fileId" in told.answer}
    struck = {
        file_id: [texts[file_id].split("\n")[number - 1] for number in numbers]
        for told in ledger.told
        if told.what == "messages"
        for file_id, numbers in told.request.get("struckLines", {}).items()
    }
    for told in ledger.told:
        for file in told.answer.get("files", ()) if told.what == CONTEXT else ():
            if any(line in file["text"] for line in struck.get(file["file_id"], ())):
                yield f"{told} got a line of {file['file_id']} that was struck out"


def _fences(ledger, history):
    """Each answered revocation: whom it covers, its place in the log, and when its undoing was first sent."""
    for told in ledger.told:
        if told.what in ("stop", "end", "revoke") and not told.refusal:
            covered = (told.about, told.request["expectedControlRevision"]) if told.what == "stop" else told.about
            yield told, covered, min((e.sequence for e in _effects(told, history)), default=math.inf), math.inf
        elif told.what == "disconnect" and not told.refusal:
            allowed = (each.began for each in ledger.told if (each.what, each.about) == ("allow", told.about))
            stored = min((e.sequence for e in _effects(told, history)), default=math.inf)
            yield told, told.about, stored, min(allowed, default=math.inf)
    changes, saved = _settings(ledger), _settings_saved(ledger, history)
    for number, told in enumerate(changes):
        if not told.request["assistance"]:
            lifted = changes[number + 1].began if number + 1 < len(changes) else math.inf
            yield told, None, saved[number].sequence if len(saved) == len(changes) else math.inf, lifted


def _tabs(ledger, history):
    for view in ledger.tabs:
        if view["sessionId"] not in history.partial and gist(view) != history.transcript(view["sessionId"]):
            yield f"The tab of {view['sessionId']} ended with something other than the log's transcript"


def _refusals(ledger, history):
    revocations = {each.about: each.began for each in (*ledger.told, *ledger.unanswered) if each.what == "revoke"}
    removed = {removal.name for removal in ledger.removals}
    # A call that names no binding is for its agent's newest Launch, which may be erased while the call is under way.
    bereft = {told.request.get("model") for told in ledger.told if told.what == "start" and told.about in removed}
    for told in ledger.told:
        is_removed = _scope(told)[0] in removed if told.about else told.who in bereft
        if not told.refusal or (told.refusal in removal_checks.EARNED and is_removed):
            continue
        # A page's answer to a read is the person's request, and is refused when the reading agent's key is revoked.
        agent = told.about if told.what == "state" else told.who
        too_soon = told.refusal == "unauthorized" and told.answered < revocations.get(agent, math.inf)
        if too_soon or told.refusal not in EARNED.get(told.what, ()):
            yield f"{told} was refused with {told.refusal}, for no reason"
        elif told.what in bridge_checks.ACTIONS:
            # An action may be refused while it waits for the page, when it has been stored already.
            continue
        elif told.attempts == 1 and _effects(told, history) and not _is_asked_again(told, ledger):
            yield f"{told} was refused with {told.refusal}, and is in the log"


def _is_asked_again(told, ledger):
    same = told.what, told.about, told.request
    return any(other is not told and (other.what, other.about, other.request) == same for other in ledger.told)


def _settings(ledger):
    """One operator makes them, one after another, and each reverses the last."""
    return [told for told in ledger.told if told.what == "settings" and not told.refusal]


def _settings_saved(ledger, history):
    """Those of this stretch, which come after the version that its first change names."""
    first = next((told.request["expectedVersion"] for told in _settings(ledger)), math.inf)
    return [event for event in history.find("main", "SettingsSaved") if event.version > first]


def _scope(told):
    """The session or agent, and for an agent's call its generation."""
    if told.what not in TOOLS:
        return told.about or told.answer.get("sessionId"), None
    session_id, _, generation = (told.about or told.answer.get("binding", "-0")).rpartition("-")
    return session_id, int(generation)
