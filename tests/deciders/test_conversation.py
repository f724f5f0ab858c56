"""Turns, replies, questions, patches and receipts."""

import pytest
from msgspec.structs import replace

from codraft_contracts import events as e
from codraft_contracts import limits
from codraft_contracts import tools as t
from deciders.scenario import ADA, given, launched, prepared, receipt, send, snapshot, stage, start, started, stop


def test_a_message_needs_its_own_snapshot_first():
    session = launched()
    session.when(stage("m1"))
    assert session.when(send("m2")) == "snapshot_required"
    assert session.when(send("m1")) == [e.MessageSent(message_id="m1", text="Hello")]


def test_a_staged_snapshot_is_reused_by_a_retry_and_never_enlarged():
    session = launched()
    session.when(stage("m1", {"title": "Then"}))
    assert session.when(stage("m1", {"title": "Then"})) == []
    assert session.when(stage("m1", {"title": "Then", "summary": "Later"})) == "id_conflict"


def test_a_snapshot_may_be_half_typed():
    assert len(launched().when(stage("m1", {"due_date": "2027-0", "title": ""}))) == 1


@pytest.mark.parametrize("field", ["private_notes", "batch_lines", "project"])
def test_a_snapshot_may_not_hold_a_secret_undeclared_or_unticked_field(field):
    session = launched(shared_fields=["title"])
    assert session.when(stage("m1", {field: "MARKER"})) == "invalid_snapshot"
    assert "MARKER" not in repr(session.refusal)
    assert given(prepared()).when(start(0, {field: "MARKER"}, shared_fields=["title"])) == "invalid_snapshot"


def test_a_snapshot_with_the_wrong_hash_is_refused():
    command = stage("m1", {"title": "A"})
    assert launched().when(replace(command, body=replace(command.body, hash="0" * 64))) == "invalid_snapshot"


def test_no_conversation_tool_works_before_the_launch_context_is_consumed():
    session = given(prepared(), started(1))
    outcomes = [
        session.agent(t.Send, reply_id="r", text="Hi"),
        session.agent(t.Ask, question_id="q", question="Urgent?", response_type="boolean"),
        session.agent(t.Poll, question_id="q"),
        session.agent(t.Receive),
        session.agent(t.Ack, message_id="m1"),
    ]
    assert set(outcomes) == {"context_required"}
    session.context()
    assert session.agent(t.Receive) == {"status": "empty"}
    assert session.view.messages == []


def test_a_turn_is_received_and_consumed_before_it_is_patched_or_acknowledged():
    session = launched()
    session.say("m1")
    assert {session.context("m1"), session.agent(t.Ack, message_id="m1")} == {"turn_not_received"}
    session.agent(t.Receive)
    assert {session.propose(), session.agent(t.Ack, message_id="m1")} == {"context_required"}
    session.context("m1")
    assert session.propose() == {"patch_id": "p1", "replayed": False}
    assert session.agent(t.Ack, message_id="m1") == {"acked": True}


def test_receive_repeats_a_turn_until_it_is_acknowledged_and_turns_go_in_order():
    session = launched()
    session.turn("m1")
    session.say("m2")
    assert (session.agent(t.Receive)["message_id"], session.appended) == ("m1", [])
    assert session.agent(t.Ack, message_id="m2") == "out_of_order"
    session.agent(t.Ack, message_id="m1")
    assert (session.agent(t.Ack, message_id="m1"), session.appended) == ({"acked": True}, [])
    assert session.agent(t.Receive)["message_id"] == "m2"


def test_a_repeated_output_is_one_effect_and_a_reused_id_is_a_conflict():
    session = launched()
    outputs = [
        lambda text: session.agent(t.Send, reply_id="x", text=text),
        lambda text: session.agent(t.Ask, question_id="x", question=text, response_type="boolean"),
        lambda text: session.propose("x", title=text),
    ]
    for output in outputs:
        output("One")
        assert (output("One")["replayed"], session.appended) == (True, [])
        assert output("Two") == "id_conflict"
    assert (len(session.view.messages), len(session.view.patches)) == (2, 1)


def test_a_new_generation_may_use_the_old_ones_ids():
    session = launched()
    session.propose("p1", title="Old")
    session.when(start(1))
    session.context()
    assert session.propose("p1", title="New") == {"patch_id": "p1", "replayed": False}
    assert len({patch.patch_id for patch in session.view.patches}) == 2


def test_a_patch_is_bound_to_its_turns_snapshot_and_says_what_its_agent_had_been_given():
    session = launched()
    session.turn("m1", fields={"title": "Base"})
    session.propose()
    (event,), (patch,) = session.appended, session.view.patches
    assert event.provenance == e.Provenance(producer=ADA, generation=1, turn_id="m1", releases=3)
    assert [release.kind for release in session.state.launch.releases.values()] == ["context", "message", "context"]
    assert (patch.base_revision, patch.base_hash) == (1, snapshot({"title": "Base"}).hash)
    assert (patch.identity, patch.form_version, patch.receipt) == (prepared().identity, 1, None)


def test_a_receipt_is_taken_after_a_stop_but_only_about_the_patchs_own_fields():
    session = launched()
    session.propose()
    session.when(stop(1))
    assert session.when(receipt("p1", applied=["anything a host might type"])) == "invalid_request"
    assert session.when(receipt("unknown")) == "not_found"
    session.when(receipt("p1", "pending", applied=[], pending=[["title"]]))
    assert session.view.patches[0].receipt.pending_fields == ["title"]


@pytest.mark.parametrize(
    ("response_type", "choices"),
    [
        ("choice", None),
        ("choice", ["One"]),
        ("choice", ["a", "A "]),
        ("choice", list("abcdefghijklm")),
        ("boolean", ["x"]),
    ],
)
def test_a_question_has_a_few_distinct_choices(response_type, choices):
    arguments = {"question_id": "q", "question": "Which?", "response_type": response_type, "choices": choices}
    assert launched().agent(t.Ask, **arguments) == "invalid_request"


def asked():
    session = launched()
    session.agent(t.Ask, question_id="q", question="Urgent?", response_type="boolean")
    return session


def test_one_question_at_a_time():
    assert asked().agent(t.Ask, question_id="q2", question="Sure?", response_type="boolean") == "question_pending"


def test_only_one_of_its_choices_in_reply_answers_a_question():
    session = asked()
    session.say("m1", "Yes")
    assert session.when(send("m2", "Perhaps", in_reply_to="q")) == "invalid_answer"
    assert session.agent(t.Poll, question_id="q") == {"status": "pending"}


def test_a_polled_answer_is_recorded_and_does_not_come_again_as_a_message():
    session = asked()
    session.say("m1", "Hello")
    session.when(send("m2", " TRUE ", in_reply_to="q"))
    assert session.agent(t.Poll, question_id="q") == {"status": "answered", "answer": True, "message_id": "m2"}
    assert [event.kind for event in session.appended] == ["answer"]
    assert session.state.launch.queue == ("m1",)


def test_a_question_is_answered_once():
    session = asked()
    session.when(send("m1", "Yes", in_reply_to="q"))
    assert session.when(send("m2", "No", in_reply_to="q")) == "invalid_answer"


def test_an_answer_that_nobody_polls_for_comes_as_a_message():
    session = launched()
    session.agent(t.Ask, question_id="q", question="Which?", response_type="choice", choices=["Low", "High"])
    session.when(send("m1", "high", in_reply_to="q"))
    assert session.agent(t.Receive) == {"status": "message", "message_id": "m1", "text": "High", "in_reply_to": "q"}


def test_the_person_is_shown_as_waiting_until_each_turn_has_its_reply():
    session = launched()
    waiting = [session.view.awaiting_agent]
    for step in (lambda: session.agent(t.Send, reply_id="r1", text="Hi"), lambda: session.turn("m1"), session.propose):
        step()
        waiting.append(session.view.awaiting_agent)
    session.agent(t.Send, reply_id="r2", text="Done")
    assert [*waiting, session.view.awaiting_agent] == [True, False, True, True, False]


def test_a_turn_takes_eight_patches():
    session = launched()
    outcomes = [session.propose(f"p{number}") for number in range(limits.PATCHES_PER_TURN + 1)]
    assert outcomes.index("limit_reached") == 8


def test_a_launch_takes_two_hundred_turns():
    session = launched()
    for number in range(limits.TURNS_PER_LAUNCH):
        session.say(f"m{number}")
    assert session.when(stage("more")) == "limit_reached"
    session.when(start(1))
    session.say("more")


def test_a_field_that_was_unticked_since_the_launch_is_refused_and_described_as_not_shared():
    session = launched(shared_fields=["title", "summary"])
    assert session.when(stage("m1", {"summary": "Private"}, unticked=["summary"])) == "invalid_snapshot"
    session.when(stage("m1", {"title": "Report"}, unticked=["summary"]))
    session.when(send("m1"))
    session.agent(t.Receive)
    fields = session.context("m1")["form"]["fields"]
    assert [field["path"] for field in fields if field.get("shared", True)] == [["title"]]
