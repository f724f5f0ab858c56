"""One user's share of a dashboard's sockets: how many may be open, and how much work their frames may ask for.

The work is a token bucket that all of the user's sockets share, and that outlasts them, so reconnecting gains nothing.
A socket that overdraws it is closed. To read it more slowly would only pile its frames up in memory.
"""

import time

from codraft_contracts import limits, share_refusals
from codraft_contracts.rate import TokenBuckets
from codraft_contracts.refusals import Refusal
from codraft_contracts.sites import Sites
from codraft_contracts.users import User


class SocketShares:
    def __init__(self, sites: Sites, frames_per_second: int) -> None:
        """With 0 `frames_per_second`, frames are not limited."""
        self._sites = sites
        self._frames = TokenBuckets(frames_per_second, limits.FRAMES_BURST_SECONDS)

    def admit(self, user: User, open_sockets: int) -> Refusal | None:
        share = self._sites.of(user.site).shares.sockets
        return share_refusals.sockets(share) if 0 < share <= open_sockets else self.take(user, 1)

    def take(self, user: User, frames: int) -> Refusal | None:
        """For work that the user asks for."""
        frees = self._frames.take(user, frames, time.monotonic())
        return share_refusals.frames(frees) if frees else None

    def charge(self, user: User, frames: int) -> None:
        """For work that is done already."""
        self._frames.charge(user, frames, time.monotonic())


def frames_in(data: object) -> int:
    """How many more frames a large one counts as."""
    return len(data) // limits.FRAME_UNIT_BYTES if isinstance(data, bytes) else 0
