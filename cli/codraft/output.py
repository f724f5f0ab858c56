"""Rows as a table for a person or as JSON lines for a program. Users' text is never read as markup or as escapes."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

import msgspec
from rich.console import Console
from rich.table import Table
from rich.text import Text

# Off a terminal nothing is wrapped, so that grep finds a whole row.
PIPE_WIDTH = 10_000


def print_json(row: object) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(row) + b"\n")


def print_table(rows: Iterable[Mapping[str, object]], columns: Sequence[str], *, empty: str) -> None:
    table = Table(box=None, pad_edge=False)
    for column in columns:
        table.add_column(column.replace("_", " ").capitalize(), overflow="fold")
    for row in rows:
        table.add_row(*(Text(cell(row[column])) for column in columns))
    Console(width=None if sys.stdout.isatty() else PIPE_WIDTH).print(table if table.row_count else Text(empty))


def cell(value: object) -> str:
    match value:
        case None:
            text = ""
        case bool():
            text = "yes" if value else "no"
        case datetime():
            text = value.astimezone().isoformat(" ", "seconds")
        case list() | tuple():
            text = ", ".join(map(cell, value))
        case dict():
            text = msgspec.json.encode(value).decode()
        case _:
            text = str(value)
    return text if text.isprintable() else "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
