"""Keeps submissions and proposals in their own stream. The last message about one is its whole state.

Each has a subject of its own, except on a form with a `unique` field. There a user's submissions share one subject, so
that the append which stores a value also proves that no other submission has taken it meanwhile.

They are no part of the log. What a person submits is theirs, whether or not an agent ever saw it.
"""

import asyncio
import re
from collections.abc import AsyncGenerator, Callable, Iterable
from contextlib import suppress
from functools import partial
from secrets import token_hex
from typing import Any, NamedTuple

import msgspec

from codraft_broker.read_model import Meter, NewerLog, Purpose, Stored, Stream
from codraft_contracts import slow_work, subjects
from codraft_contracts.erasing import RECORDS_MARK
from codraft_contracts.forms.tree import Node
from codraft_contracts.inventory import SALT_BYTES
from codraft_contracts.pacing import Pacer
from codraft_contracts.refusals import Refusal
from codraft_contracts.stored import FORMAT, UNREADABLE, NewerFormat, StoredDecoder
from codraft_contracts.users import User
from codraft_dashboard.record_index import LAST_PLACE, IndexedList, Item, Kind, RecordIndex
from codraft_dashboard.record_inventory import RecordInventory
from codraft_dashboard.record_subjects import subject_of
from codraft_dashboard.submissions import Held, Request, Submission

# A list's submissions are fetched in runs of at most this many, or of the fewest that have this many bytes.
RUN_ITEMS = 64
RUN_BYTES = 256 * 1024

_SUBMISSION_ID = re.compile("[0-9a-f]{32}")
_SHARED = "shared"
_decode = StoredDecoder(Submission).decode

Rule = Callable[[Held, Request], Submission | Refusal]


class _Decided(NamedTuple):
    """`new` follows from `old` for as long as `subject` ends at `sequence`."""

    old: Submission | None
    new: Submission | Refusal
    subject: str
    sequence: int


class Listing(NamedTuple):
    """`runs` has the submissions, oldest first. `next` names the oldest of them, if the list has older ones."""

    runs: AsyncGenerator[list[Submission], None]
    next: str | None = None
    total: int = 0
    is_incomplete: bool = False


class RecordStore:
    """Without a `meter`, no user's share is looked at. Without a `pacer`, lists are read at full speed.

    Without an `inventory`, no list is known to be incomplete.
    """

    def __init__(
        self,
        stream: Stream,
        meter: Meter | None = None,
        pacer: Pacer | None = None,
        inventory: RecordInventory | None = None,
    ) -> None:
        self._inventory = inventory
        self._reconnects = 0
        self._stream = stream
        self._meter = meter
        self._pacer = pacer or Pacer(part=1)
        self._index = RecordIndex(stream, _read, self._pacer)

    async def change(self, request: Request, rule: Rule) -> Submission | Refusal:
        if not _SUBMISSION_ID.fullmatch(request.id):
            # It could not be part of a subject, so nothing is stored under it.
            return await _apply(rule, Held(None), request)
        while True:
            old, new, subject, sequence = await self._decide(request, rule)
            if isinstance(new, Refusal) or new == old:
                return new
            data = msgspec.json.encode(msgspec.structs.replace(new, format=FORMAT, salt=token_hex(SALT_BYTES)))
            if self._meter:
                stored_at = await self._meter.append(request.user, _purpose_of(new), subject, data, expected=sequence)
            else:
                stored_at = await self._stream.append(subject, data, expected=sequence)
            if stored_at:
                return new

    async def _decide(self, request: Request, rule: Rule) -> _Decided:
        form_id, user = request.form.manifest.id, request.user
        own, shared = subject_of(form_id, user, request.id), subject_of(form_id, user, _SHARED)
        own_head, shared_head = await asyncio.gather(self._stream.head(own), self._stream.head(shared))
        # The shared subject stays in use even if the form has lost its `unique` field since.
        if shared_head or request.form.unique_fields:
            old, new = await self._decide_among_others(request, rule)
            return _Decided(old, new, shared, shared_head.sequence if shared_head else 0)
        old = _read(own_head) if own_head else None
        return _Decided(old, await _apply(rule, Held(old), request), own, own_head.sequence if own_head else 0)

    async def _decide_among_others(
        self, request: Request, rule: Rule
    ) -> tuple[Submission | None, Submission | Refusal]:
        """The rule is shown only the records that have one of the unique values in question.

        It may read a value as another, such as "8" as 8. Then it is asked again, with the records that have that one.
        """
        subject = subject_of(request.form.manifest.id, request.user)
        indexed = await self._index.of(subject, request.user, request.form)
        old = await self._one(indexed, subject, request.id)
        given = request.values if request.values is not None else old.values if old else {}
        in_question = indexed.unique_hashes(_trimmed(given, request.form.root))
        while True:
            others = await self._fetch(indexed, subject, indexed.holders(in_question, other_than=request.id))
            new = await _apply(rule, Held(old, [_read(stored) for stored in others]), request)
            claimed = indexed.unique_hashes(new.values) if isinstance(new, Submission) and new.is_record else set()
            if claimed <= in_question:
                return old, new
            in_question |= claimed

    async def one(self, form_id: str, user: User, submission_id: str) -> Submission | None:
        subject = subject_of(form_id, user)
        return await self._one(await self._index.of(subject, user), subject, submission_id)

    async def listing(
        self, form_id: str, user: User | None, kind: Kind, limit: int | None = None, before: str | None = None
    ) -> Listing | None:
        """Without `user`, everyone's. With a `limit`, the newest that are older than the submission `before`.

        None if the list has never had that submission.
        """
        subject = subject_of(form_id, user)
        indexed, is_incomplete = await self._checked_list(subject, user)
        if limit is None:
            newest = indexed.between(kind, 0, LAST_PLACE, 1, newest_first=True)
            runs = self._runs(indexed, subject, user, kind, 0, newest[0].place + 1 if newest else 0)
            return Listing(runs, is_incomplete=is_incomplete)
        end = LAST_PLACE if before is None else indexed.place_of(kind, before)
        if end is None:
            return None
        async with self._pacer.step(user, 0, 0):
            newest, total = indexed.between(kind, 0, end, limit + 1, newest_first=True), indexed.count(kind)
        older = newest.pop() if len(newest) > limit else None
        runs = self._runs(
            indexed, subject, user, kind, older.place if older else 0, newest[0].place + 1 if newest else 0
        )
        return Listing(runs, newest[-1].id if older else None, total, is_incomplete)

    async def _checked_list(self, subject: str, user: User | None) -> tuple[IndexedList, bool]:
        """The list, and whether it lacks anything that it once had."""
        if self._inventory is None:
            return await self._index.of(subject, user), False
        if self._reconnects != self._inventory.reconnects:
            self._reconnects = self._inventory.reconnects
            self._index.distrust_all()
        noted = await self._inventory.size()
        indexed = await self._index.of(subject, user)
        return indexed, await self._inventory.lacks_any(indexed, subject, noted)

    async def _runs(
        self, indexed: IndexedList, subject: str, user: User | None, kind: Kind, after: int, before: int
    ) -> AsyncGenerator[list[Submission], None]:
        while items := _first_run(indexed.between(kind, after, before, RUN_ITEMS)):
            fetched = await self._fetch(indexed, subject, [item.sequence for item in items])
            # A single message comes in base64, and takes a request of its own, so it costs about twice as much.
            async with self._pacer.step(user, 2 * len(items), 2 * sum(item.size_bytes for item in items)):
                submissions = [_read(stored) for stored in fetched]
            del fetched
            yield submissions
            after = items[-1].place

    async def _one(self, indexed: IndexedList, subject: str, submission_id: str) -> Submission | None:
        sequence = indexed.sequence_of(submission_id)
        fetched = await self._fetch(indexed, subject, [sequence] if sequence else [])
        return _read(fetched[0]) if fetched else None

    async def _fetch(self, indexed: IndexedList, subject: str, sequences: Iterable[int]) -> list[Stored]:
        """Without any that has been removed from the stream since it was indexed."""
        wanted = list(sequences)
        found = await asyncio.gather(*(self._stream.first(subject, after=sequence - 1) for sequence in wanted))
        kept = [
            stored for stored, sequence in zip(found, wanted, strict=True) if stored and stored.sequence == sequence
        ]
        if len(kept) < len(wanted):
            indexed.distrust()
        return kept

    async def follow(self, after: int, on_change: Callable[[Submission], None], on_erasure: Callable[[], None]) -> None:
        async for batch in self._stream.read(f"{subjects.RECORDS}.>", after=after, until=None):
            if self._inventory:
                self._inventory.hear(batch[-1])
            for stored in batch:
                if stored.subject == RECORDS_MARK:
                    self._index.distrust_all()
                    on_erasure()
                    continue
                # A record of a newer format is skipped here. Listing it is what reports the error.
                with suppress(NewerLog, *UNREADABLE):
                    on_change(_read(stored))


async def _apply(rule: Rule, held: Held, request: Request) -> Submission | Refusal:
    return await slow_work.run_if_room(request.user, partial(rule, held, request))


def _read(stored: Stored) -> Submission:
    try:
        return _decode(stored.data)
    except NewerFormat as newer:
        raise NewerLog(f"Record {stored.sequence} {newer}") from None


def _purpose_of(new: Submission) -> Purpose:
    """A removal happens once and holds no values. A dismissal happens once too, but holds the proposal's."""
    if new.removed:
        return "winding_down"
    if new.is_record:
        return "submit"
    return "follow_up" if new.status == "dismissed" else "new"


def _first_run(items: list[Item]) -> list[Item]:
    size_bytes = 0
    for count, item in enumerate(items, 1):
        size_bytes += item.size_bytes
        if size_bytes >= RUN_BYTES:
            return items[:count]
    return items


def _trimmed(value: Any, node: Node) -> Any:
    """As a submit would read the text of the fields that lie in no list."""
    if isinstance(value, dict) and node.children:
        return {key: _trimmed(value[key], child) for key, child in node.children.items() if key in value}
    return value.strip() if isinstance(value, str) else value
