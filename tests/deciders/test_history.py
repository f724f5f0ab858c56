"""What a later Launch is given of the transcript, and what the record says that it may carry."""

import pytest

from codraft_contracts import tools as t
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
