"""A refused submit marks the field that the person should change, in the form's own words."""

from datetime import date

import pytest

from codraft_contracts.forms.catalog import load_form
from codraft_contracts.forms.form import compile_form
from codraft_contracts.forms.submit import check_submission
from codraft_contracts.written import Writer

TEXT = {"type": "string"}
ADDRESS = {
    "properties": {"city": TEXT, "state": TEXT, "country": TEXT},
    "oneOf": [
        {"properties": {"country": {"enum": ["CAN"]}, "state": {"enum": ["ON", "QC"]}}},
        {"properties": {"country": {"enum": ["USA", "PRI"]}, "state": {"enum": ["NY", "TX"]}}},
        {"properties": {"country": {"not": {"enum": ["CAN", "USA", "PRI"]}}}},
    ],
}


def refusal(schema, values):
    return check_submission(compile_form(schema, "f"), values, {})


def errors(schema, values):
    return refusal(schema, values).errors_by_field


def test_the_field_that_picks_a_branch_is_not_blamed_for_the_others():
    said = errors(ADDRESS, {"country": "USA", "state": "ON"})
    assert said == {"state": "With this Country, it must be one of: NY, TX."}


def test_values_that_fit_several_branches_lack_the_field_that_picks_one():
    assert errors(ADDRESS, {"city": "Austin"}) == {"country": "This is required."}


@pytest.mark.parametrize(
    "rule", [{"oneOf": [{"required": ["byPost"]}, {"required": ["byFax"]}]}, {"not": {"required": ["byPost", "byFax"]}}]
)
def test_rival_fields_are_both_marked(rule):
    said = errors({"properties": {"byPost": TEXT, "byFax": TEXT}, **rule}, {"byPost": "a", "byFax": "b"})
    assert said == dict.fromkeys(["byPost", "byFax"], "By post and By fax cannot both be filled in.")


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ({"type": "boolean", "enum": [True]}, False, "This box must be ticked."),
        ({"const": True}, None, "This box must be ticked."),
        ({"enum": ["m", "f"], "enumNames": ["Male", "Female"]}, "x", "Must be one of: Male, Female."),
        ({"type": "integer", "minimum": 1900}, "soon", "Must be a whole number, such as 1900."),
        ({"type": "integer", "title": "Year"}, "soon", "Must be a whole number, such as 1990."),
        ({"type": "integer", "title": "Visits per year"}, "some", "Must be a whole number, such as 12."),
        ({"type": "integer"}, "9" * 25, "Must have at most 15 digits."),
        ({"type": ["number", "null"]}, "much", "Must be a number, such as 12."),
        ({"minLength": 6, "pattern": r"^\S+@\S+$"}, "ines", "Must be an email address, such as name@example.com."),
        ({"minLength": 6, "pattern": r"^\S+@\S+$"}, "i@a", "Must have at least 6 characters."),
        ({"type": "array", "items": TEXT}, None, "Add at least one item."),
    ],
)
def test_a_message_fits_the_control(field, value, message):
    values = {} if value is None else {"x": value}
    assert errors({"properties": {"x": field}, "required": ["x"]}, values) == {"x": message}


@pytest.mark.parametrize(("zone", "example"), [("Asia/Tokyo", "2030-01-31 14:30"), (None, "2030-01-31T14:30:00-05:00")])
def test_an_offset_is_asked_for_only_where_the_time_zone_is_unknown(zone, example):
    form = compile_form({"properties": {"x": {**TEXT, "format": "date-time"}}}, "f")
    said = check_submission(form, {"x": "soon"}, {}, Writer(date(2027, 1, 1), "en-US", zone))
    assert said.errors_by_field["x"].endswith(f"such as {example}.")


def test_an_unknown_tag_is_told_every_tag():
    cat = {"properties": {"kind": {"const": "cat"}, "lives": TEXT}, "required": ["lives"]}
    dog = {"properties": {"kind": {"const": "dog"}}}
    assert errors({"oneOf": [cat, dog]}, {"kind": "eel"}) == {"kind": "Must be one of: cat, dog."}


def test_the_sentence_names_a_field_by_its_labels_and_counts_rows_from_one():
    tour = {"properties": {"dateRange": {"properties": {"from": {"format": "date"}}}}}
    said = refusal({"properties": {"toursOfDuty": {"items": tour}}}, {"toursOfDuty": [{"dateRange": {"from": "x"}}]})
    assert list(said.errors_by_field) == ["toursOfDuty.0.dateRange.from"]
    assert " Tours of duty 1 \u203a Date range \u203a From: Must be a real date" in said.error


@pytest.mark.parametrize("name", ["22-1990", "10-10EZ"])
def test_a_public_forms_address_blames_the_state(corpus, name):
    address = {"street": "1 Main St", "city": "Austin", "country": "USA", "state": "ON", "postalCode": "73301"}
    form = load_form(corpus / "va-forms" / f"{name}-schema.json")
    said = check_submission(form, {"veteranAddress": address}, {}).errors_by_field
    assert [name for name in said if name.startswith("veteranAddress")] == ["veteranAddress.state"]
    assert said["privacyAgreementAccepted"] == "This box must be ticked."


@pytest.mark.parametrize(
    ("rule", "values", "related"),
    [
        ({"anyOf": [{"required": ["a"]}, {"required": ["b"]}]}, {}, {"a": ["b"], "b": ["a"]}),
        ({"not": {"required": ["a", "b"]}}, {"a": "x", "b": "x"}, {"a": ["b"], "b": ["a"]}),
        (ADDRESS, {"country": "USA", "state": "ON"}, {"state": ["country"]}),
    ],
)
def test_a_refusal_names_the_other_fields_that_could_settle_an_error(rule, values, related):
    assert refusal({"properties": {"a": TEXT, "b": TEXT}, **rule}, values).related_fields == related
