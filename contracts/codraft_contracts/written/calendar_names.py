"""The names of months and weekdays, in English and in a writer's own language."""

import re
from collections.abc import Iterable
from functools import lru_cache

from codraft_contracts.written.folding import fold
from codraft_contracts.written.writer import babel_locale

MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


@lru_cache(maxsize=64)
def month_numbers(tag: str | None) -> dict[str, int]:
    """January is 1. An English name may be cut anywhere after its third letter, and whole it holds in any locale."""
    whole_names = {name: number for number, name in enumerate(MONTHS, 1)}
    return _abbreviations(MONTHS, 1) | _local_names(tag, "months") | whole_names


@lru_cache(maxsize=64)
def weekday_numbers(tag: str | None) -> dict[str, int]:
    """Monday is 0."""
    return _local_names(tag, "days") | _abbreviations(WEEKDAYS, 0) | {"weds": 2}


def any_of(names: Iterable[str]) -> str:
    """Part of a regular expression that matches the longest of `names`."""
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True)))


def _abbreviations(names: tuple[str, ...], first: int) -> dict[str, int]:
    return {name[:length]: number for number, name in enumerate(names, first) for length in range(3, len(name) + 1)}


def _local_names(tag: str | None, kind: str) -> dict[str, int]:
    if (locale := babel_locale(tag)) is None:
        return {}
    return {
        fold(name).rstrip("."): number
        for context in ("format", "stand-alone")
        for width in ("abbreviated", "wide")
        for number, name in getattr(locale, kind)[context][width].items()
        if not name[0].isdecimal()
    }
