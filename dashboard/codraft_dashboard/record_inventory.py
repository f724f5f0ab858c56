"""Has each new message of the records noted in the log, and tells whether a list still holds all that was noted.

Noting happens in the background, about once a second, so a submit waits for nothing. What a crash leaves out is noted
at the next start.
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager, suppress

import structlog
from nats.aio.client import Client

from codraft_broker.read_model import BrokenLog, Inventory, NatsStream, Stored, in_the_end, unseal
from codraft_contracts import subjects
from codraft_contracts.bus import Bus
from codraft_contracts.commands import NoteRecords
from codraft_contracts.connection import Outage
from codraft_contracts.erasing import RECORDS_MARK
from codraft_contracts.inventory import INVENTORY_SUBJECT, Noted, fingerprint, list_key_of
from codraft_contracts.pacing import Pacer
from codraft_contracts.refusals import Refusal
from codraft_contracts.tasks import background
from codraft_dashboard.record_index import IndexedList

ROUND_SECONDS = 1
# A full store, or a broker that is away, is not asked every second.
LONGEST_PAUSE_SECONDS = 16
LAST_ROUND_SECONDS = 2
# A list waits this long for a dashboard that has just started to read the inventory.
LOADING_SECONDS = 5
ENTRIES_AT_ONCE = 1000
EVERY_RECORD = f"{subjects.RECORDS}.>"
# Who is paced for this work. It is no user.
PACED_AS = "inventory"

log = structlog.get_logger()


class RecordInventory:
    """`on_rewind` is called if the records' stream goes backwards under this process, which must then start afresh."""

    def __init__(self, client: Client, bus: Bus, pacer: Pacer, on_rewind: Callable[[], object]) -> None:
        self._client = client
        self._bus = bus
        self._pacer = pacer
        self._on_rewind = on_rewind
        self._log = NatsStream(client, subjects.LOG_STREAM)
        self._records = NatsStream(client, subjects.RECORDS_STREAM)
        self._inventory = Inventory()
        self._loaded = asyncio.Event()
        self._notes_read_to = self._marks_read_to = 0
        # Every message up to this one has been noted.
        self._noted_to: Noted | None = None
        self._last_heard: Noted | None = None
        self._is_due = True

    @property
    def reconnects(self) -> int:
        """After each, NATS may have come back with less than it had."""
        return int(self._client.stats["reconnects"])

    def hear(self, stored: Stored) -> None:
        self._is_due, self._last_heard = True, _entry(stored)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """A last round at the end leaves a stopped store with every record noted."""
        try:
            async with background(self._run()):
                yield
        finally:
            with suppress(Outage, TimeoutError):
                async with asyncio.timeout(LAST_ROUND_SECONDS):
                    await self._round()

    async def _run(self) -> None:
        reconnects, pause_seconds = self.reconnects, ROUND_SECONDS
        while True:
            try:
                if reconnects != (now := self.reconnects):
                    await self._check_for_rewind()
                    reconnects = now
                if self._is_due:
                    await self._round()
                pause_seconds = ROUND_SECONDS
            except Outage as outage:
                log.warning("records_not_noted", error=str(outage))
                pause_seconds = min(2 * pause_seconds, LONGEST_PAUSE_SECONDS)
            await asyncio.sleep(pause_seconds)

    async def size(self) -> int:
        """How many entries there are. Ask before a list is read: all of them were stored by then."""
        if not self._loaded.is_set():
            with suppress(TimeoutError):
                async with asyncio.timeout(LOADING_SECONDS):
                    await self._loaded.wait()
        return self._inventory.size

    async def lacks_any(self, indexed: IndexedList, subject: str, size: int) -> bool:
        """Whether the list lacks one of the first `size` entries that no erasure accounts for."""
        key, has_read_marks = list_key_of(subject), False
        while expected := self._inventory.expected_in(key, indexed.checked_to, size, ENTRIES_AT_ONCE):
            if all(indexed.has(each) for _, each in expected):
                indexed.checked_to = expected[-1][0]
                await asyncio.sleep(0)
            elif has_read_marks:
                return True
            else:
                await self._read_marks()
                has_read_marks = True
        return False

    async def _read_marks(self) -> None:
        while mark := await self._records.first(RECORDS_MARK, after=self._marks_read_to):
            self._inventory.take_mark(mark)
            self._marks_read_to = mark.sequence

    async def _round(self) -> None:
        self._is_due = False
        try:
            await self._read_notes()
            self._loaded.set()
            await self._note_what_is_new()
        except BaseException:
            self._is_due = True
            raise

    async def _note_what_is_new(self) -> None:
        start = self._noted_to or self._inventory.last
        # After a restore, or a cut that has been written over, another message is in that place.
        self._noted_to = start if start and await self._holds(start) else None
        after = self._noted_to.sequence if self._noted_to else 0
        until = await self._records.last_sequence()
        if (first := await self._records.first(EVERY_RECORD, after=after)) is None or first.sequence > until:
            return
        entries: list[Noted] = []
        async with aclosing(self._records.read(EVERY_RECORD, after=after, until=until)) as batches:
            async for batch in batches:
                async with self._pacer.step(PACED_AS, len(batch), sum(len(stored.data) for stored in batch)):
                    entries += map(_entry, batch)
                if len(entries) >= ENTRIES_AT_ONCE:
                    await self._note(entries)
                    entries = []
        await self._note(entries)

    async def _note(self, entries: list[Noted]) -> None:
        """Ends once the log has them, whichever dashboard had them noted."""
        is_repeat = False
        while True:
            version = await self._read_notes()
            new = tuple(entry for entry in entries if not self._inventory.has(entry.fingerprint))
            if not new:
                break
            if is_repeat:
                await asyncio.sleep(ROUND_SECONDS)
            if isinstance(answer := await self._bus.send(NoteRecords(version, new), bool), Refusal):
                raise Outage(answer.error)
            is_repeat = True
        self._noted_to = entries[-1] if entries else self._noted_to

    async def _read_notes(self) -> int:
        """Returns the version of the last. If NATS cannot read that one, the subject begins again at version 1."""
        head = await self._log.head(INVENTORY_SUBJECT)
        until = head.sequence if head else 0
        if head is None and await self._log.first(INVENTORY_SUBJECT, after=self._notes_read_to):
            until = await self._log.last_sequence()
        async with aclosing(self._log.read(INVENTORY_SUBJECT, after=self._notes_read_to, until=until)) as batches:
            async for batch in batches:
                for stored in batch:
                    self._inventory.take_note(stored)
                    self._notes_read_to = stored.sequence
                    await asyncio.sleep(0)
        try:
            return unseal(head).version if head else 0
        except BrokenLog as error:
            raise Outage(str(error)) from error

    async def _holds(self, entry: Noted) -> bool:
        """Whether the stream has that message in its place, or has left the place empty and gone on."""
        found = await self._records.first(EVERY_RECORD, after=entry.sequence - 1)
        return found is not None and (found.sequence > entry.sequence or _entry(found) == entry)

    async def _check_for_rewind(self) -> None:
        seen = [entry for entry in (self._last_heard, self._noted_to) if entry]

        async def is_well() -> bool:
            return await self._records.exists() and all([await self._holds(entry) for entry in seen])

        if not await in_the_end(self._client, is_well):
            log.error("records_went_back", error="The records have lost their end. Run `codraft doctor`.")
            self._on_rewind()


def _entry(stored: Stored) -> Noted:
    return Noted(stored.sequence, list_key_of(stored.subject), fingerprint(stored.subject, stored.data))
