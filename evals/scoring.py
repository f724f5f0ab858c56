"""Whether a field holds what a request asked for. The requests and their expected values are model-labelled."""

from datetime import UTC, date, datetime, timedelta
from itertools import islice
from typing import Any

import msgspec
from cronsim import CronSim

FIRINGS_COMPARED = 200


class Request(msgspec.Struct, frozen=True):
    form: str
    message: str
    draft: dict[str, Any]
    expected: dict[str, Any]


class Score(msgspec.Struct, frozen=True):
    """Field names. `unasked` were changed though the request gave no value for them."""

    right: list[str]
    wrong: list[str]
    unasked: list[str]


def score(request: Request, draft: dict[str, Any], defaults: dict[str, Any], today: date) -> Score:
    """`draft` is the request's own, after every patch."""
    right = [name for name, expected in request.expected.items() if _matches(expected, draft.get(name), today)]
    before, after = defaults | request.draft, defaults | draft
    changed = [name for name in before | after if before.get(name) != after.get(name)]
    wrong = [name for name in request.expected if name not in right]
    return Score(right, wrong, [name for name in changed if name not in request.expected])


def _matches(expected: Any, value: Any, today: date) -> bool:
    match expected:
        case {"words": words}:
            return isinstance(value, str) and all(word in value.casefold() for word in words)
        case {"cron": schedule}:
            return isinstance(value, str) and _firings(value) == _firings(schedule)
        case {"days_from_today": days}:
            return bool(value == str(today + timedelta(days=days)))
        case {"equals": whole}:
            return bool(value == whole)
    return bool(value == expected)


def _firings(schedule: str) -> list[datetime]:
    return list(islice(CronSim(schedule, datetime(2031, 1, 1, tzinfo=UTC)), FIRINGS_COMPARED))
