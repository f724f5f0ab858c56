"""Whose share a message of the log counts towards. That follows from the log alone, in either format.

Every message on a session's, an attachment's or a claim's subject is its user's, whoever wrote it. A definition from a
page is the user's of the session that first pinned it, until that session is erased or retired. The rest are nobody's.
"""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Literal

from cachetools import LRUCache

from codraft_broker.audit.kinds import CLAIM, SESSION_KINDS, split, subject_of
from codraft_broker.log.chain import BrokenLog, unseal
from codraft_broker.log.stream import Stored, Stream
from codraft_contracts import events as e
from codraft_contracts import limits
from codraft_contracts.users import User

SUBJECTS_REMEMBERED = 20_000
DEFINITION = "form"
# The command that pins a page's definition is this and a session's id. It names no user, because it is never retired.
PINNED_FOR = "Pin:"
# A definition is pinned before its session is stored, but no longer before it than this.
_PREPARING = timedelta(seconds=limits.COMMAND_DEADLINE_SECONDS)

Payer = User | Literal["nobody", "not yet known"]


def user_named_by(event: e.AnyEvent) -> User | None:
    """For the first event on a subject."""
    if isinstance(event, e.Prepared | e.BridgeAttached | e.SubmitClaimed):
        return User(event.site, event.user)
    return None


class Payers:
    def __init__(self, log: Stream) -> None:
        self._log = log
        self._by_subject: LRUCache[str, Payer] = LRUCache(SUBJECTS_REMEMBERED)

    async def of(self, stored: Stored) -> Payer:
        kind, _ = split(stored.subject)
        if kind == DEFINITION:
            return await self._of_definition(stored)
        if kind not in (*SESSION_KINDS, CLAIM) or _is_tombstone(stored):
            return "nobody"
        return self._by_subject.get(stored.subject) or await self._of_subject(stored.subject, stored)

    async def _of_subject(self, subject: str, at_hand: Stored | None = None) -> Payer:
        user = _user_in(at_hand) if at_hand else None
        if user is None:
            first = await self._log.first(subject)
            if first is None:
                return "nobody" if at_hand else "not yet known"
            user = _user_in(first)
        self._by_subject[subject] = user or "nobody"
        return user or "nobody"

    async def _of_definition(self, stored: Stored) -> Payer:
        with suppress(BrokenLog):
            envelope = unseal(stored)
            if envelope.command.startswith(PINNED_FOR):
                payer = await self._of_subject(subject_of("session", envelope.command.removeprefix(PINNED_FOR)))
                if payer != "not yet known" or datetime.now(UTC) - envelope.at < _PREPARING:
                    return payer
        return "nobody"


def _user_in(stored: Stored) -> User | None:
    with suppress(BrokenLog):
        return next(filter(None, map(user_named_by, unseal(stored).events)), None)
    return None


def _is_tombstone(stored: Stored) -> bool:
    """Few messages are, so the rest are not decoded."""
    if b'"Retired"' in stored.data or b'"Erased"' in stored.data:
        with suppress(BrokenLog):
            return any(isinstance(event, e.TOMBSTONES) for event in unseal(stored).events)
    return False
