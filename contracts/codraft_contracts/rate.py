"""A token bucket for each caller, holding one second's worth. Each process counts on its own."""

from collections.abc import Hashable
from datetime import UTC, datetime, timedelta

from cachetools import LRUCache

from codraft_contracts.refusals import Limit, Refusal

CALLERS_REMEMBERED = 10_000


class RateLimit:
    def __init__(self, per_second: int) -> None:
        self._per_second = per_second
        self._buckets: LRUCache[Hashable, tuple[float, float]] = LRUCache(CALLERS_REMEMBERED)

    def take(self, caller: Hashable, now_seconds: float) -> Refusal | None:
        if not (rate := self._per_second):
            return None
        tokens, then = self._buckets.get(caller, (rate, now_seconds))
        tokens = min(rate, tokens + (now_seconds - then) * rate)
        if tokens < 1:
            limit = Limit("commands", "user", datetime.now(UTC) + timedelta(seconds=(1 - tokens) / rate))
            error = f"This is over your own limit of {rate} commands a second. Wait a moment, then try again."
            return Refusal("rate_limited", error, limit=limit)
        self._buckets[caller] = (tokens - 1, now_seconds)
        return None
