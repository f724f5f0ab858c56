"""Instructions, and answers to the reader's question."""

import pytest

from reader.forms import CLAIM, PATIENT, TASK, applied, suggested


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
