"""Refuses an append that would take its user past their share, without asking anybody on an ordinary command.

A process knows a user's total as it last read it, and adds its own appends since. It waits for a fresh total only on
its first append for that user, before it refuses, and once it has stored a whole step that the total lacks. So each
other process can be short by at most one step and one message.
"""

import asyncio
import math
import time
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from cachetools import LRUCache

from codraft_broker.log.stream import StoreFull, Stream
from codraft_contracts import limits
from codraft_contracts.connection import Outage
from codraft_contracts.refusals import Refusal, over_share
from codraft_contracts.users import User

# An older total is read again in the background.
FRESH_SECONDS = 5
# After this long, appends go on without the total that is being read.
PATIENCE_SECONDS = 2
MIB = 1024 * 1024

# A `follow_up` completes work that was admitted, as an agent's reply does. A `submit` stores a record, and has a step
# of its own so that no conversation can use up the room for its form's submit. `winding_down` is never refused.
Purpose = Literal["new", "follow_up", "submit", "winding_down"]
STEPS_PAST_THE_SHARE: dict[Purpose, int] = {"new": 0, "follow_up": 1, "submit": 2}


class Total(NamedTuple):
    """All of a user's bytes. Of the meter's own stream, that covers the messages up to the sequence `through`."""

    size_bytes: int
    through: int


# Is given the sequence of the last append that the total should cover, or 0.
ReadTotal = Callable[[User, int], Awaitable[Total]]


class OverShare(StoreFull):
    """One user's share is full. The store has room for everybody else."""

    def __init__(self, share_bytes: int) -> None:
        super().__init__()
        self.refusal = no_room_in(share_bytes)


def no_room_in(share_bytes: int) -> Refusal:
    cause = f"There is no room left in your own share of storage, which is {round(share_bytes / MIB, 2):.12g} MiB."
    return over_share("stored_bytes", f"{cause} It frees when an operator erases some of your data.")


def size_of(subject: str, data: bytes) -> int:
    return len(subject) + len(data)


def step_of(share_bytes: int) -> int:
    return min(share_bytes // limits.STORED_STEPS_PER_SHARE, limits.STORED_STEP_BYTES)


@dataclass
class _Account:
    """`own` has the sequence and size of each append of this process's that `total_bytes` lacks."""

    total_bytes: int = 0
    own: deque[tuple[int, int]] = field(default_factory=deque)
    # Those appends together, and the ones that are on their way.
    own_bytes: int = 0
    has_been_read: bool = False
    # When the last reading began.
    read_at: float = -math.inf
    reading: asyncio.Task[None] | None = None
    one_at_a_time: asyncio.Lock = field(default_factory=asyncio.Lock)
    has_refused_follow_up: bool = False

    @property
    def used_bytes(self) -> int:
        return self.total_bytes + self.own_bytes

    def take(self, total: Total) -> None:
        self.total_bytes = total.size_bytes
        while self.own and self.own[0][0] <= total.through:
            self.own_bytes -= self.own.popleft()[1]


class Meter:
    def __init__(self, stream: Stream, share_of: Callable[[User], int], read_total: ReadTotal) -> None:
        self._stream = stream
        self._share_of = share_of
        self._read_total = read_total
        self._accounts: LRUCache[User, _Account] = LRUCache(limits.USERS_REMEMBERED)
        # Held here, because an account may be forgotten while its total is being read.
        self._readings: set[asyncio.Task[None]] = set()

    async def append(self, user: User, purpose: Purpose, subject: str, data: bytes, *, expected: int) -> int | None:
        """As `Stream.append`, but it may raise `OverShare`."""
        share_bytes = self._share_of(user)
        if not share_bytes or purpose == "winding_down":
            return await self._stream.append(subject, data, expected=expected)
        account, step_bytes = self._account(user), step_of(share_bytes)
        room_bytes = share_bytes + STEPS_PAST_THE_SHARE[purpose] * step_bytes - size_of(subject, data)

        def is_sure_to_fit() -> bool:
            return account.has_been_read and account.own_bytes < step_bytes and account.used_bytes <= room_bytes

        if is_sure_to_fit():
            self.look_at(user)
            return await self._append(account, subject, data, expected)
        async with account.one_at_a_time:
            if not is_sure_to_fit():
                await self._await_total(user, account)
            if account.used_bytes > room_bytes:
                account.has_refused_follow_up |= purpose == "follow_up"
                raise OverShare(share_bytes)
            return await self._append(account, subject, data, expected)

    def look_at(self, user: User) -> None:
        """Reads the user's total in the background, unless it is fresh."""
        account = self._account(user)
        is_stale = time.monotonic() > account.read_at + FRESH_SECONDS
        if is_stale and not account.reading and self._share_of(user):
            self._start_reading(user, account, 0)

    def follow_up_refusal(self, user: User) -> Refusal | None:
        """The refusal, if a follow-up of this user's has met one and nothing of theirs has been stored since."""
        account = self._accounts.get(user)
        return no_room_in(self._share_of(user)) if account and account.has_refused_follow_up else None

    def _account(self, user: User) -> _Account:
        account = self._accounts.get(user)
        if account is None:
            account = self._accounts[user] = _Account()
        return account

    async def _append(self, account: _Account, subject: str, data: bytes, expected: int) -> int | None:
        size_bytes, sequence = size_of(subject, data), None
        account.own_bytes += size_bytes
        try:
            sequence = await self._stream.append(subject, data, expected=expected)
        finally:
            if sequence is None:
                account.own_bytes -= size_bytes
            else:
                account.own.append((sequence, size_bytes))
                account.has_refused_follow_up = False
        return sequence

    async def _await_total(self, user: User, account: _Account) -> None:
        reading = account.reading or self._start_reading(user, account, account.own[-1][0] if account.own else 0)
        await asyncio.wait([reading], timeout=max(0, account.read_at + PATIENCE_SECONDS - time.monotonic()))

    def _start_reading(self, user: User, account: _Account, through: int) -> asyncio.Task[None]:
        async def read() -> None:
            # A total that cannot be read stops nobody: a form can be submitted while no broker runs.
            try:
                with suppress(Outage, StoreFull):
                    account.take(await self._read_total(user, through))
            finally:
                account.reading, account.has_been_read = None, True

        account.read_at = time.monotonic()
        account.reading = reading = asyncio.create_task(read())
        self._readings.add(reading)
        reading.add_done_callback(self._readings.discard)
        return reading
