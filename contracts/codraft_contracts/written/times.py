"""Times of day. With no am or pm, `09:30` and `14:30` are on the 24-hour clock, and `2:30` is ambiguous."""

import re
from datetime import time
from functools import cache

from codraft_contracts.written.folding import fold
from codraft_contracts.written.number_words import CARDINAL, small_number
from codraft_contracts.written.results import Found, without_overlaps
from codraft_contracts.written.writer import Writer, writes_24_hours

_MOST_CHARACTERS = 60
_NAMED = {"noon": time(12), "midday": time(12), "midnight": time(0)}
_MINUTES_FROM_HOUR = {"half past": 30, "quarter past": 15, "quarter to": -15}

_START = r"(?:(?<![\w$€£#+/])(?<!\d[.,:])|(?<=\dt))"
_HALF = r" ?(?P<half>[ap](?:\.m\b\.?|m\b)|(?:in the|this) (?:morning|afternoon|evening)|at night|tonight)"
_HOUR = rf"(?P<hour>\d\d?|{CARDINAL})"
# In prose these are more likely an amount or a duration.
_WHOLE_ONLY = re.compile(r"(?P<hour>\d\d?)(?:\.(?P<minute>\d\d)|(?P<clock> ?h))?")


def find_times(text: str) -> list[Found[time]]:
    folded = fold(text)
    matches = (match for spelling in _spellings() for match in spelling.finditer(folded))
    return without_overlaps(Found(*match.span(), _readings(match.groupdict())) for match in matches)


def read_time(typed: str, writer: Writer) -> tuple[time, ...]:
    """What a whole value can mean. A language that writes the 24-hour clock settles `2:30`."""
    text = " ".join(fold(typed).split()).removeprefix("at ")
    if len(text) > _MOST_CHARACTERS:
        return ()
    for spelling in (*_spellings(), _WHOLE_ONLY):
        if match := spelling.fullmatch(text) or spelling.fullmatch(text.rstrip(".")):
            readings = _readings(match.groupdict())
            return readings[:1] if len(readings) > 1 and writes_24_hours(writer.locale) else readings
    return ()


def time_in_words(moment: time) -> str:
    seconds = f":{moment.second:02}" if moment.second else ""
    return f"{moment.hour % 12 or 12}:{moment.minute:02}{seconds} {'am' if moment.hour < 12 else 'pm'}"


@cache
def _spellings() -> list[re.Pattern[str]]:
    return [
        re.compile(_START + spelling)
        for spelling in (
            rf"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d{{1,9}})?)?(?:{_HALF}|(?P<clock> ?uhr| ?h)\b"
            r"|(?<=:\d\d:\d\d)-\d\d:\d\d(?!:)|(?![^\Wz]|[:.]\d))",
            rf"{_HOUR}(?:\.(?P<minute>\d\d)| o'?clock)?{_HALF}",
            rf"{_HOUR} o'?clock\b",
            rf"(?:a )?(?P<offset>{'|'.join(_MINUTES_FROM_HOUR)}) {_HOUR}(?:{_HALF}|\b)",
            r"(?P<hour>\d\d?)(?P<clock>h| h )(?P<minute>\d\d)\b",
            r"(?P<hour>\d\d?)(?:\.(?P<minute>\d\d))?(?P<clock> uhr)\b",
            rf"(?:12(?::00)? )?(?P<named>{'|'.join(_NAMED)})\b",
        )
    ]


def _readings(parts: dict[str, str]) -> tuple[time, ...]:
    if parts.get("named"):
        return (_NAMED[parts["named"]],)
    minute, second = int(parts.get("minute") or 0), int(parts.get("second") or 0)
    if minute > 59 or second > 59:
        return ()
    minute += _MINUTES_FROM_HOUR.get(parts.get("offset", ""), 0)
    return tuple(time(*divmod((hour * 60 + minute) % (24 * 60), 60), second) for hour in _hours(parts))


def _hours(parts: dict[str, str]) -> list[int]:
    hour, half = small_number(parts["hour"]), parts.get("half")
    if hour > 23:
        return []
    if half:
        is_small_hours = half.endswith("night") and (hour == 12 or hour < 5)
        is_morning = half.startswith(("am", "a.m")) or half.endswith("morning") or is_small_hours
        if hour > 12:
            return [] if is_morning else [hour]
        return [hour % 12 + (0 if is_morning else 12)]
    has_four_digits = parts["hour"].isdecimal() and len(parts["hour"]) == 2 and parts.get("minute")
    if has_four_digits or parts.get("clock") or not 1 <= hour <= 12:
        return [hour]
    return [hour, (hour + 12) % 24]
