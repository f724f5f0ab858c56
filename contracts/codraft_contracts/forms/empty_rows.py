"""A row that holds nothing is dropped. An error still names each other row by the position in which it was sent."""

from collections.abc import Sequence
from typing import Any

from codraft_contracts.forms.reading import is_blank
from codraft_contracts.forms.tree import Node
from codraft_contracts.values import Path


class EmptyRows:
    """Drops the empty rows in one cleaning of a submission, and remembers where the others stood."""

    def __init__(self) -> None:
        self._kept_positions: dict[tuple[str, ...], list[int]] = {}

    def drop(self, item: Node, rows: list[Any], path: Sequence[str | int]) -> list[Any]:
        """`path` is that of the list, before any row was dropped."""
        kept = [position for position, row in enumerate(rows) if not _is_empty_row(item, row)]
        if len(kept) < len(rows):
            self._kept_positions[tuple(map(str, path))] = kept
        return [rows[position] for position in kept]

    def path_before(self, path: Path) -> Path:
        """Where the value that is now at `path` stood."""
        before: Path = []
        for step in path:
            kept = self._kept_positions.get(tuple(map(str, before)))
            before.append(kept[int(step)] if kept else step)
        return before


def _is_empty_row(item: Node, row: Any) -> bool:
    if item.children and isinstance(row, dict):
        return _holds_nothing(item, row)
    # In a list that takes it, null or empty JSON is a value.
    return row == "" or (is_blank(row) and not item.shape.validator.is_valid(row))


def _holds_nothing(node: Node, value: Any) -> bool:
    if node.children and isinstance(value, dict):
        return all(key in node.children and _holds_nothing(node.children[key], inner) for key, inner in value.items())
    return is_blank(value)
