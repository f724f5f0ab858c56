"""A schedule's words, its runs and its refusals agree."""

import random
import re
from datetime import UTC, date, datetime, timedelta

import pytest

from codraft_contracts.cron import fault, in_words, next_runs

# A Friday, two days before the clocks go forward in Europe.
NOW = datetime(2027, 3, 26, 12, tzinfo=UTC)
WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]


@pytest.mark.parametrize(
    ("schedule", "words"),
    [
        ("30 9 * * MON", "At 09:30, on Monday"),
        ("0 9 */2 * 1", "At 09:00, on Monday, but only on odd days of the month"),
        ("0 9 1-31/2 * 1", "At 09:00, on odd days of the month and also on Monday"),
        ("0 9 * * 1/2", "At 09:00, on Monday, Wednesday, Friday and Sunday"),
        ("0 9 * * SAT-SUN", "At 09:00, on Saturday and Sunday"),
        ("0 9 * * 5-0", "At 09:00, on Friday to Sunday"),
        ("0 9 * * sun-sun", "At 09:00, on Sunday"),
        ("0 9 1-31 * 1", "At 09:00, every day"),
        ("0 9 1 * 0-7", "At 09:00, every day"),
        (" 0  0 29 feb * ", "At 00:00, on day 29 of the month, only in February"),
        (
            "0,30 9,17 1-5,9 */6 *",
            "At 09:00, 09:30, 17:00 and 17:30, on days 1 to 5 and 9 of the month, only in January and July",
        ),
        ("* * * * *", "Every minute, every day"),
        ("*/15 9-17 * * 1-5", "Every 15 minutes during hours 9 to 17, on Monday to Friday"),
        ("*/45 * * * *", "At minutes 0 and 45 of every hour, every day"),
        ("*/25 * * * *", "At minutes 0, 25 and 50 of every hour, every day"),
        ("*/90 * * * *", "At minute 0 of every hour, every day"),
        ("0 */5 * * *", "At 00:00, 05:00, 10:00, 15:00 and 20:00, every day"),
    ],
)
def test_a_schedule_is_put_in_words(schedule, words):
    assert (fault(schedule), in_words(schedule)) == (None, words)


def numbers_in(listed):
    """The numbers of "1 to 3 and 9", where a weekday's name is its number."""
    for number, name in enumerate(WEEKDAYS, 1):
        listed = listed.replace(name, str(number))
    spans = re.findall(r"(\d+)(?: to (\d+))?", listed)
    return {number for first, last in spans for number in range(int(first), int(last or first) + 1)}


def says_it_runs(words, day):
    """Reads the words about days as a person would."""

    def holds(clause):
        if "month" in clause:
            return day.day % 2 == 1 if "odd" in clause else day.day in numbers_in(clause)
        return clause == "every day" or day.isoweekday() in numbers_in(clause)

    return any(all(map(holds, either.split(", but only "))) for either in words.split(" and also "))


def test_the_days_in_the_words_are_the_days_of_the_runs():
    chance = random.Random(1)
    dates = ["*", "*/2", "*/7", "1-31", "13", "1,15", "2-30/2", "10/5", "*,5", "5,*", "31"]
    weekdays = ["*", "*/2", "1", "1/2", "0/3", "SAT-SUN", "mon-sun/2", "0-7", "7", "FRI-0,TUE", "1-5", "*/8"]
    days = [date(2027, 3, 27) + timedelta(days=n) for n in range(120)]
    for _ in range(80):
        schedule = f"0 9 {chance.choice(dates)} * {chance.choice(weekdays)}"
        words = in_words(schedule).removeprefix("At 09:00, ")
        runs = {run.date() for run in next_runs(schedule, "UTC", NOW, len(days))}
        assert {day for day in days if says_it_runs(words, day)} == runs.intersection(days), schedule


@pytest.mark.parametrize(
    ("schedule", "cause"),
    [
        ("0 9 * * FRI-MON", "A range in the day of week must run upward."),
        ("0 22-2 * * *", "A range in the hour must run upward."),
        ("0 9 * NOV-FEB *", "A range in the month must run upward."),
        ("*/0 * * * *", "A step in the minute must be 1 to 99."),
        ("*/120 * * * *", "A step in the minute must be 1 to 99."),
        ("0,99 * * * *", "The minute must be 0 to 59"),
        ("0,abc * * * *", "The minute must be 0 to 59"),
        ("0 9 * * 1-8", "The day of week must be 0 to 7"),
        ("0 0 L * *", "The day of month must be 1 to 31"),
        ("0 0 31 2 *", "This schedule never fires"),
        ("0 0 9 * * *", "Must be five cron fields"),
        ("", "Must be five cron fields"),
    ],
)
def test_a_refusal_names_its_own_cause(schedule, cause):
    refusal = next_runs(schedule, "UTC", NOW, 3)
    assert (refusal.code, refusal.error[: len(cause)]) == ("invalid_values", cause)


def test_runs_follow_the_clocks_of_the_zone():
    assert [run.hour for run in next_runs("0 9 * * *", "Europe/Paris", NOW, 2)] == [8, 7]


def test_an_unknown_zone_is_refused():
    assert next_runs("0 9 * * *", "Europe", NOW, 2).code == "invalid_request"


@pytest.mark.parametrize(
    ("schedule", "first"), [("30 1 * * *", "2027-11-08T06:30Z"), ("30 * * * *", "2027-11-07T06:30Z")]
)
def test_no_run_is_in_the_past_during_the_hour_that_the_clocks_repeat(schedule, first):
    ten_past_one_again = datetime(2027, 11, 7, 6, 10, tzinfo=UTC)
    runs = next_runs(schedule, "America/New_York", ten_past_one_again, 3)
    assert (runs[0], len(runs)) == (datetime.fromisoformat(first), 3)
