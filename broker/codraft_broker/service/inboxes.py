"""For each paired key that is in use, the Launches that have a turn waiting, in the order in which to offer them.

An inbox reads the key's live Launches once. After that it looks only at a session whose subject has changed, so an
idle Launch costs nothing. Each broker keeps its own, and an inbox proves nothing: every offer is admitted afresh.
"""

import asyncio
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta

import structlog

from codraft_broker.keys import Key
from codraft_broker.log.chain import BrokenLog, unseal
from codraft_broker.log.stream import Stored
from codraft_broker.service.dependencies import Dependencies
from codraft_broker.session.projector import SESSIONS
from codraft_broker.session.waiting import WaitingTurn, waiting_turn
from codraft_contracts.events import Started
from codraft_contracts.users import User

UNUSED_FOR = timedelta(minutes=10)
# A user's share frees with no change in the sessions that wait, so their turns are tried again after this long.
WITHOUT_ROOM_FOR = timedelta(seconds=2)
READS_AT_ONCE = 32
SESSION_SUBJECT = SESSIONS.subject("")

log = structlog.get_logger()


class Inbox:
    def __init__(self, deps: Dependencies, key: Key) -> None:
        self._deps = deps
        self._key = key
        self.waiters: list[Callable[[], object]] = []
        self.last_used: datetime = deps.store.clock()
        self._has_read_index = False
        self._refreshing = asyncio.Lock()
        # Session ids: those that may be launched to this key, and those of them to look at again.
        self._launched: set[str] = set()
        self._changed: dict[str, None] = {}
        # Users in the order of their turns, each with their sessions in the order of theirs.
        self._waiting: dict[User, dict[str, WaitingTurn]] = {}
        self._user_of: dict[str, User] = {}
        self._passed_over_until: dict[User, datetime] = {}

    def note_launch(self, session_id: str) -> None:
        self._launched.add(session_id)
        self.note_change(session_id)

    def note_change(self, session_id: str) -> None:
        if session_id in self._launched:
            self._changed[session_id] = None
            for wake in self.waiters:
                wake()

    async def refresh(self) -> None:
        """Looks at the sessions that have changed. After an outage, the next call goes on where this one stopped."""
        async with self._refreshing:
            if not self._has_read_index:
                for ref in await self._deps.live.paired_with(self._key.name):
                    self.note_launch(ref.session_id)
                self._has_read_index = True
            changed = list(self._changed)
            for start in range(0, len(changed), READS_AT_ONCE):
                looks = map(self._look_at, changed[start : start + READS_AT_ONCE])
                for outcome in await asyncio.gather(*looks, return_exceptions=True):
                    if isinstance(outcome, BaseException):
                        raise outcome

    def take_next(self, working_on: Container[str], now: datetime) -> WaitingTurn | None:
        """The turn stays in the inbox. Its user goes to the back, and its session behind that user's others."""
        for user, turns in self._waiting.items():
            if now < self._passed_over_until.get(user, now):
                continue
            for session_id, turn in turns.items():
                if turn.name not in working_on:
                    turns[session_id] = turns.pop(session_id)
                    self._waiting[user] = self._waiting.pop(user)
                    return turn
        return None

    def withdraw(self, turn: WaitingTurn) -> None:
        """For a turn that could not be given. It comes back if it is still waiting when its session next changes."""
        session_id = turn.binding.session_id
        if (user := self._user_of.get(session_id)) and self._waiting[user][session_id] is turn:
            self._remove(session_id)

    def pass_over_user_of(self, turn: WaitingTurn) -> None:
        """For a turn that its user's share of the store has no room for. Their other turns would find none either."""
        if user := self._user_of.get(turn.binding.session_id):
            self._passed_over_until[user] = self._deps.store.clock() + WITHOUT_ROOM_FOR

    async def _look_at(self, session_id: str) -> None:
        del self._changed[session_id]
        try:
            session = (await self._deps.store.peek(SESSIONS, session_id)).state
        except BrokenLog as error:
            log.error("log_broken", session=session_id, error=str(error))
            session = None
        except BaseException:
            self._changed[session_id] = None
            raise
        if session is None or session.launch is None or session.launch.started.key_hash != self._key.hash:
            self._remove(session_id)
            if session_id not in self._changed:
                self._launched.discard(session_id)
        elif turn := waiting_turn(session, session.launch):
            user = self._user_of[session_id] = session.prepared.owner
            self._waiting.setdefault(user, {})[session_id] = turn
            self._passed_over_until.pop(user, None)
        else:
            self._remove(session_id)

    def _remove(self, session_id: str) -> None:
        if user := self._user_of.pop(session_id, None):
            del self._waiting[user][session_id]
            if not self._waiting[user]:
                del self._waiting[user]
                self._passed_over_until.pop(user, None)


class Inboxes:
    def __init__(self, deps: Dependencies) -> None:
        self._deps = deps
        self._by_key_hash: dict[str, Inbox] = {}
        deps.store.listen(self._hear)

    @contextmanager
    def watching(self, key: Key, on_change: Callable[[], object]) -> Iterator[Inbox]:
        """Only for a key that has passed the gates, so that made-up keys take up no memory."""
        if key.hash not in self._by_key_hash:
            self._by_key_hash[key.hash] = Inbox(self._deps, key)
        inbox = self._by_key_hash[key.hash]
        inbox.waiters.append(on_change)
        try:
            yield inbox
        finally:
            inbox.waiters.remove(on_change)
            inbox.last_used = self._deps.store.clock()

    def _hear(self, stored: Stored) -> None:
        if not (self._by_key_hash and stored.subject.startswith(SESSION_SUBJECT)):
            return
        session_id = stored.subject.removeprefix(SESSION_SUBJECT)
        for inbox in self._by_key_hash.values():
            inbox.note_change(session_id)
        if key_hash := _launched_to(stored):
            self._drop_unused()
            if launched_to := self._by_key_hash.get(key_hash):
                launched_to.note_launch(session_id)

    def _drop_unused(self) -> None:
        oldest = self._deps.store.clock() - UNUSED_FOR
        inboxes = self._by_key_hash.items()
        self._by_key_hash = {key: inbox for key, inbox in inboxes if inbox.waiters or inbox.last_used > oldest}


def _launched_to(stored: Stored) -> str | None:
    """The key's hash, if this message is a Start. Few are, so the rest are not decoded."""
    if b'"Started"' in stored.data:
        with suppress(BrokenLog):
            return next((event.key_hash for event in unseal(stored).events if isinstance(event, Started)), None)
    return None
