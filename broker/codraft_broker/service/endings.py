"""The endings that a session's person does not ask for: a driver's exit, a revoked key, a lost tab, and expiry.

Each happens at most once.
"""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime

from codraft_broker.live import GenerationRef
from codraft_broker.log.chain import Stamp
from codraft_broker.service.dependencies import Dependencies
from codraft_broker.session import control, decide
from codraft_broker.session.projector import SESSIONS
from codraft_broker.session.stamps import SYSTEM
from codraft_broker.session.state import Session
from codraft_contracts.connection import Outage
from codraft_contracts.events import Actor
from codraft_contracts.providers import failure
from codraft_contracts.values import Failure


class Endings:
    def __init__(self, deps: Dependencies) -> None:
        self._deps = deps

    async def driver_exited(self, ref: GenerationRef, cause: Failure) -> None:
        await self._stop(ref, Stamp("DriverExited", SYSTEM), cause)

    async def key_revoked(self, ref: GenerationRef, operator: Actor) -> None:
        await self._stop(ref, Stamp("KeyRevoked", operator), failure("revoked"))

    async def tab_gone(self, session_id: str, last_seen: datetime) -> None:
        await self._apply(session_id, Stamp("TabGone", SYSTEM), lambda session: control.tab_gone(session, last_seen))

    async def expire_if_due(self, session_id: str) -> None:
        await self._apply(session_id, Stamp("Expire", SYSTEM), lambda _: [])

    async def unindex(self, before: Session | None, after: Session | None) -> None:
        """Takes a generation that has ended out of the index. What this misses, the sweeper finds."""
        if before is None or before.launch is None:
            return
        ref = GenerationRef.of(before, before.launch)
        if not ref.is_live_in(after):
            with suppress(Outage):
                if entry := await self._deps.live.find(ref):
                    await self._deps.live.remove(entry)

    async def _stop(self, ref: GenerationRef, stamp: Stamp, cause: Failure) -> None:
        def stop(session: Session) -> control.Events:
            # Two brokers may have raced for one generation number, and the loser's exit must not stop the winner.
            return control.driver_exited(session, ref.generation, cause) if ref.is_live_in(session) else []

        await self._apply(ref.session_id, stamp, stop)

    async def _apply(self, session_id: str, stamp: Stamp, rule: Callable[[Session], control.Events]) -> None:
        store = self._deps.store
        before = (await store.peek(SESSIONS, session_id)).state
        await store.transact(SESSIONS, session_id, stamp, lambda s, now: decide.for_system(s, rule, now))
        await self.unindex(before, (await store.peek(SESSIONS, session_id)).state)
