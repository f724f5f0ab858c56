"""Which fields apply to a submission's other answers. The page decides the same in `app/forms/applying.ts`.

Both are held to the cases in `tests/forms/conditions.json`.
"""

from collections.abc import Iterator
from typing import Any

from codraft_contracts.forms.branches import is_among
from codraft_contracts.forms.manifest import Condition
from codraft_contracts.forms.paths import value_at
from codraft_contracts.forms.reading import is_blank
from codraft_contracts.forms.tree import Node
from codraft_contracts.values import Fields
from codraft_contracts.work import spend

# A field that does not apply counts as empty, which may change others. Conditions that never settle are cut off here.
_ROUNDS = 12

_Path = tuple[str | int, ...]


def without_inapplicable(root: Node, values: Fields) -> Fields:
    conditional = list(_conditional(root, values, ()))
    kept = values
    for _ in range(_ROUNDS if conditional else 0):
        left_out = {path for path, condition in conditional if not _holds(condition, path, kept)}
        before, kept = kept, _without(root, values, (), left_out)
        if kept == before:
            break
    return kept


def _conditional(node: Node, value: Any, path: _Path) -> Iterator[tuple[_Path, Condition]]:
    if node.field.applies_when:
        yield path, node.field.applies_when
    if node.item and isinstance(value, list):
        for position, item in enumerate(value):
            yield from _conditional(node.item, item, (*path, position))
    elif isinstance(value, dict):
        for key in value.keys() & node.children.keys():
            yield from _conditional(node.children[key], value[key], (*path, key))


def _without(node: Node, value: Any, path: _Path, left_out: set[_Path]) -> Any:
    spend(1)
    if node.item and isinstance(value, list):
        return [_without(node.item, item, (*path, position), left_out) for position, item in enumerate(value)]
    if not node.children or not isinstance(value, dict):
        return value
    return {
        key: _without(node.children[key], inner, (*path, key), left_out) if key in node.children else inner
        for key, inner in value.items()
        if (*path, key) not in left_out
    }


def _holds(condition: Condition, path: _Path, values: Fields) -> bool:
    spend(3)
    parts = (_holds(part, path, values) for part in condition.of)
    value = value_at(values, (*path[: condition.depth], *condition.keys))
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    match condition.test:
        case "all":
            return all(parts)
        case "any":
            return any(parts)
        case "not":
            return not any(parts)
        case "filled":
            return not is_blank(value)
        case "among":
            return is_among(value, condition.values)
        case "includes":
            return isinstance(value, list) and any(is_among(item, condition.values) for item in value)
        case "atLeast":
            return is_number and bool(value >= condition.values[0])
        case "atMost":
            return is_number and bool(value <= condition.values[0])
