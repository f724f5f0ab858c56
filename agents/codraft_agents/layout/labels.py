"""The label of a value: the words before it in its cell, else the cell to its left, else the cell above it."""

import re
from dataclasses import dataclass
from typing import Literal

from codraft_agents.layout.columns import is_item_header
from codraft_agents.layout.document import Document
from codraft_agents.layout.grid import Cell
from codraft_agents.layout.vocabulary import LABEL_CHARACTERS, Meaning, Vocabulary, squashed

# A row of totals has this many amounts at most between its label and its last.
_MOST_CELLS_PASSED = 8
_WEEKDAY = re.compile(r"\b(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b[., ]*$", re.I)


@dataclass(frozen=True)
class Label:
    """`meaning` is None for words that the vocabulary does not have."""

    meaning: Meaning | None
    cell: Cell
    place: Literal["before", "left", "above"]

    def quote_start(self, value_start: int) -> int:
        """A label above its value is not next to it in the text, so it is not quoted."""
        is_near = self.place != "above" and value_start - self.cell.start <= 2 * LABEL_CHARACTERS
        return self.cell.start if is_near else value_start


def label_of(
    document: Document, cell: Cell, start: int, previous_end: int, vocabulary: Vocabulary[Meaning]
) -> Label | None:
    """Of the value at `start` in `cell`. An earlier value of that cell ends at `previous_end`."""
    since_previous = _WEEKDAY.sub("", cell.text[max(previous_end, start - 2 * LABEL_CHARACTERS) : start])
    whole = _WEEKDAY.sub("", document.without_dates(cell)[:start]) if start <= LABEL_CHARACTERS else since_previous
    if squashed(whole):
        after_a_value = re.split(r"\d\S*\s|\s[|•·\u2013-]\s", since_previous)[-1]
        meaning = (
            vocabulary.meaning_of(whole)
            or vocabulary.meaning_of(since_previous)
            or vocabulary.meaning_of(after_a_value)
            or vocabulary.meaning_of_last_words(since_previous)
        )
        return Label(meaning, cell, "before")
    left = _to_the_left(document, cell, vocabulary)
    if left and (left.meaning or left.cell.text.endswith(":")):
        return left
    return _above(document, cell, vocabulary) or left


def _to_the_left(document: Document, cell: Cell, vocabulary: Vocabulary[Meaning]) -> Label | None:
    """Cells with no words are passed: a colon, a currency, or the other amounts of a row of totals."""
    cells = document.grid.lines[cell.line].cells
    for left in reversed(cells[max(0, cell.rank - _MOST_CELLS_PASSED) : cell.rank]):
        words = (
            document.without_dates(left) if len(left.text) <= 2 * LABEL_CHARACTERS else left.text[-LABEL_CHARACTERS:]
        )
        if squashed(words):
            # A wide space may have parted the words of one label: "Due", "date".
            first = document.grid.left_of(left)
            if first and first.text.isalpha() and (joined := vocabulary.meaning_of(f"{first.text} {words}")):
                return Label(joined, first, "left")
            return Label(vocabulary.meaning_of(words) or vocabulary.meaning_of_last_words(words), left, "left")
    return None


def _above(document: Document, cell: Cell, vocabulary: Vocabulary[Meaning]) -> Label | None:
    """The heading of a column of items labels no single value."""
    grid = document.grid
    above = grid.above(cell)
    if above is None or re.search(r"\d(?![\d.,]* ?%)", above.text[:LABEL_CHARACTERS]):
        return None
    meaning = vocabulary.meaning_of(above.text)
    # A narrow heading may be set on two lines: "Due" over "date".
    if (higher := grid.above(above)) and higher.text.isalpha() and meaning in (Meaning.DATE, Meaning.NUMBER, None):
        is_in_one_block = grid.lines[higher.line].block == grid.lines[above.line].block
        meaning = (vocabulary.meaning_of(f"{higher.text} {above.text}") if is_in_one_block else None) or meaning
    if meaning is None:
        return None
    return Label(None if is_item_header(grid.lines[above.line]) else meaning, above, "above")
