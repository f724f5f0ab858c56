"""What `audit` and `retire` share: the filters, the way to the log or an export, and how a list is printed."""

import sys
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer
from nats.aio.client import Client

from codraft.connecting import open_nats
from codraft.options import Where
from codraft.problem import Problem
from codraft.progress import progress
from codraft.row_printer import Format, Row, RowPrinter
from codraft.running import run
from codraft_broker.audit import queries, times
from codraft_broker.audit.export import ExportSource
from codraft_broker.audit.kinds import shorten
from codraft_broker.audit.overview import Overviews
from codraft_broker.audit.selection import EmptySpan, Selection
from codraft_broker.audit.source import LogSource, Source
from codraft_broker.damage.inspection import NO_LOG
from codraft_broker.log.jetstream import NatsStream
from codraft_contracts import subjects
from codraft_contracts.connection import connect

DAMAGED = "The log is damaged, so this answer may be incomplete. Run `codraft audit verify`."
NEWER = "A newer Codraft wrote part of the log, so this answer may be incomplete. Upgrade to read it all."

Query = Callable[[Source], AsyncIterator[Row]]
FromExport = Annotated[
    Path | None, typer.Option("--from", help="Read this export, and no server.", exists=True, dir_okay=False)
]


@dataclass(frozen=True)
class Filters:
    """No variable sets these: one left over in a shell would silently narrow an audit."""

    user: Annotated[str | None, typer.Option(help="Only this user's.")] = None
    site: Annotated[str | None, typer.Option(help="Only this site's, or those of `default`.")] = None
    form: Annotated[str | None, typer.Option(help="Only on this form.")] = None
    field: Annotated[str | None, typer.Option(help="Only with this field, by name or label, or one in it.")] = None
    provider: Annotated[str | None, typer.Option(help="Only to this provider, model, or provider/model.")] = None
    since: Annotated[str | None, typer.Option(help=f"From {times.EXAMPLES}.")] = None
    until: Annotated[str | None, typer.Option(help="Up to such a time. A date includes its whole day.")] = None

    def selection(self) -> Selection:
        for name, given in vars(self).items():
            if given is not None and not given.strip():
                raise Problem(f"--{name} is empty.")
        since = moment("--since", self.since) if self.since else None
        until = moment("--until", self.until, end_of_day=True) if self.until else None
        try:
            return Selection(self.user, self.form, self.field, self.provider, since, until, self.site)
        except EmptySpan:
            raise Problem("--since must be earlier than --until.") from None


def moment(flag: str, text: str, *, end_of_day: bool = False) -> datetime:
    try:
        return times.moment(text, datetime.now(UTC), end_of_day=end_of_day)
    except ValueError as error:
        raise Problem(f"{flag}: {error}") from None


class Bar:
    """Progress in hundredths, for work that also prints rows."""

    def __init__(self, doing: str) -> None:
        self._doing = doing
        self._stack = ExitStack()
        self._done = 0
        self._shares_the_screen = sys.stdout.isatty()

    def shown(self) -> ExitStack:
        self._advance = self._stack.enter_context(progress(self._doing, 100))
        return self._stack

    def advance_to(self, share: float) -> None:
        before, self._done = self._done, int(share * 100)
        self._advance(self._done - before)

    def make_way(self) -> None:
        """Rows that go to the same terminal are progress enough, and would be drawn over."""
        if self._shares_the_screen:
            self._stack.close()


@asynccontextmanager
async def reading(where: Where, export: Path | None, bar: Bar) -> AsyncIterator[Source]:
    """No broker is started for this, so reading a stopped server's log adds nothing to it."""
    async with reading_with_client(where, export, bar) as (source, _):
        yield source


@asynccontextmanager
async def reading_with_client(
    where: Where, export: Path | None, bar: Bar
) -> AsyncIterator[tuple[Source, Client | None]]:
    """An export has no client."""
    with bar.shown():
        if export:
            yield ExportSource(export, bar.advance_to), None
            return
        async with open_nats(where, broker=False) as access, connect(access, "operator") as client:
            stream = NatsStream(client, subjects.LOG_STREAM)
            if not await stream.exists():
                if await NatsStream(client, subjects.RECORDS_STREAM).exists():
                    raise Problem(NO_LOG)
                raise Problem("There is no log there yet. Start Codraft on it first.")
            yield LogSource(stream, bar.advance_to), client


def print_rows(query: Query, rows: RowPrinter, format: Format, where: Where, export: Path | None) -> None:
    bar = Bar("Reading")
    shortens = format.is_table and sys.stdout.isatty()

    async def main() -> None:
        async with reading(where, export, bar) as source:
            async for row in query(source):
                if rows.is_about_to_print:
                    bar.make_way()
                rows.add({**row, "session": shorten(str(row["session"]))} if shortens and "session" in row else row)

    run(main())


def print_notes(notes: list[str], format: Format) -> None:
    for note in notes:
        print(note, file=sys.stdout if format.is_table else sys.stderr)


def qualify(overviews: Overviews, selection: Selection, *, is_empty: bool) -> None:
    """Says why a list may not be the whole answer."""
    for warning in run(queries.unknown_names(overviews, selection)) if is_empty else ():
        print(f"codraft: {warning}", file=sys.stderr)
    if overviews.damaged:
        raise Problem(DAMAGED)
    if overviews.newer:
        raise Problem(NEWER)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
