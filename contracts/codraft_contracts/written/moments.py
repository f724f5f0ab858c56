"""A date with a time. Without an offset of its own it is in the writer's time zone, and is never taken to be in UTC."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from codraft_contracts.written.dates import read_date
from codraft_contracts.written.folding import fold
from codraft_contracts.written.times import find_times, read_time
from codraft_contracts.written.writer import Writer

_MOST_CHARACTERS = 120
_OFFSET = re.compile(r"(?:(?<=\d)z| z| utc| gmt|(?: utc| gmt| |(?<=:\d\d))([+-])([01]\d|2[0-3]):?([0-5]\d))$")
_JOINT = re.compile(r"^[ ,]{1,3}|(?:(?<=\d)t|[ ,]{1,3}(?:(?:at|um|à|a las|@|-) )?)$")


def read_moment(typed: str, writer: Writer, *, past: bool | None = None) -> tuple[datetime, ...]:
    """An hour that the clocks repeat has two readings, and one that they skip has none."""
    text = " ".join(fold(typed).split())
    if len(text) > _MOST_CHARACTERS:
        return ()
    zone = _own_zone(writer)
    if offset := _OFFSET.search(text):
        sign, hours, minutes = offset.groups("0")
        zone = timezone(timedelta(hours=int(hours), minutes=int(minutes)) * (-1 if sign == "-" else 1))
        text = text[: offset.start()]
    clocks = find_times(text)
    if zone is None or len(clocks) != 1:
        return ()
    start, end = clocks[0].start, clocks[0].end
    day_text = _JOINT.sub("", f"{text[:start]}{text[end:]}".removeprefix("at "))
    moments = {}
    for day in read_date(day_text, writer, past=past):
        for clock in read_time(text[start:end], writer):
            for repeat in (0, 1):
                moment = datetime.combine(day, clock, zone).replace(fold=repeat)
                with suppress(OverflowError):
                    if moment.astimezone(UTC).astimezone(zone).time() == clock:
                        moments[moment.isoformat()] = moment
    return tuple(moments.values())


def _own_zone(writer: Writer) -> tzinfo | None:
    try:
        return ZoneInfo(writer.time_zone) if writer.time_zone else None
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return None
