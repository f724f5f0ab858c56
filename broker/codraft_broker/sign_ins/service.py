"""Signs a user out: stores that, waits until every dashboard has to know of it, and stops their live Launches."""

import asyncio
import time
from contextlib import suppress

from codraft_broker.log.chain import BrokenLog, Stamp
from codraft_broker.service.dependencies import Dependencies
from codraft_broker.service.endings import Endings
from codraft_broker.sign_ins import state
from codraft_broker.sign_ins.cache import TRUST_SECONDS
from codraft_broker.sign_ins.notes import note_on
from codraft_broker.sign_ins.state import SIGN_INS
from codraft_contracts import commands as c
from codraft_contracts.events import Actor
from codraft_contracts.refusals import OPERATORS_ONLY, Refusal
from codraft_contracts.sign_ins import SECOND, microseconds
from codraft_contracts.users import User
from codraft_contracts.views import SignedOutView

# A revocation's second is at most 1.25 s away, unless another broker's clock was ahead when it stored one.
LONGEST_WAIT_SECONDS = 2


class SignOuts:
    def __init__(self, deps: Dependencies, endings: Endings) -> None:
        self._deps = deps
        self._endings = endings

    async def handle(self, command: c.SignOut | c.RevokeSignIns) -> SignedOutView | Refusal:
        store, stamp = self._deps.store, Stamp(type(command).__name__, Actor.of(command.person.user))
        if isinstance(command, c.SignOut):
            user, cookie = command.person.user, command.cookie_signed
            outcome = await store.transact(
                SIGN_INS, state.name_of(user), stamp, lambda ended, now: state.sign_out(ended, user, cookie, now)
            )
        elif command.person.operator:
            user = User(command.body.site, command.body.user)
            outcome = await store.transact(
                SIGN_INS, state.name_of(user), stamp, lambda ended, now: state.revoke(ended, user, now)
            )
        else:
            return OPERATORS_ONLY
        if isinstance(outcome, Refusal):
            return outcome
        until_revoked = (outcome.folded.state.revoked_before - microseconds(store.clock())) / SECOND
        answer_at = time.monotonic() + max(TRUST_SECONDS, min(until_revoked, LONGEST_WAIT_SECONDS))
        # The event loop's timers may fire a millisecond early.
        while (left := answer_at - time.monotonic()) > 0:  # noqa: ASYNC110 - it waits for a time, not for an event
            await asyncio.sleep(left + 0.002)
        stopped = await self._stop_launches(user, stamp.actor)
        note = note_on(user, self._deps.sites.names) if isinstance(command, c.RevokeSignIns) else None
        return SignedOutView(user=user.name, site=user.site, stopped=stopped, note=note)

    async def _stop_launches(self, user: User, by: Actor) -> int:
        """A Start that is stored after this is stopped by the dashboard that sent it."""
        stopped, owner = 0, state.name_of(user)
        for entry in await self._deps.live.all():
            if entry.details.owner not in (None, owner):
                continue
            # No broker serves an agent on a damaged session, and it must not keep the others from being stopped.
            with suppress(BrokenLog):
                session = await self._deps.session(entry.ref.session_id)
                if session and session.prepared.owner == user:
                    stopped += await self._endings.signed_out(entry.ref.session_id, entry.ref.generation, by)
        return stopped
