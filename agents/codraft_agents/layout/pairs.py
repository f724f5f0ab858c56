"""The values that a file gives under the form's own labels."""

import re
from collections import defaultdict

from codraft_agents.field_names import fields_by_name, plain_name
from codraft_agents.findings import Field, Placed, Reading, Unsettled
from codraft_agents.layout.bill import Bill
from codraft_agents.layout.columns import is_item_header
from codraft_agents.layout.document import Document
from codraft_agents.layout.vocabulary import squashed
from codraft_agents.list_items import items_by_list
from codraft_contracts.written import Ambiguous, Labelled, Value, Writer, find_labelled, read_value

# With this share of its lines under the form's own labels, a file is the form filled in.
_FILLED_FORM_SHARE = 0.75
# On a bill, such a bare label is of the shop's details, or of an item's.
_ANYBODYS = re.compile(
    "name|e?mail(?:address)?|(?:tele)?phone(?:number|no)?|tel|mobile|fax|address|city|country|web(?:site)?|url"
    "|iban|bic|swift|bank(?:name|account)?|account(?:name|number|no|holder)?|sortcode|routingnumber|description|notes?"
)


def blanked(text: str, stretches: list[tuple[int, int]]) -> str:
    """Every other character keeps its place."""
    characters = list(text)
    for start, end in stretches:
        characters[start:end] = re.sub(r"[^\n\f]", " ", text[start:end])
    return "".join(characters)


def item_headers(document: Document) -> list[tuple[int, int]]:
    """The start and end of each header of a table of items, whose "Date" or "Amount" labels no single value."""
    return [(line.start, line.end) for line in document.grid.lines if is_item_header(line)]


def labelled_values(bill: Bill, text: str, fields: list[Field], writer: Writer) -> tuple[Reading, bool]:
    """`text` is the document's, without its tables. Also says whether the document is to be read as a bill."""
    reading = _labelled(text, fields, writer, is_a_bill=False)
    is_mostly_labelled = len(reading.placed) + len(reading.ambiguous) >= _FILLED_FORM_SHARE * len(
        bill.document.grid.lines
    )
    if not bill.is_one or (is_mostly_labelled and not bill.identity.titles):
        return reading, False
    return _labelled(text, fields, writer, is_a_bill=True), True


def _labelled(text: str, fields: list[Field], writer: Writer, *, is_a_bill: bool) -> Reading:
    """Most lines of a file are for no field, so those go unmentioned. A label with two values gives neither."""
    named, items = fields_by_name(fields), items_by_list(fields)
    given: dict[tuple[str | int, ...], dict[str, Labelled]] = defaultdict(dict)
    for pair in find_labelled(text, lambda label: len(named.get(plain_name(label), ())) == 1):
        field = named[plain_name(pair.label)][0]
        if not (is_a_bill and _is_anybodys(pair.label, field)):
            given[tuple(field["path"])].setdefault(pair.value, pair)
    reading = Reading()
    for path, pairs in given.items():
        pair, *others = pairs.values()
        field = named[plain_name(pair.label)][0]
        result = read_value(field | {"items": items.get(path)}, pair.value, writer)
        if others:
            reading.unplaced.append(f"{field['label']}: the file has more than one value for it.")
        elif isinstance(result, Value):
            reading.placed.append(Placed(field, result.value, text[pair.start : pair.end]))
        elif isinstance(result, Ambiguous):
            reading.ambiguous.append(Unsettled(field, pair.value, result.choices))
    return reading


def _is_anybodys(label: str, field: Field) -> bool:
    """Whether a bill's value under this label may be the issuer's, where the field wants the person's own."""
    return bool(_ANYBODYS.fullmatch(squashed(label))) or squashed(label) != squashed(field["label"])
