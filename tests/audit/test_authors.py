"""`verify` checks who wrote each event, and whose key it rests on. Each breach here is resealed."""

import pytest

from audit import clinic
from audit.logs import Forgery
from audit.test_content import FIRST, SECOND, error_in

BOB = {"kind": "person", "name": "bob"}


def agent(name):
    return {"kind": "agent", "name": name}


async def test_a_bridge_key_attaches_only_to_its_owners_pages(log):
    forgery = Forgery(log)
    event, _, position = forgery.find("BridgeAttached")
    event["user"] = "bob"
    assert "another user's pages" in await error_in(forgery, position)


async def test_an_attachment_cannot_escape_its_key_by_naming_another_provider(log):
    forgery = Forgery(log)
    event, _, position = forgery.find("BridgeAttached")
    event["recipient"]["provider"] = "hosted"
    assert "not issued for it" in await error_in(forgery, position)


async def test_a_launch_must_carry_the_key_of_the_agent_that_it_names(log):
    forgery = Forgery(log)
    event, _, position = forgery.find("Started", execution=SECOND)
    event["keyHash"] = forgery.find("Started", execution=FIRST)[0]["keyHash"]
    assert "not issued for it" in await error_in(forgery, position)


@pytest.mark.parametrize("actor", [agent("third"), {"kind": "person", "name": "zoe"}])
@pytest.mark.parametrize(
    ("type", "having"),
    [
        ("Released", {"kind": "context"}),
        ("Released", {"kind": "bridge_state"}),
        ("Released", {"recipient": {"provider": "hosted", "model": "model"}}),
        ("Replied", {}),
        ("PatchProposed", {}),
    ],
)
async def test_only_the_agent_that_holds_the_consent_takes_a_release_or_gives_an_output(log, type, having, actor):
    forgery = Forgery(log)
    _, envelope, position = forgery.find(type, **having)
    envelope["actor"] = actor
    assert "does not hold the live consent" in await error_in(forgery, position)


@pytest.mark.parametrize("actor", [BOB, agent("first")])
@pytest.mark.parametrize("type", ["SnapshotStaged", "MessageSent"])
async def test_a_snapshot_and_a_message_come_from_the_sessions_user(log, type, actor):
    forgery = Forgery(log)
    _, envelope, position = forgery.find(type)
    envelope["actor"] = actor
    assert "does not come from the session's user" in await error_in(forgery, position)


@pytest.mark.parametrize(("type", "on"), [("Prepared", clinic.SESSION), ("BridgeAttached", "bridge")])
async def test_a_session_is_opened_once(log, type, on):
    forgery = Forgery(log)
    event, envelope, position = forgery.find(type, on=on)
    forgery.insert(len(log), forgery.entries[position][0], event, actor=envelope["actor"])
    assert "opens its session a second time" in await error_in(forgery, len(log))


async def test_a_subject_never_goes_back_to_an_older_format(clinic_logs):
    forgery = Forgery(clinic_logs[2])
    _, envelope, position = forgery.find("Started", execution=SECOND)
    envelope["format"] = 1
    assert "is of format 1, after one of format 2" in await error_in(forgery, position)
