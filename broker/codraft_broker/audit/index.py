"""The overviews that a dashboard keeps for its Audit page. It reads nothing until asked, and no message twice."""

import asyncio
import time
from contextlib import aclosing
from datetime import datetime

from codraft_broker.audit.overview import Overviews
from codraft_broker.audit.selection import Selection
from codraft_broker.log.stream import Stream
from codraft_contracts import subjects
from codraft_contracts.audit import AuditSession, AuditSessions

LISTED = 100
# A long log is read over several requests, each of which answers in time.
READ_SECONDS = 2
OVERVIEWS_PER_YIELD = 500


class Index:
    def __init__(self) -> None:
        self._overviews = Overviews()
        self._read = 0
        self._lock = asyncio.Lock()

    async def newest(self, stream: Stream, selection: Selection, now: datetime) -> AuditSessions:
        async with self._lock:
            read = await self._catch_up(stream)
            found = await self._search(selection, now) if read == 1 else []
        damaged, newer = self._overviews.damaged, self._overviews.newer
        return AuditSessions(sessions=found[:LISTED], more=len(found) > LISTED, damaged=damaged, read=read, newer=newer)

    async def _catch_up(self, stream: Stream) -> float:
        end, deadline = await stream.last_sequence(), time.monotonic() + READ_SECONDS
        async with aclosing(stream.read(f"{subjects.LOG}.>", after=self._read, until=end)) as batches:
            async for batch in batches:
                self._overviews.take(batch)
                self._read = batch[-1].sequence
                if time.monotonic() > deadline:
                    return self._read / end
        return 1

    async def _search(self, selection: Selection, now: datetime) -> list[AuditSession]:
        found: list[AuditSession] = []
        for number, overview in enumerate(self._overviews.all(newest_first=True), 1):
            if selection.matches_session(overview):
                found.append(overview.view(now))
            if len(found) > LISTED:
                break
            if number % OVERVIEWS_PER_YIELD == 0:
                await asyncio.sleep(0)
        return found
