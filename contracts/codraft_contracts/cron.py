"""A schedule is five standard cron fields that fire on some day. Seconds, `L` and `#` are refused.

As in Debian's cron, a day must match both day fields if either begins with `*`, and otherwise one of them.
"""

import re
from datetime import UTC, datetime
from itertools import islice
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from codraft_contracts.cron_words import describe
from codraft_contracts.refusals import Refusal

_FIELDS = {
    "minute": "0 to 59",
    "hour": "0 to 23",
    "day of month": "1 to 31",
    "month": "1 to 12 or JAN to DEC",
    "day of week": "0 to 7 or SUN to SAT",
}
_VALUE = r"(\d{1,2}|[A-Za-z]{3})"
_TERM = re.compile(rf"(?:\*|(?P<first>{_VALUE})(?:-(?P<last>{_VALUE}))?)(?:/(?P<step>\d+))?", re.ASCII)
_STEP = re.compile("0?[1-9]|[1-9][0-9]")
# A range that begins on another day and ends on Sunday, which is 7 there and not 0.
_UNTIL_SUNDAY = re.compile(r"\b(?!(?:SUN|0+)-)(\w+)-(?:SUN|0+)\b")
# The start of the search for a first run. cronsim looks 50 years ahead, which holds every arrangement of a year.
_EPOCH = datetime(2001, 1, 1, tzinfo=UTC)


def fault(expression: str) -> str | None:
    """Why this is no schedule, in words that do not repeat it."""
    parts = expression.split()
    if len(parts) != len(_FIELDS):
        return f"Must be five cron fields: {', '.join(_FIELDS)}."
    for name, part in zip(_FIELDS, parts, strict=True):
        for term in dict.fromkeys(part.split(",")):
            if cause := _fault_of_term(name, term):
                return cause
    return None if _fires(expression) else "This schedule never fires: none of its months has such a day."


def in_words(expression: str) -> str:
    """For a schedule that has no `fault`."""
    return describe(_parsed(expression, _EPOCH))


def next_runs(expression: str, zone: str | None, now: datetime, count: int) -> list[datetime] | Refusal:
    """The runs after `now` by the clocks of `zone`, given in UTC."""
    if cause := fault(expression):
        return Refusal("invalid_values", cause, {"schedule": cause})
    try:
        local = now.astimezone(ZoneInfo(zone.strip()) if zone else UTC)
    except (LookupError, ValueError, OSError):
        return Refusal("invalid_request", "The time zone must be an IANA name, such as Europe/Paris.")
    runs = (run.astimezone(UTC) for run in _parsed(expression, local))
    # When the clocks go back, a fixed time runs in the first of the two hours, and cronsim gives it in the second too.
    return list(islice((run for run in runs if run > now), count))


def _fault_of_term(name: str, term: str) -> str | None:
    """`term` is one item of the list in the field of this name."""

    def parses(value: str) -> bool:
        try:
            _parsed(" ".join(value if field == name else "*" for field in _FIELDS), _EPOCH)
        except CronSimError:
            return False
        return True

    match = _TERM.fullmatch(term)
    if not match or not all(parses(value) for value in match.group("first", "last") if value):
        return f"The {name} must be {_FIELDS[name]}, or *. Join values as a list (1,3), a range (1-5) or a step (*/2)."
    if match["step"] and not _STEP.fullmatch(match["step"]):
        return f"A step in the {name} must be 1 to 99."
    if not parses(term):
        return f"A range in the {name} must run upward. Write one that wraps round as two, with a comma between."
    return None


def _parsed(expression: str, start: datetime) -> CronSim:
    *others, weekdays = expression.upper().split()
    return CronSim(" ".join([*others, _UNTIL_SUNDAY.sub(r"\1-7", weekdays)]), start)


def _fires(expression: str) -> bool:
    try:
        return next(_parsed(expression, _EPOCH), None) is not None
    except CronSimError:
        return False
