"""A time as an operator types it. What could mean two moments is refused, never guessed."""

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
}
EXAMPLES = "a date (2027-01-15), a time (2027-01-15T09:30Z) or an age (90m, 12h, 7d, 2w)"

_AGE = re.compile(r"(\d+(?:\.\d+)?) *([a-z]+?)s?(?: ago)?")


def moment(text: str, now: datetime, zone: tzinfo | None = None, *, end_of_day: bool = False) -> datetime:
    """A day, or a time with no offset, is by the clocks of `zone`, or else this machine's.

    Raises `ValueError` with the end of a sentence for a person.
    """
    text = text.strip()
    with suppress(OverflowError):
        age = _AGE.fullmatch(text.lower())
        # Elsewhere a capital M is a month, and minutes in its place would retire nearly everything.
        if age and age[2] in UNITS and not (age[2] == "m" and "M" in text):
            return now - timedelta(**{UNITS[age[2]]: float(age[1])})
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
