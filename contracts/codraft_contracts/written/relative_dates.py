"""Dates that are counted from today: "tomorrow", "next Friday", "in two weeks". "Next week" names no one day."""

import re
from calendar import monthrange
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import cache

from codraft_contracts.work import leave_the_loop
from codraft_contracts.written.calendar_names import WEEKDAYS
from codraft_contracts.written.number_words import CARDINAL, small_number
from codraft_contracts.written.results import Found
from codraft_contracts.written.writer import Writer, babel_locale

_NAMED_DAYS = {
    **dict.fromkeys(("today", "tonight", "this morning", "this afternoon", "this evening"), 0),
    "tomorrow": 1,
    "day after tomorrow": 2,
    "yesterday": -1,
    "last night": -1,
    "day before yesterday": -2,
}
_STEPS = {"last": -1, "next": 1}
_DAYS_IN = {"day": 1, "week": 7, "fortnight": 14}
_MONTHS_IN = {"month": 1, "year": 12}
_MOST_CHARACTERS_FOR_DATEPARSER = 40

_FULL_WEEKDAY = "|".join(WEEKDAYS)
_PERIOD = rf"(?P<count>\d{{1,3}}|an?|{CARDINAL}) (?P<unit>day|week|fortnight|month|year)s?"


def find_relative_dates(folded: str, today: date, past: bool | None) -> Iterator[Found[date]]:
    """English only. The spans may overlap."""
    for spelling in _spellings():
        for match in spelling.finditer(folded):
            with suppress(ValueError, OverflowError):
                yield Found(match.start(), match.end(), _readings(match.groupdict(), today, past))


@cache
def _spellings() -> list[re.Pattern[str]]:
    return [
        re.compile(rf"(?<![\w/@-])(?<!\w[.,]){spelling}(?![\w@])")
        for spelling in (
            rf"(?:the (?=day))?(?P<named>{'|'.join(_NAMED_DAYS)})",
            rf"(?:(?P<which>last|next|this past|this coming|this|coming) )?(?P<weekday>{_FULL_WEEKDAY})",
            r"(?P<which>last|next|this) (?P<weekday>mon|tues?|wed|thu|thurs?|fri)",
            rf"(?P<weekday>{_FULL_WEEKDAY}),? (?:of )?(?P<week>last|next|this) week",
            rf"(?P<week>last|next|this) week,? (?:on )?(?P<weekday>{_FULL_WEEKDAY})",
            rf"in {_PERIOD}(?:'? time)?",
            rf"{_PERIOD} (?:(?P<ago>ago)|from (?:now|today)|from (?P<named>tomorrow))",
            r"(?:the )?end of (?:(?P<end>the|this|next|last) )month",
        )
    ]


def _readings(parts: dict[str, str], today: date, past: bool | None) -> tuple[date, ...]:
    if parts.get("weekday"):
        return _weekday(parts, today, past)
    if parts.get("end"):
        day = _months_after(today, _STEPS.get(parts["end"], 0))
        return (day.replace(day=monthrange(day.year, day.month)[1]),)
    day = today + timedelta(days=_NAMED_DAYS[parts.get("named") or "today"])
    if not parts.get("unit"):
        return (day,)
    count = small_number(parts["count"]) * (-1 if parts.get("ago") else 1)
    if parts["unit"] in _MONTHS_IN:
        return (_months_after(day, count * _MONTHS_IN[parts["unit"]]),)
    return (day + timedelta(days=count * _DAYS_IN[parts["unit"]]),)


def _weekday(parts: dict[str, str], today: date, past: bool | None) -> tuple[date, ...]:
    """By convention "next Friday" is the first one after today, and "last Friday" the latest one before it."""
    weekday = next(number for number, name in enumerate(WEEKDAYS) if name.startswith(parts["weekday"]))
    offset = weekday - today.weekday()
    ahead, behind = offset % 7, -(-offset % 7)
    which = parts.get("which")
    if parts.get("week"):
        offsets = [offset + 7 * _STEPS.get(parts["week"], 0)]
    elif which in ("last", "this past"):
        offsets = [behind or -7]
    elif which in ("next", "coming", "this coming"):
        offsets = [ahead or 7]
    elif past:
        offsets = [behind]
    elif which == "this" or past is False:
        offsets = [ahead]
    else:
        offsets = sorted({ahead, behind}, key=abs)
    return tuple(today + timedelta(days=days) for days in offsets)


def _months_after(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def read_in_own_language(typed: str, writer: Writer) -> tuple[date, ...]:
    """A whole value such as "übermorgen" or "dans 3 jours", read by dateparser."""
    locale = babel_locale(writer.locale)
    if locale is None or locale.language == "en" or len(typed) > _MOST_CHARACTERS_FOR_DATEPARSER:
        return ()
    if not any(map(str.isalpha, typed)):
        return ()
    leave_the_loop()
    from dateparser.date import DateDataParser  # type: ignore[import-untyped]
    from dateparser.languages.loader import default_loader  # type: ignore[import-untyped]

    # dateparser raises ValueError for a language that it does not have.
    with suppress(ValueError, OverflowError):
        phrases = default_loader.get_locale(locale.language).info["relative-type"]
        if any(typed in spellings for meaning, spellings in phrases.items() if "day" not in meaning):
            return ()
        noon = datetime.combine(writer.today, time(12))
        settings = {"RELATIVE_BASE": noon, "PARSERS": ["relative-time"], "TIMEZONE": "UTC"}
        # "3 Tage" says no direction. dateparser would pick one, so it is asked with each and must agree with itself.
        back, forth = (
            DateDataParser([locale.language], settings=settings | {"PREFER_DATES_FROM": direction})
            .get_date_data(typed)
            .date_obj
            for direction in ("past", "future")
        )
        if back is not None and back == forth and back.time() == noon.time():
            return (back.date(),)
    return ()
