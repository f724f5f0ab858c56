"""A real log passes. Each way of spoiling it is found, and the right event is named."""

import json
from datetime import datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from audit.logs import Forgery, Memory
from codraft_broker.audit import spill_map
from codraft_broker.audit.checks.hashes import has_hash, quick_hash
from codraft_broker.audit.verify import verify
from codraft_broker.log.chain import unseal
from codraft_contracts.canonical import canonical, sha256
from codraft_contracts.events import Released

OFF = {"assistance": False, "chatExecutionDefault": {"provider": "offline", "model": "rules"}}
OPT_OUT = "codraft.log.settings.main", {"type": "SettingsSaved", "settings": OFF}
REVOCATION = "codraft.log.agent.scribe", {"type": "KeyRevoked"}
STOP = {"type": "Stopped", "cause": "person"}


async def fault_in(messages, end=None, earlier=None):
    return (await verify(Memory(messages, end), earlier and Memory(earlier))).fault


def earlier_by(envelope, **age):
    return (datetime.fromisoformat(envelope["at"]) - timedelta(**age)).isoformat()


def retired(story, name, *, purged=True):
    forgery = Forgery(story.messages)
    forgery.insert(len(story.messages), f"codraft.log.session.{name}", {"type": "Retired"})
    *before, tombstone = forgery.sealed()
    return [*(stored for stored in before if not (purged and name in stored.subject)), tombstone]


@pytest.mark.parametrize("in_memory", [1, spill_map.IN_MEMORY])
async def test_a_real_log_passes_however_little_is_kept_in_memory(story, monkeypatch, in_memory):
    monkeypatch.setattr(spill_map, "IN_MEMORY", in_memory)
    releases = [e for stored in story.messages for e in unseal(stored).events if isinstance(e, Released)]
    assert {"context", "message", "history", "receipts", "answer", "bridge_state"} <= {e.kind for e in releases}
    assert "snapshot-2" in {e.detail.get("section") for e in releases}

    report = await verify(Memory(story.messages), Memory(story.messages))
    assert (report.fault, report.releases, report.raced) == (None, len(releases), 0)
    assert report.messages == report.compared == len(story.messages)
    assert Forgery(story.messages).sealed() == story.messages


async def test_any_altered_message_that_has_a_successor_is_named(story):
    for position, stored in enumerate(story.messages):
        altered = stored._replace(data=stored.data.replace(b'"command":"', b'"command":"x'))
        log = [*story.messages[:position], altered, *story.messages[position + 1 :]]
        has_successor = stored.subject in {later.subject for later in log[position + 1 :]}
        fault = await fault_in(log) if has_successor else await fault_in(log, earlier=story.messages)
        assert (fault.sequence, fault.subject) == (stored.sequence, stored.subject)


async def test_any_dropped_message_is_found_even_the_last_of_its_chain(story):
    for dropped in story.messages:
        assert await fault_in([s for s in story.messages if s != dropped], end=len(story.messages))
    first = next(stored.sequence for stored in story.messages if story.large in stored.subject)
    fault = await fault_in([stored for stored in story.messages if story.large not in stored.subject])
    assert (fault.sequence, "no tombstone" in fault.error) == (first, True)


async def test_reordered_repeated_and_unreadable_messages_are_found(story):
    for position in range(len(story.messages) - 1):
        before, (one, other), after = (
            story.messages[:position],
            story.messages[position:][:2],
            story.messages[position + 2 :],
        )
        assert (await fault_in([*before, other, one, *after])).sequence in (one.sequence, other.sequence)
        assert (await fault_in([*before, one, one, other, *after])).sequence == one.sequence
        assert (await fault_in([*before, one._replace(data=b"\xff{"), other, *after])).sequence == one.sequence
        if one.subject == other.subject:
            swapped = [*before, one._replace(data=other.data), other._replace(data=one.data), *after]
            assert (await fault_in(swapped)).sequence == one.sequence


@pytest.mark.parametrize(
    ("type", "having", "change", "cause"),
    [
        ("Released", {}, {"generation": 9}, "not the live one"),
        ("Released", {}, {"recipient": {"provider": "paired", "model": "other"}}, "another recipient"),
        ("Released", {}, {"fields": ["summary", "private_notes"]}, "'private_notes', which the person did not share"),
        ("Released", {}, {"hash": "0" * 64}, "not its turn's snapshot"),
        ("Released", {}, {"turnId": "never-sent"}, "did not send"),
        ("Released", {"detail": {"section": "snapshot-2"}}, {"hash": "0" * 64}, "not its turn's snapshot"),
        (
            "Released",
            {"detail": {"section": "outline", "namesUser": True}},
            {"fields": ["summary"]},
            "not its turn's snapshot",
        ),
        ("Released", {"kind": "message"}, {"hash": "0" * 64}, "not the one the person sent"),
        ("Released", {"kind": "bridge_state"}, {"hash": "0" * 64}, "not the one the page answered with"),
        ("Released", {"kind": "bridge_state"}, {"fields": ["secret"]}, "did not share"),
        ("SnapshotStaged", {}, {"snapshot": {"draftRevision": 1, "fields": {}, "hash": "0" * 64}}, "have its hash"),
        ("Started", {}, {"keyHash": "0" * 64}, "not issued"),
        ("Started", {}, {"generation": 0}, "again"),
    ],
)
async def test_an_event_beyond_its_consent_is_named_though_every_chain_holds(story, type, having, change, cause):
    forgery = Forgery(story.messages)
    event, _, position = forgery.find(type, **having)
    event |= change
    fault = await fault_in(forgery.sealed())
    assert (fault.sequence, cause in fault.error) == (position + 1, True), fault


@pytest.mark.parametrize(
    ("site", "audience", "passes"),
    [
        ("", None, True),
        ("claims", None, False),
        ("claims", {"kind": "everyone"}, True),
        ("claims", {"kind": "site", "site": "claims"}, True),
        ("claims", {"kind": "site", "site": ""}, False),
        ("claims", {"kind": "user", "site": "claims", "user": "zoe"}, True),
        ("claims", {"kind": "user", "site": "claims", "user": "ann"}, False),
        ("claims", {"kind": "user", "site": "", "user": "zoe"}, False),
    ],
)
async def test_a_launch_must_go_to_an_agent_that_was_for_its_user(clinic_logs, site, audience, passes):
    messages = clinic_logs[2]
    forgery = Forgery(messages[: Forgery(messages).find("Started")[2] + 1])
    forgery.find("KeyIssued", on="first")[0]["audience"] = audience
    forgery.find("Prepared")[0]["site"] = forgery.find("Started")[1]["actor"]["site"] = site
    fault = await fault_in(forgery.sealed())
    assert fault is None if passes else fault.error.endswith("an agent that was not paired for its user."), fault


async def test_consent_must_be_the_users_own_allowed_by_the_settings_and_not_lapsed(story):
    for type, change, cause in [
        ("Started", {"actor": {"kind": "person", "name": "owner"}}, "does not come from the user"),
        ("Started", {"basis": 0}, "did not allow it"),
        ("Released", {"basis": None}, "did not allow it"),
        ("Released", {"at": "2999-01-01T00:00:00Z"}, "no live consent"),
    ]:
        forgery = Forgery(story.messages)
        _, envelope, position = forgery.find(type)
        envelope |= change
        fault = await fault_in(forgery.sealed())
        assert (fault.sequence, cause in fault.error) == (position + 1, True), fault

    forgery = Forgery(story.messages)
    forgery.find("PatchProposed")[0]["provenance"]["releases"] -= 1
    assert "releases, where its generation had" in (await fault_in(forgery.sealed())).error


@pytest.mark.parametrize(
    ("kind", "ending"),
    [
        ("context", STOP),
        ("context", {"type": "Ended"}),
        ("context", {"type": "ExecutionSelected", "execution": {"provider": "paired", "model": "scribe"}}),
        ("bridge_state", {"type": "BridgeDisconnected"}),
    ],
)
async def test_a_release_straight_after_its_consent_ended_has_no_excuse(story, kind, ending):
    forgery = Forgery(story.messages)
    position = forgery.find("Released", kind=kind)[2]
    person = forgery.find("Started")[1]["actor"]
    forgery.insert(position, forgery.entries[position][0], ending, actor=person)
    fault = await fault_in(forgery.sealed())
    assert (fault.sequence, fault.error.endswith("no live consent.")) == (position + 2, True)


@pytest.mark.parametrize(
    ("actor", "ending", "cause"),
    [
        ({"kind": "person", "name": "somebody-else"}, {}, "neither the session's user nor an operator"),
        ({"kind": "agent", "name": "scribe"}, {"byOperator": True}, "names no operator"),
    ],
)
async def test_an_end_is_the_users_own_or_says_that_it_is_an_operators(story, actor, ending, cause):
    forgery = Forgery(story.messages)
    event, envelope, _ = forgery.find("Ended")
    event |= ending
    envelope["actor"] = actor
    assert cause in (await fault_in(forgery.sealed())).error


@pytest.mark.parametrize("closing", [OPT_OUT, REVOCATION])
async def test_a_release_may_race_an_opt_out_or_a_revocation_but_not_come_long_after(story, closing):
    async def closed(**age):
        forgery = Forgery(story.messages)
        _, envelope, position = forgery.find("Released")
        forgery.insert(position, *closing, at=earlier_by(envelope, **age))
        return await verify(Memory(forgery.sealed()[: position + 2]))

    raced, late = await closed(seconds=1), await closed(minutes=5)
    assert (raced.fault, raced.raced) == (None, 1)
    assert "came after" in late.fault.error


async def test_a_walkthrough_of_format_1_rests_on_its_sessions_launch(story):
    def walkthrough(*, stopped=None, shared=("name", "params"), format=1):
        forgery = Forgery(story.messages)
        attached, envelope, position = forgery.find("BridgeAttached")
        attached |= {"sessionId": "f" * 32, "generation": 1, "shared": ["name", "params"]}
        for subject, each in forgery.entries:
            for event in each["events"] if story.bridge in subject else ():
                holder = event.get("provenance", event)
                holder |= {"generation": 1} if "generation" in holder else {}
        launch = {"generation": 1, "execution": attached["recipient"], "keyHash": attached["keyHash"], "shared": shared}
        launch["snapshot"] = {"draftRevision": 0, "fields": {}, "hash": sha256(b"{}")}
        events = [forgery.find("Prepared")[0] | {"user": "owner"}, forgery.find("Started")[0] | launch]
        by, session = {"kind": "person", "name": "owner"}, f"codraft.log.session.{'f' * 32}"
        # The story's key is a bridge key, which a Launch cannot have.
        attached["recipient"]["provider"] = "hosted"
        for _, each in forgery.entries[position:]:
            if each["actor"]["kind"] == "agent":
                each["actor"]["name"] = "hosted"
        forgery.entries[position:] = [
            (subject, json.loads(json.dumps(each).replace('"paired"', '"hosted"')) | {"format": format})
            for subject, each in forgery.entries[position:]
        ]
        if stopped:
            forgery.insert(position, session, STOP, at=earlier_by(envelope, seconds=stopped))
        forgery.insert(position, session, *events, actor=by, at=earlier_by(envelope, hours=1))
        return forgery

    assert await fault_in(walkthrough().sealed()) is None
    assert (await verify(Memory(walkthrough(stopped=1).sealed()))).raced > 0
    assert "walkthrough had been stopped" in (await fault_in(walkthrough(stopped=600).sealed())).error
    assert "had not said Yes" in (await fault_in(walkthrough(format=2).sealed())).error
    assert "beyond the Launch" in (await fault_in(walkthrough(shared=["name"]).sealed())).error

    forgery = walkthrough()
    forgery.insert(len(forgery.entries), f"codraft.log.session.{'f' * 32}", {"type": "Retired"})
    *before, tombstone = forgery.sealed()
    assert await fault_in([*(s for s in before if s.subject != tombstone.subject), tombstone]) is None
    forgery.entries = [entry for entry in forgery.entries if entry[0] != tombstone.subject]
    assert "session is not in the log" in (await fault_in(forgery.sealed())).error


async def test_a_history_that_was_rewritten_or_shortened_and_resealed_shows_only_against_an_export(story):
    forgery = Forgery(story.messages)
    # No history holds this reply, so no release's hash covers it.
    event, _, position = forgery.find("Replied", -1)
    event["text"] = "Something else"
    assert await fault_in(forgery.sealed()) is None
    fault = await fault_in(forgery.sealed(), earlier=story.messages)
    assert (fault.sequence, fault.error.endswith("rewritten.")) == (position + 1, True)

    forgery = Forgery([stored for stored in story.messages if story.large not in stored.subject])
    for shortened in (forgery.sealed(), story.messages[:-1]):
        assert await fault_in(shortened) is None
        assert (await fault_in(shortened, earlier=story.messages)).error.endswith("shortened.")
    assert await fault_in(story.messages, earlier=story.messages[:20]) is None


async def test_a_tombstone_accounts_for_its_own_session_and_for_nothing_else(story):
    log = retired(story, story.ann)
    report = await verify(Memory(log), Memory(story.messages))
    assert (report.fault, report.retired, report.unpurged, report.compared) == (None, 1, 0, len(story.messages))
    assert (await verify(Memory(retired(story, story.ann, purged=False)))).unpurged == 1
    restored = [stored._replace(sequence=sequence) for sequence, stored in enumerate(log, 1)]
    assert await fault_in(restored, earlier=story.messages) is None

    assert "no tombstone" in (await fault_in([s for s in log if story.large not in s.subject])).error
    assert "no tombstone" in (await fault_in(restored, end=len(restored) + 1)).error
    forgery = Forgery(story.messages)
    forgery.find("Replied")[0]["text"] = "Something else"
    assert (await fault_in(log, earlier=forgery.sealed())).error.endswith("rewritten.")


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**53) + 1, 2**53 - 1) | st.floats(-1e15, 1e15) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)


@settings(derandomize=True, deadline=None)
@given(st.dictionaries(st.text(), VALUES, max_size=3), st.text())
def test_the_quick_hashes_agree_with_rfc_8785(fields, text):
    assert has_hash(fields, sha256(canonical(fields)))
    assert quick_hash(text) == sha256(canonical(text))
