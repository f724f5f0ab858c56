"""A time as an operator types it. What could mean two moments is refused, never guessed."""

import math
import re
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta, tzinfo

from codraft_contracts.written import Writer, date_in_words, read_date

UNITS = {
    **dict.fromkeys(("s", "sec", "second"), "seconds"),
    **dict.fromkeys(("m", "min", "minute"), "minutes"),
    **dict.fromkeys(("h", "hr", "hour"), "hours"),
    **dict.fromkeys(("d", "day"), "days"),
    **dict.fromkeys(("w", "week"), "weeks"),
    **dict.fromkeys(("y", "yr", "year"), "years"),
}
DAYS_PER_YEAR = 365.25
EXAMPLES = "a date (2027-01-15), a time (2027-01-15T09:30Z) or an age (90m, 12h, 7d, 2w, 7y)"

_AGE = re.compile(r"(\d+(?:\.\d+)?) *([a-z]+?)s?(?: ago)?")


def age(text: str) -> timedelta | None:
    """None if it is not one. Years are rounded up to whole days. Raises `OverflowError`."""
    found = _AGE.fullmatch(text.strip().lower())
    # Elsewhere a capital M is a month, and minutes in its place would retire nearly everything.
    if not found or found[2] not in UNITS or (found[2] == "m" and "M" in text):
        return None
    count, unit = float(found[1]), UNITS[found[2]]
    return timedelta(days=math.ceil(count * DAYS_PER_YEAR)) if unit == "years" else timedelta(**{unit: count})


def moment(text: str, now: datetime, zone: tzinfo | None = None, *, end_of_day: bool = False) -> datetime:
    """A day, or a time with no offset, is by the clocks of `zone`, or else this machine's.

    Raises `ValueError` with the end of a sentence for a person.
    """
    text = text.strip()
    with suppress(OverflowError):
        if (found_age := age(text)) is not None:
            return now - found_age
        days = read_date(text, Writer(now.astimezone(zone).date(), None), past=True)
        if len(days) > 1:
            raise ValueError(f"{text!r} could be {' or '.join(map(date_in_words, days))}. Write the year first.")
        with suppress(ValueError):
            found = datetime.combine(days[0], time()) if days else datetime.fromisoformat(text.upper())
            is_whole_day = bool(days) or text.isdecimal()
            if end_of_day and is_whole_day:
                found += timedelta(days=1)
            return found.replace(tzinfo=found.tzinfo or zone).astimezone(UTC).astimezone(zone)
    raise ValueError(f"{text!r} is not {EXAMPLES}.")
