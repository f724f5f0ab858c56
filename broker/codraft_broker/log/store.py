"""The one way into the log: load, decide, append if nothing has changed, and otherwise catch up and decide again."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any, Generic, NamedTuple, Protocol, TypeVar
from weakref import WeakValueDictionary

from codraft_broker.log.chain import Aggregate, Folded, Stamp, advance, seal, unseal
from codraft_broker.log.replica import Replica
from codraft_broker.log.stream import Stored, Stream
from codraft_broker.stored_bytes.charges import payer_of, purpose_of
from codraft_broker.stored_bytes.meter import Meter
from codraft_contracts import slow_work
from codraft_contracts.events import AnyEvent, Erased, Retired
from codraft_contracts.refusals import UNAVAILABLE, Refusal
from codraft_contracts.users import User
from codraft_contracts.work import TooSlowForTheLoop, on_the_loop

S = TypeVar("S")

Clock = Callable[[], datetime]
# Is given a subject's state before an append, and the events of that append.
OnAppend = Callable[[Any, list[AnyEvent]], None]
# The commands that ask for a tombstone. Their retry finds it stored, but perhaps not yet signed.
ASK_FOR_TOMBSTONES = ("Retire", "Erase")


class SignTombstones(Protocol):
    async def __call__(self, subject: str, *, is_own: bool) -> None: ...


class Answer(NamedTuple):
    """A decision that has something to tell its caller, once the events are stored."""

    result: Any
    events: list[AnyEvent]


Decision = list[AnyEvent] | Answer | Refusal


@dataclass(frozen=True, slots=True)
class Outcome(Generic[S]):
    folded: Folded[S]
    result: Any


class Store(Replica):
    def __init__(
        self, stream: Stream, clock: Clock, on_append: OnAppend | None = None, meter: Meter | None = None
    ) -> None:
        """Without a `meter`, no user's share is looked at."""
        super().__init__(stream)
        self.meter = meter
        self._on_append = on_append
        self.clock = clock
        # Puts a subject's tombstones in a signed checkpoint, or raises `NotCheckpointed`.
        self.sign_tombstones: SignTombstones | None = None
        # Only to save this process from conflicts with itself. The expected sequence is what keeps the log right.
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def transact(
        self,
        aggregate: Aggregate[S],
        name: str,
        stamp: Stamp,
        decide: Callable[[S, datetime], Decision],
        deadline: datetime | None = None,
        *,
        at_head: bool = False,
        only_at: int | None = None,
    ) -> Outcome[S] | Refusal:
        """`at_head` is for a caller to whom `is_current` has just said yes. `decide` may be run in a thread.

        With `only_at`, nothing is appended unless the subject is at that version.
        """

        async def on_loop(state: S) -> tuple[Decision, datetime]:
            now = self.clock()
            with on_the_loop():
                return decide(state, now), now

        def unless_late(state: S) -> tuple[Decision, datetime]:
            now = self.clock()
            decision = UNAVAILABLE if deadline and now > deadline else decide(state, now)
            return (UNAVAILABLE if deadline and self.clock() > deadline else decision), now

        async def in_thread(state: S) -> tuple[Decision, datetime]:
            user = aggregate.owner(state) or User(stamp.actor.site, stamp.actor.name)
            if deadline and (refusal := slow_work.check_room(user)):
                return refusal, self.clock()
            return await slow_work.in_thread(user, partial(unless_late, state))

        with suppress(TooSlowForTheLoop):
            async with self._locks.setdefault(aggregate.subject(name), asyncio.Lock()):
                return await self._transact(aggregate, name, stamp, on_loop, deadline, at_head, only_at)
        # Without the lock, so that a Stop does not wait behind a slow check.
        return await self._transact(aggregate, name, stamp, in_thread, deadline, False, only_at)

    async def _transact(
        self,
        aggregate: Aggregate[S],
        name: str,
        stamp: Stamp,
        decide: Callable[[S], Awaitable[tuple[Decision, datetime]]],
        deadline: datetime | None,
        at_head: bool,
        only_at: int | None,
    ) -> Outcome[S] | Refusal:
        known = await self.peek(aggregate, name)
        while True:
            decision, now = await decide(known.state) if only_at in (None, known.version) else ([], self.clock())
            result, events = decision if isinstance(decision, Answer) else (None, decision)
            if isinstance(events, Refusal) or not events:
                # With no append to vouch for it, the answer stands only if it was decided on the head.
                head = known if at_head else await self.load(aggregate, name)
                if head.sequence == known.sequence:
                    if self.sign_tombstones and stamp.command in ASK_FOR_TOMBSTONES:
                        await self.sign_tombstones(aggregate.subject(name), is_own=False)
                    return events if isinstance(events, Refusal) else Outcome(known, result)
            elif deadline and now > deadline:
                return UNAVAILABLE
            elif appended := await self._append(aggregate.subject(name), known, stamp, now, events):
                if self._on_append:
                    self._on_append(known.state, events)
                if self.sign_tombstones and _completes_a_tombstone(events[-1]):
                    await self.sign_tombstones(aggregate.subject(name), is_own=True)
                return Outcome(appended, result)
            else:
                head = await self.load(aggregate, name)
                if head.sequence == known.sequence:
                    # Otherwise this would be decided and refused again for ever.
                    await self.check_head(aggregate, name)
            known, at_head = head, True

    async def _append(
        self, subject: str, known: Folded[S], stamp: Stamp, now: datetime, events: list[AnyEvent]
    ) -> Folded[S] | None:
        data = seal(known, stamp, now, events)
        # Folding what will be stored, and doing so first, means that the log never takes what replay could not read.
        pending = Stored(subject, 0, data)
        folded = advance(known, pending, unseal(pending))
        if self.meter and (payer := payer_of(folded, stamp, events)):
            purpose = purpose_of(known, stamp, events)
            sequence = await self.meter.append(payer, purpose, subject, data, expected=known.sequence)
        else:
            sequence = await self.stream.append(subject, data, expected=known.sequence)
        if sequence is None:
            return None
        return self._keep(subject, folded.stored_at(sequence))


def _completes_a_tombstone(event: AnyEvent) -> bool:
    return isinstance(event, Retired) or (isinstance(event, Erased) and not event.more)
