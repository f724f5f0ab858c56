"""A document's text as lines of cells. Each cell knows its place in the text, so that it can be quoted."""

import re
from dataclasses import dataclass, field
from typing import Generic, TypeVar

T = TypeVar("T")

MOST_COLUMNS = 100

_LINE = re.compile(r"([^\n\f]*)([\n\f]|\Z)")
# Plain text lines its columns up with spaces, and a till or a table of contents with dots.
_GAP = re.compile(r" {2,}| ?[._]{4,} ?")
_RULE = re.compile(r"[-=_*|+:~ \t]*")


@dataclass(frozen=True)
class Fact(Generic[T]):
    """A value, and where the text gives it. One that is not `sure` is only to be suggested."""

    value: T
    start: int
    end: int
    sure: bool = True


@dataclass(frozen=True)
class Cell:
    """`line` is its line's position in the grid, and `rank` its own among that line's cells.

    `column` also counts the empty cells before it.
    """

    text: str
    start: int
    line: int
    column: int
    rank: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@dataclass
class Line:
    """`cells` are those that hold something. Columns line up among the lines of one `block`."""

    block: int
    page: int
    cells: list[Cell] = field(default_factory=list)

    @property
    def text(self) -> str:
        return " ".join(cell.text for cell in self.cells)

    @property
    def start(self) -> int:
        return self.cells[0].start

    @property
    def end(self) -> int:
        return self.cells[-1].end

    def in_column(self, column: int) -> Cell | None:
        return next((cell for cell in self.cells[: column + 1] if cell.column == column), None)


class Grid:
    """Empty lines and ruled ones are left out of `lines`."""

    def __init__(self, text: str) -> None:
        self.lines: list[Line] = []
        block, page = 0, 1
        for match in _LINE.finditer(text):
            if not match[1].strip():
                block += 1
            elif not _RULE.fullmatch(match[1]):
                self.lines.append(Line(block, page, _cells(match[1], match.start(), len(self.lines))))
            if match[2] == "\f":
                block, page = block + 1, page + 1
        self.cells = [cell for line in self.lines for cell in line.cells]

    def left_of(self, cell: Cell) -> Cell | None:
        return self.lines[cell.line].cells[cell.rank - 1] if cell.rank else None

    def right_of(self, cell: Cell) -> Cell | None:
        cells = self.lines[cell.line].cells
        return cells[cell.rank + 1] if cell.rank + 1 < len(cells) else None

    def above(self, cell: Cell) -> Cell | None:
        return self._in_line(cell, cell.line - 1)

    def below(self, cell: Cell) -> Cell | None:
        return self._in_line(cell, cell.line + 1)

    def _in_line(self, cell: Cell, position: int) -> Cell | None:
        """Lines with as many cells match cell for cell, as when a heading is set left and its number right."""
        if not 0 <= position < len(self.lines):
            return None
        own, other = self.lines[cell.line], self.lines[position]
        has_as_many = len(own.cells) == len(other.cells) and own.page == other.page
        if own.block != other.block:
            return other.cells[cell.rank] if has_as_many else None
        in_column = other.in_column(cell.column) if cell.column < MOST_COLUMNS else None
        return in_column or (other.cells[cell.rank] if has_as_many and len(own.cells) > 1 else None)


def _cells(line: str, start: int, position: int) -> list[Cell]:
    if "\t" in line:
        pieces = line.split("\t")
    elif line.lstrip().startswith("|"):
        pieces = line.split("|")
    else:
        pieces = _GAP.sub(lambda gap: "\t".ljust(len(gap[0])), line).split("\t")
    cells: list[Cell] = []
    for column, piece in enumerate(pieces):
        if words := piece.strip():
            cells.append(Cell(words, start + len(piece) - len(piece.lstrip()), position, column, len(cells)))
        start += len(piece) + 1
    return cells
