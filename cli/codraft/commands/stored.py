"""`codraft stored`: who holds how much of the store."""

import sys
from typing import Annotated

import typer

from codraft.auditing import Bar
from codraft.connecting import open_nats
from codraft.options import Where, grouped
from codraft.row_printer import Format, RowPrinter
from codraft.running import run
from codraft_broker.stored_bytes.recount import Census, Holding
from codraft_contracts.connection import connect

SIZES = ["total", "sessions", "bridge", "definitions", "records"]
UNITS = ("B", "KiB", "MiB", "GiB", "TiB")


@grouped
def stored(
    where: Where,
    format: Format,
    recount: Annotated[bool, typer.Option("--recount", help="Also count users' shares from these figures.")] = False,
) -> None:
    """List the bytes that each user has stored, largest first. It reads the whole store."""

    async def main() -> None:
        async with open_nats(where, broker=False) as access, connect(access, "operator") as client:
            census, bar = Census(client), Bar("Reading")
            with bar.shown():
                await census.catch_up(bar.advance_to)
            if recount:
                await census.save()
        rows = RowPrinter(format, ["site", "user", *SIZES])
        for holding in sorted(census.holdings.values(), key=lambda holding: -holding.total):
            rows.add(_row(holding, in_words=format.is_table))
        rows.close("No user has stored anything.")
        if recount:
            print("Every user's share now counts these figures.", file=sys.stdout if format.is_table else sys.stderr)

    run(main())


def _row(holding: Holding, *, in_words: bool) -> dict[str, object]:
    sizes = {name: getattr(holding, name) for name in SIZES}
    shown = {name: _in_words(size_bytes) for name, size_bytes in sizes.items()} if in_words else sizes
    return {"site": holding.user.site, "user": holding.user.name, **shown}


def _in_words(size_bytes: int) -> str:
    power = min(max(size_bytes.bit_length() - 1, 0) // 10, len(UNITS) - 1)
    return f"{size_bytes / 1024**power:.1f} {UNITS[power]}" if power else f"{size_bytes} B"
