"""The audit's questions. Each reads its source from the start and gives rows out one at a time."""

from collections.abc import AsyncIterator
from contextlib import aclosing
from datetime import datetime
from itertools import islice

import msgspec

from codraft_broker.audit.kinds import CLAIM, ID, SESSION_KINDS, SHORTEST_ID, abbreviates, split
from codraft_broker.audit.selection import Selection
from codraft_broker.audit.source import Batches, Messages, Source, named
from codraft_broker.audit.trail import Trail, Trails, label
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


async def read_all(source: Source, trails: Trails) -> Trails:
    async for batch in source.read():
        trails.take(batch)
    return trails


async def sessions(source: Source, trails: Trails, selection: Selection) -> AsyncIterator[Trail]:
    for trail in (await read_all(source, trails)).all():
        if selection.takes(trail):
            yield trail


async def disclosures(source: Source, trails: Trails, selection: Selection) -> AsyncIterator[Disclosure]:
    async for batch in source.read():
        for stored in batch:
            for trail, envelope, event in trails.follow(stored):
                if isinstance(event, Released) and _selects(selection, trail, event):
                    yield _disclosure(trail, envelope.at, event)


def _selects(selection: Selection, trail: Trail, event: Released) -> bool:
    return (
        selection.owns(trail.user, trail.form)
        and selection.covers(trail.last_at, trail.last_at)
        and selection.reaches(label(event.recipient), event.fields)
    )


def _disclosure(trail: Trail, at: datetime, event: Released) -> Disclosure:
    consent = trail.consent if trail.consent and trail.consent.recipient == label(event.recipient) else None
    return Disclosure(
        at=at,
        session=trail.name,
        user=trail.user,
        provider=event.recipient.provider,
        model=event.recipient.model,
        generation=event.generation,
        kind=event.kind,
        fields=event.fields,
        hash=event.hash,
        form=trail.form,
        version=trail.version,
        consent_by=consent.by if consent else None,
        consent_at=consent.at if consent else None,
    )


async def find(source: Source, given: str) -> str | Refusal:
    """The session whose id this is, or begins with this."""
    if not ID.fullmatch(given := given.strip().lower()):
        return NOT_AN_ID
    async with aclosing(source.session(given)) as messages:
        if await anext(messages, None):
            return given
    names = (trail.name for trail in (await read_all(source, Trails())).all() if abbreviates(given, trail.name))
    found = list(islice(names, 2))
    return found[0] if len(found) == 1 else AMBIGUOUS if found else SESSION_NOT_FOUND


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
        trails = await read_all(self._source, Trails())
        async for batch in self._source.read():
            yield [stored for stored in batch if self._keeps(trails, stored.subject)]
        self.end = self._source.end

    def session(self, name: str) -> Messages:
        return named(self.read(), name)

    def _keeps(self, trails: Trails, subject: str) -> bool:
        if (kind := split(subject)[0]) not in SESSION_KINDS:
            return kind != CLAIM
        return (trail := trails.get(subject)) is not None and self._selection.takes(trail)
