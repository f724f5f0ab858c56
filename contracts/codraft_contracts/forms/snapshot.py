"""A snapshot holds only what the person agreed to share. A value may be half-typed, but holds no undeclared field."""

from collections.abc import Collection, Iterator
from typing import Any

from codraft_contracts import limits
from codraft_contracts.canonical import sha256
from codraft_contracts.forms import json_text
from codraft_contracts.forms.credentials import credential_key
from codraft_contracts.forms.faults import Faults, clip
from codraft_contracts.forms.form import Form
from codraft_contracts.forms.paths import name_of
from codraft_contracts.forms.reading import UNPORTABLE, is_blank, portable
from codraft_contracts.forms.sentences import UNDECLARED
from codraft_contracts.forms.tree import Node
from codraft_contracts.refusals import Refusal, too_large
from codraft_contracts.values import Fields, Path
from codraft_contracts.work import expect, weigh

_NEVER = "This field is never shared."
_REFUSED = "Nothing was shared."


def consent(form: Form, ticked: list[str | Path] | None, fields: Fields) -> tuple[str, ...] | Refusal:
    """The consented units, in the form's order. Ticking an object ticks the fields in it that are as open as it is."""
    if ticked is None:
        present = set(units_in(form, fields))
        return tuple(name for name, unit in form.units.items() if unit.field.disclosure != "opt_in" or name in present)
    faults = Faults()
    chosen: set[str | None] = set()
    seen: set[str] = set()
    expect(weigh(ticked) // 16)
    for entry in ticked:
        node = form.nodes.get(entry) if isinstance(entry, str) else _at(form.root, entry)
        if faults.is_full or (node and node.field.name in seen):
            continue
        if node:
            seen.add(node.field.name)
        if node is None or node.field.disclosure == "never":
            faults.add(name_of(entry), _NEVER if node else UNDECLARED)
        elif node.unit is None:
            chosen.update(inner.unit for inner in node.walk() if inner.field.disclosure == node.field.disclosure)
        elif node.unit == node.field.name:
            chosen.add(node.unit)
        else:
            faults.add(name_of(entry), f"This is shared only as a part of {node.unit}.", [node.unit])
    if faults:
        return faults.refusal("invalid_snapshot", _REFUSED)
    return tuple(name for name in form.units if name in chosen)


def check_snapshot(form: Form, fields: Fields, hash: str, shared: Collection[str]) -> Refusal | None:
    expect(weigh(fields) // 16)
    encoded = portable(fields)
    if encoded is not None and len(encoded) > limits.SNAPSHOT_BYTES:
        return too_large("The snapshot", limits.SNAPSHOT_BYTES)
    faults = Faults()
    if encoded is None:
        for key, value in fields.items():
            if portable({key: value}) is None:
                faults.add([key], UNPORTABLE)
    else:
        consented = frozenset(shared)
        for path, node, value in _members(form.root, fields, ()):
            if fault := _fault(node, value, consented):
                faults.add(path, fault)
            if faults.is_full:
                break
    if faults or encoded is None:
        return faults.refusal("invalid_snapshot", _REFUSED)
    if sha256(encoded) != hash.lower():
        return Refusal("invalid_snapshot", "The hash is not the SHA-256 of the RFC 8785 form of the fields.")
    return None


def units_in(form: Form, fields: Fields) -> list[str]:
    present = {node.unit for _, node, _ in _members(form.root, fields, ()) if node}
    return [name for name in form.units if name in present]


def _at(root: Node, path: Path) -> Node | None:
    node: Node | None = root if path else None
    for step in path:
        if node is not None:
            node = node.item if node.item and step == "*" else node.children.get(str(step))
    return node


def _members(
    node: Node, value: Any, path: tuple[str | int, ...]
) -> Iterator[tuple[tuple[str | int, ...], Node | None, Any]]:
    """Each value below this one, with its field if it has one."""
    members: list[tuple[str | int, Node | None, Any]] = []
    if node.children and isinstance(value, dict):
        members = [(key, node.children.get(key), inner) for key, inner in value.items()]
    elif node.item and isinstance(value, list):
        members = [(position, node.item, inner) for position, inner in enumerate(value)]
    expect(2 * len(members))
    for step, child, inner in members:
        yield (*path, step), child, inner
        if child and child.field.disclosure != "never" and isinstance(inner, dict | list):
            yield from _members(child, inner, (*path, step))


def _fault(node: Node | None, value: Any, shared: Collection[str]) -> str | None:
    if node is None:
        return UNDECLARED
    if node.field.disclosure == "never":
        return _NEVER
    if node.unit is not None and node.unit not in shared:
        return "This field was not ticked at Launch."
    if node.field.kind == "json":
        return _json_fault(node, value)
    return None if _hides_nothing(node, value) else "This value is not of the field's shape."


def _hides_nothing(node: Node, value: Any) -> bool:
    if node.children:
        return isinstance(value, dict) or value is None or value == ""
    if node.item:
        # A list of plain values may still be the one line that is being typed.
        plain = node.item.field.kind not in ("object", "list", "json")
        return isinstance(value, list) or is_blank(value) or (plain and isinstance(value, str))
    return not isinstance(value, dict | list) or not value


def _json_fault(node: Node, value: Any) -> str | None:
    if isinstance(value, str) and value.strip():
        expect(len(value) // 4)
        try:
            value = json_text.parse(value)
        except ValueError:
            takes_text = not node.shape.types or "string" in node.shape.types
            if not takes_text or value.lstrip().startswith(("{", "[")):
                return "This is not valid JSON yet, so it cannot be checked for credentials."
    key = credential_key(value)
    return None if key is None else f'The key "{clip(key, 80)}" looks like a credential.'
