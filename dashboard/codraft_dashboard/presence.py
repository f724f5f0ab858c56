"""Stops a generation once no tab has followed its session for a while. A reload is back long before that.

The tab may come back to any dashboard, and any dashboard may die. So each tells the others which sessions its tabs
follow, and each keeps the time for all of them.
"""

import asyncio
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta

import nats.errors
from nats.aio.msg import Msg

from codraft_contracts import subjects
from codraft_contracts.bus import Bus
from codraft_contracts.commands import Abandon, ListTabLaunches
from codraft_contracts.refusals import Refusal

SUBJECT = f"{subjects.DASHBOARDS}.followed"
ASKING = f"{subjects.DASHBOARDS}.who_follows"
TICKS_PER_WAIT = 12
IDS_PER_MESSAGE = 10_000


class Presence:
    def __init__(self, bus: Bus, gone_seconds: float) -> None:
        self._bus = bus
        self._gone = timedelta(seconds=gone_seconds)
        self._followed: Counter[str] = Counter()
        self._last_seen: dict[str, datetime] = {}

    @contextmanager
    def following(self, session_id: str) -> Iterator[None]:
        self._followed[session_id] += 1
        try:
            yield
        finally:
            self._followed[session_id] -= 1
            if not self._followed[session_id]:
                del self._followed[session_id]
            self.seen(session_id)

    def seen(self, *session_ids: str) -> None:
        self._last_seen.update(dict.fromkeys(session_ids, datetime.now(UTC)))

    def watches_over(self, session_id: str) -> bool:
        """Whether a tab follows it on any dashboard, or has left it so lately that it may still come back."""
        return session_id in self._followed or session_id in self._last_seen

    async def unfollowed(self, session_ids: list[str], wait_seconds: float) -> list[str]:
        """Those that no tab has followed during the wait, which the other dashboards have to answer in."""
        candidates = [name for name in session_ids if name not in self._followed]
        if not candidates:
            return []
        asked_at = datetime.now(UTC)
        try:
            await self._bus.client.publish(ASKING, " ".join(candidates).encode())
        except nats.errors.Error:
            return []
        await asyncio.sleep(wait_seconds)
        seen_since = {name for name in candidates if name in self._last_seen and self._last_seen[name] >= asked_at}
        return [name for name in candidates if name not in self._followed and name not in seen_since]

    async def until_others_are_heard(self) -> None:
        """A dashboard that has just started does not know yet what the others' tabs follow."""
        await asyncio.sleep(2 * self._gone.total_seconds() / TICKS_PER_WAIT)

    async def run(self) -> None:
        await self._bus.client.subscribe(SUBJECT, cb=self._hear)
        await self._bus.client.subscribe(ASKING, cb=self._answer)
        inherited: list[str] | Refusal | None = None
        while True:
            if not isinstance(inherited, list):
                # Tabs that left while no dashboard was running get the full wait from now.
                inherited = await self._bus.send(ListTabLaunches(), list[str])
                self.seen(*([] if isinstance(inherited, Refusal) else inherited))
            await asyncio.sleep(self._gone.total_seconds() / TICKS_PER_WAIT)
            with suppress(nats.errors.Error):
                await self._announce()
                await self._abandon_overdue()

    async def _announce(self) -> None:
        followed = list(self._followed)
        self.seen(*followed)
        for start in range(0, len(followed), IDS_PER_MESSAGE):
            await self._bus.client.publish(SUBJECT, " ".join(followed[start : start + IDS_PER_MESSAGE]).encode())

    async def _hear(self, message: Msg) -> None:
        self.seen(*message.data.decode().split())

    async def _answer(self, message: Msg) -> None:
        if followed := [name for name in message.data.decode().split() if name in self._followed]:
            with suppress(nats.errors.Error):
                await self._bus.client.publish(SUBJECT, " ".join(followed).encode())

    async def _abandon_overdue(self) -> None:
        cutoff = datetime.now(UTC) - self._gone
        for session_id, last_seen in [item for item in self._last_seen.items() if item[1] <= cutoff]:
            if session_id in self._followed or self._last_seen[session_id] != last_seen:
                continue
            done = await self._bus.send(Abandon(session_id, last_seen), bool)
            if done is True and self._last_seen[session_id] == last_seen:
                del self._last_seen[session_id]
