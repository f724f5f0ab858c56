"""The checker's rules for erasing and retiring: the content is gone, and an erasure keeps every release."""

import json
import math
from collections import Counter, defaultdict

# What a person or an agent may be told of a session that is being removed.
EARNED = {"session_not_found", "stale_binding", "unauthorized"}


def check(ledger, log, records):
    chains, everything = defaultdict(list), b"\n".join(message.data for message in (*log, *records))
    for message in log:
        chains[message.subject].append(message)
    removals = [*ledger.earlier, *ledger.removals]
    for subject in chains.keys() - {removal.subject for removal in removals}:
        # The claims on a submit's request ids go with their attachment.
        if chains[subject][-1].is_tombstone and "submit" not in subject.split("."):
            yield f"{subject} has a tombstone that nobody asked for"
    answers = [(told, json.dumps(told.answer)) for told in ledger.told]
    for removal in removals:
        if removal.answered < math.inf and removal.marker.encode() in everything:
            yield f"The streams still have content of {removal.subject}"
        for told, answer in answers:
            if told.sent > removal.answered and removal.marker in answer:
                yield f"{told} showed content of {removal.subject} after its removal had been answered"
    for removal in ledger.removals:
        if removal.answered < math.inf:
            yield from _check_one(removal, ledger, chains[removal.subject])


def _check_one(removal, ledger, chain):
    yield from (f"{path} still had content of {removal.subject} at the answer" for path in removal.files)
    shown = [told for told in ledger.told if removal.name in (told.about or "") and not told.refusal]
    if not chain or not all(message.is_tombstone for message in chain):
        yield f"{removal.subject} does not consist of tombstones"
    elif removal.action == "retire":
        if [message.events[0]["type"] for message in chain] != ["Retired"]:
            yield f"{removal.subject} was retired, and has more than its one tombstone"
    elif missing := _releases(removal.before) - (kept := kept_releases(chain)):
        yield f"The erasure of {removal.subject} does not keep the releases {list(missing)}"
    else:
        # A live session may have had more releases between the harness's reading and its erasure.
        contexts = {told.answer.get("consumption_receipt_id") for told in shown} - {None}
        if len(contexts) > sum(count for (_, kind, *_), count in kept.items() if kind == "context"):
            yield f"The erasure of {removal.subject} keeps fewer contexts than the {len(contexts)} that were given"


def check_audit(log, removals, disclosures):
    """`disclosures` are the rows of `audit disclosures`, which must have each release that an erasure keeps."""
    listed, kept = Counter(row["session"] for row in disclosures if row["erased"]), Counter()
    for message in log:
        kept[message.subject.rpartition(".")[2]] += kept_releases([message]).total()
    for name, count in kept.items():
        if listed[name] != count:
            yield f"The erasure of {name} keeps {count} releases, and the audit lists {listed[name]}"
    printed = json.dumps(disclosures)
    for removal in removals:
        if removal.answered < math.inf and removal.marker in printed:
            yield f"The audit shows content of {removal.subject}"


def kept_releases(chain):
    rows = (row for message in chain for event in message.events for row in event.get("kept", ()))
    return Counter(_gist(row["version"], row) for row in rows if row["kept"] == "release")


def _releases(chain):
    events = ((json.loads(message.data)["version"], event) for message in chain for event in message.events)
    return Counter(_gist(version, event) for version, event in events if event["type"] == "Released")


def _gist(version, release):
    return version, release["kind"], release["recipient"]["model"], tuple(release.get("fields", ()))
