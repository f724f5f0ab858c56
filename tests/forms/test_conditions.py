"""A field that the other answers rule out is not stored. The page's tests read the same cases."""

import json
from pathlib import Path

import msgspec
import pytest

from codraft_contracts.forms.catalog import load_form
from codraft_contracts.forms.form import compile_form
from codraft_contracts.forms.submit import check_submission

CASES = json.loads(Path(__file__).with_name("conditions.json").read_text())
TEXT = {"type": "string"}
BOX = {"type": "boolean"}


def field(schema, name):
    return compile_form(schema, "f").nodes[name].field


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_only_the_fields_that_apply_are_stored(case):
    form = compile_form(case["schema"], "f")
    assert [[typed, check_submission(form, typed, {})] for typed, _ in case["typedAndStored"]] == case["typedAndStored"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_the_pages_tests_have_the_conditions_that_the_server_sends(case):
    nodes = compile_form(case["schema"], "f").nodes
    sent = {name: node.field.applies_when for name, node in nodes.items() if node.field.applies_when}
    assert json.loads(msgspec.json.encode(sent)) == case["appliesWhen"]


@pytest.mark.parametrize(
    "rule",
    [
        {"if": {"properties": {"a": {"pattern": "^x"}}}, "then": {"properties": {"b": TEXT}}},
        {"if": {"required": ["b"]}, "then": {"properties": {"b": TEXT}}},
        {"anyOf": [{"properties": {"b": TEXT}}, {"properties": {"c": TEXT}}]},
        {"allOf": [{"properties": {"b": TEXT}}], "if": {"required": ["a"]}, "then": {"required": ["b"]}},
    ],
    ids=["a condition that a page cannot judge", "one on the field itself", "no tag", "only required sometimes"],
)
def test_a_field_always_shows_unless_it_is_certainly_ruled_out(rule):
    assert field({"properties": {"a": TEXT}, **rule}, "b").applies_when is None


def test_a_box_that_a_condition_reads_or_requires_is_a_no_while_unticked():
    schema = {
        "properties": {"married": BOX, "jointly": BOX, "news": BOX, "agreed": BOX},
        "if": {"properties": {"married": {"const": True}}},
        "then": {"required": ["jointly", "agreed"], "properties": {"agreed": {"const": True}}},
    }
    assert [field(schema, name).unticked_is_no for name in schema["properties"]] == [True, True, False, False]


def test_a_section_starts_empty_where_its_defaults_alone_could_not_be_stored(corpus):
    nodes = load_form(corpus / "va-forms" / "21-526EZ-ALLCLAIMS-schema.json").nodes
    assert [nodes[name].field.starts_empty for name in ("mailingAddress", "forwardingAddress")] == [True, False]


ADDRESS = {
    "oneOf": [
        {"properties": {"country": {**TEXT, "enum": ["CAN"]}, "state": {"enum": ["ON"]}}},
        {"properties": {"country": {**TEXT, "enum": ["USA"]}, "state": {"enum": ["NY"]}}},
        {"properties": {"country": {"not": {"enum": ["CAN", "USA"]}}}},
    ],
    "properties": {"country": TEXT, "city": TEXT, "kind": {"enum": ["home", "work"]}},
    "if": {"properties": {"city": {"const": "Paris"}, "kind": {"const": "home"}}},
    "then": {"properties": {"district": TEXT}},
}


def test_a_text_field_lists_the_values_that_pick_a_branch():
    listed = [field(ADDRESS, name).branch_values for name in ("country", "city", "kind")]
    assert listed == [["CAN", "USA"], ["Paris"], []]


def test_such_a_value_is_read_in_any_letter_case():
    form = compile_form(ADDRESS, "f")
    assert check_submission(form, {"country": "usa ", "state": "NY"}, {}) == {"country": "USA", "state": "NY"}
    assert list(check_submission(form, {"country": "usa", "state": "ON"}, {}).errors_by_field) == ["state"]
    assert check_submission(form, {"country": "Peru"}, {}) == {"country": "Peru"}
