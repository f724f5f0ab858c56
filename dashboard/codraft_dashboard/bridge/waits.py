"""Bounds the bridge calls that wait for a page in one dashboard: as many for each caller as its user may have sockets.

An agent's key counts apart from its user. Nothing has checked the key yet, and a forged one must take nobody's share.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from codraft_contracts import share_refusals
from codraft_contracts.commands import BridgeCaller
from codraft_contracts.refusals import Refusal
from codraft_contracts.sites import Sites
from codraft_contracts.users import User
from codraft_contracts.values import Person


class Waits:
    def __init__(self, sites: Sites) -> None:
        self._sites = sites
        self._waiting: Counter[User | str] = Counter()

    @contextmanager
    def place(self, caller: BridgeCaller, user: User) -> Iterator[Refusal | None]:
        who = caller.user if isinstance(caller, Person) else caller
        share = self._sites.of(user.site).shares.sockets
        if 0 < share <= self._waiting[who]:
            yield share_refusals.bridge_calls(share)
            return
        self._waiting[who] += 1
        try:
            yield None
        finally:
            self._waiting[who] -= 1
            if not self._waiting[who]:
                del self._waiting[who]
