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
from codraft_dashboard.entries import NO_SUCH_PROPOSAL, Entry, Request, token

_ENTRY_ID = re.compile("[0-9a-f]{32}")
_decode = StoredDecoder(Entry).decode


class RecordBook:
    def __init__(self, stream: Stream) -> None:
        self._stream = stream

    async def change(self, request: Request, rule: Callable[[Entry | None], Entry | Refusal]) -> Entry | Refusal:
        if not _ENTRY_ID.fullmatch(request.id):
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
        return [entry.record() async for entry in self.accepted(form_id, user)]

    async def accepted(self, form_id: str, user: User | None = None) -> AsyncIterator[Entry]:
        """Everyone's, without `user`. Accepted is final, so these need no folding."""
        async for stored in everything(self._stream, _subject(form_id, user)):
            entry = _read(stored)
            if entry.status == "accepted":
                yield entry

    async def proposed(self, form_id: str, user: User) -> list[Proposal]:
        latest = {s.subject: _read(s) async for s in everything(self._stream, _subject(form_id, user))}
        return [entry.proposal() for entry in latest.values() if entry.is_proposal]

    async def count(self, user: User) -> int:
        """Of their submissions and proposals, on every form."""
        return len(await self._stream.subjects(_subject(None, user)))

    async def forget(self, user: User) -> None:
        """Only an operator's connection may."""
        await self._stream.purge(_subject(None, user), before=await self._stream.last_sequence() + 1)

    async def follow(self, after: int, on_change: Callable[[Entry], None]) -> None:
        async for batch in self._stream.read(f"{subjects.RECORDS}.>", after=after, until=None):
            for stored in batch:
                # Whoever lists a newer record is told so. It must not stop the following of all the others.
                with suppress(NewerLog):
                    on_change(_read(stored))


def _read(stored: Stored) -> Entry:
    try:
        return _decode(stored.data)
    except NewerFormat as newer:
        raise NewerLog(f"Record {stored.sequence} {newer}") from None


def _subject(form_id: str | None, user: User | None, entry_id: str = "*") -> str:
    form, owner = ("*" if part is None else token(part) for part in (form_id, user and user.key))
    return f"{subjects.RECORDS}.{form}.{owner}.{entry_id}"
