"""A page's options and errors go with a snapshot, under its consent, and reach the agent on record."""

import pytest

from codraft_contracts import limits, sections
from codraft_contracts import tools as t
from codraft_contracts.canonical import canonical, sha256
from codraft_contracts.values import Operation
from deciders.page_scenario import entries, launched_from_page, stage_page
from deciders.scenario import send
from support.page_form import NEVER, SELECT, claim_with, options

PAGE = {
    "policy": options("Hôme cover", "Car") | {"moreOptions": True, "error": "It has lapsed."},
    "cabin": {"options": [{"value": "first", "label": "La Première"}, {"value": "cargo", "label": "Cargo"}]},
    "extras": options("Glass", "Theft"),
    "address": {"error": "There is no such place."},
    "address.zip": {"absent": True},
    "items.*.kind": options("Bike", "Phone"),
    "items.1.kind": options("BIKE", "Boat"),
    "items.1.cost": {"error": "Too high."},
}


def turn_with(session, page, message_id="m1"):
    assert session.when(stage_page(message_id, page)) == session.appended, session.refusal
    session.when(send(message_id))
    session.agent(t.Receive)
    return session.context(message_id)


def said_by_page(entry):
    return {key: value for key, value in entry.items() if key not in ("path", "label", "type")}


def test_the_agent_gets_the_pages_state_in_its_field_entries_on_record():
    session = launched_from_page()
    fields = {name: said_by_page(entry) for name, entry in entries(turn_with(session, PAGE)).items()}
    assert fields["policy"] == {"choices": ["Hôme cover", "Car"], "more_choices": True, "page_error": "It has lapsed."}
    assert fields["cabin"] == {"choices": ["first"], "choice_labels": ["La Première"]}
    assert (fields["extras"], fields["extras.*"]) == ({}, {"choices": ["Glass", "Theft"]})
    assert (fields["address"], fields["address.zip"]) == ({"page_error": "There is no such place."}, {"absent": True})
    one_row = {"path": ["items", 1, "kind"], "choices": ["BIKE", "Boat"]}
    assert fields["items.*.kind"] == {"choices": ["Bike", "Phone"], "rows": [one_row]}
    assert fields["items.*.cost"] == {"rows": [{"path": ["items", 1, "cost"], "page_error": "Too high."}]}

    _, released = session.appended
    assert (released.kind, released.hash) == ("page", sha256(canonical(PAGE)))
    assert released.fields == ("policy", "cabin", "extras", "address.city", "address.zip", "items")
    session.context("m1")
    assert session.appended == []

    session.agent(t.Ack, message_id="m1")
    assert "choices" not in entries(turn_with(session, {}, "m2"))["policy"]
    assert "page" not in [event.kind for event in session.appended]


def test_an_incomplete_list_of_options_does_not_narrow_a_declared_choice():
    context = turn_with(launched_from_page(), {"cabin": options("first") | {"moreOptions": True}})
    assert entries(context)["cabin"]["choices"] == ["economy", "business", "first"]


@pytest.mark.parametrize(
    ("page", "code", "cause"),
    [
        ({"iban": {"error": "Secret"}}, "invalid_snapshot", "iban: This field was not ticked"),
        ({"items.0.ssn": {"error": "Secret"}}, "invalid_snapshot", "not ticked"),
        ({"address.zip": {"absent": True}}, "invalid_snapshot", "not ticked"),
        ({"address": {"error": "Secret"}}, "invalid_snapshot", "A field in this section was not ticked"),
        ({"password": {"error": "Secret"}}, "invalid_snapshot", "never shared"),
        ({"other": {}}, "invalid_snapshot", "other:"),
        ({"items.first.cost": {}}, "invalid_snapshot", "items.first.cost:"),
        ({"address..city": {}}, "invalid_snapshot", "address..city:"),
        ({"items": options("Secret")}, "invalid_snapshot", "Only a single value"),
        ({"policy": {"options": [{"value": {"a": "Secret"}, "label": ""}]}}, "invalid_snapshot", "a text, a number"),
        ({"policy": {"options": [{"value": 2**60, "label": ""}]}}, "invalid_snapshot", "cannot hold exactly"),
        ({"policy": options(*map(str, range(limits.PAGE_OPTIONS_PER_FIELD + 1)))}, "too_large", "limit of 300"),
        ({"policy": options("é" * (limits.PAGE_LABEL_CHARACTERS + 1))}, "too_large", "limit of 200"),
        ({"policy": {"error": "é" * (limits.PAGE_ERROR_CHARACTERS + 1)}}, "too_large", "limit of 500"),
        ({f"items.{row}.cost": {"error": "x" * 500} for row in range(300)}, "too_large", "limit of 128 KiB"),
    ],
)
def test_a_state_that_is_not_shared_or_is_too_large_is_refused(page, code, cause):
    session = launched_from_page()
    assert session.when(stage_page("m1", page, unticked=["address.zip"])) == code
    assert cause in session.refusal.error
    assert "Secret" not in session.refusal.error


def test_the_state_of_a_field_that_has_been_withheld_since_is_not_released():
    session = launched_from_page()
    turn_with(session, PAGE)
    session.redefine(claim_with({"policy": NEVER, "items.*.cost": NEVER}))
    context = str(session.context("m1"))
    assert ("lapsed" in context, "Too high" in context, "Glass" in context) == (False, False, True)
    assert "policy" not in session.appended[-1].fields


def test_a_context_in_sections_releases_each_sections_own_part_and_every_result_fits():
    names = [f"select{number}" for number in range(3)]
    session = launched_from_page(definition=claim_with(dict.fromkeys(names, SELECT)))
    many = options(*(f"{number:040}" for number in range(limits.PAGE_OPTIONS_PER_FIELD)))
    errors = {f"items.{row}.cost": {"error": "x" * 100} for row in range(100)}
    outline = turn_with(session, dict.fromkeys(names, many) | errors)
    assert [event.kind for event in session.appended] == ["context"]

    found = {}
    for name in outline["sections"]:
        section = session.context("m1", section=name)
        assert sections.size(section) <= limits.TOOL_RESULT_BYTES
        found |= (listed := entries(section))
        assert set(session.appended[-1].fields) == {each.split(".")[0] for each in listed} & {*names, "items"}
    assert len(outline["sections"]) > 1
    assert {len(found[name]["choices"]) + found[name]["choices_omitted"] for name in names} == {300}
    assert len(found["items.*.cost"]["rows"]) + found["items.*.cost"]["rows_omitted"] == 100


@pytest.mark.parametrize(
    ("path", "value", "stored"),
    [
        (["policy"], " home  COVER", "Hôme cover"),
        (["policy"], "Boat", "Boat"),
        (["cabin"], "la premiere", "first"),
        (["extras"], ["glass", "Flood"], ["Glass", "Flood"]),
        (["extras", 1], "theft", "Theft"),
        (["items", "0", "kind"], "bike", "Bike"),
        (
            ["items"],
            [{"kind": "bike", "cost": "bike"}, {"kind": "bike"}],
            [{"kind": "Bike", "cost": "bike"}, {"kind": "BIKE"}],
        ),
        (["name"], "STRASSE", "STRASSE"),
    ],
)
def test_a_patch_value_is_brought_to_the_one_option_that_it_names(path, value, stored):
    session = launched_from_page()
    turn_with(session, PAGE | {"name": options("Strasse", "Straße")})
    operations = [Operation("set", path, value)]
    session.agent(t.ProposePatch, consumption_receipt_id=session.receipt, patch_id="p", operations=operations)
    assert session.appended[0].operations[0].value == stored
