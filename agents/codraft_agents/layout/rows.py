"""A list's rows from a document's tables. Columns go to a row's fields by their headings, and else by their types."""

import dataclasses
import re
from dataclasses import dataclass
from typing import Any

from codraft_agents.findings import Field
from codraft_agents.layout.amounts import as_number
from codraft_agents.layout.columns import COLUMNS, NAMING, Column, could_be_a_header
from codraft_agents.layout.document import Document
from codraft_agents.layout.grid import Cell, Fact, Line
from codraft_agents.layout.items import Item, ItemTable, item_tables, under_headings
from codraft_agents.layout.totals import Totals
from codraft_agents.layout.vocabulary import AMOUNTS, Meaning, plain
from codraft_contracts.forms.presentation import in_words
from codraft_contracts.written import Value, Writer, read_value

# More than any turn proposes. Those past it are only counted.
MOST_ROWS_READ = 400
_FEWEST_COLUMNS = 2

Row = Fact[dict[str, Any]]


@dataclass
class Rows:
    """The rows for one list. `stretches` are the start and end of each line that they were read from."""

    field: Field
    rows: list[Row] = dataclasses.field(default_factory=list)
    stretches: list[tuple[int, int]] = dataclasses.field(default_factory=list)
    columns_used: int = 0
    left_out: int = 0


def lists_of_rows(fields: list[Field]) -> list[tuple[Field, dict[str, Field]]]:
    """Each list with the plain fields of its rows, by key. Lists inside rows are left out."""
    found = []
    for each in fields:
        if each["type"] == "list" and "*" not in each["path"]:
            inner = (one for one in fields if one["path"][:-1] == [*each["path"], "*"] and "lookup" not in one)
            if keys := {one["path"][-1]: one for one in inner if one["type"] not in ("list", "object", "json")}:
                found.append((each, keys))
    return found


def rows_in(document: Document, totals: Totals, fields: list[Field], writer: Writer, *, is_a_bill: bool) -> list[Rows]:
    """A table goes to the one list that takes most of its columns. Only a bill lists items without a header."""
    lists = lists_of_rows(fields)
    tables = [each for each in item_tables(document, totals) if each.header or is_a_bill] if lists else []
    cells = _Cells(document, writer)
    candidates = []
    for each, keys in lists:
        priced = _priced_rows(cells, each, keys, tables)
        candidates.append(priced if priced.rows else _plain_rows(cells, each, keys))
    chosen: list[Rows] = []
    for rows in sorted(candidates, key=lambda rows: -rows.columns_used):
        if rows.rows and all(set(rows.stretches).isdisjoint(other.stretches) for other in chosen):
            chosen.append(rows)
    return chosen


@dataclass(frozen=True)
class _Cells:
    document: Document
    writer: Writer

    def value(self, cell: Cell, wanted: Field) -> tuple[Any, bool]:
        """The cell as the field's type, or None, and whether that is sure."""
        dates, amounts = self.document.dates.get(cell, ()), self.document.amounts.get(cell, ())
        if wanted.get("format") == "date" and len(dates) == 1:
            reading = self.document.read_date(dates[0])
            return (reading.days[0].isoformat(), reading.sure) if len(reading.days) == 1 else (None, True)
        if wanted["type"] == "number" and len(amounts) == 1:
            return as_number(amounts[0].value), amounts[0].is_clear
        result = read_value(wanted, cell.text, self.writer)
        return (result.value if isinstance(result, Value) else None), True


def _priced_rows(cells: _Cells, listed: Field, keys: dict[str, Field], tables: list[ItemTable]) -> Rows:
    result, wants = Rows(listed), _wanted_columns(keys)
    for table in tables:
        named = _named_ranks(table.header, keys) if table.header else {}
        roles = {rank: column for column, rank in table.ranks.items()}
        # A heading that is a field's own label decides, unless it is the very column that the items have worked out.
        by_rank = {key: rank for key, rank in named.items() if rank not in roles or key not in wants}
        by_role = {key: column for key, column in wants.items() if key not in by_rank}
        used = len(by_rank) + sum(column in table.ranks or not table.header for column in by_role.values())
        if used < _FEWEST_COLUMNS or not (set(by_role.values()) - {Column.DESCRIPTION} or len(by_rank) > 1):
            continue
        result.columns_used = max(result.columns_used, used)
        result.stretches += [(table.header.start, table.header.end)] if table.header else []
        for item in table.items:
            result.stretches.append((item.start, item.end))
            if len(result.rows) == MOST_ROWS_READ:
                result.left_out += 1
            elif item.numbers:
                values, sure = _values(cells, keys, {key: item.cells.get(rank) for key, rank in by_rank.items()})
                values |= {
                    key: v
                    for key, column in by_role.items()
                    if (v := _part(cells, item, column, keys[key])) is not None
                }
                ordered = {key: values[key] for key in keys if key in values}
                result.rows.append(Fact(ordered, item.start, item.end, sure and item.is_clear and table.is_sure))
    return result


def _part(cells: _Cells, item: Item, column: Column, wanted: Field) -> Any:
    if column is Column.DESCRIPTION:
        return item.description[: wanted.get("maxLength")]
    if column not in item.numbers:
        return None
    number = as_number(item.numbers[column])
    if wanted["type"] == "number":
        return number
    result = read_value(wanted, str(item.numbers[column]), Writer(cells.writer.today, "en"))
    return result.value if isinstance(result, Value) else None


def _wanted_columns(keys: dict[str, Field]) -> dict[str, Column]:
    """Which field takes the description, and which each number."""
    meanings = {key: _meaning(key, each) for key, each in keys.items()}
    texts = [key for key, each in keys.items() if each["type"] == "text" and "format" not in each]
    numbers = [key for key, each in keys.items() if each["type"] == "number" and meanings[key] is None]

    def first(*columns: Column) -> str | None:
        return next((key for column in columns for key, meaning in meanings.items() if meaning is column), None)

    named = next((key for column in NAMING for key in texts if meanings[key] is column), None)
    amount, price, quantity = first(Column.AMOUNT, Column.NET_AMOUNT), first(Column.UNIT_PRICE), first(Column.QUANTITY)
    if amount or quantity:
        price = price or first(Column.PRICE)
    else:
        amount = first(Column.PRICE)
    is_the_only_number = (
        len(numbers) == 1
        and not (amount or price)
        and re.search(r"[$€£]|cost|price|amount|paid|fee", keys[numbers[0]]["label"], re.I)
    )
    wanted = {
        Column.DESCRIPTION: named or (texts[0] if len(texts) == 1 and meanings[texts[0]] is None else None),
        Column.QUANTITY: quantity,
        Column.UNIT_PRICE: price,
        Column.AMOUNT: numbers[0] if is_the_only_number else amount,
    }
    return {key: column for column, key in wanted.items() if key}


def _meaning(key: str, wanted: Field) -> Column | None:
    return COLUMNS.meaning_of(wanted["label"]) or COLUMNS.meaning_of(key)


def _named_ranks(header: Line, keys: dict[str, Field]) -> dict[str, int]:
    """A heading is a field's by its very words, else by their meaning, else by sharing all the words of one of them."""
    ranks: dict[str, int] = {}
    for is_match in (_has_its_name, _has_its_meaning, _has_its_words):
        for key, wanted in keys.items():
            fitting = [
                cell.rank
                for cell in header.cells
                if cell.rank not in ranks.values() and is_match(cell.text, key, wanted)
            ]
            if key not in ranks and len(fitting) == 1:
                ranks[key] = fitting[0]
    return ranks


def _has_its_name(heading: str, key: str, wanted: Field) -> bool:
    return bool(words := _words(heading)) and "".join(words) in ("".join(_words(wanted["label"])), "".join(_words(key)))


def _has_its_meaning(heading: str, key: str, wanted: Field) -> bool:
    meaning = (
        Column.DATE if wanted.get("format") == "date" and len(_words(wanted["label"])) < 2 else _meaning(key, wanted)
    )
    return meaning is not None and COLUMNS.meaning_of(heading) is meaning


def _has_its_words(heading: str, key: str, wanted: Field) -> bool:
    said, own = set(_words(heading)), set(_words(wanted["label"]))
    return bool(said and own) and (said <= own or own <= said)


def _words(label: str) -> list[str]:
    return re.findall(r"[^\W_]+", plain(in_words(label[:100])))


def _values(cells: _Cells, keys: dict[str, Field], given: dict[str, Cell | None]) -> tuple[dict[str, Any], bool]:
    """A cell that its field cannot take is left out, and makes the row a suggestion."""
    read = {key: cells.value(cell, keys[key]) for key, cell in given.items() if cell}
    values = {key: value for key, (value, _) in read.items() if value is not None}
    return values, all(sure and value is not None for value, sure in read.values())


def _plain_rows(cells: _Cells, listed: Field, keys: dict[str, Field]) -> Rows:
    """Of a table of anything. It ends with its block, unless the next page goes on with as many columns."""
    result = Rows(listed)
    header: Line | None = None
    ranks: dict[str, int] = {}
    previous: Line | None = None
    initials = {word[:3] for key, each in keys.items() for word in (*_words(key), *_words(each["label"]))}
    for line in cells.document.grid.lines:
        if header and previous and line.block != previous.block and len(line.cells) != len(header.cells):
            header = header if line.page != previous.page and len(line.cells) == 1 else None
            if header:
                continue
        previous = line
        is_repeated = header is not None and line.text == header.text
        if is_repeated or (header is None and _may_name(line, initials)):
            named = _named_ranks(line, keys)
            if len(named) >= _FEWEST_COLUMNS:
                header, ranks = line, named
                result.columns_used = max(result.columns_used, len(named))
                result.stretches.append((line.start, line.end))
        elif header and (under := under_headings(header, line)) and len(under) > 1 and not _is_a_sum(line):
            result.stretches.append((line.start, line.end))
            if len(result.rows) == MOST_ROWS_READ:
                result.left_out += 1
                continue
            values, sure = _values(cells, keys, {key: under.get(rank) for key, rank in ranks.items()})
            result.rows += [Fact(values, line.start, line.end, sure)] if values else []
    return result


def _is_a_sum(line: Line) -> bool:
    return AMOUNTS.meaning_of(line.cells[0].text) in (Meaning.GRAND_TOTAL, Meaning.TOTAL, Meaning.SUBTOTAL)


def _may_name(line: Line, initials: set[str]) -> bool:
    """A quick look, which spares most lines the full comparison."""
    return could_be_a_header(line) and any(word[:3] in initials for word in re.findall(r"\w+", plain(line.text[:400])))
