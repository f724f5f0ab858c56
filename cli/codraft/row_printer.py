"""Rows printed as they come, however many there are: as a table, JSON lines or CSV."""

import csv
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

import typer
from rich.cells import cell_len

from codraft.options import Json
from codraft.output import cell, print_json
from codraft.problem import Problem

# A table's columns are as wide as its first rows need. A later, longer cell pushes its row out, and is never cut.
MEASURED_ROWS = 200
WIDEST_COLUMN = 64

Row = Mapping[str, object]

# What a spreadsheet would run as a formula, or turn into a number or a date.
_NOT_TEXT = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\s\d.,:/%-]*\d[\s\d.,:/%-]*([eE][+-]?\d+)?$")


@dataclass(frozen=True)
class Format:
    json: Json = False
    csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False

    def __post_init__(self) -> None:
        if self.json and self.csv:
            raise Problem("Choose one of --json and --csv.")

    @property
    def is_table(self) -> bool:
        return not (self.json or self.csv)


class RowPrinter:
    """JSON has the whole row, CSV has `columns`, and a table has `shown`."""

    def __init__(self, format: Format, columns: Sequence[str], shown: Sequence[str] = ()) -> None:
        self.count = 0
        self._format = format
        self._columns = shown or columns if format.is_table else columns
        self._waiting = [[name.replace("_", " ").capitalize() for name in self._columns]]
        self._widths: list[int] = []
        self._csv = csv.writer(sys.stdout, quoting=csv.QUOTE_NONNUMERIC)

    @property
    def is_about_to_print(self) -> bool:
        return not self._format.is_table or self.count + 1 >= MEASURED_ROWS

    def add(self, row: Row) -> None:
        self.count += 1
        if self._format.json:
            print_json(row)
        elif self._format.csv:
            if self.count == 1:
                self._csv.writerow(self._columns)
            self._csv.writerow([_spreadsheet_cell(row[name]) for name in self._columns])
        else:
            self._waiting.append([cell(row[name]) for name in self._columns])
            if self.count >= MEASURED_ROWS:
                self._flush()

    def close(self, empty: str) -> None:
        if self._format.is_table:
            self._flush() if self.count else print(empty)
        elif self._format.csv and not self.count:
            self._csv.writerow(self._columns)

    def _flush(self) -> None:
        columns = zip(*self._waiting, strict=True)
        self._widths = self._widths or [min(WIDEST_COLUMN, max(map(cell_len, column))) for column in columns]
        for line in self._waiting:
            padded = (text + " " * (width - cell_len(text)) for text, width in zip(line, self._widths, strict=True))
            print("  ".join(padded).rstrip())
        self._waiting.clear()


def _spreadsheet_cell(value: object) -> object:
    if isinstance(value, datetime):
        return value.isoformat()
    if type(value) is int:
        return value
    text = cell(value)
    return f"'{text}" if _NOT_TEXT.match(text) else text
