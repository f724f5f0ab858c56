"""Dates, in prose or as a whole value. Where day and month could be either way round, the locale decides, or nobody.

Every repetition in these patterns is bounded, so a search takes time in proportion to the text.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import lru_cache
from itertools import product

from codraft_contracts.work import leave_the_loop
from codraft_contracts.written.calendar_names import MONTHS, any_of, month_numbers, weekday_numbers
from codraft_contracts.written.folding import fold
from codraft_contracts.written.number_words import ORDINAL, small_number
from codraft_contracts.written.relative_dates import find_relative_dates, read_in_own_language
from codraft_contracts.written.results import Found, without_overlaps
from codraft_contracts.written.writer import Writer, date_order

_MOST_CHARACTERS = 80
# The years around this one in which a two-digit year may fall, by `past`. Where two centuries fit, it is ambiguous.
_CENTURY_WINDOWS = {True: range(-100, 1), False: range(-10, 90), None: range(-89, 21)}
# Far enough to reach a 29 February.
_YEARS_TO_LEAP_DAY = 8

_GAP = r"[\s,./-]{0,4}"
_SUFFIX = r"(?:st|nd|rd|th|er|\.?º)?"
_DAY = rf"(?:(?P<day>\d\d?)(?!\d){_SUFFIX}|(?P<day_word>{ORDINAL}))"
_UNTIL = r"(?: ?- ?| (?:to|until|till|through|and) )(?:the )?"
# Russian, Bulgarian and Ukrainian put a letter for "year" after it.
_YEAR_WORD = r"(?: ?[\u0433\u0440]\b)?"
_NO_MORE_DIGITS = r"(?![^\Wt]|t\D|[-./:,]\d|%)"

_RANGE_WORD = re.compile(_UNTIL)
_DAY_BEFORE_RANGE = re.compile(rf"(?<![\w.,/:$€£-])((\d\d?){_SUFFIX}){_UNTIL}$")
_DAY_AFTER_RANGE = re.compile(
    rf"{_UNTIL}((\d\d?){_SUFFIX}(?:,? (?P<year>(?:19|20)\d\d))?)(?![\w%]|[-./:,]\d| ?[ap]\.?m\b)"
)
_DATE_CUE = re.compile(r"\b(?:on|due|due by|until|till|since|born|dated?|deadline|am|le|el):? $")
_MONTH_CUE = re.compile(r"\b(?:by|from|to|before|after|for|is) $")
_VERSION_CUE = re.compile(r"\b(?:v|ver|version|firmware|build)[.:]? ?$")
_IDENTIFIER_CUE = re.compile(
    r"(?:\b(?:no|nr|number|id|ref|reference|code|part|serial|release|tel|phone|fax|call|ext|section)(?: is)?|[\d)])"
    r"[.:]? ?$"
)
_STREET = re.compile(r" (?:street|road|avenue|lane)\b")
_END_OF_CLAUSE = re.compile(r" ?(?:[.,;!?)\r\n]|$)| at \d")
_THREE_NUMBERS = re.compile(r"(\d{1,4})[\W年년]{1,3}(\d\d?)[\W月월]{1,3}(\d{1,4})[日일]?" + _YEAR_WORD + "$")
_COMPACT = re.compile(r"^((?:19|20)\d\d)(\d\d)(\d\d)$")


def find_dates(text: str, writer: Writer, *, past: bool | None = None) -> list[Found[date]]:
    """In the order of the text. `past` settles a missing year or century: backwards if True, forwards if False."""
    folded = fold(text)
    matches = [
        match
        for spelling in _spellings(writer.locale, whole=False)
        for match in spelling.finditer(folded)
        if _is_date_in_prose(match, text)
    ]
    # In "Flat 12, March 3, 2028" the month belongs to the date that has a year.
    months_with_year = {match.start("month") for match in matches if _has_month_name(match) and match["year"]}
    matches = [
        match
        for match in matches
        if match["year"] or not _has_month_name(match) or match.start("month") not in months_with_year
    ]
    candidates = [*_with_ranges(matches, writer, past), *find_relative_dates(folded, writer.today, past)]
    return [found for found in without_overlaps(candidates) if not _STREET.match(folded, found.end)]


def read_date(typed: str, writer: Writer, *, past: bool | None = None) -> tuple[date, ...]:
    """What a whole value can mean. It is known to be meant as a date, so looser spellings pass than in prose."""
    text = " ".join(fold(typed).split()).rstrip(".").removeprefix("on ").removeprefix("by ")
    if len(text) > _MOST_CHARACTERS:
        return ()
    slashed = _THREE_NUMBERS.sub(r"\1/\2/\3", _COMPACT.sub(r"\1/\2/\3", text))
    if date_order(writer.locale) == "year_first":
        # The last number may be a day, and so have one digit.
        slashed = re.sub(r"^(\d\d/\d\d?/)(\d)$", r"\g<1>0\2", slashed)
    for candidate, spelling in product((text, slashed), _spellings(writer.locale, whole=True)):
        if match := spelling.fullmatch(candidate):
            return _readings(match.groupdict(), writer, past)
    for found in find_relative_dates(text, writer.today, past):
        if (found.start, found.end) == (0, len(text)):
            return found.readings
    return read_in_own_language(text, writer)


def date_in_words(day: date) -> str:
    return f"{day.day} {MONTHS[day.month - 1].title()} {day.year:04}"


@lru_cache(maxsize=64)
def _spellings(tag: str | None, *, whole: bool) -> list[re.Pattern[str]]:
    leave_the_loop()
    month = rf"(?P<month>{any_of(month_numbers(tag))})(?![^\W\d])"
    weekday = rf"(?:(?:(?:next|last|this) )?(?P<weekday>{any_of(weekday_numbers(tag))})\.?[\s,]{{1,3}}(?:den )?)?"
    year = r"\d{4}" if whole else r"(?:1[89]|2[01])\d\d"
    # In "5 Jan 14:30" and "5 Jan, 20 guests" the last number is no year.
    short_year = r"(?<=['/-])\d\d|(?<!, )\d\d(?= ?(?:[.,;)\r\n]|$))" + (r"|\d\d" if whole else "")
    then_year = rf"(?:{_GAP}(?:(?:of|de|del) )?'?(?P<year>{year}|{short_year}){_NO_MORE_DIGITS}{_YEAR_WORD})?"
    start = r"(?<![\w#$€£+/])(?<!\w[.:])(?<!\d,)"
    numeric_start = r"(?<![\w#$€£+/])(?<!\w[.-])(?<!\d[,:])"
    # One hyphen may join two dates into a range.
    numeric_end = rf"(?:{_NO_MORE_DIGITS}|(?=-\d\d?[/.]\d\d?[/.]\d\d))(?!-[a-z])"
    after_first_date = r"(?<=[/.]\d{4}-)|(?<=\d/\d\d-)"
    return [
        re.compile(spelling)
        for spelling in (
            rf"{start}{weekday}(?:the )?{_DAY}{_GAP}(?P<of>(?:day of|of|de)\s)?{month}{then_year}",
            rf"{start}{weekday}{month}{_GAP}(?:the )?{_DAY}(?![^\W\d]|%|:\d|[.,]\d{{1,3}}\b){then_year}",
            rf"{start}{weekday}(?P<year>{year}){_GAP if whole else '[/-]'}{month}{_GAP}{_DAY}(?!\w)",
            rf"{numeric_start}{weekday}(?P<year>{year})(?P<mark>[-./])(?P<first>\d\d?)(?P=mark)(?P<second>\d\d?)"
            rf"(?P<iso>){_NO_MORE_DIGITS}(?!-[a-z])",
            rf"(?:{numeric_start}|{after_first_date}){weekday}(?P<first>\d\d?)(?P<mark>[-./])(?P<second>\d\d?)"
            rf"(?:(?P=mark)(?P<year>{year}|\d\d))?{numeric_end}",
        )
    ]


def _has_month_name(match: re.Match[str]) -> bool:
    return "month" in match.re.groupindex


def _is_date_in_prose(match: re.Match[str], text: str) -> bool:
    """Tells a date from a version, an id, a fraction, or a month's name used as an ordinary word."""
    parts = match.groupdict()
    before = match.string[max(0, match.start() - 20) : match.start()]
    year = parts["year"] or ""
    if not parts.get("month"):
        if not year:
            return parts["mark"] == "/" and bool(parts["weekday"] or _DATE_CUE.search(before))
        if len(year) == 4:
            return not _VERSION_CUE.search(before)
        if parts["mark"] == "." and len(parts["first"] + parts["second"]) < 4:
            return bool(parts["weekday"] or _DATE_CUE.search(before))
        return not (_VERSION_CUE.search(before) or _IDENTIFIER_CUE.search(before))
    if len(year) == 4 or parts["weekday"] or parts.get("of") or _DATE_CUE.search(before):
        return True
    if parts["day_word"] and match.start("day_word") < match.start("month"):
        return False
    if len(parts["month"]) > 3 and parts["month"] != "march":
        return True
    opens_sentence = match.start("month") == match.start() and before.rstrip(" ")[-1:] in ".!?\n"
    is_name = text[match.start("month")].isupper() and not (opens_sentence and parts["month"] == "may")
    ends_clause = _END_OF_CLAUSE.match(match.string, match.end())
    return bool(is_name or ends_clause or (_MONTH_CUE.search(before) and match.start("month") == match.start()))


def _with_ranges(matches: list[re.Match[str]], writer: Writer, past: bool | None) -> Iterator[Found[date]]:
    """The ends of a range share what one of them says: "3 to 5 March", "March 3-5, 2027", "3 May - 2 June 2027"."""
    starting_at = {match.start(): match for match in reversed(matches)}
    for match in matches:
        text, parts, (start, end) = match.string, match.groupdict(), match.span()
        readings = _readings(parts, writer, past)
        joint = _RANGE_WORD.match(text, end)
        last = starting_at.get(joint.end()) or starting_at.get(joint.end() - len("the ")) if joint else None
        if last and last["year"] and not parts["year"]:
            ends = _readings(last.groupdict(), writer, past)
            if len(ends) == 1:
                readings = _readings(parts, Writer(ends[0], writer.locale), past=True)
        elif parts.get("day") and match.start("day") < match.start("month"):
            first = _DAY_BEFORE_RANGE.search(text, max(0, start - 20), start)
            if first and int(first[2]) < int(parts["day"]):
                yield Found(*first.span(1), tuple(day.replace(day=int(first[2]) or 1) for day in readings))
        elif parts.get("day") and not last:
            second = _DAY_AFTER_RANGE.match(text, match.end("day") + len(_suffix(match)))
            if second and int(second[2]) > int(parts["day"]):
                parts["year"], end = second["year"], second.start()
                readings = _readings(parts, writer, past)
                years = (str(day.year) for day in readings)
                ends = sum((_readings(parts | {"day": second[2], "year": year}, writer, past) for year in years), ())
                yield Found(*second.span(1), ends)
        yield Found(start, end, readings)


def _suffix(match: re.Match[str]) -> str:
    following = match.string[match.end("day") : match.end("day") + 2]
    return following if following in ("st", "nd", "rd", "th") else ""


def _readings(parts: dict[str, str], writer: Writer, past: bool | None) -> tuple[date, ...]:
    year = parts["year"]
    if parts.get("month"):
        month = month_numbers(writer.locale)[parts["month"]]
        days = _in_likely_years(year, month, small_number(parts["day"] or parts["day_word"]), writer.today, past)
    elif "iso" in parts:
        days = _in_likely_years(year, int(parts["first"]), int(parts["second"]), writer.today, past)
    else:
        days = _in_either_order(parts, writer, past)
    # A weekday chooses among readings. It does not overrule a date that is complete.
    weekday = weekday_numbers(writer.locale).get(parts["weekday"])
    return tuple(dict.fromkeys([day for day in days if day.weekday() == weekday] or days))


def _in_either_order(parts: dict[str, str], writer: Writer, past: bool | None) -> list[date]:
    year, first, second = parts["year"], int(parts["first"]), int(parts["second"])
    day_first = _in_likely_years(year, second, first, writer.today, past)
    month_first = _in_likely_years(year, first, second, writer.today, past)
    order = date_order(writer.locale)
    if order == "day_first":
        return day_first or month_first
    if order == "month_first":
        return month_first or day_first
    # 27-01-15 may be an ISO date with its century left off.
    if (order == "year_first" or parts["mark"] == "-") and year and len(year) == len(parts["first"]) == 2:
        return _in_likely_years(parts["first"], second, int(year), writer.today, past) + day_first + month_first
    return day_first + month_first


def _in_likely_years(year: str | None, month: int, day: int, today: date, past: bool | None) -> list[date]:
    if year and len(year) == 4:
        return _real_dates([int(year)], month, day)
    if year:
        years = [today.year + offset for offset in _CENTURY_WINDOWS[past] if (today.year + offset) % 100 == int(year)]
        days = _real_dates(years, month, day)
        return [each for each in days if each <= today][-1:] if past else days
    days = _real_dates(list(range(today.year - _YEARS_TO_LEAP_DAY, today.year + _YEARS_TO_LEAP_DAY + 1)), month, day)
    latest = [each for each in days if each <= today][-1:]
    soonest = [each for each in days if each >= today][:1]
    if past is None:
        return sorted(latest + soonest, key=lambda each: abs(each - today))
    return latest if past else soonest


def _real_dates(years: list[int], month: int, day: int) -> list[date]:
    days = []
    for year in years:
        with suppress(ValueError):
            days.append(date(year, month, day))
    return days
