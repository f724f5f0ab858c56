"""Where each user's total is kept: one message in the index stream, under a hash of the user.

Like the rest of that stream, the entries are in no backup. Where there are none, they are counted from the start.
"""

from collections.abc import Awaitable, Callable

import msgspec

from codraft_broker.log.stream import Stream
from codraft_contracts import subjects
from codraft_contracts.commands import StoredBytes

_ENTRIES = f"{subjects.LIVE}.stored"
_POSITION = f"{subjects.LIVE}.counted"


class Entries:
    def __init__(self, index: Stream) -> None:
        self._index = index

    async def keys(self) -> list[str]:
        return [subject.rpartition(".")[2] for subject in await self._index.subjects(f"{_ENTRIES}.*")]

    async def read(self, key: str) -> StoredBytes:
        entry, _ = await self._read(f"{_ENTRIES}.{key}")
        return entry

    async def change(self, key: str, rule: Callable[[StoredBytes], Awaitable[StoredBytes]]) -> StoredBytes:
        """`rule` is asked again if another process changes the entry meanwhile."""
        subject = f"{_ENTRIES}.{key}"
        while True:
            old, sequence = await self._read(subject)
            new = await rule(old)
            if new == old or await self._replace(subject, msgspec.json.encode(new), sequence):
                return new

    async def position(self) -> int:
        """Every entry covers the log up to this sequence, at least."""
        head = await self._index.head(_POSITION)
        return int(head.data) if head else 0

    async def move_position(self, through: int) -> None:
        while True:
            head = await self._index.head(_POSITION)
            if head and int(head.data) >= through:
                return
            if await self._replace(_POSITION, b"%d" % through, head.sequence if head else 0):
                return

    async def drop_if_ahead_of(self, log: Stream) -> None:
        """Another broker may be doing the same, so whatever it writes afterwards is left."""
        before = await self._index.last_sequence() + 1
        if await self.position() > await log.last_sequence():
            # The position goes last, so that a broker which is killed here leaves the work to the next.
            await self._index.purge(f"{_ENTRIES}.*", before=before)
            await self._index.purge(_POSITION, before=before)

    async def _read(self, subject: str) -> tuple[StoredBytes, int]:
        head = await self._index.head(subject)
        return (msgspec.json.decode(head.data, type=StoredBytes), head.sequence) if head else (StoredBytes(), 0)

    async def _replace(self, subject: str, data: bytes, expected: int) -> bool:
        sequence = await self._index.append(subject, data, expected=expected)
        if sequence and expected:
            await self._index.purge(subject, before=sequence)
        return sequence is not None
