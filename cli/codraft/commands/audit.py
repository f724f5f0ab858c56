"""`codraft audit`: everything here is derived from the log, and from nothing else."""

import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, nullcontext
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Annotated

import typer
from msgspec.structs import asdict

from codraft.auditing import (
    Bar,
    Filters,
    FromExport,
    counted,
    print_notes,
    print_rows,
    qualify,
    reading,
    reading_with_client,
)
from codraft.commands import audit_checkpoints
from codraft.commands.audit_usage import usage
from codraft.operations.damage import listed, messages_in_log
from codraft.options import Json, Where, grouped
from codraft.output import cell, print_json
from codraft.problem import Problem
from codraft.row_printer import Format, Row, RowPrinter
from codraft.running import accepted, run
from codraft.whole_file import whole_file
from codraft_broker.audit import export as exports
from codraft_broker.audit import queries
from codraft_broker.audit import verify as checks
from codraft_broker.audit.disclosures import Disclosure, Search
from codraft_broker.audit.overview import Overviews
from codraft_broker.audit.replay import State, state_at
from codraft_broker.audit.selection import Selection
from codraft_broker.audit.signed import Signed
from codraft_broker.audit.source import Source
from codraft_broker.damage.inspection import Inspected, inspect_records, inspect_store
from codraft_broker.damage.log_damage import SEE_THE_FENCE
from codraft_contracts.audit import AuditSession, AuditSource, AuditStep
from codraft_contracts.inventory import Damage

GONE = "What it shared is no longer on record."
UNFINISHED = "Not all of its content has been overwritten yet. Any run of `codraft erase` or `retire` finishes that."


app = typer.Typer(help="Read the log: who shared what, with which model.", no_args_is_help=True)


@app.command()
@grouped
def sessions(filters: Filters, format: Format, where: Where, export: FromExport = None) -> None:
    """List sessions, oldest first."""

    selection, overviews = filters.selection(), Overviews()

    async def query(source: Source) -> AsyncIterator[Row]:
        now = datetime.now(UTC)
        async for overview in queries.sessions(source, overviews, selection):
            yield asdict(overviews.view(overview, now))

    shown = ["began_at", "session", "user", "form", "phase", "closed_at", "releases", "patches", "recipients"]
    rows = RowPrinter(format, AuditSession.__struct_fields__, shown)
    print_rows(query, rows, format, where, export)
    rows.close("No session matches.")
    print_notes(queries.unsearched_sessions(overviews, selection), format)
    qualify(overviews, selection, is_empty=not rows.count)


@app.command()
@grouped
def disclosures(filters: Filters, format: Format, where: Where, export: FromExport = None) -> None:
    """Which fields went to which model, when, and on whose consent."""
    search, overviews = Search(filters.selection()), Overviews()

    async def query(source: Source) -> AsyncIterator[Row]:
        async for disclosure in queries.disclosures(source, overviews, search):
            yield _with_what_it_may_carry(_with_its_file(disclosure, format), format)

    shown = ["at", "session", "user", "form", "provider", "model", "kind", "consent_by", "fields"]
    rows = RowPrinter(format, Disclosure.__struct_fields__, shown)
    print_rows(query, rows, format, where, export)
    unsearched = list(search.unsearched(overviews))
    rows.close("Nothing has been disclosed." if filters == Filters() and not unsearched else "No disclosure matches.")
    print_notes(unsearched, format)
    qualify(overviews, search.selection, is_empty=not rows.count)


def _with_its_file(disclosure: Disclosure, format: Format) -> Row:
    """JSON and CSV have columns for a file, and for an erasure. A table says them in the columns that it has."""
    if format.is_table and disclosure.erased:
        return asdict(disclosure) | {"kind": f"{disclosure.kind} (erased)"}
    if not (format.is_table and disclosure.file_hash):
        return asdict(disclosure)
    return asdict(disclosure) | {"fields": f"{disclosure.what} (SHA-256 {disclosure.file_hash})"}


def _with_what_it_may_carry(row: Row, format: Format) -> Row:
    """JSON and CSV have a column for that. A table says it among the fields."""
    if not (format.is_table and row["may_carry"]):
        return row
    return {**row, "fields": f"{cell(row['fields'])} may carry {cell(row['may_carry'])}".strip()}


app.command()(usage)
app.command()(audit_checkpoints.key)
app.command()(audit_checkpoints.checkpoints)


@app.command()
@grouped
def show(
    session_id: Annotated[str, typer.Argument(metavar="ID", help="A session's id, or the start of it.")],
    filters: Filters,
    format: Format,
    where: Where,
    at: Annotated[int | None, typer.Option(metavar="VERSION", min=1, help="As it was at this version.")] = None,
    values: Annotated[bool, typer.Option("--values", help="Show values, quotes, messages and files' text.")] = False,
    export: FromExport = None,
) -> None:
    """One session: its state, what each recipient was given, and its timeline. Filters narrow the timeline."""
    selection = filters.selection()

    async def main() -> State:
        async with reading(where, export, Bar("Reading")) as source:
            name = accepted(await queries.find(source, session_id))
            return accepted(await state_at(source, name, at, datetime.now(UTC), values=values))

    state = run(main())
    matching = (
        step for step in state.steps if selection.matches_step(state.session, step, state.form_at(step.version))
    )
    steps = [asdict(step) for step in matching]
    if format.json:
        consent = state.consent and asdict(state.consent)
        more = {"consent": consent, "exposure": state.exposure, "snapshot": state.snapshot, "steps": steps}
        more["may_carry"] = {recipient: sorted(fields) for recipient, fields in state.carried.items()}
        more["files"] = state.files
        return print_json(asdict(state.session) | more | {"unfinished": state.is_unfinished})
    if format.is_table:
        _describe(state)
    shown = ["version", "at", "actor", "kind", "summary", "fields", *(["content"] if values else [])]
    if any(step["sources"] for step in steps):
        shown.append("sources")
    rows = RowPrinter(format, AuditStep.__struct_fields__, shown)
    for step in steps:
        sources = "; ".join(map(_in_words, step["sources"]))
        rows.add(_with_what_it_may_carry(step | {"sources": sources}, format))
    return rows.close("No event matches.")


def _in_words(source: AuditSource) -> str:
    facts = ["suggested"] if source.suggest else []
    if source.quoted:
        facts.append("quoted" if source.quote is None else f'from "{source.quote}"')
    if source.file_name:
        facts.append(f"on page {source.page} of {source.file_name}")
    return f"{source.field}: {', '.join(facts)}"


def _describe(state: State) -> None:
    session, consent = state.session, state.consent
    phase: str = session.phase
    if session.closed_by:
        phase += f" by {session.closed_by}"
    if session.closed_at:
        phase += f" on {cell(session.closed_at)}"
    facts: dict[str, object] = {
        "Session": session.session,
        "User": session.user,
        "Form": session.form,
        "Part of": session.part_of,
        "Phase": f"{phase}, at version {session.version}",
        "Consent": f"to {consent.recipient}, by {consent.by}, since {cell(consent.at)}" if consent else "none is live",
        "Snapshot": state.snapshot,
    }
    for name, fact in facts.items():
        if fact is not None:
            print(f"{name:<10}{cell(fact)}")
    print()
    rows = RowPrinter(Format(), ["recipient", "use", "fields"])
    for recipient, counts in state.exposure.items():
        for use, released in (("released", True), ("consented to, not released", False)):
            if fields := [name for name, count in counts.items() if bool(count) == released]:
                rows.add({"recipient": recipient, "use": use, "fields": fields})
        if files := state.files.get(recipient):
            rows.add({"recipient": recipient, "use": "files released", "fields": files})
        if carried := state.carried.get(recipient):
            rows.add({"recipient": recipient, "use": "messages may carry", "fields": sorted(carried)})
    if session.phase == "retired":
        fate = UNFINISHED if state.is_unfinished else GONE
        rows.close(f"Retired by {cell(session.closed_by)} on {cell(session.closed_at)}. {fate}")
    else:
        rows.close("No field has been shared.")
    if session.phase == "erased":
        print(UNFINISHED if state.is_unfinished else "Its values, messages and files are no longer on record.")
    print()


@app.command()
@grouped
def verify(
    filters: Filters,
    where: Where,
    file: Annotated[Path | None, typer.Argument(help="The same as --from.", exists=True, dir_okay=False)] = None,
    export: FromExport = None,
    against: Annotated[
        Path | None, typer.Option(help="An earlier export, all of which must still hold.", exists=True, dir_okay=False)
    ] = None,
    key: audit_checkpoints.Key = None,
    json: Json = False,
) -> None:
    """Check every chain, record, quote and checkpoint, and each release's content and consent. Exits 1 at a fault."""
    if file and export:
        raise Problem("Name one export. To compare two, give the earlier one with --against.")
    selection, bar = filters.selection(), Bar("Verifying")
    earlier = exports.ExportSource(against, bar.advance_to) if against else None

    checkpoints = audit_checkpoints.to_verify_with(where, key, file or export)

    def signed() -> Signed | None:
        return audit_checkpoints.signed_by(checkpoints, key, is_export=bool(file or export)) if checkpoints else None

    async def main() -> tuple[checks.Report, Inspected | None]:
        async with reading_with_client(where, file or export, bar) as (source, client):
            counted_before = await messages_in_log(client) if client else 0
            report = await checks.verify(queries.narrowed(source, selection), earlier, signed())
            if client is None or not report.whole:
                return report, None
            # The log is read a second time only to name all that is wrong with it.
            is_suspect = report.fault is not None or report.messages < counted_before
            return report, await (inspect_store(client, signed()) if is_suspect else inspect_records(client))

    report, inspected = run(main())
    damage = inspected.damage if inspected else []
    if json:
        store = {"records": inspected.records, "damage": damage} if inspected else {}
        print_json({"ok": not (report.fault or damage)} | asdict(report) | store)
    if report.fault:
        others = [each for each in damage if not _is_named_by(each, report.fault)]
        raise Problem(listed(cell(report.fault.error), others))
    if damage:
        raise Problem(listed("The store is damaged.", damage))
    if not json:
        print("\n".join([*_findings(report), *audit_checkpoints.findings(report.checkpoints, checkpoints, key)]))
        if inspected and inspected.records:
            print(f"Read {counted(inspected.records, 'message')} of the records. None that the log notes is missing.")


def _is_named_by(damage: Damage, fault: checks.Fault) -> bool:
    if damage.subject:
        return damage.subject == fault.subject
    if damage.sequence is not None:
        return damage.sequence == fault.sequence
    # A loss is told by the log and by the checkpoints, in the same words but for the advice.
    return damage.error.removesuffix(SEE_THE_FENCE) in fault.error


def _findings(report: checks.Report) -> Iterator[str]:
    messages, chains = counted(report.messages, "message"), counted(report.chains, "chain")
    yield f"Verified {messages} in {chains}, and the content and the consent for {counted(report.releases, 'release')}."
    if report.unchecked:
        unchecked = counted(report.unchecked, "release")
        yield f"The log does not settle what {unchecked} held, so only the consent was checked."
    if not report.whole:
        yield "Only some sessions were read, so one that is missing, or has lost its end, would not show."
    if report.compared:
        yield f"Nothing in the earlier export ({counted(report.compared, 'message')}) was rewritten or lost."
    if report.ended_by_operators:
        yield f"An operator ended {counted(report.ended_by_operators, 'session')}."
    if report.retired:
        yield f"Accepted {counted(report.retired, 'tombstone')} in place of what was retired."
    if report.erased:
        erased, releases = counted(report.erased, "erased session"), counted(report.erased_releases, "release")
        yield f"Of {erased}, only the consent for {releases} could be checked: not what they held, nor any quote."
    if report.unpurged:
        yield f"Content is still stored behind {counted(report.unpurged, 'tombstone')}. Run `codraft retire` again."
    if report.half_erased:
        yield f"Content is still stored behind {counted(report.half_erased, 'erasure')}. Run `codraft erase` again."
    if report.raced:
        yield f"{counted(report.raced, 'release')} raced an opt-out or a revocation; a broker withholds such content."


@app.command("export")
@grouped
def export_log(
    filters: Filters,
    where: Where,
    file: Annotated[Path | None, typer.Argument(help="A new file.", show_default="standard output")] = None,
    export: FromExport = None,
    json: Annotated[bool, typer.Option("--json", hidden=True)] = False,
) -> None:
    """Copy the log as JSON lines, byte for byte, with all its values and messages. Filters pick whole sessions."""
    selection = filters.selection()
    file = None if file == Path("-") else file
    if file is None and sys.stdout.isatty():
        raise Problem("An export holds every shared value and message. Name a file for it, or pipe it.")

    async def main(output: IO[bytes]) -> int:
        async with reading(where, export, Bar("Exporting")) as source:
            return await exports.write(queries.narrowed(source, selection), output, datetime.now(UTC))

    if file is None:
        run(main(sys.stdout.buffer))
        return
    # Checkpoints name every session, so a filtered export goes without them.
    is_whole_log = export is None and selection == Selection()
    copying = audit_checkpoints.copied_beside(file, where) if is_whole_log else nullcontext()
    with new_file(file) as output, copying as copy:
        messages = run(main(output))
    print(f"Exported {counted(messages, 'message')} to {file}. It holds values and messages: keep it private.")
    if copy:
        print(f"Its signed checkpoints are in {copy}. Keep the two together, for `audit verify FILE --key KEY`.")


@contextmanager
def new_file(path: Path) -> Iterator[IO[bytes]]:
    """Private, and whole or not there. An earlier export is evidence, so none is ever replaced."""
    if path.exists():
        raise Problem(f"{path} exists already. Choose another name.")
    try:
        with whole_file(path) as output:
            yield output
    except OSError as error:
        raise Problem(f"Cannot write {path}: {error.strerror}.") from None
