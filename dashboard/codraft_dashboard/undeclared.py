"""A proposal is stored unchecked. Of the keys for which its form would refuse it, it keeps only a few KiB.

Past that, the first such key stays with no value and the rest go. So accepting the proposal still fails on that key.
A form that tolerates keys which it does not declare keeps them all, as its records do.
"""

from typing import Any

import msgspec

from codraft_contracts import limits
from codraft_contracts.forms.form import Form
from codraft_contracts.forms.shape import Shape
from codraft_contracts.forms.tree import Node
from codraft_contracts.values import Fields

KEY_CHARACTERS = 200


def without_undeclared_bulk(form: Form, values: Fields) -> Fields:
    if len(msgspec.json.encode(values)) <= limits.PROPOSAL_UNDECLARED_BYTES:
        return values
    return _Trimming().of_object(form.root, values)


class _Trimming:
    def __init__(self) -> None:
        self._room_bytes = limits.PROPOSAL_UNDECLARED_BYTES

    def of_object(self, node: Node, values: Fields) -> Fields:
        kept: Fields = {}
        is_closed = _refuses_other_keys(node.shape)
        for key, value in values.items():
            if key in node.children:
                kept[key] = self._of_value(node.children[key], value)
            elif key in node.shape.properties or not is_closed:
                kept[key] = value
            elif self._room_bytes >= 0:
                self._room_bytes -= len(msgspec.json.encode({key: value}))
                kept |= {key: value} if self._room_bytes >= 0 else {key[:KEY_CHARACTERS]: None}
        return kept

    def _of_value(self, node: Node, value: Any) -> Any:
        if node.children and isinstance(value, dict):
            return self.of_object(node, value)
        if node.item and node.item.members and isinstance(value, list) and not node.shape.positions:
            return [self._of_value(node.item, each) for each in value]
        return value


def _refuses_other_keys(shape: Shape) -> bool:
    """In every branch of the schema."""
    schemas = (shape.document.in_force(pointer) for pointer, is_sure in shape.facets.items() if is_sure)
    return any(schema.get("additionalProperties") is False and "patternProperties" not in schema for schema in schemas)
