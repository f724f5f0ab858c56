"""A command's digest leaves out defaults, and a command that format 1 stored is still known when it comes again."""

import json

import msgspec
import pytest
from msgspec.structs import replace

from codraft_broker.log.digests import digest, format_1_digest
from codraft_broker.session import stamps
from codraft_contracts import bodies
from codraft_contracts import tools as t
from codraft_contracts.values import Operation, Source
from deciders.scenario import AGENT
from operations import format_1

STORED = [line for line in map(json.loads, format_1.EXPORT.read_bytes().splitlines()) if "envelope" in line]


def first(event_type):
    """The first such event of format 1, with its envelope and its subject's name."""
    return next(
        (event, line["envelope"], line["subject"].rpartition(".")[2])
        for line in STORED
        for event in line["envelope"]["events"]
        if event["type"] == event_type
    )


def is_retry(call, envelope):
    stamp = stamps.of_agent(call, int(envelope["command"].split(":")[1]), AGENT)
    return stamp.command == envelope["command"] and stamp.has_digest(envelope["digest"])


def test_a_field_that_a_later_release_adds_changes_no_digest_until_it_is_used():
    class LaterMessage(bodies.SendMessage):
        files: list[str] = msgspec.field(default_factory=list)
        page: int | bool = 0

    known = digest(bodies.SendMessage("m1", "Hello"))
    assert digest(LaterMessage("m1", "Hello")) == digest({"messageId": "m1", "text": "Hello"}) == known
    assert known not in (
        digest(LaterMessage("m1", "Hello", files=["f"])),
        digest(LaterMessage("m1", "Hello", page=False)),
    )
    assert digest(bodies.SendMessage("m1", "Hello", "q1")) != known


@pytest.mark.parametrize("change", [{"suggest": True}, {"source": Source("Zoë")}, {"value": None}])
def test_a_patch_of_format_1_is_the_same_patch_unless_it_is_changed(change):
    event, envelope, session = first("PatchProposed")
    given = [e for line in STORED if session in line["subject"] for e in line["envelope"]["events"]]
    turn = event["provenance"]["turnId"]
    receipt = next(e["releaseId"] for e in given if e.get("kind") == "context" and e["turnId"] == turn)
    binding = f"{session}-{event['provenance']['generation']}"
    one, *others = msgspec.convert(event["operations"], list[Operation])

    assert is_retry(t.ProposePatch(binding, receipt, "patch-1", [one, *others]), envelope)
    assert not is_retry(t.ProposePatch(binding, receipt, "patch-1", [replace(one, **change), *others]), envelope)


def test_a_question_of_format_1_is_the_same_question():
    event, envelope, session = first("Asked")
    call = t.Ask(f"{session}-{event['provenance']['generation']}", "question-1", event["text"], "boolean")
    assert digest(call) != format_1_digest(call)
    assert is_retry(call, envelope)
    assert not is_retry(replace(call, question="Another?"), envelope)
