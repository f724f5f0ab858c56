"""Among many branches or conditions, finds the few that a value's tag leaves possible, without trying the others.

So a row costs the same under a union of 200 kinds as under one of 8. What is found must still be checked in full.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Generic, TypeVar

from codraft_contracts.work import spend

T = TypeVar("T")

# The only values that a subschema takes, for each property that it so limits. The key None is for the value itself.
Tags = Mapping[str | None, Sequence[Any]]

FEWEST_BRANCHES = 8


class Dispatch(Generic[T]):
    """`tags` has an entry for each of the `branches`. The key with the most different values is the tag."""

    def __init__(self, branches: list[T], tags: list[Tags]) -> None:
        self._branches = branches
        values_of: dict[str | None, set[str | int | float]] = {}
        for key, listed in (pair for each in tags for pair in each.items()):
            values_of.setdefault(key, set()).update(_plain(listed))
        self._key = max(values_of, key=lambda key: len(values_of[key]), default=None)
        self._untagged: list[int] = []
        self._by_tag: dict[str | int | float, list[int]] = {}
        for position, each in enumerate(tags):
            if self._key not in each:
                self._untagged.append(position)
            for tag in _plain(each.get(self._key, ())):
                self._by_tag.setdefault(tag, []).append(position)

    def possible_for(self, value: Any) -> list[T]:
        """In their own order."""
        tag = value
        if self._key is not None:
            tag = value.get(self._key) if isinstance(value, dict) else None
        if not isinstance(tag, str | int):
            return self._branches
        positions = sorted([*self._by_tag.get(tag, ()), *self._untagged])
        spend(1 + len(positions) // 8)
        return [self._branches[position] for position in positions]


def _plain(values: Sequence[Any]) -> set[str | int | float]:
    spend(1 + len(values) // 4)
    return {value for value in values if isinstance(value, str | int | float)}
