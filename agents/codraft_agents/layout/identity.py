"""A bill's own number and date, among the other numbers and dates that it prints."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from codraft_agents.layout.document import DateReading, Document
from codraft_agents.layout.grid import Cell, Fact
from codraft_agents.layout.labels import Label, label_of
from codraft_agents.layout.vocabulary import DATES, LABEL_CHARACTERS, NUMBERS, Meaning, Vocabulary, squashed

T = TypeVar("T")

_LINES_UNDER_A_TITLE = 6
_LINES_OF_MAIL_HEADERS = 8
_CELLS_OF_A_HEADING = 200
_PART = r"[^\W_]+(?:[-/._][^\W_]+)*"
# A number may have a prefix or groups set apart: "INV 2031 / 044".
_CODE = re.compile(
    r"(?:(?<![\w/-])(?<!\d[.,])|(?<=[Nn]umber)|(?<=nummer)|(?<=[a-z]No)(?=[A-Z\d])|(?<=Invoice|INVOICE|Receipt)(?=\d))"
    r"(?!(?i:n[or]\.|n[or]\d|nº|(?:invoice|receipt|rechnungs|factuur)-?(?:n[oru]|\d)))"
    r"(?:(?!N[ORº]\b|ID\b|NUM\b|BILL\b|INV \d+$|REF\b|VAT\b|BON\b|CHK\b|DATE\b)[A-Z]{1,4}[ -]{1,3}(?=\d))?"
    rf"(?=[\w./-]{{0,40}}\d)(?>{_PART})(?: ?[/-] ?(?=[A-Z]*\d)(?>{_PART})| \d+(?![\w.,:/]| [a-z]))*"
)
_AFTER_A_TITLES_NUMBER = re.compile(r"\s*(?:$|[,(|•·\u2013-]|(?:of|from|dated?|on|vom|du|van|del?)\b(?! \d\b))", re.I)
_NUMBER_MARK = re.compile(r"#|n[or°º]\.?:?", re.I)
_MONEY = re.compile(r"\d+[.,]\d\d")
_TIME = re.compile(r"\d\d?:\d\d")
_PLACE = re.compile(r"[^\W\d][\w .'-]{1,30},(?: (?:den|le|a|op|il))? ?")
_MAIL_HEADER = re.compile(r"^Subject:", re.M)
_RANGE = re.compile(r"\s*(?:[-\u2013]|to|bis|au|t/m|al)\s*", re.I)
_OWN_NUMBERS = (Meaning.INVOICE_NUMBER, Meaning.RECEIPT_NUMBER, Meaning.TITLE)
_JOINING_WORD = re.compile(r"[\s,(\u2013-]*(?:of|from|dated?|on|vom|du|van|del?|de fecha|en date du)[\s:]*", re.I)


@dataclass(frozen=True)
class Entry(Generic[T]):
    """`meaning` is None for a value with no label."""

    meaning: Meaning | None
    fact: Fact[T]
    cell: Cell


class Identity:
    def __init__(self, document: Document) -> None:
        self._document = document
        self.titles = [cell for cell in document.grid.cells if NUMBERS.meaning_of(cell.text) is Meaning.TITLE]
        self.numbers = list(self._numbers())
        self.dates = list(self._dates())

    @property
    def has_several_numbers(self) -> bool:
        return any(len(_values(_meaning(self.numbers, each), sure=True)) > 1 for each in _OWN_NUMBERS)

    @property
    def has_own_number(self) -> bool:
        return bool(_meaning(self.numbers, *_OWN_NUMBERS))

    def number(self, preferred: Meaning = Meaning.INVOICE_NUMBER) -> Fact[str] | None:
        """A receipt may have an invoice's number too. An order's or a booking's stands in, as a suggestion."""
        for meaning in (preferred, *_OWN_NUMBERS, Meaning.NUMBER):
            if found := _only(_meaning(self.numbers, meaning)):
                return found
        for cell in self._just_under(NUMBERS, Meaning.INVOICE_NUMBER, Meaning.RECEIPT_NUMBER):
            if _CODE.fullmatch(self._document.without_dates(cell)) and not _MONEY.fullmatch(cell.text):
                return Fact(cell.text, cell.start, cell.end, sure=False)
        for meaning in (Meaning.TRANSACTION_NUMBER, Meaning.REFERENCE, Meaning.ORDER_NUMBER):
            if found := _only(_meaning(self.numbers, meaning)):
                return replace(found, sure=False)
        return None

    def number_of(self, meaning: Meaning) -> Fact[str] | None:
        return _only(_meaning(self.numbers, meaning))

    def date_of(self, meaning: Meaning) -> Fact[DateReading] | None:
        return _only(_meaning(self.dates, meaning))

    @property
    def date(self) -> Fact[DateReading] | None:
        for meaning in (Meaning.ISSUE_DATE, Meaning.DATE):
            if (found := self.date_of(meaning)) and (found.sure or not self.date_of(Meaning.PAYMENT_DATE)):
                return found
        bare_dates = {each.cell: each.fact for each in _meaning(self.dates, None)}
        for cell in self._just_under(DATES, Meaning.ISSUE_DATE):
            if cell in bare_dates:
                return replace(bare_dates[cell], sure=False)
        paid, bare = self.date_of(Meaning.PAYMENT_DATE), _only(_meaning(self.dates, None))
        if paid and bare and bare.sure:
            # A bill is seldom issued after its payment, so a later date is that of a journey or a stay.
            is_later = bare.value.days[0] > paid.value.days[0]
            return replace(paid if is_later else bare, sure=paid.value == bare.value)
        if found := paid or bare:
            return found
        found = self.date_of(Meaning.ORDER_DATE) or self.date_of(Meaning.OTHER_DATE)
        is_the_only = len({str(each.fact.value) for each in self.dates}) == 1
        return replace(found, sure=False) if found and (is_the_only or self.date_of(Meaning.ORDER_DATE)) else None

    def _just_under(self, vocabulary: Vocabulary[Meaning], *meanings: Meaning) -> Iterator[Cell]:
        """The cells of the lines under such a label. Where blocks of text stand side by side, they may not line up."""
        grid = self._document.grid
        for label in grid.cells[:_CELLS_OF_A_HEADING]:
            if vocabulary.meaning_of(label.text) in meanings:
                yield from (cell for line in grid.lines[label.line + 1 : label.line + 3] for cell in line.cells)

    def _numbers(self) -> Iterator[Entry[str]]:
        document = self._document
        for cell in document.grid.cells:
            if len(cell.text) > 2 * LABEL_CHARACTERS or not re.search(r"\d", cell.text):
                continue
            words, previous_end = document.without_dates(cell), 0
            for code in _CODE.finditer(words):
                label = self._label_of_number(cell, code.start(), previous_end)
                previous_end = code.end()
                if (
                    label
                    and label.meaning
                    and not _MONEY.fullmatch(code[0])
                    and words[code.end() :][:1] not in (":", "%")
                ):
                    yield from self._number(cell, code, label)

    def _label_of_number(self, cell: Cell, start: int, previous_end: int) -> Label | None:
        """In "# 1042" the mark is part of the value, whose label may be to its left or above it."""
        own = label_of(self._document, cell, start, previous_end, NUMBERS)
        if not _NUMBER_MARK.fullmatch(cell.text[:start].strip()):
            is_passed_over = own and own.place == "left" and self._has_number_between(own.cell, cell)
            return None if is_passed_over or (own and own.place != "before" and previous_end) else own
        outer = label_of(self._document, cell, 0, 0, NUMBERS)
        if outer and outer.meaning is Meaning.TITLE:
            return replace(outer, meaning=NUMBERS.meaning_of(f"{outer.cell.text} no"))
        return outer if outer and outer.meaning else own

    def _has_number_between(self, label: Cell, cell: Cell) -> bool:
        return any(
            re.search(r"\d", each.text) for each in self._document.grid.lines[cell.line].cells[label.rank : cell.rank]
        )

    def _number(self, cell: Cell, code: re.Match[str], label: Label) -> Iterator[Entry[str]]:
        rest = code.string[code.end() :]
        is_alone = bool(_AFTER_A_TITLES_NUMBER.match(rest))
        if not is_alone and label.place == "above":
            return
        sure = is_alone or (label.place == "before" and " " not in code[0])
        if label.meaning in (Meaning.TITLE, Meaning.NUMBER):
            if not is_alone or (label.meaning is Meaning.TITLE and re.fullmatch(r"\d\d?|20\d\d", code[0])):
                return
            if label.meaning is Meaning.NUMBER:
                sure = any(
                    0 <= cell.line - title.line <= _LINES_UNDER_A_TITLE for title in self.titles[:_LINES_UNDER_A_TITLE]
                )
                if label.place == "above" and len(code[0]) < 3:
                    return  # The first line of a table.
            elif label.place != "before":
                sure = label.cell.text.endswith(":") or bool(re.fullmatch(r"[A-Z]+[-/]?\d[\w/-]*|\d{4,}", code[0]))
        start = cell.start + code.start()
        yield Entry(label.meaning, Fact(code[0], label.quote_start(start), cell.start + code.end(), sure), cell)

    def _dates(self) -> Iterator[Entry[DateReading]]:
        document = self._document
        numbered = {each.cell: each.fact.end for each in _meaning(self.numbers, *_OWN_NUMBERS, Meaning.NUMBER)}
        mail = _MAIL_HEADER.search(document.text, 0, 2_000)
        for cell, dates in document.dates.items():
            is_a_range = len(dates) > 1 and _RANGE.fullmatch(cell.text, dates[0].end, dates[1].start)
            for written, previous_end in zip(dates, [0, *(each.end for each in dates)], strict=False):
                start, end = cell.start + written.start, cell.start + written.end
                label = label_of(document, cell, written.start, previous_end, DATES)
                meaning, sure = (label.meaning if label else None), True
                if cell in numbered and _JOINING_WORD.fullmatch(document.text, numbered[cell], start):
                    meaning = Meaning.ISSUE_DATE
                elif is_a_range or self._is_in_a_column(cell, label):
                    meaning = Meaning.OTHER_DATE
                elif meaning is None:
                    meaning, sure = self._unlabelled(cell, written.start, written.end, label)
                elif mail and meaning is Meaning.DATE and cell.line < _LINES_OF_MAIL_HEADERS:
                    # A receipt may be mailed, or forwarded, days after the purchase.
                    meaning, sure = None, False
                start = label.quote_start(start) if label and label.meaning else start
                yield Entry(meaning, Fact(document.read_date(written), start, end, sure), cell)

    def _is_in_a_column(self, cell: Cell, label: Label | None) -> bool:
        """Whether it is the date of one of a table's rows."""
        if label and label.meaning and label.place != "above":
            return False
        grid, dates = self._document.grid, self._document.dates
        others = [grid.below(cell)] if label and label.meaning else [grid.below(cell), grid.above(cell)]
        return any(each in dates and dates[each][0].start == 0 for each in others if each)

    def _unlabelled(self, cell: Cell, start: int, end: int, label: Label | None) -> tuple[Meaning | None, bool]:
        """A till prints its date beside the time, and a letter after the place or on a line of its own."""
        line = self._document.grid.lines[cell.line]
        has_money = any(each.is_money for other in line.cells[:20] for each in self._document.amounts.get(other, ()))
        if has_money or (label and (label.place == "above" or label.cell.text.endswith(":"))):
            return Meaning.OTHER_DATE, False
        before, after = cell.text[:start][-LABEL_CHARACTERS:], cell.text[end : end + LABEL_CHARACTERS]
        if label and label.place == "before" and not _PLACE.fullmatch(before):
            return (None, False) if _TIME.search(before + after) else (Meaning.OTHER_DATE, False)
        has_time = any(_TIME.search(other.text) for other in line.cells[:20])
        return None, has_time or not (squashed(after) or (label and label.place == "left"))


def _meaning(entries: list[Entry[T]], *meanings: Meaning | None) -> list[Entry[T]]:
    return [entry for entry in entries if entry.meaning in meanings]


def _values(entries: list[Entry[T]], *, sure: bool) -> set[str]:
    return {str(entry.fact.value) for entry in entries if entry.fact.sure or not sure}


def _only(entries: list[Entry[T]]) -> Fact[T] | None:
    """The first of those that are surest. It is in doubt if another of them differs."""
    if not entries:
        return None
    first = max(entries, key=lambda entry: entry.fact.sure).fact
    return replace(first, sure=first.sure and len(_values(entries, sure=True)) == 1)
