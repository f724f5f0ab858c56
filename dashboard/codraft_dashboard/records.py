"""Keeps submissions and proposals in their own stream. The last message about one is its whole state.

Each has a subject of its own, except on a form with a `unique` field. There a user's submissions share one subject, so
that the append which stores a value also proves that no other submission has taken it meanwhile.

They are no part of the log. What a person submits is theirs, whether or not an agent ever saw it.
"""

import asyncio
import re
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import msgspec

from codraft_broker.read_model import NewerLog, Stored, Stream, everything
from codraft_contracts import slow_work, subjects
from codraft_contracts.refusals import Refusal
from codraft_contracts.stored import FORMAT, NewerFormat, StoredDecoder
from codraft_contracts.users import User
from codraft_contracts.views import Proposal, Record
from codraft_dashboard.submissions import Held, Request, Submission, short_hash

_SUBMISSION_ID = re.compile("[0-9a-f]{32}")
_SHARED = "shared"
_decode = StoredDecoder(Submission).decode


class _Loaded(NamedTuple):
    """`held` is still true for as long as `subject` ends at `sequence`."""

    held: Held
    subject: str
    sequence: int


class RecordStore:
    def __init__(self, stream: Stream) -> None:
        self._stream = stream

    async def change(
        self, request: Request, rule: Callable[[Held, Request], Submission | Refusal]
    ) -> Submission | Refusal:
        if not _SUBMISSION_ID.fullmatch(request.id):
            # It could not be part of a subject, so nothing is stored under it.
            return await slow_work.run_if_room(request.user, partial(rule, Held(None), request))
        while True:
            held, subject, sequence = await self._load(request)
            new = await slow_work.run_if_room(request.user, partial(rule, held, request))
            if isinstance(new, Refusal) or new == held.own:
                return new
            data = msgspec.json.encode(msgspec.structs.replace(new, format=FORMAT))
            if await self._stream.append(subject, data, expected=sequence):
                return new

    async def _load(self, request: Request) -> _Loaded:
        form_id, user = request.form.manifest.id, request.user
        own, shared = _subject(form_id, user, request.id), _subject(form_id, user, _SHARED)
        own_head, shared_head = await asyncio.gather(self._stream.head(own), self._stream.head(shared))
        # The shared subject stays in use even if the form has lost its `unique` field since.
        if shared_head or request.form.unique_fields:
            latest = await self._latest(_subject(form_id, user))
            held = Held(latest.pop(request.id, None), list(latest.values()))
            return _Loaded(held, shared, shared_head.sequence if shared_head else 0)
        return _Loaded(Held(_read(own_head)), own, own_head.sequence) if own_head else _Loaded(Held(None), own, 0)

    async def submitted(self, form_id: str, user: User) -> list[Record]:
        return [submission.record() for submission in await self.accepted(form_id, user)]

    async def accepted(self, form_id: str, user: User | None = None) -> list[Submission]:
        """The records as they are now, in the order in which they were accepted. Without `user`, everyone's."""
        records: dict[str, Submission] = {}
        async for submission in self._every_state(_subject(form_id, user)):
            if submission.is_record:
                records[submission.id] = submission
            else:
                records.pop(submission.id, None)
        return list(records.values())

    async def proposed(self, form_id: str, user: User) -> list[Proposal]:
        latest = await self._latest(_subject(form_id, user))
        return [submission.proposal() for submission in latest.values() if submission.is_proposal]

    async def count(self, user: User) -> int:
        """How many submissions and proposals this user has, on all forms together. Removed ones are still stored."""
        return len({submission.id async for submission in self._every_state(_subject(None, user))})

    async def forget(self, user: User) -> None:
        """Deletes all of them. NATS allows this only on an operator's connection."""
        await self._stream.purge(_subject(None, user), before=await self._stream.last_sequence() + 1)

    async def follow(self, after: int, on_change: Callable[[Submission], None]) -> None:
        async for batch in self._stream.read(f"{subjects.RECORDS}.>", after=after, until=None):
            for stored in batch:
                # A record of a newer format is skipped here. Listing it is what reports the error.
                with suppress(NewerLog):
                    on_change(_read(stored))

    async def _latest(self, subject: str) -> dict[str, Submission]:
        return {submission.id: submission async for submission in self._every_state(subject)}

    async def _every_state(self, subject: str) -> AsyncIterator[Submission]:
        async for stored in everything(self._stream, subject):
            yield _read(stored)


def _read(stored: Stored) -> Submission:
    try:
        return _decode(stored.data)
    except NewerFormat as newer:
        raise NewerLog(f"Record {stored.sequence} {newer}") from None


def _subject(form_id: str | None, user: User | None, submission_id: str = "*") -> str:
    form = "*" if form_id is None else short_hash(form_id)
    owner = "*" if user is None else short_hash(user.key)
    return f"{subjects.RECORDS}.{form}.{owner}.{submission_id}"
