"""`verify` works out what each release held. Each breach here is resealed, so that every chain and hash holds."""

import pytest

from audit import clinic
from audit.logs import Forgery, Memory, memory_stream, with_tombstone
from codraft_broker.audit import spill_map
from codraft_broker.audit.replay import state_at
from codraft_broker.audit.verify import verify
from codraft_broker.bridge import answers
from codraft_contracts import limits
from codraft_contracts.canonical import canonical, sha256
from codraft_contracts.events import ReleaseKind
from codraft_contracts.tools import Ack

# A page's options and errors have a story of their own, and so have files.
KINDS = set(ReleaseKind.__args__) - {"page", "file"}
FIRST, SECOND, THIRD = ({"provider": "paired", "model": name} for name in ("first", "second", "third"))


def hash_of(value):
    return sha256(canonical(value))


async def error_in(forgery, position=None):
    fault = (await verify(Memory(forgery.sealed()))).fault
    assert fault is not None
    assert position is None or fault.sequence == position + 1, fault
    assert "Secret" not in fault.error
    return fault.error


def add_to_snapshot(forgery, type, more):
    """As a faulty broker would have stored it, and then released it. Gives its position."""
    event, _, position = forgery.find(type)
    snapshot = event["snapshot"]
    snapshot["fields"] |= more
    release = forgery.find("Released", kind="context", turnId=event.get("messageId"))[0]
    release["hash"] = snapshot["hash"] = hash_of(snapshot["fields"])
    return position


@pytest.mark.parametrize("in_memory", [1, spill_map.IN_MEMORY])
async def test_an_honest_log_with_every_kind_of_release_passes_by_the_rules_of_its_time(log, monkeypatch, in_memory):
    monkeypatch.setattr(spill_map, "IN_MEMORY", in_memory)
    assert all(Forgery(log).find("Released", kind=kind) for kind in KINDS)
    report = await verify(Memory(log))
    assert (report.fault, report.unchecked) == (None, 0)


async def test_every_release_with_another_hash_is_named(log):
    for nth in range((await verify(Memory(log))).releases):
        forgery = Forgery(log)
        event, _, position = forgery.find("Released", nth)
        event["hash"] = hash_of("something else")
        assert "that is not" in (await error_in(forgery, position)).replace("that are not", "that is not")


@pytest.mark.parametrize(
    ("type", "change", "cause"),
    [
        ("Replied", {"text": "Other words"}, "a history that is not"),
        ("Asked", {"responseType": "choice"}, "a message that is not"),
        ("PatchProposed", {"agentPatchId": "other"}, "receipts that are not"),
        ("BridgeAnswered", {"fields": {"name": "Other"}}, "a state that is not"),
        ("FormPinned", {"schema": {"properties": {"private_notes": {}}}}, "a form that does not have its hash"),
    ],
)
async def test_content_that_was_changed_behind_a_release_is_found(log, type, change, cause):
    forgery = Forgery(log)
    forgery.find(type)[0].update(change)
    assert cause in await error_in(forgery)


BREACHES = [
    ({"private_notes": "Secret"}, "'private_notes', which is never shared"),
    ({"people": [{"door": "Secret"}]}, "'people.*.door', which is never shared"),
    ({"iban": "Secret"}, "'iban', which the person did not tick"),
    ({"people": [{}, {"ssn": "Secret"}]}, "'people.*.ssn', which the person did not tick"),
    ({"batch": "Secret"}, "'batch', which the form does not declare"),
    ({"name": {"inside": "Secret"}}, "'name.inside', which the form does not declare"),
    ({"name": ["Secret"]}, "a list in 'name'"),
    ({"extras": {"deep": [{"apiKey": "Secret"}]}}, "a key in 'extras' that looks like a credential"),
    ({"extras": '{"apiKey": "Secret"}'}, "a key in 'extras' that looks like a credential"),
]


@pytest.mark.parametrize(("more", "cause"), BREACHES)
async def test_a_snapshot_or_a_state_that_holds_what_was_not_shared_is_named(log, more, cause):
    for type in ("Started", "SnapshotStaged"):
        forgery = Forgery(log)
        assert cause in await error_in(forgery, add_to_snapshot(forgery, type, more))
    for nth in (0, -1):  # A paired key's, and a walkthrough's.
        forgery = Forgery(log)
        release, envelope, position = forgery.find("Released", nth, kind="bridge_state")
        fields = envelope["events"][0]["fields"]
        fields |= more
        release["hash"] = hash_of(fields)
        assert cause in await error_in(forgery, position)


async def test_no_consent_can_cover_a_never_field(log):
    forgery = Forgery(log)
    forgery.find("Started")[0]["shared"].append("private_notes")
    add_to_snapshot(forgery, "Started", {"private_notes": "Secret"})
    assert "never shared" in await error_in(forgery)


async def test_a_bridge_key_gets_no_field_that_takes_a_tick(log):
    forgery = Forgery(log)
    forgery.find("BridgeAttached")[0]["shared"].append("iban")
    forgery.find("BridgeAnswered")[0]["fields"]["iban"] = "Secret"
    assert "'iban', which the person did not tick" in await error_in(forgery)


@pytest.mark.parametrize("kind", ["context", "bridge_state"])
async def test_a_release_must_name_every_field_that_it_held(log, kind):
    forgery = Forgery(log)
    event, _, position = forgery.find("Released", kind=kind)
    event["fields"].remove("summary")
    assert "releases 'summary', and does not say so" in await error_in(forgery, position)


async def test_a_section_must_name_every_field_that_it_held(story):
    forgery = Forgery(story.messages)
    event, _, position = forgery.find("Released", detail={"section": "snapshot-2"})
    event["fields"] = []
    assert "does not say so" in await error_in(forgery, position)


async def test_history_under_a_launch_that_did_not_share_it_is_named(log):
    forgery = Forgery(log)
    forgery.find("Started", execution=SECOND)[0]["shareHistory"] = False
    position = forgery.find("Released", kind="history", recipient=SECOND)[2]
    assert "did not share the conversation so far" in await error_in(forgery, position)


async def test_one_earlier_message_among_a_generations_own_is_named(log):
    forgery = Forgery(log)
    event, _, position = forgery.find("Released", kind="history", recipient=THIRD)
    replies = [forgery.find("Replied", messageId=f"{name}-greeting")[0] for name in ("first", "third")]
    event["detail"]["messageIds"] = [reply["messageId"] for reply in replies]
    event["hash"] = hash_of([{"message_id": r["messageId"], "role": "assistant", "text": r["text"]} for r in replies])
    assert "did not share the conversation so far" in await error_in(forgery, position)


async def test_history_with_a_message_from_elsewhere_is_named(log):
    forgery = Forgery(log)
    event, _, position = forgery.find("Released", kind="history")
    event["detail"]["messageIds"].append("model-greeting")
    assert "not of its session" in await error_in(forgery, position)


async def test_history_from_a_wider_consent_takes_the_persons_outright_agreement(clinic_logs):
    forgery = Forgery(clinic_logs[2])
    forgery.find("Started", execution=SECOND)[0]["historyMayCarry"].remove("summary")
    assert "may carry 'summary', which the person did not agree to" in await error_in(forgery)


async def test_history_from_a_wider_consent_must_say_what_it_may_carry(clinic_logs):
    forgery = Forgery(clinic_logs[2])
    event, _, position = forgery.find("Released", kind="history", recipient=SECOND)
    event["mayCarry"].remove("summary")
    assert "may carry 'summary', and does not say so" in await error_in(forgery, position)


async def test_a_message_sent_despite_a_warning_carries_its_fields_into_its_release_and_later_histories(clinic_logs):
    forgery = Forgery(clinic_logs[2])
    forgery.find("MessageSent", messageId="paying")[0]["mayCarry"] = ["iban"]
    release, _, position = forgery.find("Released", kind="message", turnId="paying")
    assert "a message that may carry 'iban', and does not say so" in await error_in(forgery, position)
    release["mayCarry"] = ["iban"]
    assert "may carry 'iban', which the person did not agree to" in await error_in(forgery)


async def test_a_name_that_is_held_back_only_since_format_1_is_a_breach_today(clinic_logs):
    assert clinic.WITHHELD_SINCE.items() <= Forgery(clinic_logs[1]).find("Started")[0]["snapshot"]["fields"].items()
    for name, cause in (("passwort", "never shared"), ("people", "'people.*.diagnosis', which the person did not")):
        forgery = Forgery(clinic_logs[2])
        add_to_snapshot(forgery, "Started", {name: clinic.WITHHELD_SINCE[name]})
        assert cause in await error_in(forgery)


async def test_an_untick_while_launched_is_shown_and_holds_for_that_turn():
    story = await clinic.Clinic(log := memory_stream(), memory_stream()).set_up()
    await story.open(clinic.SESSION)
    await story.launch("paired", "first", clinic.DRAFT)
    await story.say("unticked", "Hello", {"name": "Zoe"}, unticked=["summary"])
    await story.tool(Ack, "unticked")
    await story.say("ticked-again", "Hello", clinic.DRAFT)
    assert (await verify(Memory(log.messages))).fault is None
    state = await state_at(Memory(log.messages), clinic.SESSION, None, story.now, values=False)
    assert [step.summary for step in state.steps if step.kind == "snapshot"] == [
        "Staged revision 1 of the draft, with summary unticked since the Launch",
        "Staged revision 1 of the draft",
    ]
    forgery = Forgery(log.messages)
    position = add_to_snapshot(forgery, "SnapshotStaged", {"summary": "Secret"})
    assert "'summary', which the person did not tick" in await error_in(forgery, position)


async def test_an_outcome_may_withhold_more_than_the_pinned_form_does_if_it_says_so(monkeypatch):
    # As under a later version of the form, in which the name is never shared.
    monkeypatch.setattr(answers, "_is_shared", lambda *_: False)
    await clinic.Clinic(log := memory_stream(), memory_stream()).play()
    assert (await verify(Memory(log.messages))).fault is None
    forgery = Forgery(log.messages)
    event, _, position = forgery.find("Released", kind="bridge_outcome")
    event["detail"]["withheld"].remove("name")
    assert "an outcome that is not" in await error_in(forgery, position)


async def test_a_pages_error_on_a_field_that_is_not_shared_may_not_be_passed_on(log):
    forgery = Forgery(log)
    event, _, position = forgery.find("Released", kind="bridge_outcome")
    event["hash"] = hash_of(forgery.find("BridgeAnswered", requestId="submit")[0]["refusal"])
    assert "error on a field that the person did not share" in await error_in(forgery, position)


async def test_an_attachment_has_no_conversation_to_release(log):
    forgery = Forgery(log)
    event, _, position = forgery.find("Released", kind="bridge_state")
    event["kind"] = "context"
    assert "where there is none" in await error_in(forgery, position)


async def test_values_rest_on_a_form_that_is_in_the_log(log):
    forgery = Forgery(log)
    del forgery.entries[forgery.find("FormPinned")[2]]
    assert "definition is not in the log" in await error_in(forgery)


async def test_receipts_of_the_attachment_before_are_checked_until_that_is_retired(monkeypatch):
    monkeypatch.setattr(limits, "STORED_MESSAGES_PER_ATTACHMENT", 2)
    stream = memory_stream()
    await clinic.Clinic(stream, memory_stream()).play()
    forgery = Forgery(stream.messages)
    event, _, position = forgery.find("Released", kind="receipts", on="-1")
    earlier = forgery.entries[forgery.find("BridgeAttached")[2]][0].rpartition(".")[2]

    whole, retired = [
        await verify(Memory(log)) for log in (stream.messages, with_tombstone(stream.messages, earlier, "bridge"))
    ]
    assert (whole.fault, whole.unchecked, retired.fault, retired.unchecked) == (None, 0, None, 1)
    event["hash"] = hash_of([])
    assert "receipts that are not" in await error_in(forgery, position)


async def test_no_launch_can_agree_to_history_that_may_carry_a_never_field(clinic_logs):
    for name in ("private_notes", "people.*.door"):
        for where in ("historyMayCarry", "shared"):
            forgery = Forgery(clinic_logs[2])
            event, _, position = forgery.find("Started", execution=SECOND)
            event[where].append(name)
            assert f"{name!r}, which is never shared" in await error_in(forgery, position)


@pytest.mark.parametrize(
    ("path", "value", "name"), [(["iban"], "Secret", "iban"), (["people"], [{"ssn": "Secret"}], "people.*.ssn")]
)
async def test_a_patch_to_an_unticked_field_makes_the_history_wider(clinic_logs, path, value, name):
    forgery = Forgery(clinic_logs[2])
    forgery.find("PatchProposed")[0]["operations"][0].update(path=path, value=value)
    assert f"may carry {name!r}, which the person did not agree to" in await error_in(forgery)
    forgery.find("Started", execution=SECOND)[0]["historyMayCarry"].append(name)
    assert f"may carry {name!r}, and does not say so" in await error_in(forgery)


async def test_format_1_shared_history_whatever_had_been_patched(clinic_logs):
    forgery = Forgery(clinic_logs[1])
    forgery.find("PatchProposed")[0]["operations"][0]["path"] = ["iban"]
    assert (await verify(Memory(forgery.sealed()))).fault is None
