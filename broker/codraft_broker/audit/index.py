"""What a dashboard keeps for its Audit page. It reads nothing until asked, and no message twice."""

import asyncio
import time
from contextlib import aclosing
from datetime import datetime, tzinfo

from msgspec.structs import asdict

from codraft_broker.audit.disclosures import Disclosure, Search
from codraft_broker.audit.kinds import audited
from codraft_broker.audit.overview import Overviews
from codraft_broker.audit.queries import paced, uncounted, unknown_names, unsearched_sessions
from codraft_broker.audit.rows import DisclosureRows, UseRows, follow
from codraft_broker.audit.selection import Selection
from codraft_broker.audit.usage_report import UsageReport, largest
from codraft_broker.log.stream import Stream
from codraft_contracts import subjects
from codraft_contracts.audit import AuditDisclosure, AuditDisclosures, AuditSession, AuditSessions, AuditUsage
from codraft_contracts.refusals import Refusal

# A long log is read over several requests, each of which answers in time.
READ_SECONDS = 2

_NO_SUCH_PAGE = "This list has no such page."
NO_SUCH_PAGE = Refusal("invalid_request", _NO_SUCH_PAGE, {"before": _NO_SUCH_PAGE})


class Index:
    """Each list is newest first. It has at most `limit` items, from just after the one that `before` names."""

    def __init__(self) -> None:
        self._overviews = Overviews()
        self._disclosures = DisclosureRows()
        self._usage = UseRows()
        self._read = 0
        self._lock = asyncio.Lock()

    async def sessions(
        self, stream: Stream, selection: Selection, now: datetime, limit: int, before: str | None = None
    ) -> AuditSessions | Refusal:
        found: list[AuditSession] = []
        notes: list[str] = []
        async with self._lock:
            read = await self._catch_up(stream)
            if read == 1:
                if before and not any(map(self._overviews.get, audited(before))):
                    return NO_SUCH_PAGE
                found = await self._find_sessions(selection, now, limit + 1, before)
                if not found and before is None:
                    notes += await unknown_names(self._overviews, selection)
                notes += unsearched_sessions(self._overviews, selection)
        more = len(found) > limit
        return AuditSessions(
            sessions=found[:limit],
            more=more,
            damaged=self._overviews.damaged,
            read=read,
            newer=self._overviews.newer,
            next=found[limit - 1].session if more else None,
            notes=notes,
            since=selection.since,
            until=selection.until,
        )

    async def disclosures(
        self, stream: Stream, selection: Selection, limit: int, before: int | None = None
    ) -> AuditDisclosures:
        search = Search(selection)
        found: list[AuditDisclosure] = []
        notes: list[str] = []
        async with self._lock:
            read = await self._catch_up(stream)
            if read == 1:
                found = await self._find_disclosures(search, limit + 1, before)
                if not found and before is None:
                    notes += await unknown_names(self._overviews, selection)
                notes += search.unsearched(self._overviews)
        return AuditDisclosures(
            disclosures=found[:limit],
            next=found[limit - 1].id if len(found) > limit else None,
            notes=notes,
            since=selection.since,
            until=selection.until,
            damaged=self._overviews.damaged,
            newer=self._overviews.newer,
            read=read,
        )

    async def usage(self, stream: Stream, selection: Selection, limit: int, zone: tzinfo | None) -> AuditUsage:
        report = UsageReport(zone)
        notes: list[str] = []
        async with self._lock:
            read = await self._catch_up(stream)
            if read == 1:
                async for use in paced(self._usage.oldest_first()):
                    if use.is_in(selection):
                        report.add(use)
                if not report.by_user.by_key:
                    notes += await unknown_names(self._overviews, selection)
                notes += uncounted(self._overviews, selection, report.total())
        unit, periods = report.over_time()
        return AuditUsage(
            total=report.total(),
            by_user=largest(report.by_user, limit),
            by_form=largest(report.by_form, limit),
            by_model=largest(report.by_model, limit),
            unit=unit,
            periods=periods,
            notes=notes,
            since=selection.since,
            until=selection.until,
            damaged=self._overviews.damaged,
            newer=self._overviews.newer,
            read=read,
        )

    async def _catch_up(self, stream: Stream) -> float:
        end, deadline = await stream.last_sequence(), time.monotonic() + READ_SECONDS
        async with aclosing(stream.read(f"{subjects.LOG}.>", after=self._read, until=end)) as batches:
            async for batch in batches:
                for stored in batch:
                    follow(stored, self._overviews, self._disclosures, self._usage)
                self._read = batch[-1].sequence
                if time.monotonic() > deadline:
                    return self._read / end
        return 1

    async def _find_sessions(
        self, selection: Selection, now: datetime, most: int, before: str | None
    ) -> list[AuditSession]:
        found: list[AuditSession] = []
        has_begun = before is None
        async for overview in paced(self._overviews.all(newest_first=True)):
            if has_begun and selection.field and selection.matches_owner(overview.user, overview.site, overview.form):
                await self._overviews.forms.compile_ahead(overview.form_hash, *overview.earlier_form_hashes)
            if has_begun and selection.matches_session(overview, self._overviews.forms):
                found.append(self._overviews.view(overview, now))
            if len(found) == most:
                break
            has_begun = has_begun or overview.name == before
        return found

    async def _find_disclosures(self, search: Search, most: int, before: int | None) -> list[AuditDisclosure]:
        # What a search for a field could not look into is counted over the whole answer, whichever page is wanted.
        reads_all = bool(search.selection.field)
        found: list[AuditDisclosure] = []
        async for position, disclosure in paced(self._disclosures.newest_first(None if reads_all else before)):
            if reads_all and search.selection.matches_owner(disclosure.user, disclosure.site, disclosure.form):
                await self._overviews.forms.compile_ahead(disclosure.form_hash)
            matches = search.takes(disclosure, self._overviews.forms)
            if matches and len(found) < most and (before is None or position < before):
                found.append(_listed(position, disclosure))
            if len(found) == most and not reads_all:
                break
        return found


def _listed(position: int, disclosure: Disclosure) -> AuditDisclosure:
    row = asdict(disclosure)
    row.update(fields=list(disclosure.fields), may_carry=list(disclosure.may_carry))
    return AuditDisclosure(id=str(position), **row)
