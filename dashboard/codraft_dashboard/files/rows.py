"""Rows of cells, and the page of text that they make. An empty row ends a block."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import groupby, zip_longest
from typing import NamedTuple

from codraft_contracts.file_text import CELL_BREAK

Row = list[str]

# Controls, lone surrogates, and marks that are not seen or that reorder what is seen. Tab and line feed are not here.
_UNSEEN = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ud800-\udfff\ufeff"
    "\ufffe\uffff\U000e0000-\U000e007f]"
)
_LIGATURES = re.compile("[\ufb00-\ufb06]")
# Word's bullets and tick boxes, at the private code points that its Symbol and Wingdings fonts give them.
_SYMBOLS = str.maketrans({"\uf0b7": "•", "\uf0a7": "▪", "\uf0fe": "[x]", "\uf0fd": "[x]", "\uf0a8": "[ ]"})
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_TO_SUPERSCRIPTS = str.maketrans("0123456789", _SUPERSCRIPTS)
# A price whose cents are raised, as shops print it.
_RAISED_CENTS = re.compile(rf"([$£€] ?\d+(?:,\d{{3}})*)\.?([{_SUPERSCRIPTS}]{{2}})(?![{_SUPERSCRIPTS}])")


class TableCell(NamedTuple):
    """`rows` has more than one row if the cell has several lines, and more than one column if it holds a table."""

    rows: list[Row]
    span: int = 1


def is_clean(text: str) -> bool:
    """A quick test that `clean` would change nothing but the spaces at the ends. It may say no when that is so."""
    return text.isprintable() and "  " not in text and (text.isascii() or unicodedata.is_normalized("NFKC", text))


def clean(text: str) -> str:
    """Text as one cell: on one line, and with single spaces."""
    if not (text.isascii() and text.isprintable()):
        text = _LIGATURES.sub(lambda found: unicodedata.normalize("NFKC", found[0]), _UNSEEN.sub("", text))
        text = _RAISED_CENTS.sub(lambda found: unicodedata.normalize("NFKC", f"{found[1]}.{found[2]}"), text)
        text = unicodedata.normalize("NFC", text.translate(_SYMBOLS))
    return " ".join(text.split())


def raised(text: str) -> str:
    """Raised digits as superscripts. As plain digits they would join the number before them: 120¹ is not 1201."""
    return text.translate(_TO_SUPERSCRIPTS)


def page_of(rows: Iterable[Sequence[str]]) -> str:
    """Cleans each cell, and leaves out each column that is empty throughout its block."""
    cleaned = ([clean(cell) if cell else "" for cell in row] for row in rows)
    blocks = []
    for has_text, block in groupby(cleaned, key=any):
        if has_text:
            lines = list(block)
            used = sorted({column for line in lines for column, cell in enumerate(line) if cell})
            kept = ([line[column] for column in used if column < len(line)] for line in lines)
            blocks.append("\n".join(CELL_BREAK.join(cells).rstrip(CELL_BREAK) for cells in kept))
    return "\n\n".join(blocks)


def rows_of_table(table: list[list[TableCell]]) -> list[Row]:
    """A cell's further lines go beneath its first, in the same column. The table is a block of its own."""
    widths: dict[int, int] = {}
    for cells in table:
        column = 0
        for cell in cells:
            if len(cells) > 1:
                needed = max(map(len, cell.rows), default=1) - (cell.span - 1)
                widths[column] = max(widths.get(column, 1), needed)
            column += cell.span

    rows: list[Row] = [[]]
    for cells in table:
        if len(cells) == 1:
            # It may hold a whole page, as in a mail that is laid out with tables, so its blocks are kept.
            rows += cells[0].rows
            continue
        for lines in zip_longest(*([row for row in cell.rows if any(row)] for cell in cells), fillvalue=[""]):
            row: Row = []
            column = 0
            for cell, line in zip(cells, lines, strict=True):
                width = sum(widths.get(column + offset, 1) for offset in range(cell.span))
                row += line + [""] * (width - len(line))
                column += cell.span
            rows.append(row)
    return [*rows, []]
