"""`codraft audit usage`."""

from collections.abc import AsyncIterator, Callable
from typing import Annotated

import typer
from msgspec.structs import asdict

from codraft.auditing import Filters, FromExport, print_notes, print_rows, qualify
from codraft.options import Where, grouped
from codraft.problem import Problem
from codraft.row_printer import Format, Row, RowPrinter
from codraft_broker.audit import queries
from codraft_broker.audit.overview import Overviews
from codraft_broker.audit.source import Source
from codraft_broker.audit.usage import Totals, Use, sum_of
from codraft_contracts.audit import UsageCounts
from codraft_contracts.users import DEFAULT_SITE_NAME

GROUPINGS: dict[str, Callable[[Use], str]] = {
    "user": lambda use: use.user,
    "site": lambda use: use.site or DEFAULT_SITE_NAME,
    "form": lambda use: use.form,
    "model": lambda use: use.recipient,
    "day": lambda use: f"{use.at.astimezone():%Y-%m-%d}",
    "month": lambda use: f"{use.at.astimezone():%Y-%m}",
}
SHOWN_COUNTS = ["requests", "input_tokens", "output_tokens", "applied", "suggested", "dismissed", "undone"]


@grouped
def usage(
    filters: Filters,
    format: Format,
    where: Where,
    by: Annotated[str, typer.Option(help=f"One row for each of these: {', '.join(GROUPINGS)}.")] = "user,form,model",
    export: FromExport = None,
) -> None:
    """Total the models' requests and tokens, and the values that were applied, suggested, dismissed and undone."""
    if filters.field:
        raise Problem("Tokens belong to no field, so `audit usage` takes no --field.")
    selection, overviews, names = filters.selection(), Overviews(), _groupings(by)
    totals = Totals(lambda use: tuple(GROUPINGS[name](use) for name in names))

    async def query(source: Source) -> AsyncIterator[Row]:
        async for use in queries.uses(source, overviews, selection):
            totals.add(use)
        for key, total in sorted(totals.by_key.items()):
            yield dict(zip(names, key, strict=True)) | asdict(total.counts) | {"answered_by": sorted(total.answered_by)}

    columns = [*names, *UsageCounts.__struct_fields__, "answered_by"]
    rows = RowPrinter(format, columns, [*names, *SHOWN_COUNTS, "answered_by"])
    print_rows(query, rows, format, where, export)
    total = sum_of(each.counts for each in totals.by_key.values())
    if format.is_table and rows.count > 1:
        rows.add(dict.fromkeys(columns) | {names[0]: "Total"} | asdict(total))
    rows.close("Nothing has been used." if filters == Filters() else "No use matches.")
    print_notes(queries.uncounted(overviews, selection, total), format)
    qualify(overviews, selection, is_empty=not rows.count)


def _groupings(given: str) -> list[str]:
    names = list(dict.fromkeys(given.replace(",", " ").lower().split()))
    if not names or not GROUPINGS.keys() >= set(names):
        raise Problem(f"--by takes one or more of {', '.join(GROUPINGS)}, with commas between.")
    return names
