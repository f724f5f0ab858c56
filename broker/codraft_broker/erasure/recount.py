"""Counts one user's stored bytes afresh, from their own subjects only. What is behind a tombstone no longer counts."""

from nats.aio.client import Client

from codraft_broker.erasure.definitions import first_pinned_for, form_hashes_in
from codraft_broker.erasure.owners import Owners
from codraft_broker.erasure.records import records_of
from codraft_broker.erasure.target import inspect
from codraft_broker.log.jetstream import NatsStream
from codraft_broker.log.stream import Stream, everything
from codraft_broker.stored_bytes.entries import Entries
from codraft_broker.stored_bytes.meter import size_of
from codraft_contracts import subjects
from codraft_contracts.commands import StoredBytes
from codraft_contracts.users import User


async def recount_user(client: Client, owners: Owners, user: User) -> None:
    log, records = NatsStream(client, subjects.LOG_STREAM), NatsStream(client, subjects.RECORDS_STREAM)

    async def recounted(_: StoredBytes) -> StoredBytes:
        log_through = await owners.catch_up()
        log_bytes = sum([await _bytes_on(log, subject, user, log_through) for subject in await owners.of(user)])
        if not await records.exists():
            return StoredBytes(log_bytes, log_through)
        through, record_bytes = await records.last_sequence(), 0
        async for stored in everything(records, records_of(user)):
            record_bytes += size_of(stored.subject, stored.data) if stored.sequence <= through else 0
        return StoredBytes(log_bytes, log_through, record_bytes, through)

    await Entries(NatsStream(client, subjects.LIVE_STREAM)).change(user.digest, recounted)


async def _bytes_on(log: Stream, subject: str, user: User, through: int) -> int:
    """The size of a subject's messages, and of the definitions that were first pinned for it."""
    target = await inspect(log, subject)
    if target is None or target.tombstone or target.owner != user:
        return 0
    total, form_hashes = 0, set()
    async for stored in everything(log, subject):
        total += size_of(stored.subject, stored.data) if stored.sequence <= through else 0
        form_hashes |= form_hashes_in(stored)
    for pinned in await first_pinned_for(log, target.name, form_hashes):
        total += size_of(pinned.subject, pinned.data) if pinned.sequence <= through else 0
    return total
