"""The checker passes an honest erasure or retirement, and names each way of spoiling one."""

import pytest

from chaos.checker import CONTEXT
from chaos.ledger import Removal
from chaos.removal_checks import check_audit
from support.chaos_story import AGENT, RECIPIENT, SESSION, SHOWN, Story, refused

MARKER = "Hello"
KEPT = {"kept": "release", "version": 3, "kind": "context", "recipient": RECIPIENT, "fields": ["title"]}
LISTED = {"session": "s", "erased": True}


def remove(story, action="erase", *, tombstone=None, kept=(KEPT,), left=0):
    """`left` is how many of the session's oldest messages are not overwritten."""
    before = [message for message in story.log if message.subject == SESSION]
    story.store(SESSION, tombstone or {"erase": "Erased", "retire": "Retired"}[action], kept=kept)
    story.log[:] = [message for message in story.log if message not in before[left:]]
    story.ledger.removals.append(Removal(action, "route", SESSION, MARKER, before=before, answered=story.now()))
    return story.ledger.removals[-1]


def said(story):
    [(kind, detail)] = story.violations()
    assert kind == "erasure"
    return detail


@pytest.fixture
def story():
    return Story()


@pytest.mark.parametrize(("action", "kept"), [("erase", [KEPT]), ("retire", [])])
def test_an_honest_removal_passes(story, action, kept):
    remove(story, action, kept=kept)
    story.tell("view", "s", {}, refused("session_not_found"))
    assert story.found() == set()


@pytest.mark.parametrize(("who", "found"), [("helper", set()), ("other", {"refusal"})])
def test_only_the_agent_of_an_erased_session_may_be_told_that_its_newest_is_gone(story, who, found):
    remove(story)
    story.tell(CONTEXT, None, {}, refused("session_not_found"), who=who)
    assert story.found() == found


def test_a_message_that_was_not_overwritten(story):
    remove(story, left=1)
    assert "does not consist of tombstones" in said(story)


def test_content_that_is_stored_on_another_subject(story):
    remove(story)
    story.store(AGENT, "Noted", note=MARKER)
    assert "The streams still have content" in said(story)


def test_content_that_a_cut_brought_back(story):
    story.ledger.earlier.append(Removal("erase", "route", SESSION, MARKER, answered=story.now()))
    assert "The streams still have content" in said(story)


def test_content_that_was_in_a_file_at_the_answer(story):
    remove(story).files.append("1.blk")
    assert "1.blk still had content" in said(story)


def test_content_in_any_answer_afterwards(story):
    remove(story)
    story.tell("replay", None, {}, {"steps": [MARKER]}, sent=0)
    assert story.found() == set()
    story.tell("replay", None, {}, {"steps": [MARKER]})
    assert "showed content" in said(story)


@pytest.mark.parametrize("kept", [[], [KEPT | {"fields": []}], [KEPT | {"recipient": {"model": "other"}}]])
def test_an_erasure_that_drops_or_alters_a_release(story, kept):
    remove(story, kept=kept)
    assert "does not keep the releases" in said(story)


def test_an_erasure_that_drops_a_release_which_only_the_agent_saw(story):
    story.store(SESSION, "Released", generation=1, releaseId="context-2")
    story.tell(CONTEXT, "s-1", {}, SHOWN | {"consumption_receipt_id": "context-2"})
    remove(story).before.pop()
    assert "keeps fewer contexts than the 2" in said(story)


def test_a_retirement_that_keeps_releases(story):
    remove(story, "retire", tombstone="Erased")
    assert "more than its one tombstone" in said(story)


def test_a_tombstone_that_nobody_asked_for(story):
    story.store(SESSION, "Retired")
    assert "nobody asked for" in said(story)


@pytest.mark.parametrize(
    ("rows", "found"),
    [
        ([LISTED], []),
        ([], ["The erasure of s keeps 1 releases, and the audit lists 0"]),
        ([LISTED | {"erased": False}], ["The erasure of s keeps 1 releases, and the audit lists 0"]),
        ([LISTED | {"file": MARKER}], [f"The audit shows content of {SESSION}"]),
    ],
    ids=["honest", "missing", "not marked", "with content"],
)
def test_the_audit_lists_each_kept_release_and_no_content(story, rows, found):
    removal = remove(story)
    assert list(check_audit(story.log, [removal], rows)) == found
