"""Keeps each user's entry up with the log. Every broker does so, and the work is safe to do twice.

An entry says how far it has been counted, and only later messages are added to it. The position moves once the entries
have been written. So a crash loses nothing, and a start reads only what was stored after the position.

A broker may not read the records. Dashboards count those, and report what they found.
"""

import asyncio
import time
from collections import defaultdict
from contextlib import aclosing, suppress

from msgspec.structs import replace

from codraft_broker.log.stream import StoreFull, Stream
from codraft_broker.stored_bytes.entries import Entries
from codraft_broker.stored_bytes.meter import FRESH_SECONDS, PATIENCE_SECONDS, Total, size_of
from codraft_broker.stored_bytes.payers import Payers
from codraft_contracts import subjects
from codraft_contracts.commands import CountRecords, StoredBytes
from codraft_contracts.connection import Outage
from codraft_contracts.pacing import Pacer
from codraft_contracts.users import User

MESSAGES_PER_SAVE = 20_000

# The sequence and size of each message, by user.
Sizes = defaultdict[User, list[tuple[int, int]]]


class Ledger:
    """`log_end` is the log's last sequence when this broker started."""

    def __init__(self, log: Stream, index: Stream, log_end: int) -> None:
        self._log = log
        self._entries = Entries(index)
        self._payers = Payers(log)
        self._pacer = Pacer()
        self._end_at_start = log_end
        self._position = 0
        self._wanted = asyncio.Event()
        # Each pass over the new part of the log sets one of these when it ends.
        self._next_pass = asyncio.Event()
        self._busy_since: float | None = None

    async def open(self) -> None:
        """A log that has lost its end is counted afresh. Its next messages reuse sequences that count as done."""
        await self._entries.drop_if_ahead_of(self._log)

    async def run(self) -> None:
        while True:
            this_pass, self._next_pass = self._next_pass, asyncio.Event()
            self._wanted.clear()
            self._busy_since = time.monotonic()
            with suppress(Outage, StoreFull):
                await self._count_new_messages()
            self._busy_since = None
            this_pass.set()
            with suppress(TimeoutError):
                async with asyncio.timeout(FRESH_SECONDS):
                    await self._wanted.wait()

    async def total(self, user: User, through: int) -> Total:
        await self._reach(through)
        position = self._position
        entry = await self._entries.read(user.digest)
        return Total(entry.total, max(position, entry.log_through))

    async def count_records(self, command: CountRecords) -> StoredBytes:
        """A report is taken only if it begins where the entry ends, so none is taken twice."""

        async def add(entry: StoredBytes) -> StoredBytes:
            if entry.records_through != command.after or command.through <= command.after:
                return entry
            return replace(entry, record_bytes=entry.record_bytes + command.size_bytes, records_through=command.through)

        await self._reach(0)
        return await self._entries.change(command.user.digest, add)

    async def _reach(self, sequence: int) -> None:
        """Waits for the count to cover `sequence`, but not through a long pass, such as the first on a large log."""
        if self._position >= max(sequence, self._end_at_start):
            return
        self._wanted.set()
        waited = time.monotonic() - self._busy_since if self._busy_since else 0
        with suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE_SECONDS / 2 - waited):
                await self._next_pass.wait()

    async def _count_new_messages(self) -> None:
        end = await self._log.last_sequence()
        if end > self._position:
            self._position = await self._entries.position()
        while self._position < end:
            until = min(end, self._position + MESSAGES_PER_SAVE)
            sizes, through = await self._read(self._position, until)
            for user, messages in sizes.items():
                await self._add(user, messages, through)
            await self._entries.move_position(through)
            self._position = through
            if through < until:
                return

    async def _read(self, after: int, until: int) -> tuple[Sizes, int]:
        """The sizes, and the last sequence read. It stops before a message whose user is not yet known."""
        sizes: Sizes = defaultdict(list)
        async with aclosing(self._log.read(f"{subjects.LOG}.>", after=after, until=until)) as batches:
            async for batch in batches:
                for stored in batch:
                    payer = await self._payers.of(stored)
                    if payer == "not yet known":
                        return sizes, stored.sequence - 1
                    if isinstance(payer, User):
                        sizes[payer].append((stored.sequence, size_of(stored.subject, stored.data)))
                await self._pacer.rest(None, len(batch), sum(len(stored.data) for stored in batch))
        return sizes, until

    async def _add(self, user: User, messages: list[tuple[int, int]], through: int) -> None:
        async def add(entry: StoredBytes) -> StoredBytes:
            new_bytes = sum(size_bytes for sequence, size_bytes in messages if sequence > entry.log_through)
            return replace(entry, log_bytes=entry.log_bytes + new_bytes, log_through=max(through, entry.log_through))

        await self._entries.change(user.digest, add)
