"""What a person typed, as the form means it. Only an unambiguous reading is taken; the rest is left for validation."""

from typing import Any

from codraft_contracts.forms.empty_rows import EmptyRows
from codraft_contracts.forms.reading import is_blank
from codraft_contracts.forms.shape import Shape
from codraft_contracts.forms.tree import Node
from codraft_contracts.forms.typed_values import TypedValues
from codraft_contracts.values import Fields, Path
from codraft_contracts.work import spend


def clean_object(node: Node, values: Fields, typed: TypedValues | None = None, rows: EmptyRows | None = None) -> Fields:
    """In the form's order, without empty rows and optional fields. Keys that it does not declare stay as they are."""
    return _clean_object(node, values, [], typed or TypedValues(), rows or EmptyRows())


def _clean_object(node: Node, values: Fields, path: Path, typed: TypedValues, rows: EmptyRows) -> Fields:
    spend(3 + len(node.children) // 8)
    cleaned = {}
    for key, child in node.children.items():
        if key not in values and not (child.field.required and child.children):
            continue
        # A missing required object counts as an empty one, so that its own fields are named as missing.
        value = values.get(key)
        if value is None and _needs_object(child):
            value = {}
        value = _clean(child, child.shape, value, [*path, key], typed, rows)
        if not _is_empty(child, value):
            cleaned[key] = value
        elif "null" in child.shape.types and (child.field.required or value is None):
            cleaned[key] = value if value == [] else None
        elif child.field.required and isinstance(value, dict | list):
            cleaned[key] = value
    used = {key: value for key, value in cleaned.items() if _is_used(node.children[key], cleaned)}
    undeclared = {key: value for key, value in values.items() if key not in node.children}
    return used | undeclared


def _is_used(node: Node, siblings: Fields) -> bool:
    spend(len(node.policy.only_when))
    return all(key in siblings and siblings[key] == value for key, value in node.policy.only_when.items())


def _needs_object(node: Node) -> bool:
    return node.field.required and bool(node.children) and "null" not in node.shape.types


def _is_empty(node: Node, value: Any) -> bool:
    """A page fills in defaults, so an incomplete section that holds nothing else was never touched."""
    if node.children and isinstance(value, dict) and not node.field.required and _has_only_defaults(node, value):
        return not value or not node.shape.validator.is_valid(value)
    return is_blank(value) and not (node.field.required and node.shape.offers(value))


def _has_only_defaults(node: Node, value: Any) -> bool:
    if node.children and isinstance(value, dict):
        return all(
            key in node.children and _has_only_defaults(node.children[key], inner) for key, inner in value.items()
        )
    return is_blank(value) or bool(value == node.field.empty)


def _clean(node: Node, shape: Shape, value: Any, path: Path, typed: TypedValues, rows: EmptyRows) -> Any:
    spend(2)
    value = typed.in_own_type(node, shape, value)
    if node.children and isinstance(value, dict):
        return _clean_object(node, value, path, typed, rows)
    if node.item and isinstance(value, list):
        items = [_clean(node.item, node.shape_at(at), each, [*path, at], typed, rows) for at, each in enumerate(value)]
        return items if node.shape.positions else rows.drop(node.item, items, path)
    if not isinstance(value, str) or node.field.kind == "json" or shape.offers(value) or typed.is_secret(node):
        return value
    text = value.replace("\r\n", "\n").strip()
    if node.field.rules.get("format") == "cron":
        return " ".join(text.split())
    return typed.in_own_spelling(node, shape, text)
