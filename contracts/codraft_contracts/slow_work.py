"""Keeps slow checks and compiles off the event loop, without making quick ones wait for a thread.

Each user has one thread at most, so their slow work waits behind their own and nobody else's.
"""

import asyncio
import sys
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import TypeVar

from codraft_contracts import limits, share_refusals
from codraft_contracts.pacing import charge_to_request
from codraft_contracts.refusals import Refusal
from codraft_contracts.work import TooSlowForTheLoop, allowing, on_the_loop

T = TypeVar("T")

LINE_FULL = share_refusals.checks(limits.SLOW_WORK_PER_USER)

# The event loop gives up the GIL at each read and write. By default it would wait 5 ms to get it back from a thread.
_SWITCH_INTERVAL_SECONDS = 0.0001
_STEPS_BETWEEN_LOOKS = 400
_OTHERS_AT_WORK_SECONDS = 0.00005
_GIVING_WAY_SECONDS = 0.002
# After slow work, the same user's next waits this many times the processor time that it took.
_REST_FACTOR = 2
# Work that took less is followed by no rest.
_FREE_SECONDS = 0.05
_LONGEST_REST_SECONDS = 5


@dataclass
class _Line:
    """One user's slow work. `members` counts what waits, runs or is being rested from."""

    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    members: int = 0


class _GivingWay:
    """Python shares the GIL evenly, which would halve the event loop's speed. So a thread pauses while others work."""

    def __init__(self) -> None:
        self._others_seconds = self._others_now()

    def look(self) -> int:
        if self._others_now() - self._others_seconds > _OTHERS_AT_WORK_SECONDS:
            time.sleep(_GIVING_WAY_SECONDS)
        self._others_seconds = self._others_now()
        return _STEPS_BETWEEN_LOOKS

    @staticmethod
    def _others_now() -> float:
        return time.process_time() - time.thread_time()


_THREADS = ThreadPoolExecutor(limits.SLOW_WORK_THREADS, thread_name_prefix="slow-work")
# All the roles in a process share the lines, as they share the threads and the GIL.
_lines: dict[tuple[asyncio.AbstractEventLoop, Hashable], _Line] = {}


async def run(user: Hashable, work: Callable[[], T]) -> T:
    """`work` must change nothing but caches, because it is run again if it turns out to be slow."""
    with suppress(TooSlowForTheLoop), on_the_loop():
        return work()
    return await in_thread(user, work)


async def run_if_room(user: Hashable, work: Callable[[], T]) -> T | Refusal:
    """As `run`, for a request, of which a user could send any number."""
    with suppress(TooSlowForTheLoop), on_the_loop():
        return work()
    return check_room(user) or await in_thread(user, work)


def check_room(user: Hashable) -> Refusal | None:
    line = _lines.get((asyncio.get_running_loop(), user))
    return LINE_FULL if line and line.members >= limits.SLOW_WORK_PER_USER else None


async def in_thread(user: Hashable, work: Callable[[], T]) -> T:
    loop = asyncio.get_running_loop()
    line = _lines.setdefault((loop, user), _Line())
    seconds = 0.0

    def timed() -> T:
        nonlocal seconds
        began = time.thread_time()
        try:
            with _quick_switching(), allowing(_STEPS_BETWEEN_LOOKS, _GivingWay().look):
                return work()
        finally:
            seconds = time.thread_time() - began

    def leave() -> None:
        line.members -= 1
        if not line.members:
            del _lines[loop, user]

    def end_turn() -> None:
        line.turn.release()
        leave()

    def rest(finished: asyncio.Future[T]) -> None:
        if not finished.cancelled():
            finished.exception()  # So that asyncio does not log it where the caller has gone.
        loop.call_later(min(max(seconds - _FREE_SECONDS, 0) * _REST_FACTOR, _LONGEST_REST_SECONDS), end_turn)

    line.members += 1
    try:
        await line.turn.acquire()
    except asyncio.CancelledError:
        leave()
        raise
    running = loop.run_in_executor(_THREADS, timed)
    running.add_done_callback(rest)
    # A thread cannot be stopped, so a caller who hangs up keeps the turn until the work is over.
    try:
        return await asyncio.shield(running)
    finally:
        # The rest makes up for the time beyond this.
        charge_to_request(min(seconds, _FREE_SECONDS))


_USUAL_SWITCH_INTERVAL_SECONDS = sys.getswitchinterval()
_busy_threads: set[int] = set()
_busy_threads_lock = threading.Lock()


@contextmanager
def _quick_switching() -> Iterator[None]:
    with _busy_threads_lock:
        _busy_threads.add(threading.get_ident())
        sys.setswitchinterval(_SWITCH_INTERVAL_SECONDS)
    try:
        yield
    finally:
        with _busy_threads_lock:
            _busy_threads.remove(threading.get_ident())
            if not _busy_threads:
                sys.setswitchinterval(_USUAL_SWITCH_INTERVAL_SECONDS)
