"""The labels that are made for fields and choices which the schema gives none."""

import pytest

from codraft_contracts.forms.form import compile_form


@pytest.mark.parametrize(
    ("key", "label"),
    [
        ("serviceBefore1977", "Service before 1977"),
        ("gulfWar1990Details", "Gulf war 1990 details"),
        ("addressLine2", "Address line 2"),
        ("mostEarningsInAMonth", "Most earnings in a month"),
        ("medicarePartAEffectiveDate", "Medicare part A effective date"),
        ("ipv4_address", "Ipv4 address"),
    ],
)
def test_a_key_is_put_in_words(key, label):
    assert compile_form({"properties": {key: {"type": "string"}}}, "f").nodes[key].field.label == label


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        (["lowDisability", "at_risk", "none"], ["Low disability", "At risk", "None"]),
        (["unknown", "chapter30"], ["Unknown", "Chapter 30"]),
        (["low", "high"], None),
        (["mmHg", "kPa"], None),
        (["en_US", "de"], None),
        (["myPhone", "Other phone"], None),
        (["atRisk", "at_risk"], None),
    ],
)
def test_choices_are_put_in_words_only_where_they_are_a_programs_keys(values, labels):
    choices = compile_form({"properties": {"x": {"enum": values}}}, "f").nodes["x"].field.choices
    assert [choice.label for choice in choices] == (labels or values)
