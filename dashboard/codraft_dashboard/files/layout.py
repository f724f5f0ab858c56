"""From words and their places on a page to lines, blocks and cells that line up. PDF, OCR and plain text share it.

1. Words at the same height make a line. Those that nearly touch make one cell.
2. A gap between lines ends a block, unless the lines are rows of one table.
3. In a block, the lines with the most cells set the columns, and each other cell goes to the column that it is in.

Distances are in heights of the text at hand, so the unit of the places does not matter.
"""

from bisect import bisect
from collections.abc import Sequence
from itertools import pairwise
from math import inf
from operator import itemgetter

from codraft_dashboard.files.rows import Row

# Left, right, top, bottom and text. Y grows downwards, and a word has some height. The text may be several words.
Word = tuple[float, float, float, float, str]
_LEFT, _BOTTOM, _TEXT = itemgetter(0), itemgetter(3), itemgetter(4)

# Words whose feet are within this of each other are on one line.
_SAME_LINE = 0.3
# Words that are closer than this are in one cell.
CELL_GAP = 0.33
# Lines that are further apart than this are in different blocks, unless they are rows of a table.
BLOCK_GAP = 0.9
# The rows of a table are never further apart than this.
ROW_GAP = 3.0
# Accounts set these at the left of a cell and the amount at its right. A list's marks stand apart from its items.
_PREFIXES = frozenset("$£¥₹•◦▪")


class _Line:
    __slots__ = ("bottom", "cells", "height", "top")

    def __init__(self, cells: list[Word], top: float, bottom: float, height: float) -> None:
        self.cells = cells
        self.top = top
        self.bottom = bottom
        self.height = height


def lay_out(words: list[Word], asides: Sequence[str] = ()) -> list[Row]:
    """Each block is followed by an empty row. `asides` run in another direction, such as up the margin, and go last."""
    rows: list[Row] = []
    for block in _blocks(_lines(words)):
        rows += _aligned(block)
    return rows + [[aside] for aside in asides]


def _lines(words: list[Word]) -> list[_Line]:
    words = sorted(words, key=_BOTTOM)
    lines: list[_Line] = []
    start = 0
    while start < len(words):
        _, _, top, bottom, _ = words[start]
        end = bisect(words, bottom + _SAME_LINE * (bottom - top), start, key=_BOTTOM)
        # Beside a large heading, small print is measured by its own height.
        while (last := words[end - 1])[3] - bottom > _SAME_LINE * (last[3] - last[2]):
            end -= 1
        _add_line(lines, words[start:end])
        start = end
    return lines


def _add_line(lines: list[_Line], words: list[Word]) -> None:
    """Words that are a little lower than the line above, and beside its cells, join it.

    That is where a table puts the amount of a row whose description takes two lines.
    """
    _, _, top, bottom, _ = words[0]
    if lines:
        above = lines[-1]
        height = min(bottom - top, above.height)
        if above.top + above.height - top > 0.15 * height and not _any_overlap(above.cells, words):
            above.cells = _cells(above.cells + words, height)
            above.bottom = max(above.bottom, bottom)
            return
    lines.append(_Line(_cells(words, bottom - top), top, bottom, bottom - top))


def _any_overlap(some: list[Word], others: list[Word]) -> bool:
    return any(_overlapped(some, other) for other in others)


def _cells(words: list[Word], height: float) -> list[Word]:
    if len(words) == 1:
        return words
    words.sort(key=_LEFT)
    last = words[0]
    cells = [last]
    least_gap = CELL_GAP * height
    for word in words[1:]:
        gap = word[0] - last[1]
        if (gap > least_gap or gap > CELL_GAP * (word[3] - word[2])) and last[4] not in _PREFIXES:
            cells.append(word)
        else:
            cells[-1] = (last[0], max(last[1], word[1]), last[2], last[3], f"{last[4]} {word[4]}")
        last = cells[-1]
    return cells


def _blocks(lines: list[_Line]) -> list[list[_Line]]:
    if not lines:
        return []
    blocks = [[lines[0]]]
    # Of the last block: the line that has the most cells, and the widest gap between two of its lines.
    fullest, widest_gap = lines[0].cells, -inf
    for position, (above, line) in enumerate(pairwise(lines), 1):
        gap = (line.top - above.bottom) / min(above.height, line.height)
        is_usual_gap = gap < widest_gap + 0.4
        if gap <= BLOCK_GAP:
            goes_on = len(fullest) > 1 or len(line.cells) > 1 or _any_overlap(above.cells, line.cells)
        elif gap > ROW_GAP or len(fullest) == 1:
            goes_on = False
        elif len(line.cells) == 1:
            # A heading among the rows of a table, or the first line of a row's description.
            rows_follow = any(len(below.cells) > 2 for below in lines[position + 1 : position + 3])
            goes_on = len(fullest) > 2 and rows_follow and (is_usual_gap or len(blocks[-1]) == 1)
        else:
            goes_on = _is_next_row(fullest, line.cells, is_usual_gap or len(blocks[-1]) == 1)
        if goes_on:
            blocks[-1].append(line)
            if gap > widest_gap:
                widest_gap = gap
            if len(line.cells) > len(fullest):
                fullest = line.cells
        else:
            blocks.append([line])
            fullest, widest_gap = line.cells, -inf
    return blocks


def _is_next_row(fullest: list[Word], cells: list[Word], is_usual_gap: bool) -> bool:
    if not is_usual_gap:
        # Only the first row beneath a header that takes two lines.
        return len(cells) > 2 and _fills(fullest, cells)
    if _fills(fullest, cells):
        return True
    fewer, more = sorted((fullest, cells), key=len)
    places = [_overlapped(more, cell) for cell in fewer]
    in_one_column = {found[0] for found in places if len(found) == 1}
    return len(in_one_column) >= len(fewer) - 1


def _fills(columns: list[Word], cells: list[Word]) -> bool:
    """Whether there is one cell for each column, and none reaches its neighbour's.

    A cell need not touch its own: a header may stand at the left of its column, and the numbers at the right.
    """
    if len(columns) != len(cells):
        return False
    for place in range(1, len(cells)):
        if cells[place - 1][1] > columns[place][0] or cells[place][0] < columns[place - 1][1]:
            return False
    return True


def _overlapped(columns: list[Word], cell: Word) -> list[int]:
    return [place for place, column in enumerate(columns) if column[0] < cell[1] and cell[0] < column[1]]


def _aligned(block: list[_Line]) -> list[Row]:
    """Where two cells of a line would share a column, the lines are not one table, and the block is split."""
    rows: list[Row] = []
    pending = [block]
    while pending:
        lines = pending.pop()
        fullest = max(lines, key=lambda line: len(line.cells))
        if all(_fills(fullest.cells, line.cells) for line in lines):
            rows += [list(map(_TEXT, line.cells)) for line in lines]
            rows.append([])
            continue
        placed = _place_in_columns(lines, by_count=True)
        if isinstance(placed, int) and not isinstance(by_place := _place_in_columns(lines, by_count=False), int):
            # Blocks of text stand side by side, and lines with as many cells have them in different columns.
            rows += [*by_place, []]
        elif isinstance(placed, int):
            split = placed if placed > lines.index(fullest) else placed + 1
            pending += [lines[split:], lines[:split]]
        else:
            _join_headers_to_their_columns(placed)
            _raise_centred_cells(lines, placed)
            rows += [*placed, []]
    return rows


def _place_in_columns(lines: list[_Line], *, by_count: bool) -> list[Row] | int:
    """The rows, or the position of a line that does not fit the others.

    `by_count` gives a line with a cell for each column those columns, even where a cell does not touch its own.
    """
    order = sorted(range(len(lines)), key=lambda position: -len(lines[position].cells))
    columns = list(lines[order[0]].cells)
    rows: list[Row] = [[] for _ in lines]
    for position in order:
        cells = lines[position].cells
        if by_count and _fills(columns, cells):
            rows[position] = list(map(_TEXT, cells))
            for place, cell in enumerate(cells):
                _widen(columns, place, cell)
            continue
        row = rows[position] = [""] * len(columns)
        first_free = 0
        for cell in cells:
            found = _overlapped(columns, cell)
            if not found:
                found = [sum(column[0] < cell[0] for column in columns)]
                columns.insert(found[0], cell)
                for other in filter(None, rows):
                    other.insert(found[0], "")
                first_free += found[0] < first_free
            place = max(found[0], first_free)
            if place > found[-1]:
                return position
            row[place] = cell[4]
            first_free = place + 1
            if len(found) == 1:
                _widen(columns, place, cell)
    return rows


def _widen(columns: list[Word], place: int, cell: Word) -> None:
    column = columns[place]
    if cell[0] < column[0] or cell[1] > column[1]:
        columns[place] = (min(column[0], cell[0]), max(column[1], cell[1]), *cell[2:])


def _join_headers_to_their_columns(rows: list[Row]) -> None:
    """A header with nothing beneath it, beside a column with no header, is that column's header."""
    header, *body = rows
    if sum(map(bool, header)) < 3:
        return
    # Mostly the header is at the left of its column, and the numbers are at the right.
    for side in (1, -1):
        for place in reversed(range(len(header))):
            beside = place + side
            has_nothing_beneath = header[place] and not any(row[place] for row in body)
            if has_nothing_beneath and 0 <= beside < len(header) and not header[beside]:
                header[beside] = header[place]
                for row in rows:
                    del row[place]


def _raise_centred_cells(lines: list[_Line], rows: list[Row]) -> None:
    """Where a row of a table takes three lines or more and its short cells are centred, moves them to its first."""
    if len(rows[0]) < 3 or len(lines) < 4:
        return
    steps = [line.top + line.height / 2 - above.top - above.height / 2 for above, line in pairwise(lines)]
    within_a_row = 1.2 * min(steps)
    starts = [0, *(position for position, step in enumerate(steps, 1) if step > within_a_row), len(lines)]
    for start, end in pairwise(starts):
        if end - start < 3 or end - start == len(lines):
            continue
        first, middle = rows[start], rows[(start + end - 1) // 2]
        lone = [
            place for place, cell in enumerate(middle) if cell and sum(bool(r[place]) for r in rows[start:end]) == 1
        ]
        if len(lone) >= 2 and any(cell for place, cell in enumerate(middle) if place not in lone):
            for place in lone:
                first[place], middle[place] = middle[place], ""
