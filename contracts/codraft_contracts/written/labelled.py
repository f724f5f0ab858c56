"""Labels and their values in pasted text: on one line, on two, or in a table. The caller says what a label is."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

from codraft_contracts.written.lines import BLANKS, Line, Span, lines_of

_LABEL_CHARACTERS = 220
# A label may hold colons of its own, so each of the first few is tried.
_SEPARATORS_TRIED = 4
_SEPARATOR = re.compile("[:\uff1a=\t]")
_BULLET = re.compile(r"(?:[-*+\u2013\u2014]\s|[•·◦▪‣●])\s{0,8}")
_LIST_MARK = re.compile(rf"(?:{_BULLET.pattern}|(?:\#{{1,6}}|\(?\d{{1,3}}[.)]|\(?[a-z]\))\s{{1,8}}){{0,3}}")
_EMPHASIS = re.compile(r"\*{1,3}|_{1,2}|`")
_EMPHASISED = re.compile(r"\*\*([^*\s][^*]*)(?<!\s)\*\*|`([^`]+)`")
_NEXT_PAIR = re.compile(r"[,;|]\s|\t")
_LOOKS_LABELLED = re.compile(r"[^\W\d][^:\uff1a\d]{0,40}[:\uff1a][*_]{0,3}(?:\s|$)|[*_]{1,3}[^:]{1,40}:")


@dataclass(frozen=True)
class Labelled:
    """`text[start:end]` is the words that gave the value, with the label if it stands next to them."""

    label: str
    value: str
    start: int
    end: int


def find_labelled(text: str, is_label: Callable[[str], bool]) -> list[Labelled]:
    """In the order of the text. `is_label` is asked without bullets, emphasis or the colon. No value is empty."""
    return split_labelled(text, is_label)[0]


def split_labelled(text: str, is_label: Callable[[str], bool]) -> tuple[list[Labelled], list[str]]:
    """Also gives what is left over: each other line, each label with no value, and each cell of an unknown column."""
    scanner = _Scanner(list(lines_of(text)), is_label)
    position = 0
    while position < len(scanner.lines):
        position += scanner.read_table(position) or scanner.read_line(position)
    return scanner.found, scanner.left_over


class _Scanner:
    """Each `read_` method starts at a line's position, and returns how many lines it used."""

    def __init__(self, lines: list[Line], is_label: Callable[[str], bool]) -> None:
        self.lines = lines
        self.found: list[Labelled] = []
        self.left_over: list[str] = []
        self._is_label = is_label

    def read_table(self, position: int) -> int:
        """A header row and the rows under it."""
        header = self.lines[position].cells
        is_ruled = _is_rule(self._line(position + 1))
        end = position + 1 + is_ruled
        if not header or not (first_row := self._line(end).cells):
            return 0
        labels = [self._label(cell.text) for cell in header]
        if not any(labels):
            return end - position if is_ruled else 0
        if not self._is_header(header, labels, first_row, is_ruled):
            return 0
        while row := self._line(end).cells:
            for at, cell in enumerate(row):
                if cell.text and at < len(labels) and labels[at]:
                    self._add(labels[at], cell.text, cell.start, cell.end)
                elif cell.text:
                    self.left_over.append(f"{header[at].text}: {cell.text}" if at < len(header) else cell.text)
            end += 1
        return end - position

    def _is_header(self, header: list[Span], labels: list[str], next_row: list[Span], is_ruled: bool) -> bool:
        """The other reading is that each row holds labels with their values beside them."""
        is_wide = sum(bool(cell.text) for cell in header) > 2
        has_labels_side_by_side = any(labels[1::2])
        if self._label(next_row[0].text):
            return is_wide and has_labels_side_by_side
        return is_ruled or is_wide or has_labels_side_by_side

    def read_line(self, position: int) -> int:
        line = self.lines[position]
        is_only_row = not (self._line(position - 1).cells or self._line(position + 1).cells)
        if is_only_row and len(line.cells) > 1 and all(self._label(cell.text) for cell in line.cells):
            self.left_over += [cell.text for cell in line.cells]
            return 1
        if self._read_cells(line.cells) or not line.body.text or _is_rule(line):
            return 1
        label, start, value = self._split(line.body)
        if not label:
            self.left_over.append(_unmarked(line.body).text)
            return 1
        if value.text:
            self._read_pairs(label, start, value)
            return 1
        return 1 + self._read_value_below(position, label, start)

    def _read_cells(self, cells: list[Span]) -> bool:
        """A row of labels, each with its value in the next cell. Empty cells only line things up."""
        filled = [cell for cell in cells if cell.text]
        if filled and _LIST_MARK.fullmatch(f"{filled[0].text} "):
            del filled[0]
        if len(filled) < 2 or not self._label(filled[0].text):
            return False
        at = 0
        while at < len(filled):
            label = self._label(filled[at].text)
            if label and at + 1 < len(filled):
                self._add(label, filled[at + 1].text, filled[at].start, filled[at + 1].end)
                at += 2
            else:
                self.left_over.append(filled[at].text)
                at += 1
        return True

    def _read_pairs(self, label: str, start: int, value: Span) -> None:
        """One line may hold several: `Name: Ines; Age: 34`. JSON has such marks of its own."""
        value_start = 0
        for joint in () if value.text.startswith(("{", "[")) else _NEXT_PAIR.finditer(value.text):
            if joint.start() <= value_start:
                continue
            following = value.cut(joint.end(), joint.end() + _LABEL_CHARACTERS)
            next_label, next_start, next_value = self._split(following, separators=1)
            if next_label and next_value.text:
                own = value.cut(value_start, joint.start())
                self._add(label, own.text, start, own.end)
                label, start, value_start = next_label, next_start, next_value.start - value.start
        own = value.cut(value_start)
        self._add(label, own.text, start, own.end)

    def _read_value_below(self, position: int, label: str, start: int) -> int:
        """The next line, or all the items of a list that starts there."""
        line = self.lines[position]
        # After "Notes:" and an empty line, the field was left empty. After a heading, that line is only layout.
        has_gap = not self._line(position + 1).body.text and not _SEPARATOR.search(line.body.text[-4:])
        first = end = position + 1 + has_gap
        while self._is_value(self._line(end)) and _is_list_item(self._line(end)):
            end += 1
        if end - first > 1 or (end > first and _BULLET.match(self.lines[first].body.text)):
            values = [_unmarked(item.body) for item in self.lines[first:end]]
        elif self._is_value(below := self._line(first)):
            values = [below.whole if line.whole == line.body else below.body]
        else:
            self.left_over.append(label)
            return 0
        self._add(label, "\n".join(value.text for value in values), start, values[-1].end)
        return has_gap + len(values)

    def _is_value(self, line: Line) -> bool:
        text = _unmarked(line.body).text
        is_row = sum(bool(cell.text) for cell in line.cells) > 1
        return bool(text) and not (is_row or _is_rule(line) or _LOOKS_LABELLED.match(text) or self._split(line.body)[0])

    def _split(self, line: Span, separators: int = _SEPARATORS_TRIED) -> tuple[str, int, Span]:
        """The label that opens a line, where it starts, and the rest of the line. With no label, that is empty."""
        # A label may itself begin with what looks like numbering.
        for span in dict.fromkeys((_unmarked(line), line)):
            for separator in islice(_SEPARATOR.finditer(span.text, 0, _LABEL_CHARACTERS), separators):
                if label := self._label(span.text[: separator.start()]):
                    return label, span.start, _after_emphasis(span.text[: separator.start()], span.cut(separator.end()))
            if label := self._label(span.text):
                return label, span.start, span.cut(len(span.text))
        return "", line.start, line

    def _label(self, text: str) -> str:
        if len(text) > _LABEL_CHARACTERS:
            return ""
        label = " ".join(text.strip(f"{BLANKS}*_`:\uff1a").split())
        return label if label and self._is_label(label) else ""

    def _line(self, position: int) -> Line:
        return self.lines[position] if 0 <= position < len(self.lines) else _NO_LINE

    def _add(self, label: str, value: str, start: int, end: int) -> None:
        if emphasised := _EMPHASISED.fullmatch(value):
            value = emphasised[1] or emphasised[2]
        if value := value.replace("\xa0", " ").strip():
            self.found.append(Labelled(label, value, start, end))


_NO_LINE = Line(Span("", 0, 0), Span("", 0, 0), [])


def _unmarked(line: Span) -> Span:
    mark = _LIST_MARK.match(line.text)
    return line.cut(mark.end()) if mark else line


def _is_list_item(line: Line) -> bool:
    """A schedule such as `* 9 * * *` is not one."""
    return _unmarked(line.body) != line.body and " *" not in line.body.text


def _is_rule(line: Line) -> bool:
    return ("--" in line.body.text or bool(line.cells and "-" in line.body.text)) and not line.body.text.strip("|:+- ")


def _after_emphasis(label: str, value: Span) -> Span:
    """Emphasis that the label opens and does not close ends after the colon, `**Name:** Ines`, or after the value."""
    opening = _EMPHASIS.match(label)
    if not opening or label.rstrip(BLANKS).endswith(opening[0]):
        return value
    if value.text.startswith(opening[0]):
        return value.cut(len(opening[0]))
    return value.cut(0, -len(opening[0])) if value.text.endswith(opening[0]) else value
