"""Keeps one user's work to a part of a process's time, however many requests they have under way.

Each user has an allowance of processor time, which refills. While it is overdrawn, their new requests wait, and their
long reads sleep between steps. A count of requests could not do this: one may cost a hundred times another.
"""

import asyncio
import time
import types
from collections.abc import AsyncIterator, Callable, Coroutine, Generator, Hashable
from contextlib import asynccontextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any, TypeVar

from cachetools import LRUCache

from codraft_contracts import limits

T = TypeVar("T")

# What it costs to take a message from NATS. That is done in the client's own task, where it cannot be timed.
SECONDS_PER_MESSAGE = 30e-6
SECONDS_PER_BYTE = 5e-9

_charge_request: ContextVar[Callable[[float], None] | None] = ContextVar("charge_request", default=None)


def charge_to_request(seconds: float) -> None:
    """For time that the request which is being timed, if one is, has spent in another thread."""
    if charge := _charge_request.get():
        charge(seconds)


class Pacer:
    def __init__(self, part: float = limits.USER_TIME_PART) -> None:
        """With a `part` of 1, nothing ever waits."""
        self._part = part
        # For each user, the time at which their allowance will be whole again.
        self._whole_at: LRUCache[Hashable, float] = LRUCache(limits.USERS_REMEMBERED)

    def charge(self, user: Hashable, seconds: float) -> None:
        self._whole_at[user] = max(time.monotonic(), self._whole_at.get(user, 0)) + seconds / self._part

    def wait_seconds(self, user: Hashable) -> float:
        """Until the allowance is no longer overdrawn."""
        if self._part >= 1:
            return 0
        return max(0, self._whole_at.get(user, 0) - time.monotonic() - limits.USER_TIME_BURST_SECONDS / self._part)

    async def timed(self, user: Hashable, work: Coroutine[Any, Any, T]) -> T:
        """Charges the time that `work` runs for, and none of the time that it waits."""
        charge = partial(self.charge, user)
        token = _charge_request.set(charge)
        try:
            return await _timing_each_run(work, charge)
        finally:
            _charge_request.reset(token)

    @asynccontextmanager
    async def step(self, user: Hashable, messages: int, size_bytes: int) -> AsyncIterator[None]:
        """Around the work on messages that have just been fetched. The block itself must not wait for anything."""
        began = time.thread_time()
        yield
        await self.rest(user, messages, size_bytes, time.thread_time() - began)

    async def rest(self, user: Hashable, messages: int, size_bytes: int, worked_seconds: float = 0) -> None:
        is_timed_already = _charge_request.get() is not None
        fetching_seconds = messages * SECONDS_PER_MESSAGE + size_bytes * SECONDS_PER_BYTE
        self.charge(user, fetching_seconds + (0 if is_timed_already else worked_seconds))
        await asyncio.sleep(self.wait_seconds(user))


@types.coroutine
def _timing_each_run(work: Coroutine[Any, Any, T], charge: Callable[[float], None]) -> Generator[Any, Any, T]:
    """Does what `await work` does, and times each stretch from one of its waits to the next."""
    resume: Callable[[], Any] = partial(work.send, None)
    while True:
        began = time.thread_time()
        try:
            awaited = resume()
        except StopIteration as finished:
            result: T = finished.value
            return result
        finally:
            charge(time.thread_time() - began)
        try:
            resume = partial(work.send, (yield awaited))
        except BaseException as thrown:
            resume = partial(work.throw, thrown)
