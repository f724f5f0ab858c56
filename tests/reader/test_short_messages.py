"""Instructions, and answers to the reader's question."""

import pytest

from reader.forms import CLAIM, KENNEL, PATIENT, TASK, applied, suggested


@pytest.mark.parametrize("asked", [[], ["title"]])
@pytest.mark.parametrize(
    ("message", "values"),
    [
        ("make it urgent, due next Friday", {"urgency": "high", "due_date": "2027-01-01"}),
        ("no rush", {"urgency": "low"}),
        ("Set the project to Apollo and make it low priority.", {"project": "Apollo", "urgency": "low"}),
        ("call it Salt and Pepper, urgent", {"title": "Salt and Pepper", "urgency": "high"}),
        ("deadline 4/3/27", {"deadline_date": "2027-04-03"}),
        ("clear the due date", {"due_date": None}),
        ("**Project:** Garden", {"project": "Garden"}),
        ("Thanks!", {}),
        ("I don't know", {}),
        ("What does the deadline date mean?", {}),
    ],
)
def test_an_instruction_does_what_it_says_and_no_more(read, message, values, asked):
    reading = read(TASK, message, asked=asked, held={"due_date": "2027-05-05", "project": "Old"})
    assert (applied(reading), suggested(reading)) == (values, {})


@pytest.mark.parametrize(
    ("form", "asked", "message", "values"),
    [
        (TASK, "title", "Send the Q3 report", {"title": "Send the Q3 report"}),
        (TASK, "title", "Buy milk and eggs, due Friday", {"title": "Buy milk and eggs", "due_date": "2027-01-01"}),
        (CLAIM, "policy_number", "It's CA-31977-K.", {"policy_number": "CA-31977-K"}),
        (CLAIM, "policy_number", "I will have to look for it", {}),
        (CLAIM, "name policy_number incident.date", "yesterday", {"incident.date": "2026-12-25"}),
        (
            CLAIM,
            "name policy_number",
            "CA-31977-K, Ines Duarte",
            {"name": "Ines Duarte", "policy_number": "CA-31977-K"},
        ),
        (PATIENT, "first last born", "Ines Ruiz, 4/3/90", {"first": "Ines", "last": "Ruiz", "born": "1990-04-03"}),
        (PATIENT, "last", "Ruiz", {"last": "Ruiz"}),
        (PATIENT, "smokes", "nope", {"smokes": "No"}),
        (PATIENT, "last", "my phone is 206 555 0101", {"phone": "206 555 0101"}),
        (PATIENT, "reason", "My knee hurts, and it is worse.", {"reason": "My knee hurts, and it is worse."}),
    ],
)
def test_an_answer_goes_to_the_field_that_was_asked_for(read, form, asked, message, values):
    assert applied(read(form, message, asked=asked.split())) == values


def test_a_long_answer_is_kept_whole(read):
    answer = (
        "My left knee has been hurting for a while, and it gets worse on stairs. Ice and rest have not helped much. "
        "Lately it also swells in the evening, and it sometimes wakes me during the night."
    )
    assert applied(read(PATIENT, answer, asked=["reason"])) == {"reason": answer}


def test_words_that_nobody_asked_for_are_only_suggested(read):
    reading = read(TASK, "I need to call the dentist tomorrow")
    assert (applied(reading), suggested(reading)["title"]) == ({}, "call the dentist tomorrow")
    assert "2026-12-27" in suggested(reading).values()


def test_a_labelled_value_that_the_field_cannot_take_is_reported(read):
    reading = read(PATIENT, "Date of birth: soon")
    assert (reading.placed, reading.unplaced) == (
        [],
        ["Date of birth: write a real date with its year: 15 January 2027."],
    )


@pytest.mark.parametrize("asked", [[], ["name", "policy_number"]])
@pytest.mark.parametrize(
    "remark",
    [
        "the phone is my wife's",
        "my name is wrong",
        "my policy number is in the glovebox",
        "The policy number is unknown.",
        "my phone is not 206 555 0101",
        "that's incorrect",
        "hmm",
        "hang on, let me check",
    ],
)
def test_a_remark_is_no_value(read, remark, asked):
    assert read(CLAIM, remark, asked=asked, held={"name": "Ines Duarte", "phone": "415 555 0134"}).placed == []


def test_words_that_may_be_a_remark_are_only_suggested_for_free_text(read):
    reading = read(TASK, "the project is in my notes", held={"project": "Old"})
    assert (applied(reading), suggested(reading)) == ({}, {"project": "in my notes"})


@pytest.mark.parametrize(
    ("message", "values"),
    [
        ("no grooming", {"grooming": False}),
        ("no, Biscuit", {"pet": "Biscuit"}),
        ("no it's Biscuit", {"pet": "Biscuit"}),
    ],
)
def test_a_denial_is_no_name(read, message, values):
    reading = read(KENNEL, message, asked=["pet"], held={"grooming": True})
    assert applied(reading) | suggested(reading) == values


@pytest.mark.parametrize(
    ("message", "asked", "advice"),
    [
        ("9 lbs", "weight", "Weight (kg): you wrote 9 lbs. What is that in kg?"),
        ("Weight: 20 pounds", "", "Weight (kg): you wrote 20 pounds. What is that in kg?"),
        ("Deposit: €50", "", "Deposit (USD): you wrote €50. What is that in USD?"),
    ],
)
def test_a_number_in_another_unit_is_asked_about(read, message, asked, advice):
    reading = read(KENNEL, message, asked=asked.split())
    assert (reading.placed, reading.unplaced) == ([], [advice])


def test_a_number_in_the_stated_unit_is_taken_however_that_is_spelled(read):
    assert applied(read(KENNEL, "Weight: 9 kilos\nDeposit: $50")) == {"weight": 9, "deposit": 50}


@pytest.mark.parametrize("asked", [[], ["arrives", "leaves"]])
@pytest.mark.parametrize(
    "message",
    [
        "I will drop her off on 3 Feb 2028 and collect her on 10 Feb 2028",
        "She stays from February 3 to February 10, 2028",
        "February 3-10, 2028",
    ],
)
def test_a_period_starts_before_it_ends_and_its_dates_share_a_year(read, message, asked):
    reading = read(KENNEL, message, asked=asked)
    assert applied(reading) | suggested(reading) == {"arrives": "2028-02-03", "leaves": "2028-02-10"}


def test_the_rows_of_a_spreadsheet_after_the_first_are_reported(read):
    reading = read(PATIENT, "First name\tLast name\nInes\tRuiz\nOmar\tHaddad")
    assert applied(reading) == {"first": "Ines", "last": "Ruiz"}
    assert reading.unplaced == ["More than one value for First name and Last name. I kept the first."]
