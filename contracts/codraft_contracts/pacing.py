"""Keeps one user's bulk reading to a part of the event loop's time, however many such reads they have under way.

Each user has an allowance of time, which refills. A read that has overdrawn it sleeps between its steps.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager

from cachetools import LRUCache

from codraft_contracts import limits

USERS_REMEMBERED = 10_000
# What it costs to take a message from NATS. That is done in the client's own task, where it cannot be timed.
SECONDS_PER_MESSAGE = 30e-6
SECONDS_PER_BYTE = 5e-9


class Pacer:
    def __init__(self, part: float = limits.BULK_READING_PART) -> None:
        """With a `part` of 1, nothing ever rests."""
        self._part = part
        # For each user, the time at which their allowance will be whole again.
        self._whole_at: LRUCache[Hashable, float] = LRUCache(USERS_REMEMBERED)

    @asynccontextmanager
    async def step(self, user: Hashable, messages: int, size_bytes: int) -> AsyncIterator[None]:
        """Around the work on messages that have just been fetched. The block itself must not wait for anything."""
        began = time.monotonic()
        yield
        await self.rest(user, messages, size_bytes, time.monotonic() - began)

    async def rest(self, user: Hashable, messages: int, size_bytes: int, worked_seconds: float = 0) -> None:
        if self._part >= 1:
            return
        now = time.monotonic()
        spent = worked_seconds + messages * SECONDS_PER_MESSAGE + size_bytes * SECONDS_PER_BYTE
        whole_at = max(now, self._whole_at.get(user, 0)) + spent / self._part
        self._whole_at[user] = whole_at
        await asyncio.sleep(max(0, whole_at - now - limits.BULK_READING_BURST_SECONDS / self._part))
