"""A date that the schema takes, but that nobody means, is refused where a person typed it."""

from datetime import date

import pytest

from codraft_contracts.forms.form import compile_form
from codraft_contracts.forms.submit import check_submission
from codraft_contracts.written import Writer

CALENDAR = {"pattern": r"^(\d{4}|XXXX)-(0[1-9]|1[0-2]|XX)-(0[1-9]|[1-2][0-9]|3[0-1]|XX)$"}
DIGITS = {"pattern": r"^\d{4}-\d\d-\d\d$"}
FIELDS = {
    "from": CALENDAR,
    "birthDate": DIGITS,
    "partNumber": DIGITS,
    "eitherOrderDate": {"pattern": r"^\d\d/\d\d/\d{4}$"},
    "day": {"format": "date"},
}
FORM = compile_form({"properties": {"rows": {"items": {"properties": FIELDS}}}}, "f")
PERSON = Writer(date(2027, 1, 1), "en-US")
NO_SUCH_DAY = "The calendar has no such day. Check the day and the month."
SHORT_YEAR = "Write the year in full, such as 1990."


@pytest.mark.parametrize(
    ("key", "typed", "message"),
    [
        ("from", "1950-02-31", NO_SUCH_DAY),
        ("from", "1900-02-29", NO_SUCH_DAY),
        ("birthDate", "1950-13-01", NO_SUCH_DAY),
        ("eitherOrderDate", "31/04/1950", NO_SUCH_DAY),
        ("from", "0050-05-02", SHORT_YEAR),
        ("day", "0050-05-02", SHORT_YEAR),
    ],
)
def test_a_person_gets_advice_and_a_program_without_a_locale_is_believed(key, typed, message):
    values = {"rows": [{key: typed}]}
    assert check_submission(FORM, values, {}, PERSON).errors_by_field == {f"rows.0.{key}": message}
    assert check_submission(FORM, values, {}) == values


@pytest.mark.parametrize(
    ("key", "typed"),
    [
        ("from", "2000-02-29"),
        ("from", "XXXX-02-29"),
        ("birthDate", "1950-00-00"),
        ("partNumber", "0050-02-31"),
        ("eitherOrderDate", "04/30/1950"),
        ("day", "0800-12-25"),
    ],
)
def test_a_real_date_an_unknown_part_and_a_code_pass(key, typed):
    values = {"rows": [{key: typed}]}
    assert check_submission(FORM, values, {}, PERSON) == values
