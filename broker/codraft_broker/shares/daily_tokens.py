"""Each user's model tokens in one UTC day, as all brokers have charged them.

They are counted with or without a share, so one that is set at noon covers the morning.
"""

from datetime import UTC, date, timedelta
from typing import NamedTuple

import msgspec

from codraft_broker.log.store import Clock
from codraft_broker.log.stream import Stream
from codraft_broker.shares.tally import PREFIX, Tally
from codraft_contracts import share_refusals
from codraft_contracts.refusals import Refusal
from codraft_contracts.sites import Sites
from codraft_contracts.users import User

SUBJECT = f"{PREFIX}.tokens"


class Used(msgspec.Struct, frozen=True):
    tokens: int = 0


class Charge(NamedTuple):
    """An answer that comes after midnight still belongs to the `day` of its request."""

    user: User
    day: date
    tokens: int


class DailyTokens:
    def __init__(self, live: Stream, sites: Sites, clock: Clock) -> None:
        self._live = live
        self._sites = sites
        self._clock = clock

    async def check(self, user: User) -> Refusal | None:
        """Where there is no share, it reads nothing."""
        if not self._share_of(user):
            return None
        day = self._today()
        return self._refusal(user, day, (await self._tally(user, day).read()).value)

    async def charge(self, user: User, tokens: int) -> Charge | Refusal:
        """It is refused only once nothing is left, so the last request of a day may go over."""
        day = self._today()
        tally = self._tally(user, day)
        while True:
            known = await tally.read()
            if refusal := self._refusal(user, day, known.value):
                return refusal
            if await tally.replace(known, Used(known.value.tokens + tokens)):
                return Charge(user, day, tokens)

    def empty_charge(self, user: User) -> Charge:
        return Charge(user, self._today(), 0)

    async def correct(self, charge: Charge, tokens: int) -> None:
        """Puts `tokens` in the place of what was charged."""
        tally = self._tally(charge.user, charge.day)
        while tokens != charge.tokens:
            known = await tally.read()
            if await tally.replace(known, Used(max(0, known.value.tokens + tokens - charge.tokens))):
                return

    async def forget_past_days(self) -> None:
        """Yesterday's stay, because a broker whose clock is behind may still be charging them."""
        yesterday = self._today() - timedelta(days=1)
        for subject in await self._live.subjects(f"{SUBJECT}.>"):
            if date.fromisoformat(subject.split(".")[-2]) < yesterday:
                tally = Tally(self._live, subject, Used)
                await tally.drop(await tally.read())

    def _refusal(self, user: User, day: date, used: Used) -> Refusal | None:
        share = self._share_of(user)
        return share_refusals.daily_tokens(share, day) if 0 < share <= used.tokens else None

    def _share_of(self, user: User) -> int:
        return self._sites.of(user.site).shares.daily_tokens

    def _today(self) -> date:
        return self._clock().astimezone(UTC).date()

    def _tally(self, user: User, day: date) -> Tally[Used]:
        return Tally(self._live, f"{SUBJECT}.{day}.{user.digest}", Used)
