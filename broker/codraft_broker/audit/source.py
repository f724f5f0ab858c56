"""Where stored messages come from. Every question is put to a `Source`, so the log and an export answer alike."""

from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import aclosing
from typing import Protocol

from codraft_broker.log.stream import Stored, Stream, end_of, last_readable
from codraft_contracts.subjects import LOG

Batches = AsyncIterator[list[Stored]]
Messages = AsyncGenerator[Stored, None]
Progress = Callable[[float], None]


class Source(Protocol):
    """After a reading: `end` is the log's last sequence, and `whole` says that no filter left anything out."""

    end: int
    whole: bool

    def read(self) -> Batches: ...

    def on(self, *subjects: str) -> Messages: ...


class LogSource:
    whole = True

    def __init__(self, stream: Stream, progress: Progress = lambda _: None) -> None:
        self.end = 0
        self._stream = stream
        self._progress = progress

    async def read(self) -> Batches:
        """A gap may be a purge made while reading, so reading goes on until it has that purge's tombstone too."""
        self.end = 0
        while True:
            after, self.end = self.end, await self._stream.last_sequence()
            absent = self.end - after
            until = await last_readable(self._stream, f"{LOG}.>", self.end)
            async with aclosing(self._stream.read(f"{LOG}.>", after=after, until=until)) as batches:
                async for batch in batches:
                    absent -= len(batch)
                    self._progress(batch[-1].sequence / self.end)
                    yield batch
            if absent <= 0:
                return

    async def on(self, *subjects: str) -> Messages:
        for subject in subjects:
            if end := await end_of(self._stream, subject):
                # Closed at once by a reader that has seen enough, so that its consumer goes too.
                async with aclosing(self._stream.read(subject, until=end)) as batches:
                    async for batch in batches:
                        for stored in batch:
                            yield stored


async def picked(batches: Batches, subjects: tuple[str, ...]) -> Messages:
    """The messages on these subjects, for a source that has no index."""
    wanted = set(subjects)
    async for batch in batches:
        for stored in batch:
            if stored.subject in wanted:
                yield stored
