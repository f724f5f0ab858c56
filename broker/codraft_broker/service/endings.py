"""The endings that a session's person does not ask for: a driver's exit, a revoked key, a lost tab, an unattended
Launch, a sign-out, an operator's End, and expiry. Each happens at most once.
"""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial

from codraft_broker.access.gates import check_settings
from codraft_broker.live import GenerationRef
from codraft_broker.log.chain import Stamp
from codraft_broker.service.dependencies import Dependencies
from codraft_broker.session import control, decide
from codraft_broker.session.projector import SESSIONS
from codraft_broker.session.stamps import SYSTEM
from codraft_broker.session.state import Session
from codraft_broker.settings import MAIN, SETTINGS
from codraft_contracts.connection import Outage
from codraft_contracts.events import Actor, Stopped
from codraft_contracts.providers import failure, gave_way, unattended
from codraft_contracts.refusals import Refusal
from codraft_contracts.users import User
from codraft_contracts.values import Failure
from codraft_contracts.views import OperatorEnd


class Endings:
    def __init__(self, deps: Dependencies) -> None:
        self._deps = deps

    async def driver_exited(self, ref: GenerationRef, cause: Failure) -> None:
        if cause.code in ("exited", "no_reply"):
            cause = await self._want_of_room(ref) or cause
        await self._stop(ref, Stamp("DriverExited", SYSTEM), cause)

    async def _want_of_room(self, ref: GenerationRef) -> Failure | None:
        """A driver gives up when its calls are refused, and does not say why they were."""
        session, meter = await self._deps.session(ref.session_id), self._deps.store.meter
        refusal = meter.follow_up_refusal(session.prepared.owner) if session and meter else None
        return Failure(code="over_share", message=refusal.error, limit=refusal.limit) if refusal else None

    async def key_revoked(self, ref: GenerationRef, operator: Actor) -> None:
        await self._stop(ref, Stamp("KeyRevoked", operator), failure("revoked"))

    async def signed_out(self, session_id: str, generation: int, by: Actor) -> bool:
        """Whether that generation was live until now."""
        was_live = False

        def stop(session: Session) -> control.Events:
            nonlocal was_live
            was_live = session.launch is not None and session.launch.generation == generation
            return [Stopped(cause="signed_out", failure=failure("signed_out"))] if was_live else []

        await self._apply(session_id, Stamp("SignedOut", by), stop)
        return was_live

    async def model_withdrawn(self, ref: GenerationRef) -> None:
        await self._stop(ref, Stamp("ModelWithdrawn", SYSTEM), failure("withdrawn"))

    async def tab_gone(self, session_id: str, last_seen: datetime) -> None:
        await self._apply(session_id, Stamp("TabGone", SYSTEM), lambda session: control.tab_gone(session, last_seen))

    async def stop_if_unattended(self, session_id: str, seconds: float) -> None:
        await self._stop_if_quiet(session_id, seconds, unattended(seconds))

    async def free_a_place(self, session_ids: list[str], seconds: float) -> bool:
        """Whether a Launch was stopped, here or by a racing command."""
        sessions = [session for name in session_ids if (session := await self._deps.session_now(name))]
        for session in sorted((each for each in sessions if each.launch), key=lambda each: each.at):
            session_id = session.prepared.session_id
            await self._stop_if_quiet(session_id, seconds, gave_way())
            after = await self._deps.session(session_id)
            if after is None or after.launch is None:
                return True
        return False

    async def _stop_if_quiet(self, session_id: str, seconds: float, cause: Failure) -> None:
        store = self._deps.store
        paused = check_settings((await store.peek(SETTINGS, MAIN)).state) is not None
        rule = partial(control.unattended, now=store.clock(), seconds=seconds, failure=cause, paused=paused)
        await self._apply(session_id, Stamp("Unattended", SYSTEM), rule)

    async def end_by_operator(self, session_id: str, owner: User | None, stamp: Stamp) -> OperatorEnd | Refusal:
        """No setting is read, so none can stand in its way."""
        before = await self._deps.session_now(session_id)
        outcome = await self._deps.store.transact(
            SESSIONS, session_id, stamp, lambda session, now: decide.end_by_operator(session, owner, now)
        )
        if isinstance(outcome, Refusal):
            return outcome
        await self.unindex(before, outcome.folded.state)
        return OperatorEnd(session_id=session_id, already_ended=outcome.result)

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
