"""A full store refuses new work and drops nothing. It still takes a Stop, an End and whatever else only winds down.

New work stops early, at a limit that is measured in the background and so costs a command no round trip. For the
limits that a client cannot see, a reserve is kept: filler in a stream of its own, which is given up when NATS refuses
a Stop, and written again once there is free space.
"""

import asyncio
import math
import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import structlog
from nats.aio.client import Client

from codraft_broker.log import api
from codraft_broker.log.chain import unseal
from codraft_broker.log.jetstream import NatsStream
from codraft_broker.log.stream import Stored, StoreFull
from codraft_contracts import events as e
from codraft_contracts import metrics, subjects
from codraft_contracts.connection import Outage

MIB = 1024 * 1024
# Larger than any one message, because NATS lets the last message overshoot its limit.
RESERVE_BYTES = 2 * MIB
# A server that meets a full disk turns JetStream off, so new work stops well short of one.
DISK_MARGIN_BYTES = 64 * MIB
# 2.15 writes to a stream before it purges it. On a full disk, removing this file makes the room to give up the reserve.
BALLAST = "ballast"
BALLAST_BYTES = 256 * 1024
HEADER_BYTES = 1024
MEASURE_SECONDS = 1
ATTEMPTS = 3
FILLER = f"{subjects.RESERVE}.filler"

WINDING_DOWN = (
    e.Stopped,
    e.StartCancelled,
    e.Expired,
    e.Ended,
    e.BridgeDisconnected,
    e.SettingsSaved,
    e.LossFound,
    e.KeyRevoked,
    e.SignedOut,
    e.SignInsRevoked,
    e.SignInsEndedAgain,
    *e.TOMBSTONES,
)
NATS_IS_FULL = "NATS has reached its storage limit"

log = structlog.get_logger()


@dataclass(frozen=True)
class Quota:
    """`limit_bytes` is for the log and the records together; 0 is none. `disk` holds the store, if it is here."""

    limit_bytes: int = 0
    disk: Path | None = None


class StorageMonitor:
    """One process's knowledge of how much room there is. Only a broker may write or give up the reserve."""

    def __init__(self, client: Client, quota: Quota) -> None:
        self._client = client
        self._quota = quota
        self._reserve = NatsStream(client, subjects.RESERVE_STREAM)
        self._ballast = quota.disk / BALLAST if quota.disk else None
        self.used_bytes = 0
        self.has_reserve = False
        self._reserve_is_spent = False
        self._bytes_to_nearest_cap = math.inf
        self.refused_by_nats = False

    def shortage(self) -> str | None:
        """Why new work is refused, if it is."""
        if 0 < self._quota.limit_bytes <= self.used_bytes:
            return "the store has reached --store-limit"
        if self._bytes_to_nearest_cap < RESERVE_BYTES:
            return "a stream has reached its max_bytes"
        if self.disk_is_below(DISK_MARGIN_BYTES):
            return f"the disk has under {DISK_MARGIN_BYTES // MIB} MiB free"
        return NATS_IS_FULL if self._reserve_is_spent else None

    def disk_is_below(self, free_bytes: int) -> bool:
        return self._quota.disk is not None and shutil.disk_usage(self._quota.disk).free < free_bytes

    def note_append(self, size_bytes: int) -> None:
        """A burst of appends could use up a limit between two measurements."""
        self.used_bytes += size_bytes
        self._bytes_to_nearest_cap -= size_bytes

    async def measure(self) -> None:
        streams = subjects.LOG_STREAM, subjects.RECORDS_STREAM, subjects.RESERVE_STREAM
        *kept, reserve = await asyncio.gather(*(api.stream_info(self._client, name) for name in streams))
        self.used_bytes = sum(info.state.bytes for info in kept if info)
        rooms = [info.config.max_bytes - info.state.bytes for info in kept if info and info.config.max_bytes > 0]
        self._bytes_to_nearest_cap = min(rooms, default=math.inf)
        self.has_reserve = reserve is not None and reserve.state.bytes > 0
        self._reserve_is_spent = reserve is not None and reserve.state.bytes == 0 < reserve.state.last_seq

    async def restock(self, replicas: int) -> None:
        await self.measure()
        if self._ballast and not self._ballast.exists() and not self.disk_is_below(DISK_MARGIN_BYTES):
            with suppress(OSError):
                # Random, so that a file system that compresses still gives it its size.
                self._ballast.write_bytes(os.urandom(BALLAST_BYTES))
        if not self.has_reserve and not self.disk_is_below(DISK_MARGIN_BYTES):
            filler = bytes(min(RESERVE_BYTES, self._client.max_payload - HEADER_BYTES))
            # A broker must start on a full store too, or nothing could be stopped or retired.
            with suppress(StoreFull, Outage):
                await self._reserve.create(subjects.RESERVE, replicas=replicas)
                await self._reserve.append(FILLER, filler, expected=0)
                self.has_reserve, self._reserve_is_spent = True, False

    async def give_up_reserve(self) -> None:
        self.has_reserve, self._reserve_is_spent = False, True
        if self._ballast:
            with suppress(OSError):
                self._ballast.unlink()
        await api.call(self._client, f"STREAM.PURGE.{subjects.RESERVE_STREAM}", {}, expect=(api.NO_STREAM,))

    async def watch(self, *, restock_replicas: int | None = None) -> None:
        reported = None
        while True:
            metrics.STORE_BYTES.set(self.used_bytes)
            cause = self.shortage() or (NATS_IS_FULL if self.refused_by_nats else None)
            metrics.STORE_FULL.set(cause is not None)
            if cause != reported:
                log.warning("store_full" if cause else "store_has_room", cause=cause)
            reported = cause
            await asyncio.sleep(MEASURE_SECONDS)
            with suppress(Outage):
                await (self.restock(restock_replicas) if restock_replicas else self.measure())


class QuotaStream(NatsStream):
    """Looks at what a message says only when there is no room for it."""

    def __init__(self, client: Client, name: str, storage: StorageMonitor) -> None:
        super().__init__(client, name)
        self._storage = storage

    async def append(self, subject: str, data: bytes, *, expected: int | None) -> int | None:
        storage = self._storage
        if storage.shortage():
            if not _winds_down(subject, data):
                raise StoreFull
            if storage.has_reserve and storage.disk_is_below(RESERVE_BYTES):
                await storage.give_up_reserve()
        # More than twice, because some broker may write the reserve again just after it has been given up.
        for attempt in range(ATTEMPTS):
            with suppress(StoreFull):
                sequence = await super().append(subject, data, expected=expected)
                storage.note_append(len(subject) + len(data))
                storage.refused_by_nats = attempt > 0
                return sequence
            storage.refused_by_nats = True
            if not _winds_down(subject, data):
                break
            await storage.give_up_reserve()
        raise StoreFull


def _winds_down(subject: str, data: bytes) -> bool:
    return subject.startswith(f"{subjects.LOG}.") and only_winds_down(unseal(Stored(subject, 0, data)).events)


def only_winds_down(events: list[e.AnyEvent]) -> bool:
    # Where an attachment is full or has a tombstone, a Disconnect opens the next one.
    return all(isinstance(event, WINDING_DOWN) for event in events) or isinstance(events[-1], e.BridgeDisconnected)
