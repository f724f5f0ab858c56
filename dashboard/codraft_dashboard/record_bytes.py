"""Counts a user's records towards their share. Only a dashboard may read those, and only a broker keeps totals."""

from contextlib import aclosing

from codraft_broker.read_model import Stream, Total, size_of
from codraft_contracts.bus import Bus
from codraft_contracts.commands import CountRecords, StoredBytes
from codraft_contracts.connection import Outage
from codraft_contracts.pacing import Pacer
from codraft_contracts.refusals import Refusal
from codraft_contracts.users import User
from codraft_dashboard.record_subjects import subject_of


class RecordBytes:
    def __init__(self, stream: Stream, bus: Bus, pacer: Pacer) -> None:
        self._stream = stream
        self._bus = bus
        self._pacer = pacer

    async def total(self, user: User, _through: int) -> Total:
        """Reports whatever of the user's records has not been counted yet, so it always covers the last append."""
        entry, subject = await self._report(CountRecords(user)), subject_of(None, user)
        head, after = await self._stream.head(subject), entry.records_through
        if head and head.sequence > after:
            new_bytes = 0
            async with aclosing(self._stream.read(subject, after=after, until=head.sequence)) as batches:
                async for batch in batches:
                    batch_bytes = sum(size_of(stored.subject, stored.data) for stored in batch)
                    new_bytes += batch_bytes
                    await self._pacer.rest(user, len(batch), batch_bytes)
            entry = await self._report(CountRecords(user, after, head.sequence, new_bytes))
        return Total(entry.total, entry.records_through)

    async def _report(self, command: CountRecords) -> StoredBytes:
        entry = await self._bus.send(command, StoredBytes)
        if isinstance(entry, Refusal):
            raise Outage(entry.error)
        return entry
