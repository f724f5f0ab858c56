"""A process's read-only copy of the aggregates that it has used. A follower keeps it fresh; only `load` is sure."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import aclosing, contextmanager, nullcontext, suppress
from typing import TypeVar
from weakref import WeakValueDictionary

from cachetools import LRUCache

from codraft_broker.log.cache import FoldedCache
from codraft_broker.log.chain import Aggregate, BrokenLog, Folded, advance, follows, unseal
from codraft_broker.log.stream import Stored, Stream
from codraft_contracts import limits, subjects
from codraft_contracts.connection import Outage
from codraft_contracts.events import Envelope
from codraft_contracts.pacing import Pacer

S = TypeVar("S")

# A replay is paced once it has read this much.
QUICK_REPLAY_BYTES = 512 * 1024
CATCH_UP_SECONDS = 1
CATCH_UP_STEP_SECONDS = 0.002


class Replica:
    """With `earlier_states`, `at` needs no replay for a version that has only just been superseded."""

    def __init__(self, stream: Stream, *, earlier_states: int = 0) -> None:
        self.stream = stream
        self.pacer = Pacer()
        self._cache = FoldedCache(earlier_states)
        self._replaying: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        # The last sequence that the follower saw on each subject. A state that was being loaded then may be behind it.
        self._heard: LRUCache[str, int] = LRUCache(limits.CACHED_AGGREGATES)
        self._watchers: defaultdict[str, list[Callable[[], object]]] = defaultdict(list)
        self._listeners: list[Callable[[Stored], object]] = []
        self._followed_to: int | None = None

    @property
    def cached_bytes(self) -> int:
        return self._cache.size_bytes

    async def load(self, aggregate: Aggregate[S], name: str) -> Folded[S]:
        """The state at the head, so it reflects every command that was answered before this call."""
        subject = aggregate.subject(name)
        heard = self._heard.get(subject, 0)
        head = await self.stream.head(subject)
        known = self._cache.get(subject) or Folded(aggregate, aggregate.initial)
        if heard > max(known.sequence, head.sequence if head else 0):
            raise Outage("JetStream answered from a node that is behind.")
        if head is None or head.sequence <= known.sequence:
            return known
        envelope = unseal(head)
        if follows(known, envelope):
            return self._keep(subject, advance(known, head, envelope))
        sequence = head.sequence
        # Many callers may wait here, and each would hold its own copy of a large message.
        del head, envelope
        async with self._replaying.setdefault(subject, asyncio.Lock()):
            known = self._cache.get(subject) or known
            if known.sequence >= sequence:
                return known
            return self._keep(subject, await self._replay(known, subject, until=sequence))

    async def check_head(self, aggregate: Aggregate[S], name: str) -> None:
        """A subject whose last message fails its checksum loads as if it were empty. This raises for such a one."""
        subject = aggregate.subject(name)
        if await self.stream.first(subject) and not await self.stream.head(subject):
            raise BrokenLog(f"The last message on {subject} cannot be read.")

    async def peek(self, aggregate: Aggregate[S], name: str) -> Folded[S]:
        """The state as far as this process has heard, which may be behind the head."""
        subject = aggregate.subject(name)
        known = self._cache.get(subject)
        return known if known and known.sequence >= self._heard.get(subject, 0) else await self.load(aggregate, name)

    async def is_current(self) -> bool:
        """Whether the follower has heard all that is stored. Then `peek` is as sure as `load`, for every subject."""
        return self._followed_to is not None and await self.stream.ends_at(self._followed_to)

    async def catch_up(self) -> None:
        """Gives the follower a moment to hear all that was stored before this call. It does not wait out a stall."""
        if self._followed_to is None or await self.is_current():
            return
        last = await self.stream.last_sequence()
        with suppress(TimeoutError):
            async with asyncio.timeout(CATCH_UP_SECONDS):
                while self._followed_to < last:  # noqa: ASYNC110 - an event would cost the follower at every batch
                    await asyncio.sleep(CATCH_UP_STEP_SECONDS)

    async def at(self, aggregate: Aggregate[S], name: str, version: int) -> Folded[S]:
        known = await self.peek(aggregate, name)
        if known.version < version:
            known = await self.load(aggregate, name)
        if known.version <= version:
            return known
        subject = aggregate.subject(name)
        if earlier := self._cache.at(subject, version):
            return earlier
        start, until = Folded(aggregate, aggregate.initial), known.sequence_of(version) or known.sequence
        async with self._replaying.setdefault(f"{subject} at", asyncio.Lock()):
            return await self._replay(start, subject, until=until, version=version)

    async def message(self, aggregate: Aggregate[S], name: str, version: int) -> Envelope | None:
        """A message that has been folded already, read again. None if it has been retired since."""
        sequence = (await self.peek(aggregate, name)).sequence_of(version)
        stored = await self.stream.first(aggregate.subject(name), after=sequence - 1) if sequence else None
        return unseal(stored) if stored and stored.sequence == sequence else None

    @contextmanager
    def watching(self, on_change: Callable[[], object], *watched: str) -> Iterator[None]:
        """Each of `watched` is one aggregate's subject, or `aggregate.subject("*")` for all of its kind."""
        for subject in watched:
            self._watchers[subject].append(on_change)
        try:
            yield
        finally:
            for subject in watched:
                self._watchers[subject].remove(on_change)
                if not self._watchers[subject]:
                    del self._watchers[subject]

    def listen(self, on_message: Callable[[Stored], object]) -> None:
        """For every message that the follower hears from now on, whether or not its subject is in the cache."""
        self._listeners.append(on_message)

    async def follow(self, after: int) -> None:
        self._followed_to = after
        async for batch in self.stream.read(f"{subjects.LOG}.>", after=after, until=None):
            for stored in batch:
                self.hear(stored)
            self._followed_to = batch[-1].sequence

    def hear(self, stored: Stored) -> None:
        self._heard[stored.subject] = stored.sequence
        for on_message in self._listeners:
            on_message(stored)
        if known := self._cache.get(stored.subject):
            if stored.sequence <= known.sequence:
                return
            # If it does not follow, the next load fills the gap or reports the break.
            with suppress(BrokenLog):
                self._keep(stored.subject, advance(known, stored, unseal(stored)))
                return
        self._announce(stored.subject)

    async def _replay(self, known: Folded[S], subject: str, *, until: int, version: int | None = None) -> Folded[S]:
        read_bytes = 0
        async with aclosing(self.stream.read(subject, after=known.sequence, until=until)) as batches:
            async for batch in batches:
                batch_bytes = sum(len(stored.data) for stored in batch)
                is_quick = read_bytes < QUICK_REPLAY_BYTES
                read_bytes += batch_bytes
                async with nullcontext() if is_quick else self.pacer.step(known.owner, len(batch), batch_bytes):
                    for stored in batch:
                        known = advance(known, stored, unseal(stored))
                        if known.version == version:
                            return known
        return known

    def _keep(self, subject: str, folded: Folded[S]) -> Folded[S]:
        cached = self._cache.get(subject)
        if cached is None or cached.sequence < folded.sequence:
            self._cache.put(subject, folded)
            self._announce(subject)
        return folded

    def _announce(self, subject: str) -> None:
        for key in (subject, f"{subject.rpartition('.')[0]}.*"):
            for on_change in self._watchers.get(key, ()):
                on_change()
