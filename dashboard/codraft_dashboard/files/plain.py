"""Plain text, and tables saved as text: CSV with any of the usual separators."""

import csv
import io
import re
from itertools import groupby, islice

from codraft_contracts import limits
from codraft_contracts.file_text import PAGE_BREAK
from codraft_dashboard.files.document import Document
from codraft_dashboard.files.layout import Word, lay_out
from codraft_dashboard.files.rows import Row, clean, page_of

# Of two that fit equally well, the first is taken: a table with semicolons may have a decimal comma in every row.
_SEPARATORS = "\t;|,"
_END = "\uffff"
_SAMPLE_ROWS = 200
_MOST_TITLE_ROWS = 20
# Excel's way to name the separator, on a line of its own.
_DECLARED = re.compile(r'\A"?sep=(.)"?[ \t,;]*\n', re.IGNORECASE)
# Words with single spaces between them, or two after the end of a sentence.
_PHRASE = re.compile(r"\S+(?:(?: |(?<=[a-z][.!?])  (?=[A-Z]))\S+)*")
# How a program keeps Excel from dropping leading zeros: ="02134".
_TEXT_FORMULA = re.compile(r'\A="([^"]*)"\Z')
_FOUR_WORDS = re.compile(r"\S+ \S+ \S+ \S")

csv.field_size_limit(limits.FILE_BYTES)


def read(text: str, document: Document) -> None:
    document.expect_text(len(text) - sum(map(text.count, ' \r\n\f\0"' + _SEPARATORS)))
    pages = text.rstrip().split(PAGE_BREAK)
    for number, page in enumerate(pages, 1):
        document.begin_page(number, len(pages))
        document.add_page(page_of(_rows(re.sub("\r\n?", "\n", page))))


def rows_of_prose(text: str) -> list[Row]:
    """Only tabs, and columns that are lined up with spaces, make cells."""
    rows: list[Row] = []
    for has_text, paragraph in groupby(text.splitlines(), key=lambda line: bool(line.strip())):
        if has_text:
            rows += [*_paragraph(list(paragraph)), []]
    return rows


def _paragraph(lines: list[str]) -> list[Row]:
    if any("\t" in line.strip() for line in lines):
        return [re.split("\t+", line.strip()) for line in lines]
    words: list[Word] = [
        (found.start(), found.end(), 2 * number, 2 * number + 2, phrase)
        for number, line in enumerate(lines)
        for found in _PHRASE.finditer(re.sub(r"\s", " ", line))
        if (phrase := clean(found[0]))
    ]
    return lay_out(words) if len(words) > len(lines) else [[line] for line in lines]


def _rows(text: str) -> list[Row]:
    if declared := _DECLARED.match(text):
        return _table(text[declared.end() :], declared[1])
    fits = {separator: _rows_that_fit(text, separator) for separator in _SEPARATORS if separator in text}
    likely = [separator for separator, fit in fits.items() if fit and fit >= 0.7 * max(fits.values())]
    if not likely:
        return rows_of_prose(text)
    # A separator that the header lacks is a character in some cells, such as the pipes in a column of tags.
    first_line = text.partition("\n")[0]
    in_header = [separator for separator in likely if re.search(rf"\S{re.escape(separator)}\S", first_line)]
    return _table(text, (in_header or likely)[0])


def _split(text: str, separator: str, most_rows: int | None = None) -> list[Row]:
    reader = csv.reader(io.StringIO(f"{text}\n{_END}"), delimiter=separator, skipinitialspace=True)
    rows = list(islice(reader, most_rows))
    if rows[-1] == [_END]:
        return rows[:-1]
    if rows[-1] and rows[-1][-1].endswith(_END):
        # A quote that is never closed has swallowed the lines after it, so these quotes are only text.
        return [line.split(separator) for line in text.split("\n")[:most_rows]]
    return rows


def _rows_that_fit(text: str, separator: str) -> int:
    """How many of the first rows make a table with this separator. 0 if the text is no such table."""
    sample = text[: 64 * limits.KIB]
    rows = [row for row in _split(sample, separator, _SAMPLE_ROWS) if any(map(str.strip, row))]
    most = widest = 0
    for start, header in enumerate(rows[: _MOST_TITLE_ROWS + 1]):
        # Above the header there may be a title, and narrower rows such as an account's number.
        if len(header) > max(1, widest):
            widest = len(header)
            table = _without_footer(rows[start:])
            # Some programs leave out the empty cells at the end of a row.
            fit = sum(1 < len(row) <= widest for row in table)
            is_table = fit >= max(2, 0.6 * len(table))
            if is_table and not (separator in ",;" and _is_punctuation(sample, separator, table)):
                most = max(most, fit)
    return most


def _without_footer(table: list[Row]) -> list[Row]:
    """Leaves out the lines of text beneath a table whose header is unmistakable."""
    if len(table[0]) < 3 or not _has_header(table):
        return table
    end = max(place for place, row in enumerate(table) if len(row) > 1) + 1
    return table[:end] if len(table) - end <= _MOST_TITLE_ROWS else table


def _is_punctuation(text: str, separator: str, table: list[Row]) -> bool:
    """Whether the commas or semicolons are those of sentences, addresses and numbers."""
    unquoted = re.sub('"[^"]*"', "x", text)
    in_numbers = r"(?<=\d),(?=\d)|" if separator == "," and not _has_header(table) else ""
    bare = re.sub(rf"{in_numbers}{separator}(?=\s)", "", unquoted).count(separator)
    if bare >= max(2, len(table) / 2):
        return False
    # With a space after each separator, only a header over rows as long as it tells a table from sentences.
    is_even = all(len(row) == len(table[0]) and not row[-1].endswith((".", "!", "?")) for row in table)
    has_numbers = any(cell.strip()[-1:].isdigit() for row in table for cell in row)
    return not (is_even and has_numbers and _has_header(table))


def _has_header(table: list[Row]) -> bool:
    return all(cell.strip()[:1] not in "0123456789" and not _FOUR_WORDS.search(cell) for cell in table[0])


def _table(text: str, separator: str) -> list[Row]:
    rows = _split(text, separator)
    if '="' in text:
        rows = [[_TEXT_FORMULA.sub(r"\1", cell) for cell in row] for row in rows]
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows[: _MOST_TITLE_ROWS + 1]]
    header = next((place for place, count in enumerate(filled) if count > 1), 0)
    # Rows of a label and a value, such as an account's number, may come before a wider header.
    wider = next((place for place, count in enumerate(filled) if count > 2), header)
    if len(rows[header]) == 2 and _has_header(rows[wider:]):
        header = wider
    # What is above the header is a block of its own.
    return [*rows[:header], [], *rows[header:]]
