"""What reading a text gives."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Found(Generic[T]):
    """`text[start:end]` can mean each of `readings`. With more than one, it is ambiguous."""

    start: int
    end: int
    readings: tuple[T, ...]


@dataclass(frozen=True)
class Value:
    value: Any


@dataclass(frozen=True)
class Ambiguous:
    """Each choice is worded so that it reads back as one value, since it returns as the answer to a question."""

    choices: list[str]


@dataclass(frozen=True)
class Unreadable:
    """`advice` ends a sentence that begins with the field's label."""

    advice: str


def without_overlaps(candidates: Iterable[Found[T]]) -> list[Found[T]]:
    """The earliest span wins, then the longest. One with no readings hides those inside it, and is then dropped."""
    kept: list[Found[T]] = []
    for found in sorted(candidates, key=lambda found: (found.start, -found.end)):
        if not kept or found.start >= kept[-1].end:
            kept.append(found)
    return [found for found in kept if found.readings]
