"""The audit's questions. Each reads its source from the start and gives rows out one at a time."""

from collections.abc import AsyncIterator
from contextlib import aclosing
from datetime import datetime
from itertools import islice

import msgspec

from codraft_broker.audit.kinds import CLAIM, ID, SESSION_KINDS, SHORTEST_ID, abbreviates, split
from codraft_broker.audit.overview import Overview, Overviews, label
from codraft_broker.audit.selection import Selection
from codraft_broker.audit.source import Batches, Messages, Source, named
from codraft_contracts.events import Released
from codraft_contracts.refusals import SESSION_NOT_FOUND, Refusal

AMBIGUOUS = Refusal("invalid_request", "More than one session's id begins that way. Give more of it.")
NOT_AN_ID = Refusal("invalid_request", f"That is not a session's id, or its first {SHORTEST_ID} or more characters.")


class Disclosure(msgspec.Struct):
    """One release. `consent_by` and `consent_at` are none where it had no consent, which `verify` would report."""

    at: datetime
    session: str
    user: str | None
    provider: str
    model: str
    generation: int
    kind: str
    fields: tuple[str, ...]
    hash: str
    form: str | None
    version: int
    consent_by: str | None
    consent_at: datetime | None


async def read_all(source: Source, overviews: Overviews) -> Overviews:
    async for batch in source.read():
        overviews.take(batch)
    return overviews


async def sessions(source: Source, overviews: Overviews, selection: Selection) -> AsyncIterator[Overview]:
    for overview in (await read_all(source, overviews)).all():
        if selection.matches_session(overview):
            yield overview


async def disclosures(source: Source, overviews: Overviews, selection: Selection) -> AsyncIterator[Disclosure]:
    async for batch in source.read():
        for stored in batch:
            for overview, envelope, event in overviews.follow(stored):
                if isinstance(event, Released) and _selects(selection, overview, event):
                    yield _disclosure(overview, envelope.at, event)


def _selects(selection: Selection, overview: Overview, event: Released) -> bool:
    return (
        selection.matches_owner(overview.user, overview.form)
        and selection.overlaps(overview.last_at, overview.last_at)
        and selection.matches_release(label(event.recipient), event.fields)
    )


def _disclosure(overview: Overview, at: datetime, event: Released) -> Disclosure:
    consent = overview.consent if overview.consent and overview.consent.recipient == label(event.recipient) else None
    return Disclosure(
        at=at,
        session=overview.name,
        user=overview.user,
        provider=event.recipient.provider,
        model=event.recipient.model,
        generation=event.generation,
        kind=event.kind,
        fields=event.fields,
        hash=event.hash,
        form=overview.form,
        version=overview.version,
        consent_by=consent.by if consent else None,
        consent_at=consent.at if consent else None,
    )


async def find(source: Source, given: str) -> str | Refusal:
    """The session whose id this is, or begins with this."""
    given = given.strip().lower()
    if not ID.fullmatch(given):
        return NOT_AN_ID
    async with aclosing(source.session(given)) as messages:
        if await anext(messages, None):
            return given
    overviews = await read_all(source, Overviews())
    names = (overview.name for overview in overviews.all() if abbreviates(given, overview.name))
    found = list(islice(names, 2))
    if len(found) > 1:
        return AMBIGUOUS
    return found[0] if found else SESSION_NOT_FOUND


def narrowed(source: Source, selection: Selection) -> Source:
    return source if selection == Selection() else Subset(source, selection)


class Subset:
    """Whole sessions that match, with the settings, keys and forms that checking them needs."""

    whole = False

    def __init__(self, source: Source, selection: Selection) -> None:
        self.end = 0
        self._source = source
        self._selection = selection

    async def read(self) -> Batches:
        overviews = await read_all(self._source, Overviews())
        async for batch in self._source.read():
            yield [stored for stored in batch if self._keeps(overviews, stored.subject)]
        self.end = self._source.end

    def session(self, name: str) -> Messages:
        return named(self.read(), name)

    def _keeps(self, overviews: Overviews, subject: str) -> bool:
        kind, _ = split(subject)
        if kind not in SESSION_KINDS:
            return kind != CLAIM
        overview = overviews.get(subject)
        return overview is not None and self._selection.matches_session(overview)
