"""What a later Launch is given of the transcript, and what the record says that it may carry."""

import pytest

from codraft_contracts import tools as t
from codraft_contracts.forms.form import compile_form
from codraft_contracts.values import Operation
from deciders.scenario import launched, select, send, stage, start

BOTH, TITLE = ["title", "summary"], ["title"]


def quoted_summary():
    """The first model has been given Summary, and has quoted it."""
    session = launched({"title": "Report", "summary": "Private"}, shared_fields=BOTH)
    session.agent(t.Send, reply_id="quote", text="It says Private.")
    return session


def relaunch(session, shared, **options):
    """The texts in the new generation's history, and what its release may carry."""
    revision, model = session.state.control_revision, session.state.execution.model
    session.when(start(revision, {"title": "Report"}, model=model, shared_fields=shared, **options))
    texts = [message["text"] for message in session.context()["history"]]
    return texts, [name for release in session.appended for name in release.may_carry]


@pytest.mark.parametrize("options", [{}, {"share_history": False}])
def test_history_from_a_wider_consent_is_held_back(options):
    session = quoted_summary()
    session.when(select(1))
    assert relaunch(session, TITLE, **options) == ([], [])


def test_history_from_a_wider_consent_goes_when_asked_for_outright_and_is_on_record():
    session = quoted_summary()
    assert relaunch(session, TITLE, share_history=True) == (["It says Private."], ["summary"])
    assert session.state.launch.started.history_may_carry == ("summary",)


def test_a_field_that_is_still_ticked_but_gone_from_the_form_is_on_record_too():
    assert relaunch(quoted_summary(), BOTH) == (["It says Private."], ["summary"])


def test_only_the_wider_part_is_held_back():
    session = quoted_summary()
    relaunch(session, TITLE)
    session.agent(t.Send, reply_id="hello", text="Hello.")
    assert session.view.history_consents == [["summary", "title"], ["title"]]
    assert relaunch(session, TITLE) == (["Hello."], [])


def test_a_model_that_was_given_wider_history_writes_wider_history():
    session = quoted_summary()
    relaunch(session, TITLE, share_history=True)
    session.agent(t.Send, reply_id="again", text="The other said Private.")
    assert relaunch(session, TITLE) == ([], [])


def test_a_message_that_was_sent_despite_a_warning_is_on_record_and_makes_wider_history():
    session = launched(shared_fields=TITLE)
    session.when(stage("m1"))
    session.when(send("m1", "It is Private", may_carry=["summary"]))
    session.agent(t.Receive)
    assert [release.may_carry for release in session.appended] == [("summary",)]
    assert relaunch(session, TITLE) == ([], [])
    assert relaunch(session, TITLE, share_history=True) == (["It is Private"], ["summary"])


def test_a_message_may_carry_only_fields_of_the_form():
    session = launched()
    session.when(stage("m1"))
    assert session.when(send("m1", may_carry=["sumary"])) == "invalid_request"


def told_and_patched(shared):
    """Summary is empty. The person says what belongs there, and the model proposes it."""
    session = launched(shared_fields=shared)
    session.turn("m1", "It is Private")
    session.propose(summary="Private")
    return session


def test_a_patch_to_an_unticked_field_makes_wider_history():
    session = told_and_patched(TITLE)
    assert session.view.history_consents == [["summary", "title"]]
    assert relaunch(session, TITLE) == ([], [])
    assert relaunch(session, TITLE, share_history=True) == (["It is Private"], ["summary"])
    session.agent(t.Send, reply_id="again", text="You said Private.")
    assert relaunch(session, TITLE) == ([], [])


def test_a_patched_value_that_is_in_no_snapshot_is_on_record_though_its_field_is_ticked():
    assert relaunch(told_and_patched(BOTH), BOTH) == (["It is Private"], ["summary"])


TEXT = {"type": "string"}
NESTED = {
    "address": {"type": "object", "properties": {"city": TEXT, "zip": TEXT}},
    "people": {"type": "array", "items": {"type": "object", "properties": {"name": TEXT, "ssn": TEXT}}},
    "extras": {"type": "object"},
}


@pytest.mark.parametrize(
    ("operation", "known"),
    [
        (Operation("set", ["address"], {"city": "Bonn"}), ["address.city"]),
        (Operation("set", ["people"], [{"name": "Ann", "ssn": ""}]), ["people"]),
        (Operation("set", ["people"], [{"name": "Ann"}, {"ssn": "1"}]), ["people", "people.*.ssn"]),
        (Operation("set", ["people", 0, "ssn"], "1"), ["people", "people.*.ssn"]),
        (Operation("set", ["extras"], {"deep": [{"ratio": 0}]}), ["extras"]),
        (Operation("remove", ["address", "city"]), []),
    ],
)
def test_a_patch_counts_for_each_tick_that_its_values_would_need(operation, known):
    session = launched(form=compile_form({"type": "object", "properties": NESTED}, "form"), shared_fields=[])
    session.agent(t.ProposePatch, consumption_receipt_id=session.receipt, patch_id="p1", operations=[operation])
    assert (len(session.appended), session.view.history_consents) == (1, [known])
