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
from codraft_contracts.addresses import ADDRESSES, holder_of, known_as, may_be_an_address
from codraft_contracts.events import Actor
from codraft_contracts.refusals import OPERATORS_ONLY, Refusal
from codraft_contracts.sign_ins import SECOND, EndedSignIns, microseconds
from codraft_contracts.users import User
from codraft_contracts.views import SignedOutView

# A revocation's second is at most 1.25 s away, unless another broker's clock was ahead when it stored one.
LONGEST_WAIT_SECONDS = 2


class SignOuts:
    def __init__(self, deps: Dependencies, endings: Endings) -> None:
        self._deps = deps
        self._endings = endings

    async def handle(self, command: c.SignOut | c.RevokeSignIns) -> SignedOutView | Refusal:
        stamp = Stamp(type(command).__name__, Actor.of(command.person.user))
        if isinstance(command, c.SignOut):
            return await self._sign_out(command.person.user, command.cookie_signed, stamp)
        if not command.person.operator:
            return OPERATORS_ONLY
        return await self._revoke(User(command.body.site, command.body.user), stamp)

    async def _sign_out(self, user: User, cookie_signed: int, stamp: Stamp) -> SignedOutView | Refusal:
        outcome = await self._deps.store.transact(
            SIGN_INS, user.digest, stamp, lambda ended, now: state.sign_out(ended, user, cookie_signed, now)
        )
        if isinstance(outcome, Refusal):
            return outcome
        await self._wait_until_it_holds(outcome.folded.state.revoked_before)
        stopped = await self._stop_launches({user}, stamp.actor)
        return SignedOutView(user=user.name, site=user.site, stopped=stopped, note=None)

    async def _revoke(self, user: User, stamp: Stamp) -> SignedOutView | Refusal:
        revoked = [user, holder_of(user.name)] if may_be_an_address(user) else [user]
        revoked_before = 0
        for each in revoked:
            outcome = await self._store_revocation(each, stamp)
            if isinstance(outcome, Refusal):
                return outcome
            revoked_before = max(revoked_before, outcome.revoked_before)
        await self._wait_until_it_holds(revoked_before)
        stopped = await self._stop_launches(set(revoked), stamp.actor)
        note = note_on(user, self._deps.sites.names)
        return SignedOutView(user=user.name, site=user.site, stopped=stopped, note=note)

    async def _store_revocation(self, user: User, stamp: Stamp) -> EndedSignIns | Refusal:
        outcome = await self._deps.store.transact(
            SIGN_INS, user.digest, stamp, lambda ended, now: state.revoke(ended, user, now)
        )
        return outcome if isinstance(outcome, Refusal) else outcome.folded.state

    async def _wait_until_it_holds(self, revoked_before: int) -> None:
        """Until no dashboard believes an older copy, and all that is signed from then on is good."""
        until_revoked = (revoked_before - microseconds(self._deps.store.clock())) / SECOND
        answer_at = time.monotonic() + max(TRUST_SECONDS, min(until_revoked, LONGEST_WAIT_SECONDS))
        # The event loop's timers may fire a millisecond early.
        while (left := answer_at - time.monotonic()) > 0:  # noqa: ASYNC110 - it waits for a time, not for an event
            await asyncio.sleep(left + 0.002)

    async def _stop_launches(self, users: set[User], by: Actor) -> int:
        """A Start that is stored after this is stopped by the dashboard that sent it."""
        stopped, owners = 0, {user.digest for user in users}
        # The index of live Launches knows no addresses, so for one of those every session is read.
        reads_all = any(user.site == ADDRESSES for user in users)
        for entry in await self._deps.live.all():
            if not (reads_all or entry.details.owner is None or entry.details.owner in owners):
                continue
            # No broker serves an agent on a damaged session, and it must not keep the others from being stopped.
            with suppress(BrokenLog):
                session = await self._deps.session(entry.ref.session_id)
                if session and users.intersection(known_as(session.prepared.owner, session.prepared.address)):
                    stopped += await self._endings.signed_out(entry.ref.session_id, entry.ref.generation, by)
        return stopped
