"""Reads the store once, and says what it has lost. Writers need not pause, and nothing is changed."""

from collections import Counter
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass, field

from nats.aio.client import Client

from codraft_broker.audit.signed import Signed
from codraft_broker.damage.inventory import Inventory
from codraft_broker.damage.log_damage import LogDamage, carried_damage
from codraft_broker.damage.reading import Reading
from codraft_broker.damage.record_damage import RecordDamage
from codraft_broker.log import api
from codraft_broker.log.jetstream import NatsStream
from codraft_broker.log.stream import Stored, everything
from codraft_contracts import subjects
from codraft_contracts.inventory import DAMAGE_SUBJECTS, INVENTORY_SUBJECT, Damage

NO_LOG = f"The whole log, the stream {subjects.LOG_STREAM}, is missing."

OnBatch = Callable[[list[Stored]], None]


@dataclass
class Inspected:
    """`log` and `records` count the messages that were read.

    `unsigned` tells of a tombstone that the checkpoints lack. That is no damage: another broker's may have it.
    """

    log: int = 0
    records: int = 0
    damage: list[Damage] = field(default_factory=list)
    unsigned: str | None = None


async def inspect_store(
    client: Client, signed: Signed | None = None, on_batch: OnBatch = lambda _: None, *, salvage: bool = False
) -> Inspected:
    """`on_batch` is given all of the log, and then all of the records."""
    found, inventory, log = Inspected(), Inventory(), LogDamage(signed)
    if reading := await _reading(client, subjects.LOG_STREAM, subjects.LOG, salvage):
        async with aclosing(reading.batches()) as batches:
            async for batch in batches:
                for stored in batch:
                    log.take(stored)
                    if stored.subject == INVENTORY_SUBJECT:
                        inventory.take_note(stored)
                found.log += len(batch)
                on_batch(batch)
        found.damage += log.found(reading.end, await reading.unreadable())
        if signed and not found.damage and (wrong := signed.unsigned_tombstone()):
            found.unsigned = wrong.error
    elif await api.stream_info(client, subjects.RECORDS_STREAM):
        # A dashboard makes the records' stream only once it has seen the log.
        found.damage.append(Damage(stream="log", error=NO_LOG))
    else:
        found.damage += log.found(0, Counter())
    await _inspect_records(client, inventory, found, on_batch, salvage)
    return found


async def inspect_records(client: Client) -> Inspected:
    """Of the log, this reads only the inventory, and what a restore left there about the damage in its backup."""
    found, inventory, log = Inspected(), Inventory(), NatsStream(client, subjects.LOG_STREAM)
    if await log.exists():
        async for stored in everything(log, INVENTORY_SUBJECT):
            inventory.take_note(stored)
        async for stored in everything(log, f"{DAMAGE_SUBJECTS}.*"):
            found.damage += filter(None, [carried_damage(stored)])
    await _inspect_records(client, inventory, found, lambda _: None, salvage=False)
    return found


async def _inspect_records(
    client: Client, inventory: Inventory, found: Inspected, on_batch: OnBatch, salvage: bool
) -> None:
    records, unreadable = RecordDamage(inventory), Counter[str]()
    if reading := await _reading(client, subjects.RECORDS_STREAM, subjects.RECORDS, salvage):
        async with aclosing(reading.batches()) as batches:
            async for batch in batches:
                records.take(batch)
                on_batch(batch)
        unreadable = await reading.unreadable()
    elif inventory.size:
        found.damage.append(Damage(stream="records", error=f"The stream {subjects.RECORDS_STREAM} is missing."))
    found.records = records.messages
    found.damage += records.found(unreadable)


async def _reading(client: Client, name: str, prefix: str, salvage: bool) -> Reading | None:
    stream = NatsStream(client, name)
    info = await api.stream_info(client, name) if await stream.exists() else None
    return Reading(stream, prefix, info.state, salvage=salvage) if info else None
