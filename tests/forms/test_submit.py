from datetime import UTC, datetime

import pytest

from codraft_contracts.forms.form import compile_form
from codraft_contracts.forms.submit import check_submission
from codraft_contracts.written import Writer

TEXT = {"type": "string"}
JOB = {"name": "daily", "schedule": "0 9 * * MON", "job_type": "workflow", "workflow": "morning-routine"}
NOW = datetime(2027, 3, 26, 12, tzinfo=UTC)


def test_what_people_type_is_cleaned(task, registry):
    typed = {"title": " Pay ", "urgency": "High ", "due_date": "4 March 2027", "project": " ", "summary": "a\r\nb"}
    cleaned = {"title": "Pay", "urgency": "high", "due_date": "2027-03-04", "summary": "a\nb", "namespaces": ["x"]}
    assert check_submission(task, typed | {"namespaces": [" x", ""], "deadline_date": None}, registry) == cleaned


def test_a_password_keeps_its_spaces(family, registry):
    assert check_submission(family, {"password": " p "}, registry) == {"password": " p "}


def test_an_empty_section_goes_but_false_and_zero_stay(family, registry):
    typed = {"owner": {"name": "", "age": None}, "insured": False, "income": 0}
    assert check_submission(family, typed, registry) == {"insured": False, "income": 0}


def test_all_errors_come_at_once_without_their_values(task, registry):
    typed = {"title": " ", "urgency": "hgh", "due_date": "01/02/2027", "projekt": "MARKER"}
    refusal = check_submission(task, typed, registry)
    assert (refusal.code, set(refusal.errors_by_field)) == ("invalid_values", set(typed))
    assert sorted(refusal.suggestions) == ["high", "project"]
    assert not any(value in repr(refusal) for value in ("hgh", "01/02", "MARKER"))


def test_an_error_names_the_row_that_the_person_sees(family, registry):
    refusal = check_submission(family, {"children": [{"name": "A"}, {}, {"age": 3}]}, registry)
    assert refusal.errors_by_field["children.2.name"] == "This is required."


def test_errors_come_from_the_branch_that_was_meant(registry):
    cat = {"properties": {"kind": {"const": "cat"}, "lives": {"maximum": 9}}}
    dog = {"properties": {"kind": {"const": "dog"}}}
    either = [{"required": ["phone"]}, {"required": ["email"]}]
    schema = {"properties": {"pet": {"oneOf": [dog, cat]}, "phone": TEXT, "email": TEXT}, "anyOf": either}
    refusal = check_submission(compile_form(schema, "f"), {"pet": {"kind": "cat", "lives": 10}}, registry)
    one = "Fill in Phone or Email."
    assert refusal.errors_by_field == {"pet.lives": "Must be at most 9.", "phone": one, "email": one}


def test_a_job_keeps_only_the_target_of_its_type(job, registry):
    typed = JOB | {"workflow": " /Morning-Routine", "capability": "left over", "params": '{"length": "short"}'}
    assert check_submission(job, typed, registry) == JOB | {"params": {"length": "short"}}


@pytest.mark.parametrize("typed", ["/wb-morning", " wb-morning ", "morning", "morning-rutine"])
def test_an_alias_or_a_slip_is_answered_with_the_name(job, registry, typed):
    refusal = check_submission(job, JOB | {"workflow": typed}, registry)
    assert refusal.suggestions == ["morning-routine"]
    assert ("alias of morning-routine" in refusal.errors_by_field["workflow"]) == (typed != "morning-rutine")


@pytest.mark.parametrize(
    ("changes", "name", "words"),
    [
        ({"workflow": ""}, "workflow", "required"),
        ({"params": {"length": "long"}}, "params", "length: Must be one of: short, full."),
        ({"params": "{"}, "params", "JSON object"),
        ({"job_type": "capability", "capability": "web-search"}, "params", "query: This is required."),
        ({"schedule": "0 0 31 2 *"}, "schedule", "never fires"),
    ],
)
def test_a_job_is_checked_against_the_registry_and_the_calendar(job, registry, changes, name, words):
    [(named, message)] = check_submission(job, JOB | changes, registry).errors_by_field.items()
    assert named == name
    assert words in message


WRITTEN = {
    "born": {"type": "string", "format": "date"},
    "days": {"type": "array", "items": {"type": "string", "format": "date"}},
    "at": {"type": "string", "format": "time"},
    "when": {"type": "string", "format": "date-time"},
    "amount": {"type": "number"},
    "agreed": {"type": "boolean"},
    "ssn": {"type": "string", "pattern": "^[0-9]{9}$"},
    "pair": {"type": "array", "prefixItems": [TEXT, {"type": "number"}]},
    "zip": TEXT,
}


def submit_written(values, registry, locale=None):
    writer = Writer(NOW.date(), locale, "Europe/Berlin")
    return check_submission(compile_form({"properties": WRITTEN}, "f"), values, registry, writer)


@pytest.mark.parametrize(
    ("name", "typed", "locale", "value"),
    [
        ("born", "4/3/90", "en-US", "1990-04-03"),
        ("days", ["tomorrow", " ", "4.3.2027"], "de-DE", ["2027-03-27", "2027-03-04"]),
        ("at", "2:30 pm", None, "14:30"),
        ("when", "2027-07-01T09:00", None, "2027-07-01T09:00:00+02:00"),
        ("amount", "$1,500.00", None, 1500),
        ("amount", "1.234,56", "de", 1234.56),
        ("amount", "1.234", "de", 1234),
        ("amount", 1.234, "de", 1.234),
        ("amount", "1.234", None, 1.234),
        ("amount", "1.5e3", "de", 1500),
        ("agreed", "Yes", None, True),
        ("ssn", "123-45-6789", None, "123456789"),
        ("pair", ["1,5", "1,5"], "de", ["1,5", 1.5]),
        ("zip", "02134", "de", "02134"),
    ],
)
def test_values_are_read_as_their_writer_means_them(registry, name, typed, locale, value):
    assert submit_written({name: typed}, registry, locale) == {name: value}


def test_an_ambiguous_value_is_an_error_that_names_both_readings(registry):
    refusal = submit_written({"days": ["2027-01-01", " 4/3/27"], "amount": " 1,200", "at": "2:30"}, registry)
    assert refusal.errors_by_field == {
        "days.1": "This could be 4 March 2027 or 3 April 2027. Write the one that you mean.",
        "amount": "This could be 1200 or 1.2. Write the one that you mean.",
        "at": "This could be 2:30 am or 2:30 pm. Write the one that you mean.",
    }
