"""A pasted text as lines and table cells, each with its place in the text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

BLANKS = " \t\xa0\u2007\u2009\u202f\u3000\ufeff\u200b\u200e\u200f"

_BREAKS = r"\r\n\v\f\x85\u2028\u2029"
_LINE_END = re.compile(rf"\r\n|[{_BREAKS}]|\Z")
_QUOTING = re.compile(r"\ufeff?(?:[ \xa0]{0,8}>){0,20}")
# A spreadsheet puts quotes around a cell that holds a tab, a line break or a quote.
_TAB_CELL = re.compile(rf' ?"(?P<quoted>(?:[^"]|""){{0,5000}}+)"(?=[\t{_BREAKS}]|\Z)|[^\t{_BREAKS}]*')
_PIPE_CELL = re.compile(r"(?:\\\||[^|])*+")


@dataclass(frozen=True)
class Span:
    """`text` is what `start` to `end` says: the same characters, unless a cell's quoting was undone."""

    text: str
    start: int
    end: int

    def cut(self, start: int, end: int | None = None) -> "Span":
        """A part of it, without the blanks around that part."""
        part = self.text[start:end]
        first = self.start + start + len(part) - len(part.lstrip(BLANKS))
        part = part.strip(BLANKS)
        return Span(part, first, first + len(part))


@dataclass(frozen=True)
class Line:
    """`whole` has the `>` marks of a quoted e-mail and `body` does not. Only a table's row has `cells`."""

    whole: Span
    body: Span
    cells: list[Span]


def lines_of(text: str) -> Iterator[Line]:
    source, start = Span(text, 0, len(text)), 0
    while start < len(text):
        body_start = _matched(_QUOTING.match(text, start)).end()
        cells, end = _tab_cells(source, body_start)
        if len(cells) < 2:
            cells, end = [], _matched(_LINE_END.search(text, body_start)).start()
        body = source.cut(body_start, end)
        if body.text.startswith("|"):
            cells = _pipe_cells(body)
        yield Line(source.cut(start, end), body, cells)
        start = _matched(_LINE_END.match(text, end)).end()


def _tab_cells(source: Span, start: int) -> tuple[list[Span], int]:
    cells = []
    while True:
        match = _matched(_TAB_CELL.match(source.text, start))
        if match["quoted"] is None:
            cells.append(source.cut(*match.span()))
        else:
            cells.append(Span(match["quoted"].replace('""', '"').replace("\r\n", "\n"), *match.span("quoted")))
        if not source.text.startswith("\t", match.end()):
            return cells, match.end()
        start = match.end() + 1


def _pipe_cells(row: Span) -> list[Span]:
    cells, start = [], 1
    while start < len(row.text):
        match = _matched(_PIPE_CELL.match(row.text, start))
        cell = row.cut(*match.span())
        cells.append(Span(cell.text.replace("\\|", "|"), cell.start, cell.end))
        start = match.end() + 1
    return cells


def _matched(match: re.Match[str] | None) -> re.Match[str]:
    if match is None:
        raise AssertionError("The patterns in this module also match the empty text.")
    return match
