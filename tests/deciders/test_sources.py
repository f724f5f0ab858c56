"""A source must quote a message from the person that this generation was given."""

import msgspec
import pytest

from codraft_contracts import tools as t
from codraft_contracts.values import Operation, Source
from deciders.scenario import launched, send, start
from support.api import new_id

LETTER = "Please send the Q3\u00a0report\n  to Hauptstraße 5."


def propose(session, *operations):
    session.agent(
        t.ProposePatch, consumption_receipt_id=session.receipt, patch_id=new_id(), operations=list(operations)
    )
    return bool(session.appended)


def quoting(quote, field="title", **more):
    return Operation("set", [field], "A value", source=Source(quote, **more))


@pytest.mark.parametrize("quote", [LETTER, "q3 REPORT to", " Q3report ", "HAUPTSTRASSE 5"])
def test_a_quote_is_stored_as_given_and_found_whatever_its_white_space_and_case(quote):
    (session := launched()).turn("m1", LETTER)
    operations = [quoting(quote), Operation("remove", ["summary"], suggest=True)]
    assert propose(session, *operations)
    assert session.view.patches[0].operations == operations


@pytest.mark.parametrize(
    "operation",
    [
        quoting("the Q4 report"),
        quoting(""),
        quoting(" \n\u00a0"),
        quoting("A draft's own words"),
        quoting("Q3 report", file_id="file-1"),
        quoting("Q3 report", page=1),
    ],
)
def test_any_other_source_refuses_the_patch(operation):
    (session := launched()).turn("m1", LETTER, {"summary": "A draft's own words"})
    assert not propose(session, operation, quoting("Q3 report", "project"))
    assert (session.refusal.code, list(session.refusal.errors_by_field)) == ("invalid_patch", ["title"])


def test_the_refusal_names_every_bad_field_and_repeats_no_quote():
    (session := launched()).turn("m1", LETTER)
    assert not propose(session, quoting("MARKER"), quoting("MARKER", "summary"), Operation("set", ["urgency"], "no"))
    assert set(session.refusal.errors_by_field) == {"title", "summary", "urgency"}
    assert b"marker" not in msgspec.json.encode(session.refusal).lower()


def test_an_earlier_turn_may_be_quoted_but_not_a_reply_a_waiting_message_or_two_messages_as_one():
    (session := launched()).turn("m1", "First words")
    session.agent(t.Send, reply_id="r1", text="My own words")
    session.agent(t.Ack, message_id="m1")
    assert [message["text"] for message in session.turn("m2", "Second words")["history"]] == [
        "First words",
        "My own words",
    ]
    session.say("m3", "Waiting words")
    assert propose(session, quoting("First words"), quoting("Second words", "summary"))
    for quote in ("My own words", "Waiting words", "words Second", "words First"):
        assert not propose(session, quoting(quote))


def test_a_polled_answer_may_be_quoted():
    session = launched()
    session.agent(t.Ask, question_id="q1", question="Which?", response_type="choice", choices=["Finance", "Legal"])
    session.when(send("m1", "Finance", in_reply_to="q1"))
    assert not propose(session, quoting("Finance"))
    session.agent(t.Poll, question_id="q1")
    assert propose(session, quoting("Finance"))
    assert not propose(session, quoting("Legal"))


@pytest.mark.parametrize("share_history", [True, False])
def test_an_earlier_generations_message_may_be_quoted_only_if_it_came_in_the_history(share_history):
    (session := launched()).turn("m1", LETTER)
    session.when(start(1, share_history=share_history))
    session.context()
    assert propose(session, quoting("Q3 report")) is share_history
