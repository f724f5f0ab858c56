import random
import subprocess
import sys
import time
from datetime import date, timedelta
from decimal import Decimal

import pytest
from babel.dates import format_date
from babel.numbers import format_currency, format_decimal

from codraft_contracts import written
from codraft_contracts.written import Ambiguous, Unreadable, Value, Writer, read_value

TODAY = date(2027, 1, 13)
LOCALES = [
    *("en-US", "en-GB", "en-IN", "en-AU", "en-CA", "de-DE", "de-CH", "de-AT", "fr-FR", "fr-CA", "es-ES", "es-MX"),
    *("it-IT", "pt-BR", "nl-NL", "sv-SE", "da-DK", "pl-PL", "cs-CZ", "fi-FI", "ru-RU", "tr-TR", "ja-JP", "ko-KR"),
]


def field(kind="text", label="Field", **details):
    return {"path": ["field"], "label": label, "type": kind, **details}


DATE, TIME, MOMENT = (field(format=name) for name in ("date", "time", "date-time"))
NUMBER, INTEGER = field("number"), field("integer")
SIZE = field("choice", choices=["s", "x_large", 1.5, 15], choice_labels=["Small", "Très grand", "1.5", "15"])
DIET = field("list", items=field("choice", choices=["Fish and chips", "Nuts, raw", "Vegan"]))


def read(entry, typed, locale=None, zone="Europe/Berlin"):
    return read_value(entry, typed, Writer(TODAY, locale, zone))


@pytest.mark.parametrize(
    ("entry", "typed", "value"),
    [
        (field(), " 02134 ", "02134"),
        (field(), "4/3/90", "4/3/90"),
        (field(label="Date of birth", format="date"), "3 March 30", "1930-03-03"),
        (field(label="dueDate", format="date"), "by Friday", "2027-01-15"),
        (TIME, "2:30 pm", "14:30"),
        (TIME, "14.30", "14:30"),
        (TIME, "09:00:00Z", "09:00:00Z"),
        (MOMENT, "tomorrow at 2:30 pm", "2027-01-14T14:30:00+01:00"),
        (MOMENT, "2pm on 3 July 2027", "2027-07-03T14:00:00+02:00"),
        (MOMENT, "2027-07-03T09:30", "2027-07-03T09:30:00+02:00"),
        (MOMENT, "2027-07-03 09:30 UTC", "2027-07-03T09:30:00+00:00"),
        (MOMENT, "2027-07-03T09:30-05:00", "2027-07-03T09:30:00-05:00"),
        (MOMENT, "2027-07-03T09:30:00.5Z", "2027-07-03T09:30:00.5Z"),
        (NUMBER, "($40.50)", -40.5),
        (NUMBER, "40,- €", 40),
        (INTEGER, "1,200", 1200),
        (INTEGER, "007", 7),
        (field("boolean"), "Yes.", True),
        (field("boolean"), "OFF", False),
        (SIZE, "small", "s"),
        (SIZE, "X-Large", "x_large"),
        (SIZE, "tres grand", "x_large"),
        (SIZE, "fifteen", 15),
        (SIZE | {"choices_omitted": 9}, "huge", "huge"),
        (field("list"), "a, b ,", ["a", "b"]),
        (field("list"), "Silva, Ines; Li, Bo", ["Silva, Ines", "Li, Bo"]),
        (field("list"), '["a, b"]', ["a, b"]),
        (field("list", choices=["a", "b", "c"]), "A, b, and c", ["a", "b", "c"]),
        (field("list", items=DATE), "March 3, 1990", ["1990-03-03"]),
        (DIET, "vegan, fish and chips, Vegan", ["Vegan", "Fish and chips"]),
        (DIET, "nuts, raw", ["Nuts, raw"]),
        (field("json"), '{"a": [1]}', {"a": [1]}),
        (field(pattern=r"^\d{4}-\d\d-\d\d$"), "2 May 1950", "1950-05-02"),
        (field(pattern=r"^[0-9]{9}$"), "123-45-6789", "123456789"),
        (field(pattern=r"^[\w-]+$"), "2 May 1950", "2 May 1950"),
        (field(pattern=r"^\d+$"), "10-20", "10-20"),
    ],
)
def test_a_value_with_one_reading(entry, typed, value):
    assert repr(read(entry, typed)) == repr(Value(value))


@pytest.mark.parametrize(
    ("entry", "typed", "values"),
    [
        (DATE, "4/3/90", ["1990-03-04", "1990-04-03"]),
        (TIME, "2:30", ["02:30", "14:30"]),
        (NUMBER, "1,234", [1234, 1.234]),
        (NUMBER, "-1.200", [-1200, -1.2]),
        (MOMENT, "4/3/2027 2pm", ["2027-03-04T14:00:00+01:00", "2027-04-03T14:00:00+02:00"]),
        (MOMENT, "31 October 2027 02:30", ["2027-10-31T02:30:00+02:00", "2027-10-31T02:30:00+01:00"]),
        (field("choice", choices=["mW", "MW"]), "mw", ["mW", "MW"]),
    ],
)
def test_each_answer_to_a_question_has_one_reading_in_any_locale(entry, typed, values):
    choices = read(entry, typed).choices
    for locale in (None, *LOCALES):
        assert [read(entry, choice, locale) for choice in choices] == [Value(value) for value in values]


@pytest.mark.parametrize(
    ("entry", "typed", "advice"),
    [
        (field(), " ", "no value"),
        (DATE, "soon", "real date"),
        (TIME, "25:00", "2:30 pm"),
        (MOMENT, "3 March 2027", "date and time"),
        (MOMENT, "28 March 2027 02:30", "date and time"),
        (MOMENT, "3 March 2027 2pm EST", "date and time"),
        (NUMBER, "5m", "plain number"),
        (NUMBER, "10-20", "plain number"),
        (NUMBER, "0.12345678901234567890", "plain number"),
        (INTEGER, "2.5", "whole number"),
        (field("boolean"), "maybe", "yes or no"),
        (field("choice", choices=["C++", "A-"]), "C", "C++, A-."),
        (field("choice", choices=["C++", "A-"]), "A", "C++, A-."),
        (DIET, "vegan, meat", "choose one of"),
        (field("list", items=DATE), "4/3/90; 5/3/90", "4 March 1990 or 3 April 1990"),
        (field("json"), '{"a": 1, "a": 2}', "JSON"),
    ],
)
def test_a_value_with_no_reading_gets_advice(entry, typed, advice):
    assert advice in read(entry, typed).advice


@pytest.mark.parametrize("zone", [None, "Etc/Unknown", "Europe", "../x"])
def test_a_local_time_is_not_taken_for_utc(zone):
    assert isinstance(read(MOMENT, "2027-07-03T09:30", zone=zone), Unreadable)


def test_a_language_with_a_24_hour_clock_settles_a_time():
    assert (read(TIME, "9:30", "de"), type(read(TIME, "9:30", "en-GB"))) == (Value("09:30"), Ambiguous)


@pytest.mark.parametrize("locale", LOCALES)
def test_what_a_locale_writes_is_read_back(locale):
    chance, name = random.Random(locale), locale.replace("-", "_")
    birth = field(label="Born", format="date")
    for _ in range(100):
        day = TODAY - timedelta(days=chance.randrange(99 * 365))
        for style in ("short", "medium", "long"):
            typed = format_date(day, style, name)
            result = read(birth, typed, locale)
            if isinstance(result, Ambiguous) and (locale, style) == ("ko-KR", "short"):
                # A two-digit year in front cannot be told from a day.
                result = read(birth, result.choices[0], locale)
            assert result == Value(day.isoformat()), typed
        # Babel misprints a Swiss number that has two apostrophes.
        bound = 10 ** chance.randrange(1, 6 if locale == "de-CH" else 12)
        amount = Decimal(chance.randrange(-bound, bound)) / 10 ** chance.randrange(4)
        typed = format_decimal(amount, locale=name)
        assert read(NUMBER, typed, locale) == Value(float(amount)), typed
        typed = format_currency(price := round(amount, 2), "EUR", locale=name)
        assert read(NUMBER, typed, locale) == Value(float(price)), typed


def read_everything(text, writer):
    spans = [*written.find_dates(text, writer), *written.find_times(text), *written.find_numbers(text, writer)]
    spans += written.find_labelled(text, lambda label: label == "a")
    assert all(0 <= span.start < span.end <= len(text) for span in spans), text
    for entry in (DATE, TIME, MOMENT, NUMBER, SIZE, DIET, field("json"), field("list", items=MOMENT)):
        read_value(entry, text, writer)


def test_no_text_raises():
    chance = random.Random(0)
    words = [
        *("a", "0", "00", "1", "12", "29", "31", "99", "0000", "0001", "2027", "9999", "٣", "²", "İ", "ß", "\ud800"),
        *("feb", "May", "mars", "friday", "next", "in", "years", "ago", "to", "the", "third", "one", "hundred", "k"),
        *("pm", "T", "z", "+01:00", "half past", "vor", "Jahren", "morgen", "\r\n", *"-/.,:'$%()[|*\"\t\n>=     "),
    ]
    for _ in range(3000):
        text = chance.choice(["", " "]).join(chance.choices(words, k=chance.randrange(1, 9)))
        read_everything(text, Writer(TODAY, chance.choice([None, "en-US", "de-DE", "ja-JP"]), "Asia/Tokyo"))


@pytest.mark.parametrize(
    "unit",
    [
        "1",
        "1 ",
        "1,",
        "111 ",
        "1.1/",
        " ",
        "\t",
        "\n",
        '"',
        '\t"',
        "|",
        "*",
        "> ",
        "a:",
        ", a: 1",
        "a\n- ",
        "a\ta\n",
        "[",
        "one ",
        "1 May - ",
        "in 9 days ",
        "today;",
    ],
)
def test_long_text_takes_time_in_proportion(unit):
    started = time.process_time()
    read_everything("a: " + unit * (50_000 // len(unit)), Writer(TODAY, "de-DE", "UTC"))
    assert time.process_time() - started < 3


def test_the_libraries_are_imported_on_first_use():
    script = "import sys, codraft_contracts.forms.submit; assert not {'babel', 'dateparser'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
