"""Gives one resource to one caller at a time. Users take turns, so one with many requests delays another by one."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager


class QueueFull(Exception):
    def __init__(self, *, is_own_share: bool) -> None:
        super().__init__()
        self.is_own_share = is_own_share


class FairQueue:
    def __init__(self, most: int, most_per_user: int) -> None:
        self._most = most
        self._most_per_user = most_per_user
        # In the order of their turns. The first request of the first user has the resource.
        self._requests: dict[Hashable, deque[asyncio.Event]] = {}

    @asynccontextmanager
    async def turn(self, user: Hashable) -> AsyncIterator[None]:
        """The bounds count the request that is being served."""
        if len(self._requests.get(user, ())) >= self._most_per_user:
            raise QueueFull(is_own_share=True)
        if sum(map(len, self._requests.values())) >= self._most:
            raise QueueFull(is_own_share=False)
        called = asyncio.Event()
        self._requests.setdefault(user, deque()).append(called)
        self._call_next()
        try:
            await called.wait()
            yield
        finally:
            self._requests[user].remove(called)
            if not self._requests[user]:
                del self._requests[user]
            elif called.is_set():
                self._requests[user] = self._requests.pop(user)
            self._call_next()

    def _call_next(self) -> None:
        if self._requests:
            next(iter(self._requests.values()))[0].set()
