"""A schedule is five standard cron fields that fire on some day. Seconds, `L` and `#` are refused."""

import re
from datetime import UTC, datetime
from itertools import islice
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from codraft_contracts.refusals import Refusal

_FIELDS = {
    "minute": "0 to 59",
    "hour": "0 to 23",
    "day of month": "1 to 31",
    "month": "1 to 12 or JAN to DEC",
    "day of week": "0 to 7 or SUN to SAT",
}
_VALUE = r"(\d{1,2}|[A-Za-z]{3})"
_TERM = re.compile(rf"(\*|{_VALUE}(-{_VALUE})?)(/\d{{1,2}})?", re.ASCII)
# The start of the search for a first run. cronsim looks 50 years ahead, which holds every arrangement of a year.
_EPOCH = datetime(2001, 1, 1, tzinfo=UTC)


def fault(expression: str) -> str | None:
    """Why this is no schedule, in words that do not repeat it."""
    parts = expression.split()
    if len(parts) != len(_FIELDS):
        return f"Must be five cron fields: {', '.join(_FIELDS)}."
    for position, (name, values) in enumerate(_FIELDS.items()):
        alone = [part if at == position else "*" for at, part in enumerate(parts)]
        if not all(map(_TERM.fullmatch, parts[position].split(","))) or not _fires(" ".join(alone)):
            return f"The {name} must be {values}, or *, or a list, range or step of those."
    return None if _fires(expression) else "This schedule never fires: none of its months has such a day."


def next_runs(expression: str, zone: str | None, now: datetime, count: int) -> list[datetime] | Refusal:
    """The runs after `now` by the clocks of `zone`, given in UTC."""
    if cause := fault(expression):
        return Refusal("invalid_values", cause, {"schedule": cause})
    try:
        local = now.astimezone(ZoneInfo(zone.strip()) if zone else UTC)
    except (LookupError, ValueError, OSError):
        return Refusal("invalid_request", "The time zone must be an IANA name, such as Europe/Paris.")
    return [run.astimezone(UTC) for run in islice(CronSim(expression, local), count)]


def _fires(expression: str) -> bool:
    try:
        return next(CronSim(expression, _EPOCH), None) is not None
    except CronSimError:
        return False
