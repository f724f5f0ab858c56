"""Which subjects are each user's, and which have a tombstone with something still stored behind it.

Every broker keeps this in the index stream, from what its follower hears. It is complete up to a position in the log,
and whoever asks reads the log from there. So it may lag, or be missing as after a restore, and the answer is the same.
An entry proves nothing: whoever finds one asks the log.
"""

import asyncio
import re
from collections.abc import Iterator
from contextlib import aclosing, suppress
from typing import NamedTuple

from codraft_broker.audit.kinds import CLAIM, SESSION_KINDS, split, subject_of
from codraft_broker.bridge.state import hashed_id
from codraft_broker.erasure.target import inspect, owner_named_by
from codraft_broker.log.chain import BrokenLog, NewerLog, unseal
from codraft_broker.log.stream import Stored, StoreFull, Stream
from codraft_contracts import events as e
from codraft_contracts import subjects
from codraft_contracts.connection import Outage
from codraft_contracts.pacing import Pacer
from codraft_contracts.users import User

SAVE_SECONDS = 5
# A reader takes a few milliseconds over this many, which is not worth a write.
MESSAGES_PER_MOVE = 200
MESSAGES_PER_SAVE = 20_000

_OWNED = f"{subjects.LIVE}.owned"
_UNFINISHED = f"{subjects.LIVE}.unfinished"
_POSITION = f"{subjects.LIVE}.owners"
_EVERYTHING = 2**62
_LATER_MESSAGE = re.compile(rb'\{"format":[12],"version":(?!1,)')
_TOMBSTONE = re.compile(rb'"events":\[\{"type":"(?:Retired|Erased)"')
# An envelope's first event begins within so many bytes, whatever its command and its actor are called.
_HEADER_BYTES = 4096


class _News(NamedTuple):
    subject: str
    owner: User | None
    is_tombstone: bool


def _news_in(stored: Stored) -> _News | None:
    """Only a subject's first message and its tombstones have any, so the rest are not decoded. Raises `NewerLog`."""
    if _LATER_MESSAGE.match(stored.data) and not _TOMBSTONE.search(stored.data, 0, _HEADER_BYTES):
        return None
    if split(stored.subject)[0] not in (*SESSION_KINDS, CLAIM):
        return None
    try:
        event = next(iter(unseal(stored).events), None)
    except NewerLog:
        raise
    except BrokenLog:
        return None
    owner, is_tombstone = owner_named_by(event), isinstance(event, e.TOMBSTONES)
    return _News(stored.subject, owner, is_tombstone) if owner or is_tombstone else None


def _loose_key(name: str) -> str:
    """Users whose names differ only by site, letter case or spaces are listed together, so that namesakes are found."""
    return hashed_id(name.strip().casefold())


def _prefix_of(user: User) -> str:
    return f"{_OWNED}.{_loose_key(user.name)}.{hashed_id(user.key)}"


def _entry_of(prefix: str, subject: str) -> str:
    return ".".join((prefix, *split(subject)))


def _subject_in(entry: str) -> str:
    return subject_of(*entry.split(".")[-2:])


async def _position(index: Stream) -> tuple[int, int]:
    """The log's sequence up to which the index is complete, and the sequence of the index's message that says so."""
    head = await index.head(_POSITION)
    return (int(head.data), head.sequence) if head else (0, 0)


class Owners:
    """Answers as of the last `catch_up`."""

    def __init__(self, log: Stream, index: Stream) -> None:
        self._log = log
        self._index = index
        self._read: int | None = None
        self._owned: dict[User, set[str]] = {}
        self._tombstoned: set[str] = set()

    async def catch_up(self) -> int:
        """The log's last sequence. Raises `NewerLog`."""
        if self._read is None:
            self._read, _ = await _position(self._index)
        end = await self._log.last_sequence()
        # A log that has gone backwards gives its sequences to other messages.
        after = self._read if self._read <= end else 0
        async with aclosing(self._log.read(f"{subjects.LOG}.>", after=after, until=end)) as batches:
            async for batch in batches:
                for news in filter(None, map(_news_in, batch)):
                    if news.owner:
                        self._owned.setdefault(news.owner, set()).add(news.subject)
                    if news.is_tombstone:
                        self._tombstoned.add(news.subject)
        self._read = end
        return end

    async def of(self, user: User) -> set[str]:
        entries = await self._index.subjects(f"{_prefix_of(user)}.>")
        return {*map(_subject_in, entries), *self._owned.get(user, ())}

    async def maybe_unfinished(self) -> set[str]:
        return {*map(_subject_in, await self._index.subjects(f"{_UNFINISHED}.>")), *self._tombstoned}

    async def alike(self, user: User) -> set[User]:
        """At least each user whose name is like this one, or who is printed like it."""
        samples = {min(owned) for other, owned in self._owned.items() if other != user and _is_alike(user, other)}
        for name in {user.name, user.name.partition("/")[2]} - {""}:
            entries = await self._index.subjects(f"{_OWNED}.{_loose_key(name)}.>")
            samples.update({entry.rsplit(".", 2)[0]: _subject_in(entry) for entry in entries}.values())
        targets = [await inspect(self._log, subject) for subject in samples]
        return {target.owner for target in targets if target and target.owner}

    async def finished(self, subject: str, former_owner: User | None) -> None:
        """Nothing is stored behind its tombstone any more. `former_owner` is one whom that no longer names."""
        if former_owner:
            await self._index.purge(_entry_of(_prefix_of(former_owner), subject), before=_EVERYTHING)
        await self._index.purge(_entry_of(_UNFINISHED, subject), before=_EVERYTHING)


def _is_alike(user: User, other: User) -> bool:
    return _loose_key(other.name) in (_loose_key(user.name), _loose_key(user.name.partition("/")[2]))


class OwnersKeeper:
    """A broker's part. The work is safe to do twice. `log_end` is the sequence after which its follower begins."""

    def __init__(self, log: Stream, index: Stream, log_end: int) -> None:
        self._log = log
        self._index = index
        self._start = self._heard = log_end
        self._waiting: dict[str, _News] = {}
        self._met_newer = False

    def hear(self, stored: Stored) -> None:
        self._take(stored)
        self._heard = stored.sequence

    async def open(self) -> None:
        """Before anything is appended, or a log that has gone backwards could pass the position unnoticed."""
        position, _ = await _position(self._index)
        if position > await self._log.last_sequence():
            await self._index.purge(_POSITION, before=_EVERYTHING)

    async def run(self) -> None:
        while True:
            with suppress(Outage, StoreFull):
                await self.save()
            await asyncio.sleep(SAVE_SECONDS)

    async def save(self) -> None:
        position, _ = await _position(self._index)
        pacer = Pacer()
        while position < self._start:
            until = min(self._start, position + MESSAGES_PER_SAVE)
            async with aclosing(self._log.read(f"{subjects.LOG}.>", after=position, until=until)) as batches:
                async for batch in batches:
                    async with pacer.step(None, len(batch), sum(len(stored.data) for stored in batch)):
                        for stored in batch:
                            self._take(stored)
            await self._write(until)
            position = until
        await self._write(self._heard, unless_within=MESSAGES_PER_MOVE)
        if not self._met_newer:
            # The position may be left a little short of what was read at the start, which need not be read again.
            self._start = 0

    def _take(self, stored: Stored) -> None:
        try:
            news = _news_in(stored)
        except NewerLog:
            self._met_newer = True
            return
        if news and (earlier := self._waiting.get(news.subject)):
            news = _News(news.subject, news.owner or earlier.owner, news.is_tombstone or earlier.is_tombstone)
        if news:
            self._waiting[news.subject] = news

    async def _write(self, through: int, unless_within: int = 0) -> None:
        """All that was heard up to `through` is waiting, or has been written."""
        for news in list(self._waiting.values()):
            for entry in await self._entries_for(news):
                await self._index.append(entry, b"", expected=0)
            if self._waiting.get(news.subject) is news:
                del self._waiting[news.subject]
        position, sequence = await _position(self._index)
        # Readers must come upon a newer message themselves, so the position never passes one.
        if self._met_newer or through <= position + unless_within:
            return
        if moved := await self._index.append(_POSITION, b"%d" % through, expected=sequence):
            await self._index.purge(_POSITION, before=moved)

    async def _entries_for(self, news: _News) -> list[str]:
        owner, is_unfinished = news.owner, False
        if news.is_tombstone:
            with suppress(NewerLog):
                target = await inspect(self._log, news.subject)
                owner, is_unfinished = (target.owner, target.is_unfinished) if target else (None, False)
        return list(_entries(news.subject, owner, is_unfinished))


def _entries(subject: str, owner: User | None, is_unfinished: bool) -> Iterator[str]:
    if owner:
        yield _entry_of(_prefix_of(owner), subject)
    if is_unfinished:
        yield _entry_of(_UNFINISHED, subject)
