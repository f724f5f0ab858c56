"""A `unique` field holds a value that none of the person's other records on that form has, letter case aside."""

from collections.abc import Iterable, Mapping
from typing import Any

import msgspec

from codraft_contracts.forms.faults import Faults
from codraft_contracts.forms.form import Form
from codraft_contracts.forms.tree import Node
from codraft_contracts.unicode_forms import normalized
from codraft_contracts.values import Fields
from codraft_contracts.work import expect

# By field name, the values that are in use, as `_key` spells them.
Taken = Mapping[str, set[bytes]]

IN_USE = "You have used this already. Choose another."


def taken_values(form: Form, others: Iterable[Fields], own: Fields | None = None) -> Taken:
    """A record may keep its `own` values, even those that it shared with another before the field became unique."""
    records = list(others)
    return {
        node.field.name: {key for values in records if (key := _key(node, values)) and key != _key(node, own)}
        for node in form.unique_fields
    }


def report_duplicates(form: Form, values: Fields, taken: Taken, faults: Faults) -> None:
    for name, keys in taken.items():
        if _key(form.nodes[name], values) in keys:
            faults.add(name, IN_USE)


def _key(node: Node, values: Fields | None) -> bytes | None:
    expect(5)
    value: Any = values
    for step in node.path:
        value = value.get(step) if isinstance(value, dict) else None
    if isinstance(value, str):
        expect(len(value) // 32)
        value = normalized("NFC", value).casefold()
    return None if value in (None, "") else msgspec.json.encode(value, order="sorted")
