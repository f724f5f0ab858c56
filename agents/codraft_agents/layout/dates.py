"""Whole dates, as documents print them. Only the document says whether 03/04/2031 is in March or in April."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cache
from itertools import combinations
from typing import Literal

from codraft_agents.layout.vocabulary import plain
from codraft_contracts.written.calendar_names import month_numbers

Order = Literal["day_first", "month_first"]

_LANGUAGES = ("pl", "sv", "da", "pt", "it", "es", "nl", "fr", "de", "en")
_MOST_DATES_COMPARED = 12
_OLD_YEARS = 5
_YEAR = r"(?:19|20)\d\d"
_START = r"(?:(?<![\w/#-])(?<!\d[.,])|(?<=[a-z][a-z])|(?<=DATE)|(?<=\d{4}-))"
# OCR may run a date into the time after it.
_END = r"(?:(?![\d%]|[.,/:]\d|-\d{1,4}(?![\d./]))|(?=\d\d:\d\d))"
_NAME = r"(?P<name>[^\W\d_]{3,12})\.?"
_ORDINAL = r"(?i:st|nd|rd|th|er|º)?"
_SPELLINGS = [
    re.compile(spelling)
    for spelling in (
        rf"{_START}(?P<year>{_YEAR})(?P<mark>[-./])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?){_END}",
        rf"(?P<year>{_YEAR}) ?[年년] ?(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?)[日일]?",
        rf"{_START}(?P<first>\d\d?) ?(?P<mark>[-./]) ?(?P<second>\d\d?) ?(?P=mark) ?(?P<year>{_YEAR}|\d\d){_END}",
        rf"{_START}(?P<day>\d\d?){_ORDINAL}[ ./-]{{0,3}}(?:(?:of|de) )?{_NAME}[ ,/-]{{0,3}}(?:del? )?"
        rf"['\u2019]?(?P<year>{_YEAR}|(?<!, )\d\d(?!,? ?{_YEAR})){_END}",
        rf"{_NAME}[ /-]?(?P<day>\d\d?){_ORDINAL}[ ,./-]{{1,3}}(?P<year>{_YEAR}|(?<=['/-])\d\d){_END}",
        rf"{_START}(?P<year>{_YEAR})[ /-]{_NAME}[ /-](?P<day>\d\d?){_END}",
    )
]
# In "July 1 - July 31", this is not the 1st of July 2031.
_END_OF_A_PERIOD = re.compile(r"\w+ - [^\W\d]+\.? \d\d")
_TWO_NUMBERS = re.compile(r"\d\D{1,16}\d")
_STATED_ORDER: dict[Order, re.Pattern[str]] = {
    "day_first": re.compile(r"\bdd[./-]mm[./-]yy", re.I),
    "month_first": re.compile(r"\bmm[./-]dd[./-]yy", re.I),
}
_TERMS = re.compile(r"\bnet ?(\d{1,3})\b(?![.,]\d)|\b(\d{1,3}) ?days\b", re.I)


@dataclass(frozen=True)
class WrittenDate:
    """`start` and `end` are within its cell. `mark` parts the numbers of a date whose order has to be told."""

    start: int
    end: int
    day_first: date | None
    month_first: date | None
    mark: str = ""
    # 26/12/14 may have its year first, and then be recent.
    may_be_year_first: bool = False

    @property
    def readings(self) -> list[date]:
        return list(dict.fromkeys(each for each in (self.day_first, self.month_first) if each))

    def in_order(self, order: Order) -> date | None:
        return self.day_first if order == "day_first" else self.month_first


def dates_in(text: str, today: date) -> list[WrittenDate]:
    if not _TWO_NUMBERS.search(text):
        return []
    found = [each for spelling in _SPELLINGS for match in spelling.finditer(text) if (each := _date(match, today))]
    kept: list[WrittenDate] = []
    for each in sorted(found, key=lambda each: (each.start, -each.end)):
        if not kept or each.start >= kept[-1].end:
            kept.append(each)
    return kept


def order_shown_by(dates: list[WrittenDate], text: str) -> set[Order]:
    """By a day past the 12th, a format that is stated, a date that is also spelled out, or the terms of payment."""
    orders: tuple[Order, ...] = ("day_first", "month_first")
    numeric = [each for each in dates if each.mark]
    shown = {order for order in orders if _STATED_ORDER[order].search(text)}
    shown |= {order for order in orders for each in numeric if each.in_order(order) and len(_valid(each)) == 1}
    if shown:
        return shown
    spelled = {each.day_first for each in dates if not each.mark}
    terms = {int(first or second) for first, second in _TERMS.findall(text)} - {0}
    for order in orders:
        twofold = {day for each in numeric if len(each.readings) > 1 and (day := each.in_order(order))}
        days = [day for each in numeric[:_MOST_DATES_COMPARED] if (day := each.in_order(order))]
        if twofold & spelled or any((last - first).days in terms for first, last in combinations(days, 2)):
            shown.add(order)
    return shown


def _valid(written: WrittenDate) -> list[date]:
    return [each for each in (written.day_first, written.month_first) if each]


def _date(match: re.Match[str], today: date) -> WrittenDate | None:
    parts, (start, end) = match.groupdict(), match.span()
    year = _full_year(parts["year"], today)
    if "first" in parts:
        first, second = int(parts["first"]), int(parts["second"])
        is_short = len(parts["year"]) == 2
        if is_short and parts["mark"] == "." and len(parts["second"]) == 1 and len(parts["first"]) == 1:
            return None  # A version.
        year_first = _real(2000 + first, second, int(parts["year"])) if is_short else None
        is_recent = bool(year_first and year + _OLD_YEARS < year_first.year <= today.year)
        written = WrittenDate(
            start, end, _real(year, second, first), _real(year, first, second), parts["mark"], is_recent
        )
        return written if written.readings else None
    if len(parts["year"]) == 2 and _END_OF_A_PERIOD.fullmatch(match[0]):
        return None
    month = int(parts["month"]) if "month" in parts else _months().get(plain(parts["name"]))
    if month is None and match.start("name") == start and (glued := re.search("[A-Z][a-z]+$", parts["name"])):
        month, start = _months().get(plain(glued[0])), start + glued.start()
    day = _real(year, month, int(parts["day"])) if month else None
    return WrittenDate(start, end, day, day) if day else None


def _full_year(digits: str, today: date) -> int:
    if len(digits) == 4:
        return int(digits)
    return 2000 + int(digits) - (100 if 2000 + int(digits) > today.year + 20 else 0)


def _real(year: int, month: int, day: int) -> date | None:
    with suppress(ValueError):
        return date(year, month, day)
    return None


@cache
def _months() -> dict[str, int]:
    names = {plain(name): number for language in _LANGUAGES for name, number in month_numbers(language).items()}
    return names | {"mrz": 3, "maerz": 3, "janner": 1, "fev": 2, "aou": 8}
