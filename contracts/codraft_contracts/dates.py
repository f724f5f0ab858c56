"""Dates as people write them. Where day and month could be either way round, the locale decides, or nobody does."""

import re
from contextlib import suppress
from datetime import date, timedelta

MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
RELATIVE_DAYS = {"today": 0, "tomorrow": 1, "yesterday": -1}
MONTH_FIRST_REGIONS = {"us", "ph", "fm", "mh", "pr", "gu", "as", "vi"}
# These write it both ways, or put the year first, so a date with the year last says nothing about its order.
UNSURE_REGIONS = {"ca", "za", "ke", "cn", "jp", "kr", "tw", "hu", "lt"}

_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\b")
_FILLER = re.compile(r"(?<=\d)(st|nd|rd|th)\b|\b(of|the)\b")


def readings(text: str, today: date, locale: str | None) -> list[date]:
    """None if it is no date, two if it is ambiguous."""
    text = text.strip().lower()
    if text in RELATIVE_DAYS:
        return [today + timedelta(days=RELATIVE_DAYS[text])]
    words = re.findall(r"\d+|[^\W\d]+", _FILLER.sub(" ", _WEEKDAY.sub("", text)))
    years = [word for word in words if len(word) == 4 and word.isdecimal()]
    if len(words) != 3 or len(years) != 1:
        return []
    first, second = (word for word in words if word not in years)
    month_first, day_first = (first, second), (second, first)
    if not (first.isdecimal() and second.isdecimal()):
        return _dates(years[0], [day_first if first.isdecimal() else month_first])
    if words[0] == years[0]:
        return _dates(years[0], [month_first])
    found = _dates(years[0], [day_first, month_first])
    region = next((part for part in (locale or "").lower().split("-")[1:] if len(part) == 2), None)
    if len(found) < 2 or region is None or region in UNSURE_REGIONS:
        return found
    return found[1:] if region in MONTH_FIRST_REGIONS else found[:1]


def in_words(day: date) -> str:
    return f"{day.day} {MONTHS[day.month - 1].title()} {day.year}"


def _dates(year: str, months_and_days: list[tuple[str, str]]) -> list[date]:
    found = []
    for month, day in dict.fromkeys(months_and_days):
        named = [number for number, name in enumerate(MONTHS, 1) if len(month) >= 3 and name.startswith(month)]
        with suppress(ValueError, OverflowError):
            found.append(date(int(year), named[0] if named else int(month), int(day)))
    return list(dict.fromkeys(found))
