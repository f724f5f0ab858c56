"""The things that a document lists with their prices: under a table's header, or with none, as a till prints them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import permutations

from codraft_agents.layout.amounts import Amount
from codraft_agents.layout.columns import COLUMNS, Column, is_item_header
from codraft_agents.layout.document import Document
from codraft_agents.layout.grid import Cell, Line
from codraft_agents.layout.totals import Totals, is_close
from codraft_agents.layout.vocabulary import Meaning, plain, squashed

_MOST_NUMBERS = 6
# A description of this length filled its column, and so may go on in the next line.
_WRAPPED_CHARACTERS = 28
_MOST_DESCRIPTION_CHARACTERS = 300
_ENDS_THE_ITEMS = (Meaning.GRAND_TOTAL, Meaning.TOTAL, Meaning.DUE)
_SUM_OF_A_SECTION = re.compile(
    r"(?:sub ?-?)?total\b|(?:zwischen)?summe\b|sous-total|(?:sub)?totaal\b|.* (?:sub)?total:?$"
)
_COUNT_FIRST = re.compile(r"(\d{1,3})(?: ?[x\u00d7*] ?| (?=[^\W\d]))(?:of:? )?", re.I)
_COUNT_AND_PRICE = re.compile(r"(?<![\w.,])\d[\d.,]* ?(?:kg|lb|l|stk|st)? ?[x\u00d7@*] ?\D{0,3}\d", re.I)
_TAX_MARK = re.compile(r"\s*(?:[A-Z*]{1,2}|[12])?\s*")
_GOES_ON = re.compile(r"(?:[,&/+-]|\b(?:and|with|for|of|the|to|in))$")
_HEADING = re.compile(r"[-=*].*|.*:|[^:]{1,25}: .*")


@dataclass
class Item:
    """`cells` are by the rank of their heading. An item that `is_checked` has quantity times price for its amount."""

    start: int
    end: int
    description: str = ""
    numbers: dict[Column, Decimal] = field(default_factory=dict)
    cells: dict[int, Cell] = field(default_factory=dict)
    is_clear: bool = True

    @property
    def is_checked(self) -> bool:
        quantity, price, amount = (self.numbers.get(each) for each in _NUMBERS)
        return quantity is not None and price is not None and amount is not None and is_close(quantity * price, amount)


_NUMBERS = (Column.QUANTITY, Column.UNIT_PRICE, Column.AMOUNT)


@dataclass
class ItemTable:
    """`ranks` has the heading for the description and each of the numbers. A till's items have no `header`."""

    header: Line | None
    ranks: dict[Column, int]
    items: list[Item] = field(default_factory=list)
    is_sure: bool = False


def under_headings(header: Line, line: Line) -> dict[int, Cell] | None:
    """The cells of a line by the rank of their heading. None if the two do not line up."""
    if len(line.cells) == len(header.cells) and (line.block != header.block or not _has_same_columns(header, line)):
        return dict(enumerate(line.cells))
    if line.block != header.block:
        return None
    ranks = {cell.column: cell.rank for cell in header.cells}
    return {ranks[cell.column]: cell for cell in line.cells if cell.column in ranks}


def _has_same_columns(header: Line, line: Line) -> bool:
    return {cell.column for cell in line.cells} <= {cell.column for cell in header.cells}


def item_tables(document: Document, totals: Totals) -> list[ItemTable]:
    """A header that is repeated on the next page continues its table."""
    lines = document.grid.lines
    labelled = {each.cell.line: each.meaning for each in totals.figures if each.meaning}
    headers = [position for position, line in enumerate(lines) if is_item_header(line)]
    tables: dict[str, ItemTable] = {}
    for position, end in zip(headers, [*headers[1:], len(lines)], strict=False):
        header = lines[position]
        table = tables.setdefault(squashed(header.text), ItemTable(header, _ranks(header)))
        table.items += _items(document, lines[position + 1 : end], header, labelled)
    found = [table for table in tables.values() if table.items]
    if not found:
        sums = (line for line, meaning in labelled.items() if meaning in (*_ENDS_THE_ITEMS, Meaning.SUBTOTAL))
        found = [ItemTable(None, {}, list(_items(document, lines[: next(sums, 0)], None, labelled)))]
    for table in found:
        _judge(table, totals)
    if len(found) > 1 and _is_a_sum([item for table in found for item in table.items], totals):
        for table in found:
            table.is_sure = True
        return found
    # A summary and its details list the same things twice.
    return [max(found, key=lambda table: (table.is_sure, len(table.items)))]


def _ranks(header: Line) -> dict[Column, int]:
    meanings = [(COLUMNS.meaning_of(cell.text), cell.rank) for cell in header.cells]
    first, last = dict(reversed(meanings)), dict(meanings)
    amount = last.get(Column.AMOUNT, last.get(Column.NET_AMOUNT, last.get(Column.PRICE)))
    price = first.get(Column.UNIT_PRICE, first.get(Column.PRICE))
    ranks = {
        Column.DESCRIPTION: first.get(Column.DESCRIPTION, first.get(Column.ITEM)),
        Column.QUANTITY: first.get(Column.QUANTITY),
        Column.UNIT_PRICE: None if price == amount else price,
        Column.AMOUNT: amount,
    }
    return {column: rank for column, rank in ranks.items() if rank is not None}


def _judge(table: ItemTable, totals: Totals) -> None:
    """Rows are sure if they add up to a total, if each multiplies out, or if they line up and nothing gainsays them."""
    items = table.items
    if _is_a_sum(items, totals):
        table.is_sure = True
    elif _is_a_sum(items, totals, times_quantity=True) and Column.UNIT_PRICE not in table.ranks:
        # The one column of prices was of unit prices.
        for item in items:
            item.numbers[Column.UNIT_PRICE] = item.numbers.pop(Column.AMOUNT)
        table.is_sure = True
    else:
        has_no_total = not totals.meaning(*_ENDS_THE_ITEMS, Meaning.SUBTOTAL)
        table.is_sure = all(item.is_checked or (has_no_total and item.cells) for item in items)


def _is_a_sum(items: list[Item], totals: Totals, *, times_quantity: bool = False) -> bool:
    if not items or any(Column.AMOUNT not in item.numbers for item in items):
        return False
    together = sum(
        (
            item.numbers[Column.AMOUNT] * (item.numbers.get(Column.QUANTITY, 1) if times_quantity else 1)
            for item in items
        ),
        Decimal(0),
    )
    sums = {each.value for each in totals.meaning(*_ENDS_THE_ITEMS, Meaning.SUBTOTAL, Meaning.PAID, Meaning.TENDER)}
    if total := totals.total:
        added = [each.value for each in totals.meaning(Meaning.TAX, Meaning.ADJUSTMENT)]
        sums |= {total.value - each for each in (*added, sum(added, Decimal(0)))}
    return any(is_close(together, each) for each in sums)


def _items(document: Document, lines: list[Line], header: Line | None, labelled: dict[int, Meaning]) -> Iterator[Item]:
    """A line with no price may go on with the description above, begin the one below, or head a section."""
    ranks = _ranks(header) if header else {}
    read = [(_aligned(document, line, header, ranks) if header else None) or _loose(document, line) for line in lines]
    previous: Item | None = None
    is_after_a_sum = False
    for position, (line, item) in enumerate(zip(lines, read, strict=True)):
        above = lines[position - 1] if position and read[position - 1] is None else None
        if item is None:
            is_the_next_ones = position + 1 < len(read) and (below := read[position + 1]) and not below.description
            is_in_its_block = line.block == lines[position - 1].block
            if not (previous and is_in_its_block and not is_the_next_ones and _continue(previous, line, ranks, header)):
                previous = None
            continue
        meaning = labelled.get(line.cells[0].line)
        if _is_a_sum_line(document, line, item, meaning):
            if meaning in _ENDS_THE_ITEMS and not any(
                each and each.is_checked for each in read[position + 1 : position + 4]
            ):
                return
            previous, is_after_a_sum = None, is_after_a_sum or meaning is not Meaning.CARRIED
            continue
        following = read[position + 1] if position + 1 < len(read) else None
        has_its_name_above = above is not None and above.block == line.block
        is_a_working = not item.description and not has_its_name_above and Column.UNIT_PRICE in item.numbers
        if is_a_working and previous and _is_its_working(previous, item):
            continue
        if is_a_working and following and following.description and _is_its_working(following, item):
            continue
        if not item.description and above:
            item.description, item.start = max((cell.text for cell in above.cells), key=len), above.start
        is_a_full_row = item.is_checked or (header is not None and len(item.cells) >= max(3, len(header.cells) - 1))
        if item.description and (is_a_full_row or not is_after_a_sum):
            previous = item
            yield item


def _is_a_sum_line(document: Document, line: Line, item: Item, meaning: Meaning | None) -> bool:
    """Shipping or a city tax is an item where it has a quantity or a date, as the other items do."""
    if item.is_checked and meaning not in (*_ENDS_THE_ITEMS, Meaning.SUBTOTAL):
        return False
    if meaning in (Meaning.TAX, Meaning.ADJUSTMENT):
        is_a_discount = meaning is Meaning.ADJUSTMENT and item.numbers.get(Column.AMOUNT, 0) < 0
        return not (
            is_a_discount or line.cells[0] in document.dates or (item.cells and Column.QUANTITY in item.numbers)
        )
    return meaning not in (None, Meaning.AMOUNT) or bool(_SUM_OF_A_SECTION.match(plain(item.description[:80])))


def _is_its_working(item: Item, working: Item) -> bool:
    """A till prints "2 @ 3.50" under or over the item that costs 7.00."""
    if working.numbers.get(Column.AMOUNT) != item.numbers.get(Column.AMOUNT):
        return False
    item.numbers, item.start, item.end = working.numbers, min(item.start, working.start), max(item.end, working.end)
    return True


def _continue(item: Item, line: Line, ranks: dict[Column, int], header: Line | None) -> bool:
    """Adds the line to the item's description, if it reads as the rest of it."""
    own = item.cells.get(ranks.get(Column.DESCRIPTION, -1))
    cell = line.in_column(own.column) if own else line.cells[0]
    if (
        header is None
        or cell is None
        or _HEADING.fullmatch(cell.text)
        or len(item.description) > _MOST_DESCRIPTION_CHARACTERS
    ):
        return False
    is_unfinished = cell.text[0].islower() or cell.text[0] == "(" or _GOES_ON.search(item.description)
    was_full = item.end >= line.start - 200 and len(item.description) >= max(_WRAPPED_CHARACTERS, len(cell.text))
    if not is_unfinished and not (was_full and cell.text.isupper() == item.description.isupper()):
        return False
    item.description, item.end = f"{item.description} {cell.text}", cell.end
    return True


def _aligned(document: Document, line: Line, header: Line, ranks: dict[Column, int]) -> Item | None:
    cells = under_headings(header, line)
    if not cells:
        return None
    item = Item(line.start, line.end, cells=cells)
    for column in _NUMBERS:
        cell = cells.get(ranks.get(column, -1))
        if cell and (amount := _only_number(document, cell)):
            item.numbers[column] = amount.value
            item.is_clear &= amount.is_clear or column is not Column.AMOUNT
    priced = Column.AMOUNT if Column.AMOUNT in ranks else Column.UNIT_PRICE
    if priced not in item.numbers:
        is_under_another_heading = line.block == header.block and len(cells) == len(line.cells) > 1
        # A payment, in the column of credits.
        return (
            Item(line.start, line.end)
            if is_under_another_heading
            and line.cells[-1] in document.amounts
            and cells.get(ranks.get(priced, -1)) is None
            else None
        )
    named = cells.get(ranks.get(Column.DESCRIPTION, -1))
    worded = [
        cell
        for cell in line.cells
        if len(squashed(document.without_dates(cell))) > 3 and not _only_number(document, cell)
    ]
    item.description = (
        named.text if named and squashed(named.text) else max((cell.text for cell in worded), key=len, default="")
    )
    if not item.is_checked and not item.numbers.keys() >= set(_NUMBERS):
        _multiply_out(item, [each for cell in line.cells if (each := _only_number(document, cell))][:-1])
    return item


def _only_number(document: Document, cell: Cell) -> Amount | None:
    """It may have a unit or a till's mark after it."""
    amounts = document.amounts.get(cell, [])
    is_alone = len(amounts) == 1 and amounts[0].start <= 1 and len(cell.text) - amounts[0].end <= 12
    return amounts[0] if is_alone else None


def _loose(document: Document, line: Line) -> Item | None:
    """A line that ends with a sum of money, whatever its cells."""
    cells = line.cells[:-1] if len(line.cells) > 1 and _TAX_MARK.fullmatch(line.cells[-1].text) else line.cells
    amounts = [
        (cell, each) for cell in cells[-_MOST_NUMBERS:] for each in document.amounts.get(cell, ())[-_MOST_NUMBERS:]
    ]
    if amounts and not amounts[-1][1].is_money and _TAX_MARK.fullmatch(amounts[-1][0].text[amounts[-1][1].start :]):
        amounts.pop()
    if not amounts:
        return None
    cell, last = amounts[-1]
    if cell is not cells[-1] or not last.is_money or not _TAX_MARK.fullmatch(cell.text, last.end):
        return None
    item = Item(line.start, line.end, numbers={Column.AMOUNT: last.value}, is_clear=last.is_clear)
    used = _multiply_out(item, [each for _, each in amounts[:-1]])
    working = _COUNT_AND_PRICE.search(line.text[:_MOST_DESCRIPTION_CHARACTERS])
    if working and not used and len(amounts) == 2 and not squashed(line.text[: working.start()]):
        count = amounts[0][1].value
        item.numbers = {Column.QUANTITY: count, Column.UNIT_PRICE: last.value, Column.AMOUNT: count * last.value}
        return item
    pieces = []
    for each in cells:
        own = [amount for its_cell, amount in amounts if its_cell is each and (amount.is_money or amount in used)]
        end = min((amount.start for amount in own if amount.start or amount.is_money), default=len(each.text))
        if len(squashed(words := document.without_dates(each)[:end].strip(" @*\u00d7:,"))) > 2:
            pieces.append(words.removesuffix(" x"))
    item.description = max(pieces, key=len, default="")
    count_first = _COUNT_FIRST.match(item.description)
    if count_first and item.numbers.setdefault(Column.QUANTITY, Decimal(count_first[1])) == int(count_first[1]):
        item.description = item.description[count_first.end() :]
    elif len(cells) > 2 and re.fullmatch(r"\d{1,2} ?[x\u00d7]", cells[0].text):
        item.numbers.setdefault(Column.QUANTITY, Decimal(cells[0].text.rstrip(" x\u00d7")))
    return item


def _multiply_out(item: Item, numbers: list[Amount]) -> tuple[Amount, ...]:
    """Finds the quantity and the price among a line's numbers, by their product. Gives those two."""
    amount = item.numbers.get(Column.AMOUNT)
    for quantity, price in permutations(numbers[-_MOST_NUMBERS:], 2):
        is_a_count = not quantity.currency and (price.is_money or not quantity.is_money)
        fits = item.numbers.get(Column.QUANTITY, quantity.value) == quantity.value
        if amount and is_a_count and fits and is_close(quantity.value * price.value, amount):
            item.numbers |= {Column.QUANTITY: quantity.value, Column.UNIT_PRICE: price.value}
            return quantity, price
    return ()
