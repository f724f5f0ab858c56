"""Notices that the log has gone backwards under a running process, as when NATS restarts without its last messages.

Every cache and follower counts on sequences that only rise. So after a reconnect nothing is read or appended until
the log is seen to hold the last message that this process heard. If it does not, the role has to start afresh.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from time import monotonic

import structlog
from nats.aio.client import Client

from codraft_broker.log import api
from codraft_broker.log.chain import BrokenLog, unseal
from codraft_broker.log.jetstream import NatsStream
from codraft_broker.log.stream import Stored, Stream
from codraft_contracts import subjects
from codraft_contracts.canonical import sha256
from codraft_contracts.connection import Outage
from codraft_contracts.events import TOMBSTONES

WATCH_SECONDS = 1
WAIT_SECONDS = 1
# A new leader may not have applied all that is stored yet, and an old one may not know that it has been replaced.
SETTLE_SECONDS = 10
SETTLE_STEP_SECONDS = 0.25
WENT_BACK = "The log has gone backwards, so this role is starting afresh."

log = structlog.get_logger()


async def holds(stream: Stream, sequence: int, subject: str, its_hash: str) -> bool:
    """Whether the log has this message at this sequence, or has dropped it behind a tombstone."""
    found = await stream.first(subject, after=sequence - 1)
    if found is None or found.sequence == sequence:
        return found is not None and sha256(found.data) == its_hash
    in_its_place = await stream.first(f"{subjects.LOG}.>", after=sequence - 1)
    last = await stream.head(subject)
    if last is None or (in_its_place and in_its_place.sequence == sequence):
        return False
    with suppress(BrokenLog):
        return any(isinstance(event, TOMBSTONES) for event in unseal(last).events)
    return False


async def in_the_end(client: Client, is_well: Callable[[], Awaitable[bool]]) -> bool:
    """A cluster is asked again for a while, because the node that answers may only be lagging."""
    give_up_at = monotonic() + SETTLE_SECONDS
    while not await is_well():
        info = await api.stream_info(client, subjects.LOG_STREAM)
        if info is None or info.config.num_replicas == 1 or monotonic() > give_up_at:
            return False
        await asyncio.sleep(SETTLE_STEP_SECONDS)
    return True


class RewindGuard:
    """Sets `went_back`, and from then on lets nothing through. `is_whole` is a further check after a reconnect."""

    def __init__(self, client: Client, went_back: asyncio.Event | None = None) -> None:
        self.went_back = went_back or asyncio.Event()
        self.is_whole: Callable[[], Awaitable[bool]] | None = None
        self._client = client
        self._stream = NatsStream(client, subjects.LOG_STREAM)
        self._lock = asyncio.Lock()
        self._is_wanted, self._passed = asyncio.Event(), asyncio.Event()
        self._reconnects: int = client.stats["reconnects"]
        self._latest: Stored | None = None
        self._checked: Stored | None = None

    @property
    def is_sure(self) -> bool:
        return bool(self._reconnects == self._client.stats["reconnects"])

    def see(self, stored: Stored) -> None:
        if self.is_sure and (self._latest is None or stored.sequence > self._latest.sequence):
            self._latest = stored

    async def make_sure(self) -> None:
        """Needs `watch`. The wait is short, or an append could be stored long after its command's deadline."""
        if self.went_back.is_set():
            raise Outage(WENT_BACK)
        self._is_wanted.set()
        with suppress(TimeoutError):
            async with asyncio.timeout(WAIT_SECONDS):
                await self._passed.wait()
        if not self.is_sure:
            raise Outage("NATS has been reconnected to, and the log has not been checked yet.")

    async def check(self) -> None:
        """A cluster can also go back with no reconnect, if it elects a node that has lost data."""
        async with self._lock:
            await self._check()

    async def watch(self) -> None:
        while True:
            self._is_wanted.clear()
            with suppress(Outage):
                await self.check()
            with suppress(TimeoutError):
                async with asyncio.timeout(WATCH_SECONDS):
                    await self._is_wanted.wait()

    def trip(self) -> Outage:
        if not self.went_back.is_set():
            log.error("log_went_back", error=WENT_BACK)
        self._reconnects = -1
        self.went_back.set()
        return Outage(WENT_BACK)

    async def _check(self) -> None:
        if self.went_back.is_set():
            raise self.trip()
        reconnects, was_sure = self._client.stats["reconnects"], self.is_sure
        latest = self._latest = self._latest or await self._stream.head(f"{subjects.LOG}.>")

        async def is_well() -> bool:
            if not was_sure and not await self._stream.exists():
                return False
            if was_sure and latest is self._checked:
                return latest is None or await self._stream.last_sequence() >= latest.sequence
            for seen in filter(None, (self._checked, latest)):
                if not await holds(self._stream, seen.sequence, seen.subject, sha256(seen.data)):
                    return False
            return True

        if not await in_the_end(self._client, is_well):
            raise self.trip()
        if not was_sure and self.is_whole and not await in_the_end(self._client, self.is_whole):
            raise self.trip()
        if self.went_back.is_set():
            raise self.trip()
        self._checked, self._reconnects = latest, reconnects
        self._passed.set()
        self._passed = asyncio.Event()
