"""Whether a pattern asks for a date, and in which order of day, month and year, and how much of it."""

import re
from datetime import MAXYEAR, date
from functools import lru_cache

from codraft_contracts.forms.patterns.matching import matcher
from codraft_contracts.work import expect

_LAYOUTS = ("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y")
_SAMPLE_YEARS = (1990, 2030, 2025)
_LEAP_YEAR = 2000


def _layouts(pattern: str, year: int) -> list[str]:
    """As `strftime` formats. Two mean that the pattern does not say whether the day or the month comes first."""
    fits = matcher(pattern)
    # A pattern that takes other text of a date's length is not asking for a date.
    if fits("abcd-ef-gh") or fits("123-456-78") or fits("123/456/78") or fits("123.456.78"):
        return []
    layouts = [layout for layout in _LAYOUTS if fits(date(year, 3, 27).strftime(layout))]
    return layouts[:1] if layouts and layouts[0].startswith("%Y") else layouts


def date_as_asked(pattern: str, day: date) -> str | None:
    spellings = {day.strftime(layout) for layout in _layouts(pattern, day.year)}
    return next(filter(matcher(pattern), spellings), None) if len(spellings) == 1 else None


@lru_cache(maxsize=256)
def date_example(pattern: str) -> str | None:
    """None if the pattern asks for no date. Where the order is open, the example is right in either."""
    days = (date(year, month, day) for year in _SAMPLE_YEARS for month, day in ((3, 27), (1, 1)))
    return next(filter(None, (date_as_asked(pattern, day) for day in days)), None)


def partial_date_as_asked(pattern: str, year: int, month: int | None) -> str | None:
    """A month or a year, if the pattern takes a date that stops there or has XX for the rest."""
    spellings = (f"{year}-{month:02}", f"{year}-{month:02}-XX") if month else (f"{year}", f"{year}-XX-XX")
    return next(filter(matcher(pattern), spellings), None)


@lru_cache(maxsize=256)
def years_taken(pattern: str) -> tuple[int, ...]:
    """Of a pattern that asks for a date."""
    fits = matcher(pattern)
    layout = _any_layouts(pattern)[0].replace("%m", "03").replace("%d", "27")
    return tuple(year for year in range(1, MAXYEAR + 1) if fits(layout.replace("%Y", f"{year:04}")))


@lru_cache(maxsize=256)
def limits_the_month(pattern: str) -> bool:
    """Whether a pattern that asks for a date refuses a 13th month, as no pattern for a code would."""
    thirteenth = (re.sub("%[md]", "13", layout) for layout in _any_layouts(pattern))
    return not any(matcher(pattern)(text.replace("%Y", str(year))) for text in thirteenth for year in _SAMPLE_YEARS)


def is_no_real_day(pattern: str, text: str) -> bool:
    """Whether the text gives a day and a month that exist in none of the pattern's orders. 00 or XX gives neither."""
    expect(20)
    readings = [match for layout in _any_layouts(pattern) if (match := re.fullmatch(_as_regex(layout), text))]
    return bool(readings) and not any(map(_is_real, readings))


@lru_cache(maxsize=256)
def _any_layouts(pattern: str) -> list[str]:
    return next(filter(None, (_layouts(pattern, year) for year in _SAMPLE_YEARS)), [])


def _as_regex(layout: str) -> str:
    parts = {"%Y": r"(?P<year>\d{4}|XXXX)", "%m": r"(?P<month>(?!00)\d\d)", "%d": r"(?P<day>(?!00)\d\d)"}
    return re.sub("%.", lambda part: parts[part[0]], re.escape(layout))


def _is_real(reading: re.Match[str]) -> bool:
    year = int(reading["year"].replace("X", "0")) or _LEAP_YEAR
    try:
        date(year, int(reading["month"]), int(reading["day"]))
    except ValueError:
        return False
    return True
