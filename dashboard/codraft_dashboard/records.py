"""Keeps submissions and proposals in their own stream: a subject each, whose last message is its whole state.

They are no part of the log. What a person submits is theirs, whether or not an agent ever saw it.
"""

import re
from collections.abc import AsyncIterator, Callable
from contextlib import suppress

import msgspec

from codraft_broker.read_model import NewerLog, Stored, Stream, everything
from codraft_contracts import subjects
from codraft_contracts.refusals import Refusal
from codraft_contracts.stored import FORMAT, NewerFormat, StoredDecoder
from codraft_contracts.users import User
from codraft_contracts.views import Proposal, Record
from codraft_dashboard.submissions import NO_SUCH_PROPOSAL, Request, Submission, short_hash

_SUBMISSION_ID = re.compile("[0-9a-f]{32}")
_decode = StoredDecoder(Submission).decode


class RecordStore:
    def __init__(self, stream: Stream) -> None:
        self._stream = stream

    async def change(
        self, request: Request, rule: Callable[[Submission | None], Submission | Refusal]
    ) -> Submission | Refusal:
        if not _SUBMISSION_ID.fullmatch(request.id):
            return NO_SUCH_PROPOSAL
        subject = _subject(request.form_id, request.user, request.id)
        while True:
            head = await self._stream.head(subject)
            old = _read(head) if head else None
            new = rule(old)
            if isinstance(new, Refusal) or new == old:
                return new
            data = msgspec.json.encode(msgspec.structs.replace(new, format=FORMAT))
            if await self._stream.append(subject, data, expected=head.sequence if head else 0):
                return new

    async def submitted(self, form_id: str, user: User) -> list[Record]:
        return [submission.record() async for submission in self.accepted(form_id, user)]

    async def accepted(self, form_id: str, user: User | None = None) -> AsyncIterator[Submission]:
        """Without `user`, everyone's. An accepted submission never changes, so no later message can outdate one."""
        async for stored in everything(self._stream, _subject(form_id, user)):
            submission = _read(stored)
            if submission.status == "accepted":
                yield submission

    async def proposed(self, form_id: str, user: User) -> list[Proposal]:
        latest = {s.subject: _read(s) async for s in everything(self._stream, _subject(form_id, user))}
        return [submission.proposal() for submission in latest.values() if submission.is_proposal]

    async def count(self, user: User) -> int:
        """How many submissions and proposals this user has, on all forms together."""
        return len(await self._stream.subjects(_subject(None, user)))

    async def forget(self, user: User) -> None:
        """Deletes all of them. NATS allows this only on an operator's connection."""
        await self._stream.purge(_subject(None, user), before=await self._stream.last_sequence() + 1)

    async def follow(self, after: int, on_change: Callable[[Submission], None]) -> None:
        async for batch in self._stream.read(f"{subjects.RECORDS}.>", after=after, until=None):
            for stored in batch:
                # A record of a newer format is skipped here. Listing it is what reports the error.
                with suppress(NewerLog):
                    on_change(_read(stored))


def _read(stored: Stored) -> Submission:
    try:
        return _decode(stored.data)
    except NewerFormat as newer:
        raise NewerLog(f"Record {stored.sequence} {newer}") from None


def _subject(form_id: str | None, user: User | None, submission_id: str = "*") -> str:
    form = "*" if form_id is None else short_hash(form_id)
    owner = "*" if user is None else short_hash(user.key)
    return f"{subjects.RECORDS}.{form}.{owner}.{submission_id}"
