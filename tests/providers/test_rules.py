"""The offline helper reads what is certain, and reports the rest."""

from datetime import date

import pytest

from codraft_agents.rules.rules import read
from codraft_contracts.forms.describe import describe_fields
from codraft_contracts.forms.form import compile_form
from deciders.scenario import FORMS

TODAY = date(2027, 1, 10)
ADDRESS = {"type": "object", "properties": {"city": {"type": "string"}}}
OTHER = {
    "home": ADDRESS,
    "work": ADDRESS,
    "blood": {"enum": ["A+", "A-"]},
    "smoker": {"type": "boolean"},
    "income": {"type": "number"},
    "diet": {"type": "array", "items": {"enum": ["vegan", "nut_free"]}},
    "scores": {"type": "array", "items": {"type": "number"}},
    "zip": {"type": "string", "title": "Post: code"},
}
FIELDS = [
    field
    for form in (FORMS["task-create"], FORMS["job-create"], compile_form({"properties": OTHER}, "other"))
    for field in describe_fields(form, ())
]


def placed(text, locale=None):
    return {".".join(found.field["path"]): found.value for found in read(text, FIELDS, TODAY, locale).placed}


@pytest.mark.parametrize(
    "typed",
    ["15 January 2027", "2027-01-15", "jan 15, 2027", "Friday, 15th of JANUARY 2027", "15.1.2027", "1/15/2027"],
)
def test_a_date_in_any_certain_spelling(typed):
    assert placed(f"Due date: {typed}") == {"due_date": "2027-01-15"}


@pytest.mark.parametrize("locale", [None, "en", "en-CA"])
def test_a_date_that_could_be_either_way_round_is_a_question(locale):
    reading = read("Due date: 03/04/2027", FIELDS, TODAY, locale)
    assert (reading.placed, reading.ambiguous[0].choices) == ([], ["3 April 2027", "4 March 2027"])


def test_a_locale_settles_the_order():
    assert placed("due_date: 03/04/2027", "en-GB") == {"due_date": "2027-04-03"}
    assert placed("due_date: 03/04/2027", "en-US") == {"due_date": "2027-03-04"}


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("\ufeff TITLE :  Call at 10:30 \r\n\r\n- urgency: HIGH", {"title": "Call at 10:30", "urgency": "high"}),
        ("Deadline date: Tomorrow", {"deadline_date": "2027-01-11"}),
        ("Namespaces: work, home ,", {"namespaces": ["work", "home"]}),
        ('Jitter seconds: 30\nParams: {"a": 1}', {"jitter_seconds": 30, "params": {"a": 1}}),
        ("blood: a-\nsmoker: No\nincome: 1,200.50", {"blood": "A-", "smoker": False, "income": 1200.5}),
        ("Income: $1,500.00\nDue date: 15/01/27", {"income": 1500, "due_date": "2027-01-15"}),
        ("**Title:** Pay rent\nDue date = next Friday", {"title": "Pay rent", "due_date": "2027-01-15"}),
        ("Title\tUrgency\nPay rent\tHigh", {"title": "Pay rent", "urgency": "high"}),
        ("Title\nPay rent\nNamespaces:\n- a, b\n- c", {"title": "Pay rent", "namespaces": ["a, b", "c"]}),
        ("Diet: Vegan and nut-free\nScores: 1, 2.5", {"diet": ["vegan", "nut_free"], "scores": [1, 2.5]}),
        ("Home city: Leeds\nPost: code: 02134", {"home.city": "Leeds", "zip": "02134"}),
    ],
)
def test_lines_as_people_type_them(text, values):
    assert placed(text) == values


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Due date: 31 February 2027", "real date"),
        ("Due date: January", "with its year"),
        ("Urgency: extreme", "low, medium, high"),
        ("Income: a lot", "plain number"),
        ("City: Leeds", "more than one field"),
        ("Private notes: hush", "no field that I may fill"),
        ("Please do it for me", "no field that I may fill"),
        ("Title:", "nothing after the colon"),
    ],
)
def test_what_is_not_certain_is_reported_with_its_cause(text, cause):
    reading = read(text, FIELDS, TODAY, None)
    assert reading.placed == []
    assert cause in reading.unplaced[0]


def test_a_value_quotes_the_words_that_gave_it():
    reading = read("Hello,\r\n> - **Title:** Pay rent \r\nSmoker\r\nno", FIELDS, TODAY, None)
    assert [found.quote for found in reading.placed] == ["**Title:** Pay rent", "Smoker\r\nno"]


def test_a_number_that_could_be_two_is_a_question_whose_answers_are_read():
    [question] = read("Income: 1,200", FIELDS, TODAY, None).ambiguous
    assert [placed(f"income: {choice}") for choice in question.choices] == [{"income": 1200}, {"income": 1.2}]


def test_what_a_table_holds_beyond_one_value_for_each_field_is_reported():
    reading = read("Title\tShoe size\tUrgency\nPay\t38\tlow\nCall\t\t", FIELDS, TODAY, None)
    assert [found.value for found in reading.placed] == ["Pay", "low"]
    assert reading.unplaced == [
        "“Title: Call”: Title is given twice, so I kept the first.",
        "“Shoe size: 38”: It names no field that I may fill in.",
    ]


def test_words_for_a_list_of_rows_are_answered_with_how_to_write_rows():
    row = {"type": "object", "properties": {"what": {"type": "string"}, "cost": {"type": "number"}}}
    fields = describe_fields(compile_form({"properties": {"items": {"type": "array", "items": row}}}, "claim"), ())
    reading = read("Items: Wheel 120, Lock 25", fields, TODAY, None)
    assert (reading.placed, reading.unplaced) == ([], ['Items: write its rows as JSON: [{"what": …, "cost": …}]'])
    assert read('Items: [{"what": "Lock"}]', fields, TODAY, None).placed[0].value == [{"what": "Lock"}]
