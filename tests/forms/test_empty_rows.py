"""Submit drops a row that holds nothing, and names the other rows by the positions in which they were sent."""

import pytest

from codraft_contracts.forms.form import compile_form
from codraft_contracts.forms.submit import check_submission

TEXT = {"type": "string"}
TOUR = {
    "required": ["branch", "dates"],
    "properties": {
        "branch": TEXT,
        "dates": {"required": ["from"], "properties": {"from": TEXT}},
        "medals": {"items": {"properties": {"year": {"type": "integer"}}}},
    },
}
PET = {
    "properties": {"kind": TEXT, "age": {"type": "integer"}},
    "dependentSchemas": {"kind": {"properties": {"breed": TEXT}}},
}
LISTS = {
    "tours": TOUR,
    "pets": PET,
    "names": {"properties": {"first": TEXT, "legal": {"type": "boolean"}, "country": {**TEXT, "default": "USA"}}},
    "scores": {"type": ["integer", "null"]},
    "blobs": {"type": "object"},
}
FORM = compile_form({"properties": {name: {"items": item} for name, item in LISTS.items()}}, "f")
NAVY = {"branch": "Navy", "dates": {"from": "1990"}}


def submit(values):
    return check_submission(FORM, values, {})


@pytest.mark.parametrize(
    "values", [{"tours": [{}]}, {"tours": [{"branch": " ", "medals": [{}]}]}, {"names": [{}, {"first": ""}]}]
)
def test_an_empty_row_is_neither_refused_nor_stored(values):
    assert submit(values) == {}


@pytest.mark.parametrize(
    "values",
    [{"names": [{"legal": False}, {"country": "USA"}, {"other": ""}]}, {"scores": [None, 0]}, {"blobs": [{}]}],
)
def test_a_no_a_default_and_a_null_that_the_list_takes_are_kept(values):
    assert submit(values) == values


def test_an_error_stays_on_its_row_when_empty_rows_before_it_are_dropped():
    refusal = submit({"tours": [{}, NAVY, {}, NAVY | {"medals": [{}, {"year": "x"}]}]})
    assert list(refusal.errors_by_field) == ["tours.3.medals.1.year"]
    assert "Tours 4 \u203a Medals 2 \u203a Year" in refusal.error


def test_a_row_that_holds_only_what_does_not_apply_is_dropped_too():
    assert list(submit({"pets": [{}, {"breed": "pug"}, {"age": "x"}]}).errors_by_field) == ["pets.2.age"]
