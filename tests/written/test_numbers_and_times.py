from datetime import date

import pytest

from codraft_contracts.written import Writer, find_numbers, find_times

TODAY = date(2027, 1, 13)


def numbers(text, locale=None):
    return [(text[span.start : span.end], *span.readings) for span in find_numbers(text, Writer(TODAY, locale))]


def times(text):
    return [(text[span.start : span.end], *(str(each)[:5] for each in span.readings)) for span in find_times(text)]


@pytest.mark.parametrize(
    ("typed", "locale", "readings"),
    [
        ("$1,500.00", None, [1500]),
        ("$1,500", None, [1500]),
        ("1.234,56", "de", [1234.56]),
        ("1.234,56 €", "en-US", [1234.56]),
        ("1\u202f234,56", "fr", [1234.56]),
        ("CHF 1'234.50", "de-CH", [1234.5]),
        ("₹12,34,567", "en-IN", [1234567]),
        ("1,234", "en", [1234]),
        ("1,234", "de", [1.234]),
        ("1.234", "de", [1234]),
        ("1,234", None, [1234, 1.234]),
        ("1.234", "xx", [1234, 1.234]),
        ("€1.500", "en-GB", [1500, 1.5]),
        ("0.125", "de", [0.125]),
        ("€40", None, [40]),
        ("40 euros", None, [40]),
        ("\u22123.5", None, [-3.5]),
        ("-$40", None, [-40]),
        (".5", None, [0.5]),
        ("12%", None, [12]),
        ("85k", None, [85000]),
        ("$2.5M", None, [2500000]),
        ("1.2 million", None, [1200000]),
        ("three", None, [3]),
        ("Twenty-one", None, [21]),
        ("a dozen", None, [12]),
        ("two and a half", None, [2.5]),
        ("two thousand three hundred and five", None, [2305]),
    ],
)
def test_a_number_in_a_sentence(typed, locale, readings):
    assert numbers(f"It was {typed}, I think.", locale) == [(typed, *readings)]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("on 4/3/90, 03.04.1990 or 1990-03-04 at 14:30", []),
        ("555-0132, v1.2.3, 10.0.0.1, AB123, INV-204, the 3rd, someone's 12345678901234567890", []),
        ("no one wrote 1,23,4 or 1.234.56", []),
        ("5m of rope, 70kg, 3-4 days, a 2-bedroom flat", [5, 70, 3, 4, 2]),
        ("1, 2, 300 and $5 $6", [1, 2, 300, 5, 6]),
        ("between $40-$50", [40, 50]),
    ],
)
def test_numbers_among_other_digits(text, values):
    assert [value for _, value in numbers(text, "en-US")] == values


@pytest.mark.parametrize(
    ("typed", "readings"),
    [
        ("2:30 pm", ["14:30"]),
        ("2:30\u202fP.M.", ["14:30"]),
        ("2pm", ["14:00"]),
        ("2.30pm", ["14:30"]),
        ("12 am", ["00:00"]),
        ("12:15 pm", ["12:15"]),
        ("14:30", ["14:30"]),
        ("09:30", ["09:30"]),
        ("14h30", ["14:30"]),
        ("9.30 Uhr", ["09:30"]),
        ("noon", ["12:00"]),
        ("12 midnight", ["00:00"]),
        ("seven in the evening", ["19:00"]),
        ("quarter to one in the afternoon", ["12:45"]),
        ("2:30", ["02:30", "14:30"]),
        ("3 o'clock", ["03:00", "15:00"]),
    ],
)
def test_a_time_in_a_sentence(typed, readings):
    assert times(f"Come at {typed}, please.") == [(typed, *readings)]


@pytest.mark.parametrize(
    "text", ["25:00, 9:75, 14 am, 1:2, 16:9", "$2.30, 3 amps, this afternoon", "00:11:22:33:44:55"]
)
def test_what_only_looks_like_a_time(text):
    assert times(text) == []


def test_both_ends_of_a_range_of_times():
    assert times("09:00-17:30") == [("09:00", "09:00"), ("17:30", "17:30")]
