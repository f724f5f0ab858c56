"""The checker passes an honest history, and names each way of spoiling it."""

import asyncio
import subprocess
import sys
import time

import pytest

from chaos.checker import CONTEXT, SEND, compare
from chaos.history import hash_of
from support.chaos_story import AGENT, HELLO, SESSION, SETTINGS, SHOWN, Story, refused, view

FILE = {"name": "notes.txt", "text": "Keep this\nStrike this"}


@pytest.fixture
def story():
    return Story()


def test_an_honest_history_passes(story):
    story.opt_out()
    story.tell(CONTEXT, "s-1", {}, refused("assistance_off"))
    story.allow(True)
    story.release_message()
    story.receive()
    story.stop()
    story.revoke()
    story.tell(CONTEXT, "s-1", {}, refused("unauthorized"))
    story.record("1")
    story.submit()
    story.end()
    story.ledger.tabs.append(view(7, "ended", HELLO))
    assert story.found() == set()


@pytest.mark.parametrize(
    "acknowledge",
    [
        lambda story: story.tell("messages", "s", {"messageId": "other", "text": "Hello"}, {}),
        lambda story: story.tell("messages", "s", {"messageId": "m", "text": "Other words"}, {}),
        lambda story: story.tell(SEND, "s-1", {"reply_id": "a", "text": "Hi"}, {}),
        lambda story: story.tell("stop", "s", {"expectedControlRevision": 1}, {}),
        lambda story: story.tell("revoke", "helper", {}, {}),
        lambda story: story.tell("settings", None, {"assistance": False}, {}),
        Story.receive,
        Story.submit,
    ],
    ids=["message", "its text", "reply", "stop", "revocation", "opt-out", "release", "record"],
)
def test_what_was_acknowledged_and_is_not_stored_is_lost(story, acknowledge):
    acknowledge(story)
    assert story.found() == {"lost"}


@pytest.mark.parametrize(
    "effect",
    [
        lambda story: story.store(SESSION, "MessageSent", **HELLO | {"messageId": "n"}),
        lambda story: story.store(SESSION, "Replied", command="Send:1:a", digest="d", messageId="a", text="Hi"),
        lambda story: story.store(SESSION, "Stopped", cause="driver"),
        lambda story: story.record(str(len(story.records))),
        lambda story: story.ledger.launches.append("s-1"),
    ],
    ids=["message", "command", "driver's exit", "record", "program"],
)
def test_an_effect_may_happen_once_and_not_twice(story, effect):
    effect(story)
    assert story.found() == set()
    effect(story)
    assert story.found() == {"twice"}


def test_a_late_copy_of_a_change_of_settings_is_an_effect_twice(story):
    story.opt_out()
    story.store(SETTINGS, "SettingsSaved")
    assert story.found() == {"twice"}


def test_two_messages_after_the_same_one_are_a_fork(story):
    story.store(SESSION, "Ended", after=-2)
    assert "fork" in story.found()


def test_a_rewritten_message_is_a_fork(story):
    story.log[2] = story.log[2]._replace(data=story.log[2].data + b" ")
    assert story.found() == {"fork"}


def test_an_answer_from_another_history_is_a_fork(story):
    story.tell("execution", "s", {}, view(4, "active", HELLO | {"text": "Goodbye"}))
    assert story.found() == {"fork"}


def test_nodes_that_differ_are_a_fork(story):
    assert compare({"a": story.log, "b": list(story.log)}) == []
    assert compare({"a": story.log, "b": story.log, "c": story.log[:-1]}) == [
        ("fork", "a and c differ from sequence 6")
    ]


def test_a_message_that_was_stored_between_two_readings_is_no_fork(story):
    assert compare({"a": story.log[:-1], "b": story.log}) == []
    assert compare({"a": story.log[1:-1], "b": story.log}) == [("fork", "a and b differ from sequence 1")]


@pytest.mark.parametrize("fence", [Story.stop, Story.end, Story.revoke, Story.opt_out])
def test_a_call_that_succeeds_after_an_answered_fence_is_a_release(story, fence):
    fence(story)
    story.tell(CONTEXT, "s-1", {}, SHOWN, sent=0)
    assert story.found() == set()
    story.tell(CONTEXT, "s-1", {}, SHOWN)
    assert story.found() == {"release"}


@pytest.mark.parametrize("fence", [Story.revoke, Story.opt_out])
def test_a_release_that_raced_a_fence_may_be_on_record_but_not_handed_over(story, fence):
    fence(story)
    story.release_message()
    assert story.found() == set()
    story.receive(sent=0)
    assert story.found() == {"release"}


def test_a_release_on_record_after_a_stop_needs_no_witness(story):
    story.stop()
    story.release_message()
    assert story.found() == {"release"}


@pytest.mark.parametrize("seen", [view(4, "active"), view(4, "active", HELLO, HELLO), view(3, "active")])
def test_a_tab_that_missed_or_repeated_something(story, seen):
    story.ledger.tabs.append(seen)
    assert story.found() == {"tab"}


@pytest.mark.parametrize(
    ("what", "about", "code"), [("execution", "s", "session_not_found"), (CONTEXT, "s-1", "unauthorized")]
)
def test_a_refusal_that_denies_what_was_acknowledged(story, what, about, code):
    story.tell(what, about, {}, refused(code))
    assert story.found() == {"refusal"}


@pytest.mark.parametrize(("is_sent_first", "found"), [(True, set()), (False, {"refusal"})])
async def test_a_revocation_that_a_cut_left_unanswered_explains_only_later_refusals(story, is_sent_first, found):
    sent, before = asyncio.Event(), time.monotonic()

    async def never_answered():
        sent.set()
        await asyncio.Future()

    revoking = asyncio.create_task(story.ledger.ask("revoke", "operator", "helper", {}, never_answered))
    await sent.wait()
    revoking.cancel()
    await asyncio.wait([revoking])
    story.store(AGENT, "KeyRevoked")
    story.tell(CONTEXT, "s-1", {}, refused("unauthorized"), answered=time.monotonic() if is_sent_first else before - 1)
    assert story.found() == found


@pytest.mark.parametrize(("agent", "found"), [("helper", set()), ("another", {"refusal"})])
def test_a_revocation_explains_the_refusal_of_a_pages_answer_to_that_agent_only(story, agent, found):
    story.revoke()
    story.tell("state", agent, {"ok": True, "fields": {}}, refused("unauthorized"), who="person")
    assert story.found() == found


def test_a_refusal_of_what_was_stored_all_the_same(story):
    story.store(SESSION, "MessageSent", messageId="n", text="Hi")
    story.tell("messages", "s", {"messageId": "n", "text": "Hi"}, refused("not_active"))
    assert story.found() == {"refusal"}


def attach(story, file_id="f"):
    story.store(SESSION, "FileAttached", fileId=file_id, file=FILE)
    story.tell("files", "s", {"text": FILE["text"]}, {"fileId": file_id})


def send_file(story, *, stored):
    story.store(SESSION, "MessageSent", messageId="n", text="Hi", files=[{"fileId": each} for each in stored])
    story.tell("messages", "s", {"messageId": "n", "text": "Hi", "files": ["f"], "struckLines": {"f": [2]}}, {})


def give_file(story, *, released, given):
    release = {"releaseId": "file-1", "kind": "file", "turnId": "n", "detail": {"fileId": "f"}}
    story.store(SESSION, "Released", generation=1, hash=hash_of(released), **release)
    story.tell(CONTEXT, "s-1", {"message_id": "n"}, SHOWN | {"files": [{"file_id": "f", "text": given}]})


def test_a_file_is_stored_once_even_under_another_id(story):
    attach(story)
    assert story.found() == set()
    attach(story, "g")
    assert story.found() == {"twice"}


def test_an_upload_that_is_not_stored_is_lost(story):
    story.tell("files", "s", {"text": FILE["text"]}, {"fileId": "f"})
    assert story.found() == {"lost"}


def test_a_message_that_is_stored_without_its_file_is_lost(story):
    attach(story)
    send_file(story, stored=[])
    assert story.found() == {"lost"}


@pytest.mark.parametrize(
    ("released", "given", "found"),
    [("Keep this", "Keep this", set()), ("Other", "Keep this", {"lost"}), (FILE["text"], FILE["text"], {"release"})],
    ids=["honest", "with no release of that text", "with a struck line"],
)
def test_a_file_that_an_agent_is_given(story, released, given, found):
    attach(story)
    send_file(story, stored=["f"])
    give_file(story, released=released, given=given)
    assert story.found() == found


def test_the_checker_and_its_reader_import_nothing_of_the_product(pytestconfig):
    script = "import sys, chaos.checker, chaos.stored; print([name for name in sys.modules if 'codraft' in name])"
    tools = pytestconfig.rootpath / "tools"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tools, text=True) == "[]\n"
