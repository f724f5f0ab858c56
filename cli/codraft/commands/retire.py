"""`codraft retire`: the broker stores a tombstone, and only then is what came before it purged.

So an interrupted run loses nothing that is not on record as retired, and the next run finishes it.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated

import typer
from msgspec.structs import asdict

from codraft.auditing import Bar, counted, moment
from codraft.connecting import open_bus
from codraft.namesakes import namesakes
from codraft.options import Json, Where, grouped
from codraft.problem import Problem
from codraft.row_printer import Format, RowPrinter
from codraft.running import accepted, run
from codraft_broker.audit import queries, times
from codraft_broker.audit.kinds import CLAIM, split, subject_of
from codraft_broker.audit.overview import Overview, Overviews
from codraft_broker.audit.source import LogSource
from codraft_broker.bridge.location import locate
from codraft_broker.log.chain import unseal
from codraft_broker.log.jetstream import NatsStream
from codraft_broker.log.stream import everything
from codraft_broker.stored_bytes.recount import recount
from codraft_contracts import commands as c
from codraft_contracts import subjects
from codraft_contracts.bus import Bus
from codraft_contracts.events import Retired, RetireReason, SubmitClaimed
from codraft_contracts.probes import all_pass
from codraft_contracts.refusals import LOG_BROKEN
from codraft_contracts.users import DEFAULT_SITE, User, site_named
from codraft_dashboard.records import RecordStore
from codraft_dashboard.tokens import OWNER

SHOWN = ["session", "user", "form", "phase", "last_at", "version", "outcome"]
ON_DISK = "Purged bytes may stay in NATS's files for a time, and backups and exports keep their copies."


@dataclass(frozen=True)
class Wanted:
    """With a `user`, `site` is that user's. Without one, it may narrow `before` to one site."""

    session: str | None = None
    user: User | None = None
    before: datetime | None = None
    site: str | None = None

    @property
    def reason(self) -> RetireReason:
        if self.session:
            return "session"
        return "user" if self.user else "age"

    def takes(self, overview: Overview) -> bool:
        if overview.phase == "retired":
            return overview.unpurged
        return (
            (self.session is None or self.session in (overview.name, overview.part_of))
            and self.user in (None, overview.owner)
            and self.site in (None, overview.site)
            and (self.before is None or overview.last_at < self.before)
        )


@grouped
def retire(
    where: Where,
    session: Annotated[str | None, typer.Option(metavar="ID", help="This session.")] = None,
    user: Annotated[str | None, typer.Option(help="All the sessions of the user with exactly this name.")] = None,
    site: Annotated[str | None, typer.Option(help="That user's site; or with --older-than, only this site's.")] = None,
    older_than: Annotated[str | None, typer.Option(help=f"Those last used before {times.EXAMPLES}.")] = None,
    records: Annotated[bool, typer.Option("--records", help="Also drop what that user submitted.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List them, and change nothing.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first, even on a terminal.")] = False,
    json: Json = False,
) -> None:
    """Drop sessions' content from the log, for good. Each leaves a tombstone that `audit verify` accepts."""
    if not (session or user or older_than) or "" in (session, user and user.strip(), older_than):
        raise Problem("Say what to retire: --session ID, --user NAME or --older-than DATE.")
    if session and (user or older_than or site):
        raise Problem("--session stands alone. --user, --site and --older-than can be combined.")
    if records and (not user or older_than):
        raise Problem("--records drops all that one user submitted, so it takes --user, and no --older-than.")
    before = moment("--older-than", older_than) if older_than else None
    if before and before > datetime.now(UTC):
        raise Problem("--older-than is in the future, which would retire every session.")
    # The name is not trimmed: a site may have a user " zoe" as well as "zoe".
    on_site = None if site is None else site_named(site)
    wanted = Wanted(session, User(on_site or DEFAULT_SITE, user) if user else None, before, on_site)

    async def main() -> None:
        async with open_bus(where) as bus:
            retirement = Retirement(bus, RowPrinter(Format(json=json), SHOWN), dry_run=dry_run)
            await retirement.plan(wanted)
            if not (dry_run or yes) and sys.stdin.isatty():
                retirement.confirm(records)
                # NATS drops a client that is silent, as this one was during the question. This lets it reconnect.
                await all_pass(bus.ping)
            await retirement.carry_out(records)
            for line in retirement.findings(records):
                print(line, file=sys.stderr if json else sys.stdout)
            if retirement.damaged:
                raise Problem(f"Left {counted(retirement.damaged, 'damaged session')}. Run `codraft audit verify`.")

    run(main())


class Retirement:
    def __init__(self, bus: Bus, rows: RowPrinter, *, dry_run: bool) -> None:
        self._bus = bus
        self._rows = rows
        self._dry_run = dry_run
        self._log = NatsStream(bus.client, subjects.LOG_STREAM)
        self._kept = NatsStream(bus.client, subjects.RECORDS_STREAM)
        self._overviews = Overviews()
        self._planned = self._retired = self._entries = self.damaged = 0

    async def plan(self, wanted: Wanted) -> None:
        bar = Bar("Reading")
        with bar.shown():
            source = LogSource(self._log, bar.advance_to)
            if wanted.session:
                wanted = Wanted(accepted(await queries.find(source, wanted.session)))
            await queries.read_all(source, self._overviews)
        if self._overviews.newer:
            raise Problem("A newer Codraft wrote part of the log, so sessions could be missed. Upgrade first.")
        self._wanted = wanted
        self._planned = sum(1 for _ in self._chosen())
        if wanted.user and await self._kept.exists():
            self._entries = await RecordStore(self._kept).count(wanted.user)
        if wanted.user and wanted.user.name != wanted.user.name.strip() and not (self._planned or self._entries):
            nobody = f"Nothing is stored of a user {wanted.user.name!r}, with that white space."
            raise Problem(" ".join([nobody, *self._namesakes()]))

    def confirm(self, records: bool) -> None:
        what = [counted(self._planned, "session")] if self._planned else []
        what += [f"{self._entries:,} submitted or proposed records"] if records and self._entries else []
        if what:
            typer.confirm(f"Drop {' and '.join(what)} for good?", abort=True, err=True)

    async def carry_out(self, records: bool) -> None:
        bar = Bar("Retiring")
        with bar.shown():
            try:
                for done, overview in enumerate(self._chosen(), 1):
                    outcome = "would be retired" if self._dry_run else await self._retire(overview)
                    bar.advance_to(done / self._planned)
                    if self._rows.is_about_to_print:
                        bar.make_way()
                    self._rows.add(asdict(self._overviews.view(overview, datetime.now(UTC))) | {"outcome": outcome})
            finally:
                bar.make_way()
                self._rows.close("No session matches.")
        if self._dry_run:
            return
        await self._retire_claims()
        if records and self._entries and self._wanted.user:
            await RecordStore(self._kept).forget(self._wanted.user)
        # Even if nothing was left to retire: the run before may have been interrupted just here.
        bar = Bar("Counting")
        with bar.shown():
            await recount(self._bus.client, bar.advance_to)

    def findings(self, records: bool) -> Iterator[str]:
        yield from self._namesakes()
        if self._entries:
            dropped = "would go" if self._dry_run else "were dropped"
            fate = dropped if records else "stay; --records drops them"
            yield f"The user's submitted and proposed records ({self._entries:,}) {fate}."
        if self._dry_run:
            yield f"Dry run: nothing was changed. {counted(self._planned, 'session')} would be retired."
        elif self._retired:
            yield f"Retired {counted(self._retired, 'session')}. {ON_DISK}"

    def _namesakes(self) -> Iterator[str]:
        if self._wanted.user:
            yield from namesakes(self._wanted.user, (overview.owner for overview in self._overviews.all()))

    def _chosen(self) -> Iterator[Overview]:
        return filter(self._wanted.takes, self._overviews.all())

    async def _retire(self, overview: Overview) -> str:
        version = overview.version if self._wanted.before else None
        command = c.Retire(OWNER, *split(overview.subject), self._wanted.reason, version)
        if (answer := await self._bus.send(command, int)) == LOG_BROKEN:
            self.damaged += 1
            return "damaged, so left"
        if not (tombstone := accepted(answer)):
            return "used again, so left"
        await self._purge(overview.subject, tombstone)
        self._retired += 1
        return "retired"

    async def _retire_claims(self) -> None:
        """A bridge submit's claim on its request id names the user too, so it goes with its attachment."""
        async for stored in everything(self._log, subject_of(CLAIM, "*")):
            for claim in unseal(stored).events:
                head = isinstance(claim, SubmitClaimed) and await self._log.head(locate(claim.attachment).subject)
                if head and any(isinstance(event, Retired) for event in unseal(head).events):
                    command = c.Retire(OWNER, *split(stored.subject), self._wanted.reason)
                    await self._purge(stored.subject, accepted(await self._bus.send(command, int)))

    async def _purge(self, subject: str, tombstone: int) -> None:
        # To NATS, "before sequence 0" means everything.
        if tombstone:
            await self._log.purge(subject, before=tombstone)
