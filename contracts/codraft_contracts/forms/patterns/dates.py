"""Whether a pattern asks for a date, and in which order of day, month and year."""

from datetime import date
from functools import lru_cache

from codraft_contracts.forms.patterns.matching import matcher

_LAYOUTS = ("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y")
_SAMPLE_YEARS = (1990, 2030, 2025)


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
