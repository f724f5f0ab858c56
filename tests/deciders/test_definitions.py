"""A page may change its form's definition while a Launch goes on, and can never widen that Launch."""

import pytest

from codraft_broker.session.definitions import DEFINITION_OUTDATED
from codraft_contracts import events as e
from codraft_contracts import limits
from codraft_contracts import tools as t
from deciders.page_scenario import PageScenario, entries, launched_from_page
from deciders.scenario import end, send, stage, start, stop
from support.page_form import CLAIM, DRAFT, NEVER, OPT_IN, TEXT, claim_with

GROWN = claim_with({"witness": TEXT, "items.*.shop": TEXT | OPT_IN})


def test_new_fields_may_be_patched_and_are_not_shared_until_the_next_launch():
    session = launched_from_page(DRAFT)
    before = session.view
    assert session.redefine(GROWN) == [e.DefinitionChanged(session.form.manifest.hash, ("items.*.shop", "witness"))]
    after = session.view
    assert (after.generation, after.control_revision, after.shared_fields) == (1, 1, before.shared_fields)
    assert after.form_hash == session.form.manifest.hash != before.form_hash
    assert session.when(stage("m0", {"witness": "Bo"})) == "invalid_snapshot"
    assert session.when(stage("m0", {"items": [{"shop": "Bo"}]})) == "invalid_snapshot"

    context = session.turn("m1", fields=DRAFT)
    unshared = [name for name, entry in entries(context).items() if entry.get("shared") is False]
    assert unshared == ["items.*.ssn", "items.*.shop", "iban", "witness"]
    assert session.propose(witness="Bo") == {"patch_id": "p1", "replayed": False}

    session.when(start(1, {"witness": "Bo"}))
    assert session.context()["snapshot"] == {"witness": "Bo"}


def test_words_and_rules_may_change_and_patches_are_judged_by_the_new_ones():
    session = launched_from_page()
    assert len(session.redefine(claim_with({"name": {"title": "Who?", "maxLength": 3}}) | {"required": ["name"]})) == 1
    assert entries(session.context())["name"]["label"] == "Who?"
    assert session.propose(name="Too long") == "invalid_patch"


@pytest.mark.parametrize(
    ("changes", "name", "cause"),
    [
        ({"name": None}, "name", "must stay"),
        ({"items.*.cost": None}, "items.*.cost", "must stay"),
        ({"name": {"type": "object", "properties": {"first": TEXT}}}, "name", "cannot become a section"),
        ({"name": {"type": "array", "items": TEXT}}, "name", "cannot become a list"),
        ({"name": {"type": "object"}}, "name", "cannot become a JSON value"),
        ({"iban": {"x-codraft": {"disclosure": "on_launch"}}}, "iban", "more open"),
        ({"password": OPT_IN}, "password", "more open"),
        ({"items.*.shop": TEXT}, "items.*.shop", "must be `opt_in`"),
    ],
)
def test_a_change_that_would_drop_reshape_or_open_a_field_is_refused(changes, name, cause):
    session = launched_from_page()
    assert session.redefine(claim_with(changes)) == "invalid_request"
    assert cause in session.refusal.errors_by_field[name]


def test_a_list_that_is_not_shared_may_gain_any_field():
    session = launched_from_page(shared_fields=["name"])
    assert len(session.redefine(claim_with({"items.*.shop": TEXT}))) == 1


def test_a_ticked_opt_in_list_that_gains_a_field_leaves_the_consent():
    guarded = claim_with({"items": OPT_IN})
    session = launched_from_page(DRAFT, guarded)
    (changed,) = session.redefine(claim_with({"items.*.shop": TEXT | OPT_IN}, guarded))
    assert changed.withdrawn == ("items",)
    assert session.when(stage("m1", {"items": [{"shop": "Bo"}]})) == "invalid_snapshot"


@pytest.mark.parametrize("stricter", [OPT_IN, NEVER])
def test_a_stricter_field_is_withheld_at_once_from_turns_that_were_taken_before(stricter):
    session = launched_from_page(DRAFT)
    session.say("m1", fields=DRAFT)
    session.when(stage("m2", DRAFT))
    (changed,) = session.redefine(claim_with({"name": stricter, "items.*.cost": stricter}))
    assert (changed.withdrawn, changed.split) == (("name",), {"items.*.cost": "items"})
    assert "name" not in session.view.shared_fields
    session.when(send("m2"))

    rest = {"address": {"city": "Oslo"}, "items": [{"kind": "Bike"}]}
    for message_id in ("m1", "m2"):
        session.agent(t.Receive)
        assert session.context(message_id)["snapshot"] == rest
        assert session.appended[0].fields == ("address.city", "items")
        assert session.propose(message_id, policy="Home")["patch_id"] == message_id
        assert session.appended[0].base_hash == stage("", DRAFT).body.hash
        session.agent(t.Ack, message_id=message_id)
    assert session.when(stage("m3", DRAFT)) == "invalid_snapshot"
    assert session.turn("m3", fields=rest)["snapshot"] == rest


def test_a_tick_of_a_list_does_not_come_to_stand_for_a_field_that_had_its_own():
    session = launched_from_page(DRAFT)
    session.redefine(claim_with({"items": OPT_IN}))
    assert session.when(stage("m1", {"items": [{"ssn": "Secret"}]})) == "invalid_snapshot"


def test_the_next_launch_gets_no_history_that_may_carry_a_field_which_was_split_from_its_list():
    session = launched_from_page(DRAFT)
    session.agent(t.Send, reply_id="r1", text="The bike's cost is Secret cost.")
    session.redefine(claim_with({"items.*.cost": OPT_IN}))
    session.when(start(1))
    assert session.context()["history"] == []
    session.when(start(2, DRAFT))
    assert len(session.context()["history"]) == 1


def test_a_repeat_and_the_same_definition_store_nothing_and_a_reused_id_is_a_conflict():
    session = PageScenario()
    assert session.redefine(CLAIM) == []
    assert len(session.redefine(GROWN, "first")) == 1
    assert len(session.redefine(GROWN | {"title": "Later"})) == 1
    assert session.redefine(GROWN, "first") == []
    assert session.redefine(GROWN | {"title": "Other"}, "first") == "id_conflict"


def test_a_definition_changes_in_a_stopped_session_but_not_in_an_ended_one_nor_on_a_loaded_form():
    session = launched_from_page()
    session.when(stop(1))
    assert len(session.redefine(GROWN)) == 1
    assert session.view.phase == "stopped"
    assert session.redefine(GROWN | {"x-codraft": {"version": 2}}) == "invalid_request"
    session.when(end())
    assert session.redefine(GROWN | {"title": "Late"}) == "session_ended"
    assert PageScenario(from_page=False).redefine(GROWN) == "forbidden"


def test_changes_are_bounded():
    session, tiny = PageScenario({"properties": {"name": TEXT}}), {"properties": {"name": TEXT}}
    for number in range(limits.DEFINITIONS_PER_SESSION):
        assert len(session.redefine(tiny | {"title": str(number)})) == 1
    assert session.redefine(tiny) == "limit_reached"


def test_nothing_but_a_stop_is_decided_by_a_definition_that_has_been_replaced():
    session = launched_from_page(DRAFT)
    replaced = session.form
    session.redefine(claim_with({"items.*.cost": NEVER}))
    session.form = replaced
    for attempt in (session.context, lambda: session.when(stage("m1", DRAFT))):
        assert (attempt(), session.refusal) == ("unavailable", DEFINITION_OUTDATED)
    assert session.when(stop(1)) == [e.Stopped(cause="person")]
