"""One user's share of a dashboard's sockets: how many may be open, and how much work their frames may ask for.

The work is a token bucket that all of the user's sockets share, and that outlasts them, so reconnecting gains nothing.
A socket that overdraws it is closed. To read it more slowly would only pile its frames up in memory.
"""

import time
from datetime import UTC, datetime, timedelta

from cachetools import LRUCache

from codraft_contracts import limits, share_refusals
from codraft_contracts.rate import CALLERS_REMEMBERED
from codraft_contracts.refusals import Refusal
from codraft_contracts.sites import Sites
from codraft_contracts.users import User


class SocketShares:
    def __init__(self, sites: Sites, frames_per_second: int) -> None:
        """With 0 `frames_per_second`, frames are not limited."""
        self._sites = sites
        self._rate = frames_per_second
        self._burst = frames_per_second * limits.FRAMES_BURST_SECONDS
        # What each user had left, and when.
        self._buckets: LRUCache[User, tuple[float, float]] = LRUCache(CALLERS_REMEMBERED)

    def admit(self, user: User, open_sockets: int) -> Refusal | None:
        share = self._sites.of(user.site).shares.sockets
        return share_refusals.sockets(share) if 0 < share <= open_sockets else self.take(user, 1)

    def take(self, user: User, frames: int) -> Refusal | None:
        """For work that the user asks for."""
        if not self._rate:
            return None
        left = self._left(user)
        if left < 1:
            return share_refusals.frames(datetime.now(UTC) + timedelta(seconds=(1 - left) / self._rate))
        self.charge(user, frames)
        return None

    def charge(self, user: User, frames: int) -> None:
        """For work that is done already. The debt that it leaves is bounded, and so is the wait."""
        if self._rate and frames:
            self._buckets[user] = max(-self._burst, self._left(user) - frames), time.monotonic()

    def _left(self, user: User) -> float:
        now = time.monotonic()
        left, then = self._buckets.get(user, (self._burst, now))
        return min(self._burst, left + (now - then) * self._rate)


def frames_in(data: object) -> int:
    """How many more frames a large one counts as."""
    return len(data) // limits.FRAME_UNIT_BYTES if isinstance(data, bytes) else 0
