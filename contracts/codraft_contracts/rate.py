"""A token bucket for each caller, and the limit on commands that is made of one. Each process counts on its own."""

from collections.abc import Hashable
from datetime import UTC, datetime, timedelta

from cachetools import LRUCache

from codraft_contracts import limits
from codraft_contracts.refusals import Limit, Refusal

CALLERS_REMEMBERED = limits.USERS_REMEMBERED


class TokenBuckets:
    """Each holds what `burst_seconds` put into it. With 0 `per_second`, nothing is limited."""

    def __init__(self, per_second: int, burst_seconds: float) -> None:
        self._per_second = per_second
        self._most = per_second * burst_seconds
        # What each caller had left, and when.
        self._buckets: LRUCache[Hashable, tuple[float, float]] = LRUCache(CALLERS_REMEMBERED)

    def take(self, caller: Hashable, tokens: int, now_seconds: float) -> datetime | None:
        """A caller who has one token may take any number. One who has none is told when there will be one."""
        left = self._left(caller, now_seconds)
        if self._per_second and left < 1:
            return datetime.now(UTC) + timedelta(seconds=(1 - left) / self._per_second)
        self.charge(caller, tokens, now_seconds)
        return None

    def charge(self, caller: Hashable, tokens: int, now_seconds: float) -> None:
        """For work that is done already. The debt that it leaves is bounded, and so is the wait."""
        if self._per_second and tokens:
            self._buckets[caller] = max(-self._most, self._left(caller, now_seconds) - tokens), now_seconds

    def _left(self, caller: Hashable, now_seconds: float) -> float:
        left, then = self._buckets.get(caller, (self._most, now_seconds))
        return min(self._most, left + (now_seconds - then) * self._per_second)


class RateLimit:
    def __init__(self, per_second: int) -> None:
        self._per_second = per_second
        self._buckets = TokenBuckets(per_second, burst_seconds=1)

    def take(self, caller: Hashable, now_seconds: float) -> Refusal | None:
        frees = self._buckets.take(caller, 1, now_seconds)
        if frees is None:
            return None
        error = f"This is over your own limit of {self._per_second} commands a second. Wait a moment, then try again."
        return Refusal("rate_limited", error, limit=Limit("commands", "user", frees))
