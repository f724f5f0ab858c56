"""A schedule in English, made from the sets of values that its runs are matched against, so the two cannot disagree.

Libraries describe the expression's text instead. cronstrue and cronsim's own `explain` both misread some steps, and
whether the two day fields must both match.
"""

from collections.abc import Callable, Iterable
from itertools import groupby, product

from cronsim import CronSim

_WEEKDAYS = dict(enumerate(["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"], 1))
_FIRST_MONTHS = ["January", "February", "March", "April", "May", "June"]
_MONTHS = dict(enumerate([*_FIRST_MONTHS, "July", "August", "September", "October", "November", "December"], 1))
_EVERY_DAY_OF_MONTH = set(range(1, 32))
_MOST_TIMES_LISTED = 6


def describe(schedule: CronSim) -> str:
    parts = [_times(schedule.hours, schedule.minutes), _days(schedule)]
    if len(schedule.months) < len(_MONTHS):
        parts.append(f"only in {_listed(schedule.months, _MONTHS.__getitem__)}")
    return ", ".join(parts)


def _times(hours: set[int], minutes: set[int]) -> str:
    if len(hours) * len(minutes) <= _MOST_TIMES_LISTED:
        return "At " + _joined([f"{hour:02}:{minute:02}" for hour, minute in sorted(product(hours, minutes))])
    which_hours = "every hour" if len(hours) == 24 else _numbered("hour", hours)
    step = 60 // len(minutes)
    if len(minutes) <= 2 or minutes != set(range(0, 60, step)) or 60 % step:
        return f"At {_numbered('minute', minutes)} of {which_hours}"
    how_often = "Every minute" if step == 1 else f"Every {step} minutes"
    return how_often if len(hours) == 24 else f"{how_often} during {which_hours}"


def _days(schedule: CronSim) -> str:
    # Sunday is both 0 and 7.
    weekdays = {day or 7 for day in schedule.weekdays if isinstance(day, int)}
    is_any_date, is_any_weekday = schedule.days == _EVERY_DAY_OF_MONTH, len(weekdays) == len(_WEEKDAYS)
    is_daily = (is_any_date and is_any_weekday) if schedule.day_and else (is_any_date or is_any_weekday)
    if is_daily:
        return "every day"
    on_weekdays = f"on {_listed(weekdays, _WEEKDAYS.__getitem__)}"
    if is_any_date:
        return on_weekdays
    dates = "odd days" if schedule.days == set(range(1, 32, 2)) else _numbered("day", schedule.days)
    on_dates = f"on {dates} of the month"
    if is_any_weekday:
        return on_dates
    return f"{on_weekdays}, but only {on_dates}" if schedule.day_and else f"{on_dates} and also {on_weekdays}"


def _numbered(noun: str, numbers: set[int]) -> str:
    return f"{noun}{'s' if len(numbers) > 1 else ''} {_listed(numbers, str)}"


def _listed(numbers: Iterable[int], name: Callable[[int], str]) -> str:
    """Three or more in a row become a span: "1 to 5 and 9"."""
    items: list[str] = []
    for _, group in groupby(enumerate(sorted(numbers)), key=lambda pair: pair[1] - pair[0]):
        names = [name(number) for _, number in group]
        items += names if len(names) < 3 else [f"{names[0]} to {names[-1]}"]
    return _joined(items)


def _joined(items: list[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else items[0]
