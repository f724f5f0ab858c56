"""Reads a stream that may be damaged, and so trusts neither its head nor its counts."""

from collections import Counter
from collections.abc import AsyncGenerator
from contextlib import aclosing

from codraft_broker.audit.spill_map import SpillMap
from codraft_broker.log.api import StreamState
from codraft_broker.log.jetstream import NatsStream
from codraft_broker.log.stream import Stored, last_readable


class Reading:
    """`state` is the stream's, from just before. With `salvage`, each gap is asked for once more by sequence, because
    a consumer of 2.10 skips the whole of a block that is cut short.
    """

    def __init__(self, stream: NatsStream, prefix: str, state: StreamState, *, salvage: bool) -> None:
        self.end = 0
        self._stream = stream
        self._wildcard = f"{prefix}.>"
        self._state = state
        self._salvage = salvage
        self._read_of_those_counted = 0
        self._read_on = SpillMap(int)

    async def batches(self) -> AsyncGenerator[list[Stored], None]:
        """A gap may be an erasure made while reading, so reading goes on until it has what accounts for that too."""
        after, self.end = 0, self._state.last_seq
        while True:
            absent = self.end - after
            until = await last_readable(self._stream, self._wildcard, self.end)
            async for batch in self._between(after, until):
                absent -= len(batch)
                for stored in batch:
                    self._read_of_those_counted += stored.sequence <= self._state.last_seq
                    self._read_on.put(stored.subject, (self._read_on.get(stored.subject) or 0) + 1)
                yield batch
            if absent <= 0:
                return
            after, self.end = self.end, max(self.end, await self._stream.last_sequence())

    async def unreadable(self) -> Counter[str]:
        """After the last batch: how many messages on each subject NATS still counts, and does not give out."""
        found: Counter[str] = Counter()
        if self._read_of_those_counted < self._state.messages:
            for subject, counted in (await self._stream.counts(self._wildcard)).items():
                if counted > (self._read_on.get(subject) or 0):
                    found[subject] = await self._unreadable_on(subject, counted)
        return +found

    async def _unreadable_on(self, subject: str, counted: int) -> int:
        """It may only have been written to, or erased, since it was read."""
        readable = after = 0
        while stored := await self._stream.first(subject, after=after):
            readable, after = readable + 1, stored.sequence
        return min(counted, (await self._stream.counts(subject)).get(subject, 0)) - readable

    async def _between(self, after: int, until: int) -> AsyncGenerator[list[Stored], None]:
        async with aclosing(self._stream.read(self._wildcard, after=after, until=until)) as batches:
            async for batch in batches:
                if not self._salvage or batch[-1].sequence - after == len(batch):
                    yield batch
                else:
                    for stored in batch:
                        async for skipped in self._skipped(after, stored.sequence):
                            yield [skipped]
                        yield [stored]
                        after = stored.sequence
                after = batch[-1].sequence

    async def _skipped(self, after: int, before: int) -> AsyncGenerator[Stored, None]:
        while after + 1 < before:
            stored = await self._stream.first(self._wildcard, after=after)
            if stored is None or stored.sequence >= before:
                return
            after = stored.sequence
            yield stored
