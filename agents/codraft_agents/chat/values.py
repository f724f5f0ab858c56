"""Undoes what the answer's schema makes a model do: write JSON or a choice as text, and every member of a row."""

from contextlib import suppress
from typing import Any

import msgspec

from codraft_contracts.forms.reading import in_own_type, is_blank
from codraft_contracts.forms.tree import Node
from codraft_contracts.written.choices import ChoiceIndex


class OwnValues:
    """For one turn. A value that has no reading is left as it is, for the broker to refuse."""

    def __init__(self) -> None:
        self._choices: dict[str, ChoiceIndex] = {}

    def read(self, node: Node, given: Any, held: Any) -> Any:
        """`held` is the field's present value. A blank member of a row is kept only if the row has it so already."""
        if isinstance(given, str) and node.field.lookup is None:
            given = self._from_text(node, given)
        if node.item and isinstance(given, list):
            return self._items(node.item, given, held if isinstance(held, list) else [])
        if node.children and isinstance(given, dict):
            return self._members(node, given, held if isinstance(held, dict) else {})
        return given

    def _items(self, item: Node, given: list[Any], held: list[Any]) -> list[Any]:
        """A new row with nothing in it is left out."""
        held_at = dict(enumerate(held))
        items = [self.read(item, each, held_at.get(position)) for position, each in enumerate(given)]
        return [each for position, each in enumerate(items) if each != {} or position in held_at]

    def _members(self, node: Node, given: dict[str, Any], held: dict[str, Any]) -> dict[str, Any]:
        members = {}
        for key, member in given.items():
            value = self.read(node.children[key], member, held.get(key)) if key in node.children else member
            if not is_blank(value):
                members[key] = value
            elif key in held and is_blank(held[key]):
                members[key] = held[key]
        return members

    def _from_text(self, node: Node, text: str) -> Any:
        if node.field.kind == "choice":
            return self._choice(node, text)
        if node.field.kind in ("json", "list", "object") and text.lstrip().startswith(("{", "[")):
            with suppress(msgspec.DecodeError, RecursionError):
                return msgspec.json.decode(text)
        return text if node.field.kind == "text" else in_own_type(node.shape, text)

    def _choice(self, node: Node, text: str) -> Any:
        """By its value or its label, among all the form's choices. The model may have been shown only some."""
        name, choices = node.field.name, node.field.choices
        if name not in self._choices:
            self._choices[name] = ChoiceIndex([each.value for each in choices], [each.label for each in choices])
        positions = self._choices[name].positions(text)
        return choices[positions[0]].value if len(positions) == 1 else text
