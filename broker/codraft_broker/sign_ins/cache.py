"""A dashboard's copy of its users' ended sign-ins, which answers a request with no round trip to NATS.

The copy is believed only while the follower is known to have heard all that was stored `TRUST_SECONDS` ago. Otherwise
the log itself is read. A broker waits that long before it answers a sign-out, so once answered, it holds everywhere.
"""

import asyncio
import math
from collections import deque
from contextlib import suppress
from functools import lru_cache
from time import monotonic
from typing import Final, NamedTuple

from cachetools import LRUCache

from codraft_broker.log.chain import BrokenLog, unseal
from codraft_broker.log.stream import Stored, Stream
from codraft_broker.sign_ins.state import SIGN_INS
from codraft_contracts.connection import Outage
from codraft_contracts.sign_ins import EndedSignIns
from codraft_contracts.users import User

TRUST_SECONDS: Final = 0.5
PROBE_SECONDS: Final = 0.2
CACHED_BYTES: Final = 8 * 1024 * 1024
BYTES_PER_USER: Final = 400
BYTES_PER_COOKIE: Final = 40

_PREFIX: Final = SIGN_INS.subject("")


class _Entry(NamedTuple):
    """Sequence 0 is a user who has never been signed out, as most are."""

    sequence: int
    ended: EndedSignIns


class _Probe(NamedTuple):
    """The log ended at `last_sequence` no earlier than the monotonic time `asked_at`."""

    asked_at: float
    last_sequence: int


class SignInCache:
    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._entries: LRUCache[str, _Entry] = LRUCache(CACHED_BYTES, _size)
        self._probes: deque[_Probe] = deque(maxlen=math.ceil(TRUST_SECONDS / PROBE_SECONDS))
        self._heard = 0

    async def of(self, user: User) -> EndedSignIns:
        entry = self._entries.get(subject_of(user))
        return entry.ended if entry and self._is_fresh() else await self.at_head(user)

    async def at_head(self, user: User) -> EndedSignIns:
        subject = subject_of(user)
        head = await self._stream.head(subject)
        return self._keep(subject, _read(head) if head else _Entry(0, SIGN_INS.initial))

    def hear(self, stored: Stored) -> None:
        """For every message of the log, in order."""
        self._heard = stored.sequence
        if stored.subject.startswith(_PREFIX):
            try:
                self._keep(stored.subject, _read(stored))
            except BrokenLog:
                # The user's next request reads it again, and reports the damage.
                self._entries.pop(stored.subject, None)

    async def keep_fresh(self, followed_after: int) -> None:
        self._heard = max(self._heard, followed_after)
        while True:
            asked_at = monotonic()
            with suppress(Outage):
                self._probes.append(_Probe(asked_at, await self._stream.last_sequence()))
            await asyncio.sleep(PROBE_SECONDS)

    def _is_fresh(self) -> bool:
        since = monotonic() - TRUST_SECONDS
        return any(probe.asked_at > since and probe.last_sequence <= self._heard for probe in self._probes)

    def _keep(self, subject: str, entry: _Entry) -> EndedSignIns:
        """The follower may have heard a later message while this one was being read."""
        known = self._entries.get(subject)
        if known and known.sequence >= entry.sequence:
            return known.ended
        self._entries[subject] = entry
        return entry.ended


@lru_cache(4096)
def subject_of(user: User) -> str:
    return SIGN_INS.subject(user.digest)


def _read(stored: Stored) -> _Entry:
    return _Entry(stored.sequence, SIGN_INS.fold(SIGN_INS.initial, unseal(stored)))


def _size(entry: _Entry) -> int:
    return BYTES_PER_USER + BYTES_PER_COOKIE * len(entry.ended.cookies)
