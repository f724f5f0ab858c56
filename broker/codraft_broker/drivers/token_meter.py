"""Charges one driver's use to its user's daily tokens: an estimate before the model is asked, and the count after.

So an answer that is stopped, or whose session is retired or broker killed, before its usage is known is still paid for.
"""

import asyncio

import structlog

from codraft_broker.drivers.watch import RETRY_SECONDS
from codraft_broker.log.stream import StoreFull
from codraft_broker.shares.daily_tokens import Charge, DailyTokens
from codraft_contracts import limits
from codraft_contracts.connection import Outage
from codraft_contracts.providers import DriverFailed
from codraft_contracts.refusals import STORE_FULL, Refusal
from codraft_contracts.users import User
from codraft_contracts.values import Failure, Usage

log = structlog.get_logger()


def tokens_of(usage: Usage, estimated_input: int, answer_characters: int) -> int:
    """What the provider counted, and an estimate for what it did not."""
    estimated_output = max(answer_characters // limits.CHARACTERS_PER_TOKEN, limits.UNCOUNTED_ANSWER_TOKENS)
    input_tokens = estimated_input if usage.input_tokens is None else usage.input_tokens
    return input_tokens + (estimated_output if usage.output_tokens is None else usage.output_tokens)


class TokenMeter:
    """A driver asks its model one thing at a time, so at most one charge is open."""

    def __init__(self, tokens: DailyTokens, user: User) -> None:
        self._tokens = tokens
        self._user = user
        self._open: Charge | None = None
        self._estimated_input = 0
        self._last_input = 0
        self.is_for_a_turn = False

    async def before_request(self, size_bytes: int) -> None:
        self.is_for_a_turn = False
        await self._charge(size_bytes // limits.CHARACTERS_PER_TOKEN)

    async def before_turn(self) -> None:
        """For a program that makes its own requests. It sends the whole conversation again with each."""
        self.is_for_a_turn = True
        await self._charge(max(self._last_input, limits.UNCOUNTED_TURN_TOKENS))

    async def answered(self, usage: Usage, answer_characters: int) -> None:
        self._last_input = usage.input_tokens or self._last_input
        await self._close(tokens_of(usage, self._estimated_input, answer_characters))

    async def waive(self) -> None:
        """The model was never asked, or its provider refused, which costs nothing."""
        await self._close(0)

    async def _charge(self, estimated_input: int) -> None:
        self._open, self._estimated_input = None, estimated_input
        while self._open is None:
            try:
                charge = await self._tokens.charge(self._user, estimated_input + limits.UNCOUNTED_ANSWER_TOKENS)
            except StoreFull:
                raise DriverFailed("exited", STORE_FULL.error) from None
            except Outage:
                await asyncio.sleep(RETRY_SECONDS)
                continue
            if isinstance(charge, Refusal):
                raise DriverFailed(Failure(code="over_share", message=charge.error, limit=charge.limit))
            self._open = charge

    async def _close(self, tokens: int) -> None:
        """It is tried once. After an outage it may have been stored, and a second try would count it twice."""
        # A program may report more use after its turn has been counted.
        charge, self._open = self._open or self._tokens.empty_charge(self._user), None
        try:
            await self._tokens.correct(charge, tokens)
        except (Outage, StoreFull) as error:
            log.warning("tokens_left_as_estimated", error=type(error).__name__)
