"""Counts the work of checking and compiling, so that none is unbounded and nothing slow stays on the event loop.

Work is counted in steps of very roughly a microsecond, never by a clock, so a busy machine refuses nothing more.
Steps are counted before they are taken, because a call into the validator's library cannot be interrupted.
"""

import math
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar

from codraft_contracts import limits

T = TypeVar("T")

_WORTH_REMEMBERING_STEPS = 1_000


class OverBudget(Exception):
    """The innermost `budget` is used up."""


class TooSlowForTheLoop(Exception):
    """The work must start again in a thread. Only `slow_work.py` catches this."""


@dataclass(slots=True)
class Budget:
    most: float
    spent: int = 0
    results: dict[Hashable, Any] = field(default_factory=dict)


@dataclass(slots=True)
class _Allowance:
    """How much may be done before others must be thought of."""

    left: int
    when_used_up: Callable[[], int]


_budget: ContextVar[Budget | None] = ContextVar("budget", default=None)
_allowance: ContextVar[_Allowance | None] = ContextVar("allowance", default=None)


def spend(steps: int) -> None:
    if allowance := _allowance.get():
        allowance.left -= steps
        if allowance.left < 0:
            allowance.left = allowance.when_used_up()
    if current := _budget.get():
        current.spent += steps
        if current.spent > current.most:
            raise OverBudget


def expect(steps: int) -> None:
    """For work that needs no budget, such as one pass over the input. It may still be too slow for the event loop."""
    if allowance := _allowance.get():
        allowance.left -= steps
        if allowance.left < 0:
            allowance.left = allowance.when_used_up()


def remembered(key: Hashable, work: Callable[[], T]) -> T:
    """Slow work is done once within a budget. A submit asks up to nine times whether a wrong text fits its pattern."""
    if not (current := _budget.get()):
        return work()
    spent_before = current.spent
    result: T = current.results[key] if key in current.results else work()
    if current.spent - spent_before >= _WORTH_REMEMBERING_STEPS:
        current.results[key] = result
    return result


def leave_the_loop() -> None:
    """For work that is known to take milliseconds, such as loading a language's data."""
    expect(limits.EVENT_LOOP_STEPS + 1)


@contextmanager
def budget(steps: float) -> Iterator[Budget]:
    """What is spent inside also counts against a budget around this one, from that one's next step."""
    outer, current = _budget.get(), Budget(steps)
    token = _budget.set(current)
    try:
        yield current
    finally:
        _budget.reset(token)
        if outer:
            outer.spent += current.spent


@contextmanager
def allowing(steps: int, when_used_up: Callable[[], int]) -> Iterator[None]:
    """`when_used_up` raises, or gives the number of steps after which it is to be called again."""
    token = _allowance.set(_Allowance(steps, when_used_up))
    try:
        yield
    finally:
        _allowance.reset(token)


def on_the_loop() -> AbstractContextManager[None]:
    return allowing(limits.EVENT_LOOP_STEPS, _too_slow_for_the_loop)


def _too_slow_for_the_loop() -> int:
    raise TooSlowForTheLoop


def steps_left() -> float:
    current = _budget.get()
    return current.most - current.spent if current else math.inf


def check_steps(input_bytes: int) -> int:
    """The budget of one check."""
    return limits.CHECK_STEPS + limits.CHECK_STEPS_PER_BYTE * min(input_bytes, limits.BODY_BYTES)


def weigh(value: Any) -> int:
    """About the bytes of a value as JSON. It also expects the few passes that any check makes over the value."""
    size, level = 0, [value]
    while level:
        expect(6 * len(level))
        characters = 0
        inner: list[Any] = []
        for each in level:
            if isinstance(each, str):
                characters += len(each)
            elif isinstance(each, dict):
                characters += sum(map(len, each))
                inner += each.values()
            elif isinstance(each, list):
                inner += each
        expect(characters // 16)
        size += 2 * len(level) + characters
        level = inner
    return size
