"""One user's share of a worker's time. Whoever is past it keeps the worker only while nobody within theirs waits.

Taking turns alone would let one user with slow files delay each file of everybody else's by a whole slow file.
"""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Hashable, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from cachetools import TTLCache

from codraft_contracts import limits

# Giving way costs a new worker, so a file that is about to be finished is let finish.
GRACE_SECONDS = 1.0


class GaveWay(Exception):
    """The user has a new share at `frees`."""

    def __init__(self, frees: datetime) -> None:
        super().__init__()
        self.frees = frees


@dataclass
class _Window:
    ends: datetime
    used_seconds: float = 0


@dataclass
class _Turn:
    user: Hashable
    share_ends: float
    timeout: asyncio.Timeout


class ReadingTime:
    def __init__(self, share_seconds: float) -> None:
        self._share_seconds = share_seconds
        self._windows: TTLCache[Hashable, _Window] = TTLCache(
            limits.USERS_REMEMBERED, limits.FILE_READING_WINDOW_SECONDS
        )
        self._wanting: Counter[Hashable] = Counter()
        self._turn: _Turn | None = None

    @contextmanager
    def wanted_by(self, user: Hashable) -> Iterator[None]:
        """For as long as a file of this user's waits or is read."""
        self._wanting[user] += 1
        self._set_deadline()
        try:
            yield
        finally:
            self._wanting -= Counter([user])
            self._set_deadline()

    @asynccontextmanager
    async def used_by(self, user: Hashable) -> AsyncIterator[None]:
        """For one caller at a time. It cuts the block short with `GaveWay`."""
        ends = datetime.now(UTC) + timedelta(seconds=limits.FILE_READING_WINDOW_SECONDS)
        window = self._windows.setdefault(user, _Window(ends))
        clock = asyncio.get_running_loop().time
        began, timeout = clock(), asyncio.timeout(None)
        try:
            async with timeout:
                self._turn = _Turn(user, began + max(self._seconds_left(user), GRACE_SECONDS), timeout)
                self._set_deadline()
                yield
        except TimeoutError:
            if timeout.expired():
                raise GaveWay(window.ends) from None
            raise
        finally:
            self._turn = None
            window.used_seconds += clock() - began

    def _seconds_left(self, user: Hashable) -> float:
        window = self._windows.get(user)
        return self._share_seconds - (window.used_seconds if window else 0)

    def _set_deadline(self) -> None:
        turn = self._turn
        if turn is None or turn.timeout.expired():
            return
        is_wanted = any(user != turn.user and self._seconds_left(user) > 0 for user in self._wanting)
        turn.timeout.reschedule(turn.share_ends if is_wanted else None)
