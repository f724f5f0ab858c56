import json
import re

import pytest

from codraft_contracts.forms.form import compile_form
from codraft_contracts.forms.patch import check_patch
from codraft_contracts.forms.patterns.advice import advice
from codraft_contracts.forms.patterns.matching import matcher
from codraft_contracts.forms.patterns.spellings import fitting_spelling
from codraft_contracts.forms.submit import check_submission
from codraft_contracts.values import Operation

DRAFTS = ["draft-04", "draft-06", "draft-07", "2019-09", "2020-12"]
PARTIAL_DATE = r"^(\d{4}|XXXX)-(0[1-9]|1[0-2]|XX)-(0[1-9]|[1-2][0-9]|3[0-1]|XX)$"
STREET = "^([-a-zA-Z0-9'.#][ ]?)+$"


def form_of(draft="2020-12", **rules):
    return compile_form({"$schema": draft, "properties": {"x": {"type": "string", **rules}}}, "f")


def submit(typed, **rules):
    answer = check_submission(form_of(**rules), {"x": typed}, {})
    return answer["x"] if isinstance(answer, dict) else answer.errors_by_field


@pytest.mark.parametrize("draft", ["draft-04", "2020-12"])
@pytest.mark.parametrize(
    ("pattern", "taken", "refused"),
    [
        (r"^[\w-.]+$", "a-b.c", "a,b"),
        (r"^[^]+$", "a\nb", ""),
        (r"^a[]?$", "a", "a]"),
        (r"^\<\_\@\>\-$", "<_@>-", "_@-"),
        (r"^{a}]{,2}$", "{a}]{,2}", "a"),
        (r"^[a\-z]$", "-", "b"),
        (r"^\uD83D\uDE00$", "😀", "a"),
        (r"^[^\ud800-\udfff]+$", "é", "😀"),
    ],
)
def test_a_pattern_means_what_it_means_to_a_browser(draft, pattern, taken, refused):
    form = form_of(draft, pattern=pattern)
    assert (form.root.shape.validator.is_valid({"x": taken}), form.root.shape.validator.is_valid({"x": refused})) == (
        True,
        False,
    )
    assert form.nodes["x"].field.rules["pattern"] == pattern


def test_a_browsers_pattern_may_pick_properties():
    schema = {"properties": {"a-b": {"type": "string"}}, "patternProperties": {r"^[\w-.]+$": {"maxLength": 1}}}
    validator = compile_form(schema, "f").nodes["a-b"].shape.validator
    assert (validator.is_valid("a"), validator.is_valid("ab")) == (True, False)


@pytest.mark.parametrize("draft", DRAFTS)
@pytest.mark.parametrize(
    ("name", "taken", "refused"),
    [
        ("uuid", "123e4567-e89b-12d3-a456-426614174000", "123"),
        ("duration", "P3D", "3 days"),
        ("email", "ines@example.org", "** <ines@example.org>"),
        ("idn-email", "ines@bücher.example", "Ines <ines@example.org>"),
    ],
)
def test_a_format_is_checked_under_every_draft(draft, name, taken, refused):
    validator = form_of(draft, format=name).root.shape.validator
    assert (validator.is_valid({"x": taken}), validator.is_valid({"x": refused})) == (True, False)


@pytest.mark.parametrize(
    ("pattern", "typed", "stored"),
    [
        (PARTIAL_DATE, "2 May 1950", "1950-05-02"),
        (r"^\d\d\.\d\d\.\d{4}$", "2 May 1950", "02.05.1950"),
        (r"^(0\d|1[0-2])/\d\d/\d{4}$", "2 May 1950", "05/02/1950"),
        ("^[0-9]{9}$", "123-45-6789", "123456789"),
        ("^[0-9]{10}$", "555.123.4567", "5551234567"),
        (r"^\d{3}-\d{2}-\d{4}$", "987 65 4321", "987-65-4321"),
        (r"^\(\d{3}\) \d{3}-\d{4}$", "5551234567", "(555) 123-4567"),
        (r"^[A-Z]{2}\d{2}[A-Z0-9]{11,30}$", "de89 3704 0044 0532 0130 00", "DE89370400440532013000"),
        (STREET, "1  O\u2019Brien St", "1 O'Brien St"),
    ],
)
def test_a_spelling_with_one_reading_is_stored_as_the_pattern_wants_it(pattern, typed, stored):
    assert submit(typed, pattern=pattern) == stored


@pytest.mark.parametrize(
    ("pattern", "typed", "message"),
    [
        (r"^\d{4}-\d\d-\d\d$", "soon", "Must be a real date with its year, such as 1990-03-27."),
        (r"^\d\d/\d\d/\d{4}$", "2 May 1950", "Must be a real day, written like 01/01/1990."),
        (r"^\d\d/\d\d/\d{4}$", "19500502", "Must be a real date with its year, such as 01/01/1990."),
        ("^[0-9]{9}$", "123-45", "Must be 9 digits, such as 123456789."),
        (r"^\d{6,8}$", "1", "Must be 6 to 8 digits, such as 12345678."),
        (r"^\d{5}(-\d{4})?$", "1", "Must be written like 12345 or 12345-6789."),
        (STREET, "Rue d'Été", "Use only letters without accents, digits, spaces and these: # ' - ."),
        (r"^[\w-]+$", "job 2", "Use only letters without accents, digits and these: - _"),
        ("^[A-Za-z0-9]{4,9}$", "ab", "Must have at least 4 characters."),
        (r"^(?=.*[A-Z])(?=.*\d).{8,}$", "a", "Must have at least 8 characters, with a capital letter and a digit."),
        (r"^\S+@\S+\.\w+$", "ines", "Must be an email address, such as name@example.com."),
        (r"\.pdf$", "a.doc", "Must end with something like .pdf."),
    ],
)
def test_a_refusal_says_what_to_type(pattern, typed, message):
    assert submit(typed, pattern=pattern) == {"x": message}


def test_the_forms_own_example_comes_before_a_made_one():
    assert submit("1", pattern=r"^[A-Z]{2}-\d+$", examples=["wrong", "HH-42"]) == {"x": "Must be written like HH-42."}


def test_every_public_pattern_is_explained_without_being_quoted(corpus):
    text = "".join(file.read_text() for file in corpus.glob("va-forms/*-schema.json"))
    patterns = set(map(json.loads, re.findall(r'"pattern": (".*"),?\n', text)))
    assert len(patterns) > 30
    for pattern in patterns:
        typed = next(text for text in ("é!", " ") if not matcher(pattern)(text))
        said = advice(pattern, typed)
        assert said.startswith(("Must ", "Use only ")), pattern
        assert not set(said) & set("^$[]{}\\"), pattern


@pytest.mark.parametrize("local", ["2027-07-01T09:00", "2027-07-01T09:00:30"])
def test_a_patch_may_hold_the_local_time_of_a_datetime_local_box(local):
    operations = [Operation("set", ["x"], local)]
    assert check_patch(form_of(format="date-time"), operations) == operations


def test_a_local_time_must_be_real_and_nobody_is_told_to_add_z():
    refusal = check_patch(form_of(format="date-time"), [Operation("set", ["x"], "2027-02-30T09:00")])
    assert refusal.errors_by_field["x"].endswith("such as 2030-01-31T14:30:00-05:00.")


RECENT_DATE = r"^(?:19|20)[0-9]{2}(?:-(0[1-9]|1[0-2]|XX)(?:-(0[1-9]|[1-2][0-9]|3[0-1]|XX))?)?$"
PLAIN_EMAIL = r"^[\w.-]+@[A-Za-z0-9-]+(\.[A-Za-z0-9]+)*\.[A-Za-z]{2,}$"


@pytest.mark.parametrize(
    ("pattern", "typed", "message"),
    [
        (PLAIN_EMAIL, "ann+va@example.com", "This form does not take + in an email address."),
        (PLAIN_EMAIL, "zoë@example.com", "This form takes only the letters a to z in an email address."),
        (PLAIN_EMAIL, "a@b.my-firm.com", "This form does not take this address. Check it, or give another."),
        (PLAIN_EMAIL, "ann+va", "Must be an email address, such as name@example.com."),
        (RECENT_DATE, "2 May 1890", "The year must be from 1900 to 2099."),
        (RECENT_DATE, "March 1890", "The year must be from 1900 to 2099."),
        (RECENT_DATE, "spring 1991", "Must be a real date, such as 1990-03-27, 1990-03 or 1990."),
        (r"^\d{4}-\d\d-\d\d$", "March 1991", "Must be a real day, written like 1990-03-27."),
        (PARTIAL_DATE, "31 February 1950", "Must be a real date, such as 1990-03-27, 1990-03-XX or 1990-XX-XX."),
    ],
)
def test_advice_names_the_cause_and_not_what_was_typed_already(pattern, typed, message):
    assert submit(typed, pattern=pattern) == {"x": message}


@pytest.mark.parametrize(
    ("pattern", "typed", "stored"),
    [
        (RECENT_DATE, "March 1991", "1991-03"),
        (RECENT_DATE, "3/1991", "1991-03"),
        (PARTIAL_DATE, "Mar. 1991", "1991-03-XX"),
        (PARTIAL_DATE, "1991-03", "1991-03-XX"),
        (PARTIAL_DATE, "1991", "1991-XX-XX"),
    ],
)
def test_a_month_or_a_year_is_read_where_the_pattern_takes_part_of_a_date(pattern, typed, stored):
    assert submit(typed, pattern=pattern) == stored


@pytest.mark.parametrize(
    ("pattern", "typed", "stored"),
    [
        (r"^\d{10}$", "+1 415 555 0134", "4155550134"),
        (r"^\d{10}$", "1-415-555-0134", "4155550134"),
        (r"^\d{3}-\d{3}-\d{4}$", "1 (415) 555-0134", "415-555-0134"),
        (r"^\d{10,11}$", "1-415-555-0134", "14155550134"),
        (r"^\+\d{8,15}$", "+44 20 7946 0958", "+442079460958"),
    ],
)
def test_a_phone_number_may_have_its_country_code(pattern, typed, stored):
    assert submit(typed, pattern=pattern) == stored


@pytest.mark.parametrize("typed", ["14155550134", "+44 20 7946 0958", "+47 2234 5678"])
def test_no_other_digit_or_country_code_is_dropped(typed):
    assert submit(typed, pattern=r"^\d{10}$") == {"x": "Must be 10 digits, such as 1234567890."}


@pytest.mark.parametrize(
    ("pattern", "typed", "stored"),
    [
        ("^(?!BG)[A-Z]{2}[0-9]{6}[A-D]$", "ab123456c", "AB123456C"),
        ("^(?!admin$)[A-Za-z]+$", "admin", None),
        (r"^.*(?<!\.exe)$", "setup.exe", None),
        ("^[A-Z][A-Za-z]+$", "ann", None),
    ],
)
def test_text_is_put_in_capitals_only_for_a_pattern_that_wants_them(pattern, typed, stored):
    assert fitting_spelling(pattern, typed) == stored
