"""A date without its day: "March 1991", "3/1991", or the year alone."""

import re

from codraft_contracts.written.calendar_names import month_numbers
from codraft_contracts.written.folding import fold
from codraft_contracts.written.writer import Writer

_YEAR = r"(?P<year>(?:1[89]|2[01])\d\d)"
_MONTH = r"(?P<month>0?[1-9]|1[0-2]|[^\W\d]{3,20})"
_GAP = r"[ ,./-]{1,3}"
_SPELLINGS = (re.compile(rf"(?:{_MONTH}{_GAP}(?:(?:of|de) )?)?{_YEAR}"), re.compile(f"{_YEAR}{_GAP}{_MONTH}"))


def read_year_and_month(typed: str, writer: Writer) -> tuple[int, int | None] | None:
    """None if the whole value is neither a month of a year nor a year."""
    text = " ".join(fold(typed).split())
    match = next(filter(None, (spelling.fullmatch(text) for spelling in _SPELLINGS)), None)
    if match is None:
        return None
    year, month = int(match["year"]), match["month"]
    if month is None:
        return year, None
    number = int(month) if month.isdecimal() else month_numbers(writer.locale).get(month)
    return (year, number) if number else None
