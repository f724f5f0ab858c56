"""The audit's questions. Each reads its source from the start and gives rows out one at a time."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import aclosing
from itertools import islice
from typing import TypeVar

from codraft_broker.audit import notes, rows
from codraft_broker.audit.disclosures import Disclosure, Search
from codraft_broker.audit.field_filter import is_declared
from codraft_broker.audit.kinds import CLAIM, ID, SESSION_KINDS, SHORTEST_ID, abbreviates, audited, split
from codraft_broker.audit.overview import Overview, Overviews
from codraft_broker.audit.selection import Selection
from codraft_broker.audit.source import Batches, Messages, Source, picked
from codraft_broker.audit.usage import Use
from codraft_broker.log.chain import BrokenLog
from codraft_contracts.addresses import holder_of
from codraft_contracts.audit import UsageCounts
from codraft_contracts.refusals import SESSION_NOT_FOUND, Refusal

T = TypeVar("T")

ITEMS_PER_YIELD = 500

AMBIGUOUS = Refusal("invalid_request", "More than one session's id begins that way. Give more of it.")
NOT_AN_ID = Refusal("invalid_request", f"That is not a session's id, or its first {SHORTEST_ID} or more characters.")


async def read_all(source: Source, overviews: Overviews) -> Overviews:
    async for batch in source.read():
        overviews.take(batch)
    return overviews


async def sessions(source: Source, overviews: Overviews, selection: Selection) -> AsyncIterator[Overview]:
    for overview in (await read_all(source, overviews)).all():
        if selection.matches_session(overview, overviews.forms):
            yield overview


async def disclosures(source: Source, overviews: Overviews, search: Search) -> AsyncIterator[Disclosure]:
    table = rows.DisclosureRows()
    damage = await _read_rows(source, overviews, table)
    for disclosure in table.oldest_first():
        if search.takes(disclosure, overviews.forms):
            yield disclosure
    if damage:
        raise damage


async def uses(source: Source, overviews: Overviews, selection: Selection) -> AsyncIterator[Use]:
    table = rows.UseRows()
    damage = await _read_rows(source, overviews, table)
    for use in table.oldest_first():
        if use.is_in(selection):
            yield use
    if damage:
        raise damage


async def _read_rows(
    source: Source, overviews: Overviews, table: rows.DisclosureRows | rows.UseRows
) -> BrokenLog | None:
    """The rows that come before a damaged line of an export are still given out."""
    try:
        async for batch in source.read():
            for stored in batch:
                rows.follow(stored, overviews, table)
    except BrokenLog as damage:
        return damage
    return None


def uncounted(overviews: Overviews, selection: Selection, total: UsageCounts) -> list[str]:
    """Notes on what a total of use leaves out."""
    retired = sum(map(selection.might_have_matched, overviews.retired()))
    return notes.uncounted_tokens(total.answers_without_tokens) + notes.uncounted_retired(retired)


def unsearched_sessions(overviews: Overviews, selection: Selection) -> list[str]:
    """A note on the retired sessions that a list of sessions leaves out, though they might have matched."""
    left_out = (each for each in overviews.retired() if not selection.matches_session(each, overviews.forms))
    return notes.unsearched_retired(sum(map(selection.might_have_matched, left_out)))


async def unknown_names(overviews: Overviews, selection: Selection) -> list[str]:
    """A warning for each name in the filters that no session has, or for a field, no form."""
    unknown = set(selection.names()) - {"field"}
    async for overview in paced(overviews.all() if unknown else ()):
        unknown -= selection.names_in(overview)
        if not unknown:
            break
    if selection.field and not await _is_in_a_form(selection.field, overviews):
        unknown.add("field")
    has_retired = any(overviews.retired())
    holders = await users_with_address(selection.user, overviews) if selection.user and "user" in unknown else []
    if holders:
        unknown.remove("user")
    names = selection.names().items()
    warnings = [notes.unknown_name(kind, name, has_retired=has_retired) for kind, name in names if kind in unknown]
    return [*(notes.address_of(*holder) for holder in holders), *warnings]


async def users_with_address(email: str, overviews: Overviews) -> list[tuple[str, str]]:
    """Each user's name, and their address as it is shown."""
    wanted, found = holder_of(email), set()
    async for overview in paced(overviews.all()):
        if overview.user and overview.address and holder_of(overview.address.email) == wanted:
            found.add((overview.user, str(overview.address)))
    return sorted(found)


async def _is_in_a_form(field: str, overviews: Overviews) -> bool:
    for form_hash in overviews.forms.hashes():
        await overviews.forms.compile_ahead(form_hash)
        if (form := overviews.forms.get(form_hash)) and is_declared(field, form):
            return True
        # Searching a large form takes a while, and a server has other requests to answer.
        await asyncio.sleep(0)
    return False


async def paced(items: Iterable[T]) -> AsyncIterator[T]:
    """Lets a server answer other requests during a long search."""
    for number, item in enumerate(items, 1):
        yield item
        if number % ITEMS_PER_YIELD == 0:
            await asyncio.sleep(0)


async def find(source: Source, given: str) -> str | Refusal:
    """The session whose id this is, or begins with this."""
    given = given.strip().lower()
    if not ID.fullmatch(given):
        return NOT_AN_ID
    async with aclosing(source.on(*audited(given))) as messages:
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

    def on(self, *subjects: str) -> Messages:
        return picked(self.read(), subjects)

    def _keeps(self, overviews: Overviews, subject: str) -> bool:
        kind, _ = split(subject)
        if kind not in SESSION_KINDS:
            return kind != CLAIM
        overview = overviews.get(subject)
        return overview is not None and self._selection.matches_session(overview, overviews.forms)
