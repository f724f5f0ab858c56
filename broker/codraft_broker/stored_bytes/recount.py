"""Counts what each user has stored from the messages themselves, on an operator's connection.

Brokers and dashboards may run meanwhile: they read the new entry before they next refuse that user.
"""

from collections.abc import Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass

import msgspec
from nats.aio.client import Client

from codraft_broker.audit.kinds import split
from codraft_broker.log.jetstream import NatsStream
from codraft_broker.log.stream import Stored
from codraft_broker.stored_bytes.entries import Entries
from codraft_broker.stored_bytes.meter import size_of
from codraft_broker.stored_bytes.payers import DEFINITION, Payers
from codraft_contracts import subjects
from codraft_contracts.commands import StoredBytes
from codraft_contracts.stored import UNREADABLE
from codraft_contracts.users import DEFAULT_SITE, User

Progress = Callable[[float], None]


@dataclass
class Holding:
    """One user's bytes, by what they are."""

    user: User
    sessions: int = 0
    bridge: int = 0
    definitions: int = 0
    records: int = 0

    @property
    def log_bytes(self) -> int:
        return self.sessions + self.bridge + self.definitions

    @property
    def total(self) -> int:
        return self.log_bytes + self.records


class _Whose(msgspec.Struct):
    """As much of a record as every format has."""

    user: str
    site: str = DEFAULT_SITE


_decode_whose = msgspec.json.Decoder(_Whose).decode


class Census:
    def __init__(self, client: Client) -> None:
        self.holdings: dict[User, Holding] = {}
        self._by_key: dict[str, Holding] = {}
        self._log = NatsStream(client, subjects.LOG_STREAM)
        self._records = NatsStream(client, subjects.RECORDS_STREAM)
        self._index = NatsStream(client, subjects.LIVE_STREAM)
        self._payers = Payers(self._log)
        self._log_through = self._records_through = 0

    async def catch_up(self, progress: Progress = lambda _: None) -> None:
        end = await self._log.last_sequence()
        async with aclosing(self._log.read(f"{subjects.LOG}.>", after=self._log_through, until=end)) as batches:
            async for batch in batches:
                for stored in batch:
                    await self._take_from_log(stored)
                progress(batch[-1].sequence / end)
        self._log_through = end
        end = await self._records.last_sequence() if await self._records.exists() else 0
        reading = self._records.read(f"{subjects.RECORDS}.>", after=self._records_through, until=end)
        async with aclosing(reading) as batches:
            async for batch in batches:
                for stored in batch:
                    self._take_record(stored)
        self._records_through = end

    async def save(self) -> None:
        """Where no broker has run yet there is no entry to put right."""
        if await self._index.exists():
            entries = Entries(self._index)
            for key in self._by_key.keys() | set(await entries.keys()):
                await self._save(entries, key)

    async def _save(self, entries: Entries, key: str) -> None:
        async def recounted(old: StoredBytes) -> StoredBytes:
            if old.log_through > self._log_through or old.records_through > self._records_through:
                await self.catch_up()
            holding = self._by_key.get(key)
            log_bytes, record_bytes = (holding.log_bytes, holding.records) if holding else (0, 0)
            return StoredBytes(log_bytes, self._log_through, record_bytes, self._records_through)

        await entries.change(key, recounted)

    async def _take_from_log(self, stored: Stored) -> None:
        payer = await self._payers.of(stored)
        if isinstance(payer, User):
            kind, _ = split(stored.subject)
            holding, size_bytes = self._of(payer), size_of(stored.subject, stored.data)
            if kind == "session":
                holding.sessions += size_bytes
            elif kind == DEFINITION:
                holding.definitions += size_bytes
            else:
                holding.bridge += size_bytes

    def _take_record(self, stored: Stored) -> None:
        with suppress(*UNREADABLE):
            whose = _decode_whose(stored.data)
            self._of(User(whose.site, whose.user)).records += size_of(stored.subject, stored.data)

    def _of(self, user: User) -> Holding:
        if user not in self.holdings:
            self.holdings[user] = self._by_key[user.digest] = Holding(user)
        return self.holdings[user]
