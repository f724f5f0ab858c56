"""Keeps submissions and proposals in their own stream: a subject each, whose last message is its whole state.

They are no part of the log. What a person submits is theirs, whether or not an agent ever saw it.
"""

import re
from collections.abc import AsyncIterator, Callable

import msgspec

from codraft_broker.log.journal import Journal, everything
from codraft_contracts import subjects
from codraft_contracts.refusals import Refusal
from codraft_contracts.views import Proposal, Record
from codraft_dashboard.entries import NO_SUCH_PROPOSAL, Entry, Request, token

_ENTRY_ID = re.compile("[0-9a-f]{32}")
_decode = msgspec.json.Decoder(Entry).decode


class RecordBook:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    async def change(self, request: Request, rule: Callable[[Entry | None], Entry | Refusal]) -> Entry | Refusal:
        if not _ENTRY_ID.fullmatch(request.id):
            return NO_SUCH_PROPOSAL
        subject = _subject(request.form_id, request.user, request.id)
        while True:
            head = await self._journal.head(subject)
            new = rule(old := _decode(head.data) if head else None)
            if isinstance(new, Refusal) or new == old:
                return new
            if await self._journal.append(subject, msgspec.json.encode(new), expected=head.sequence if head else 0):
                return new

    async def submitted(self, form_id: str, user: str) -> list[Record]:
        return [entry.record() async for entry in self.accepted(form_id, user)]

    async def accepted(self, form_id: str, user: str | None = None) -> AsyncIterator[Entry]:
        """Everyone's, without `user`. Accepted is final, so these need no folding."""
        async for stored in everything(self._journal, _subject(form_id, user)):
            if (entry := _decode(stored.data)).status == "accepted":
                yield entry

    async def proposed(self, form_id: str, user: str) -> list[Proposal]:
        latest = {s.subject: _decode(s.data) async for s in everything(self._journal, _subject(form_id, user))}
        return [entry.proposal() for entry in latest.values() if entry.is_proposal]

    async def count(self, user: str) -> int:
        """Of their submissions and proposals, on every form."""
        return len(await self._journal.subjects(_subject(None, user)))

    async def forget(self, user: str) -> None:
        """Only an operator's connection may."""
        await self._journal.purge(_subject(None, user), before=await self._journal.last_sequence() + 1)

    async def follow(self, after: int, on_change: Callable[[Entry], None]) -> None:
        async for batch in self._journal.read(f"{subjects.RECORDS}.>", after=after, until=None):
            for stored in batch:
                on_change(_decode(stored.data))


def _subject(form_id: str | None, user: str | None, entry_id: str = "*") -> str:
    form, owner = ("*" if part is None else token(part) for part in (form_id, user))
    return f"{subjects.RECORDS}.{form}.{owner}.{entry_id}"
