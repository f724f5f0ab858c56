"""Stops the generations that nobody else will: those whose driver or broker has gone, and those that have expired.

Every broker sweeps. The log lets only one of them stop a generation, and none of them starts a replacement.
"""

import asyncio
from itertools import count

import structlog

from codraft_broker.drivers.supervisor import Supervisor
from codraft_broker.leases import Leases
from codraft_broker.live import START_WINDOW, Entry, GenerationRef
from codraft_broker.log.chain import BrokenLog
from codraft_broker.log.stream import StoreFull
from codraft_broker.service.dependencies import Dependencies
from codraft_broker.service.endings import Endings
from codraft_contracts.connection import Outage
from codraft_contracts.providers import failure

SWEEP_SECONDS = 2
EXPIRY_SECONDS = 60

log = structlog.get_logger()


class Sweeper:
    def __init__(self, deps: Dependencies, leases: Leases, supervisor: Supervisor, endings: Endings) -> None:
        self._deps = deps
        self._leases = leases
        self._supervisor = supervisor
        self._endings = endings

    async def run(self) -> None:
        sweeps_per_expiry = max(1, int(min(EXPIRY_SECONDS, self._deps.idle_seconds / 2) / SWEEP_SECONDS))
        for sweep in count(1):
            await asyncio.sleep(SWEEP_SECONDS)
            try:
                await self.stop_orphans()
                if sweep % sweeps_per_expiry == 0:
                    await self.expire()
            except (Outage, StoreFull) as error:
                log.warning("sweep_failed", error=type(error).__name__)

    async def stop_orphans(self) -> None:
        for ref in await self._deps.live.hosted():
            if not self._supervisor.runs(ref) and (entry := await self._orphan(ref)):
                await self._settle(entry, orphaned=True)

    async def expire(self) -> None:
        for entry in await self._deps.live.all():
            if entry.details.expires <= self._deps.store.clock():
                await self._settle(entry, orphaned=False)

    async def _orphan(self, ref: GenerationRef) -> Entry | None:
        if self._leases.has_lapsed(ref.holder):
            return await self._deps.live.find(ref)
        if ref.holder != self._deps.broker_id:
            return None
        # This broker holds it and runs no driver: the answer to the Start's append was lost, or the exit's failed.
        entry = await self._deps.live.find(ref)
        return entry if entry and self._is_old(entry) and not self._supervisor.runs(ref) else None

    async def _settle(self, entry: Entry, *, orphaned: bool) -> None:
        ref = entry.ref
        try:
            if orphaned:
                await self._endings.driver_exited(ref, failure("interrupted"))
            else:
                await self._endings.expire_if_due(ref.session_id)
            session = await self._deps.session_now(ref.session_id)
        except BrokenLog as error:
            log.error("log_broken", session=ref.session_id, error=str(error))
            return
        overtaken = session is not None and session.control_revision >= ref.generation
        if not ref.is_live_in(session) and (overtaken or self._is_old(entry)):
            await self._deps.live.remove(entry)

    def _is_old(self, entry: Entry) -> bool:
        return self._deps.store.clock() - entry.details.at > START_WINDOW
