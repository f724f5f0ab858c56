"""A walkthrough: its mode, its place in its session, the person's Yes, and Disconnect."""

import pytest
from msgspec.structs import replace

from codraft_contracts import events as e
from codraft_contracts import limits
from codraft_contracts import tools as t
from codraft_contracts.values import Source
from deciders.bridge_scenario import BOOKING, HOSTED, OK, start_hosted, walkthrough
from deciders.scenario import ADA, IDLE, TASK, given, launched, prepared, send, stage, start, started, stop

MODES = [(BOOKING, HOSTED, "walkthrough"), (BOOKING, ADA, "patches"), (TASK, HOSTED, "patches"), (TASK, ADA, "patches")]
QUESTION = "Shall I submit the form as it stands (“Book”)?"


def opened(form, execution):
    return replace(prepared(form), execution=execution)


@pytest.mark.parametrize(("form", "execution", "mode"), MODES)
def test_a_launch_states_the_mode_that_the_view_showed_before_it(form, execution, mode):
    session = given(opened(form, execution), form=form)
    assert session.view.mode == mode
    (event,) = session.when(start_hosted(0) if execution == HOSTED else start(0))
    assert event.mode == session.view.mode == mode


@pytest.mark.parametrize(("form", "execution", "mode"), MODES)
def test_a_launch_of_format_1_has_the_mode_that_it_ran_under(form, execution, mode):
    session = given(opened(form, execution), replace(started(1), execution=execution, mode=None), form=form)
    assert session.view.mode == mode


def test_the_stated_mode_holds_whatever_the_form_would_give():
    session = given(opened(BOOKING, HOSTED), replace(started(1), execution=HOSTED, mode="patches"), form=BOOKING)
    assert session.view.mode == "patches"


def test_a_walkthrough_cannot_propose_a_patch():
    assert walkthrough().propose(guest="Ada") == "forbidden"


def test_a_launch_for_patches_cannot_use_the_bridge():
    assert walkthrough(TASK).do("form_open") == "forbidden"


def test_a_walkthrough_reads_only_the_fields_ticked_at_its_launch():
    assert walkthrough(shared_fields=["guest"]).read({"seats": 2}) == "invalid_snapshot"


def test_a_set_counts_the_conversations_releases_and_a_reply_counts_the_bridges():
    session = walkthrough()
    session.turn("m1")
    session.set()
    assert session.request.provenance == e.Provenance(HOSTED, generation=1, turn_id="m1", releases=3)
    session.read({})
    session.agent(t.Send, reply_id="r1", text="Done.")
    assert session.appended[0].provenance == e.Provenance(HOSTED, generation=1, turn_id="m1", releases=5)


def test_a_set_may_quote_a_message_only_once_the_agent_has_received_it():
    session = walkthrough()
    session.say("m1", "It is for Ada")
    assert session.set(source=Source("for Ada")) == "invalid_patch"
    session.agent(t.Receive)
    assert session.set(source=Source("for Ada")) == OK


def test_a_stop_refuses_a_read_that_is_under_way():
    session = walkthrough()
    session.do("form_get_state")
    session.when(stop(1))
    assert session.post_state({"guest": "Late"}) == "stale_binding"


def test_a_receipt_is_taken_after_the_next_launch():
    session = walkthrough()
    session.set()
    first = session.attached
    session.launch()
    session.attached = first
    session.post_receipt("undone")
    assert session.attachment.requests[session.request.request_id].receipt.status == "undone"


def test_a_late_receipt_does_not_revive_an_expired_session():
    session = walkthrough()
    session.set()
    session.now += IDLE
    assert session.post_receipt()[0] == e.Expired()
    assert session.view.phase == "expired"


def test_a_full_session_refuses_an_action_and_still_takes_a_disconnect():
    session = walkthrough()
    session.do("form_open")
    full = replace(session.state, version=limits.STORED_MESSAGES_PER_SESSION - 4)
    session.folded = type(session.folded)(session.folded.aggregate, full, full.version)
    assert session.set() == "limit_reached"
    assert session.connect(False) == [e.BridgeDisconnected()]
    assert session.connect(True) == "limit_reached"


# The person's Yes


def test_a_submit_without_a_yes_is_refused_with_what_to_do():
    session = walkthrough()
    assert session.submit() == "confirmation_required"
    assert "conversation_ask" in session.refusal.error
    assert "confirm_submit" in session.refusal.error


@pytest.mark.parametrize(("words", "text"), [("", QUESTION), ("Do you like cats?", f"Do you like cats?\n\n{QUESTION}")])
def test_the_broker_words_the_question(words, text):
    session = walkthrough()
    session.ask(words)
    assert session.view.messages[-1].text == text


def test_only_a_walkthrough_may_ask_to_submit():
    question = {"question_id": "q", "question": "", "response_type": "boolean", "confirm_submit": True}
    assert launched(form=BOOKING).agent(t.Ask, **question) == "forbidden"


def test_the_agent_cannot_word_the_answers():
    question = {"question_id": "q", "question": "", "response_type": "choice", "choices": ["Yes", "Book it"]}
    assert walkthrough().agent(t.Ask, confirm_submit=True, **question) == "invalid_request"


def test_one_yes_allows_one_submit():
    session = walkthrough()
    session.allow_a_submit()
    assert (session.submit(), session.appended) == (None, [session.request])
    assert session.submit() == "confirmation_required"


def test_a_submit_that_the_form_refused_needs_a_new_yes():
    session = walkthrough()
    session.allow_a_submit()
    session.submit()
    session.post_outcome(ok=False, errors_by_field={"guest": "Required."})
    assert session.submit() == "confirmation_required"


@pytest.mark.parametrize(
    "instead",
    [
        pytest.param(lambda s: s.ask(), id="no answer"),
        pytest.param(lambda s: (s.ask(), s.answer("No")), id="No"),
        pytest.param(lambda s: (s.ask(), s.say("m1", "Yes")), id="a message that is no answer"),
        pytest.param(lambda s: (s.ask(QUESTION, confirm_submit=False), s.answer("Yes")), id="another question"),
    ],
)
def test_nothing_else_counts_as_a_yes(instead):
    session = walkthrough()
    instead(session)
    assert session.submit() == "confirmation_required"


def acknowledge_the_yes(session):
    session.agent(t.Receive)
    session.context(session.answer_id)
    session.agent(t.Ack, message_id=session.answer_id)


@pytest.mark.parametrize(
    "then",
    [
        pytest.param(lambda s: s.set(), id="a set"),
        pytest.param(lambda s: s.set(suggest=True), id="a suggestion"),
        pytest.param(lambda s: s.do("form_cancel"), id="a cancel"),
        pytest.param(lambda s: s.ask(), id="asking again"),
        pytest.param(lambda s: s.say("m1", "Wait!"), id="a message"),
        pytest.param(lambda s: (s.connect(False), s.connect(True)), id="a Disconnect"),
        pytest.param(lambda s: s.launch(), id="a new Launch"),
        pytest.param(acknowledge_the_yes, id="the end of its turn"),
    ],
)
def test_a_yes_lapses_after(then):
    session = walkthrough()
    session.allow_a_submit()
    then(session)
    assert session.submit() == "confirmation_required"


@pytest.mark.parametrize(
    "then",
    [
        pytest.param(lambda s: s.read({}), id="a read"),
        pytest.param(lambda s: s.do("form_open"), id="an open"),
        pytest.param(lambda s: s.set("seats", 99), id="a set that is refused"),
        pytest.param(lambda s: s.submit(tab=None), id="a submit that finds no tab"),
        pytest.param(lambda s: s.agent(t.Send, reply_id="r", text="Submitting."), id="a reply"),
    ],
)
def test_a_yes_still_holds_after(then):
    session = walkthrough()
    session.allow_a_submit()
    then(session)
    assert (session.submit(), session.request.action) == (None, "form_submit")


def test_a_set_withdraws_the_question_so_that_no_yes_can_answer_it():
    session = walkthrough()
    session.ask()
    session.set()
    assert session.view.messages[-1].question.status == "superseded"
    assert session.answer("Yes") == "invalid_answer"


def test_an_agent_that_polls_a_withdrawn_question_is_told_to_ask_again_and_may():
    session = walkthrough()
    session.ask()
    session.set()
    assert session.agent(t.Poll, question_id=session.question_id) == "not_found"
    assert session.ask() == {"status": "pending"}


def test_the_next_question_withdraws_the_one_before_a_submit_and_no_other():
    session = walkthrough()
    session.ask()
    assert session.ask("Outside?", confirm_submit=False) == {"status": "pending"}
    assert [message.question.status for message in session.view.messages[-2:]] == ["superseded", "pending"]
    assert session.ask() == "question_pending"


def test_a_set_leaves_any_other_question_open():
    session = walkthrough()
    session.ask("Outside?", confirm_submit=False)
    session.set()
    assert session.view.messages[-1].question.status == "pending"


# Disconnect


@pytest.fixture
def disconnected():
    session = walkthrough()
    session.do("form_open")
    session.say("m1", "Sent before")
    session.connect(False)
    return session


def test_after_disconnect_the_conversation_releases_nothing_not_even_again(disconnected):
    assert {disconnected.context(), disconnected.agent(t.Receive)} == {"disconnected"}


def test_after_disconnect_no_snapshot_or_message_is_taken(disconnected):
    assert {disconnected.when(stage("m2", {"guest": "New"})), disconnected.when(send("m2"))} == {"disconnected"}


def test_the_conversation_goes_on_once_the_agent_is_allowed_again(disconnected):
    disconnected.connect(True)
    assert disconnected.agent(t.Receive)["text"] == "Sent before"


def test_a_disconnect_of_one_generation_leaves_the_next_connected(disconnected):
    first = disconnected.attached
    disconnected.launch()
    assert disconnected.do("form_open") == OK
    disconnected.attached = first
    assert (disconnected.connect(True), disconnected.connect(False)) == ([], [])
