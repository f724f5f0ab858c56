"""Which of a user's cookies, links and tokens no longer count. None of them is stored: each is known by its time.

Times are whole microseconds since 1970.
"""

import time
from datetime import UTC, datetime, timedelta
from typing import Final

from codraft_contracts.values import Wire

SECOND: Final = 1_000_000
_EPOCH: Final = datetime(1970, 1, 1, tzinfo=UTC)


class EndedSignIns(Wire, omit_defaults=True):
    """Whatever was signed before `revoked_before` is void, and so is a cookie from before `cookies_before`.

    `cookies` has the time of signing of each later cookie that was signed out, and that has not yet expired.
    """

    revoked_before: int = 0
    cookies_before: int = 0
    cookies: tuple[int, ...] = ()

    def revokes(self, signed: int) -> bool:
        return signed < self.revoked_before

    def ends_cookie(self, signed: int) -> bool:
        return self.revokes(signed) or signed < self.cookies_before or signed in self.cookies


def microseconds(moment: datetime) -> int:
    return (moment - _EPOCH) // timedelta(microseconds=1)


def microseconds_now() -> int:
    return time.time_ns() // 1000
