"""A submission is complete and valid under the whole schema, and names only what the registry holds."""

from typing import Any

from codraft_contracts import registry as registries
from codraft_contracts.forms import wording
from codraft_contracts.forms.cleaning import clean_object
from codraft_contracts.forms.faults import Faults, clip
from codraft_contracts.forms.form import Form
from codraft_contracts.forms.paths import field_name
from codraft_contracts.forms.reading import UNPORTABLE, portable
from codraft_contracts.forms.tree import Node
from codraft_contracts.forms.typed_values import TypedValues
from codraft_contracts.refusals import Refusal
from codraft_contracts.registry import Entry, Registry
from codraft_contracts.values import Fields, Path
from codraft_contracts.written import Writer


def check_submission(form: Form, values: Fields, registry: Registry, writer: Writer | None = None) -> Fields | Refusal:
    """Without a `writer`, no locale settles a date or a number, and today is that of UTC."""
    faults, typed = Faults(), TypedValues(writer)
    for key, value in values.items():
        if portable({key: value}) is None:
            faults.add([key], UNPORTABLE)
    if not faults:
        values = clean_object(form.root, values, typed)
        _check_names(form.root, values, [], registry, faults)
        for complaint in wording.complaints(form.validator.iter_errors(values)):
            _report(form.root, values, complaint, typed, faults)
    return faults.refusal("invalid_values", "The form was not submitted.") if faults else values


def _report(node: Node, value: Any, complaint: wording.Complaint, typed: TypedValues, faults: Faults) -> None:
    """An error inside a JSON field belongs to that field, which is the control that a page can mark."""
    for depth, step in enumerate(complaint.path):
        child = node.item or node.children.get(str(step))
        if child is None and not node.children:
            faults.add(complaint.path[:depth], _inside(complaint.path[depth:], complaint.message))
            return
        if child is None and complaint.keyword in ("additionalProperties", "unevaluatedProperties"):
            near = wording.nearest_field(node, str(step)) if faults.wants_suggestions else []
            faults.add(complaint.path, wording.UNDECLARED, near)
        if child is None:
            break
        node, value = child, value[int(step)] if isinstance(value, list) else value.get(step)
    if readings := typed.readings_of(node, value):
        faults.add(complaint.path, f"This could be {' or '.join(readings)}. Write the one that you mean.")
    elif node.field.kind == "choice" and value is not None and value not in node.shape.options:
        near = wording.nearest_choice(node, value) if faults.wants_suggestions else []
        faults.add(complaint.path, wording.one_of(node.shape.options), near)
    elif node.field.kind == "json" and isinstance(value, str) and complaint.keyword == "type":
        faults.add(complaint.path, f"{complaint.message} Check its quotes, commas and brackets.")
    else:
        faults.add(complaint.path, complaint.message)


def _inside(path: Path, message: str) -> str:
    return f"{clip(field_name(path), 80)}: {message}" if path else message


def _check_names(node: Node, value: Any, path: Path, registry: Registry, faults: Faults) -> Any:
    """Refuses unknown registry names, and gives a known one its own spelling."""
    if node.policy.reference and isinstance(value, str):
        return _canonical_name(registry, node.policy.reference, value, path, faults)
    if node.item and isinstance(value, list):
        value[:] = [_check_names(node.item, each, [*path, at], registry, faults) for at, each in enumerate(value)]
    elif node.children and isinstance(value, dict):
        for key, inner in value.items():
            if key in node.children:
                value[key] = _check_names(node.children[key], inner, [*path, key], registry, faults)
        for key, child in node.children.items():
            for entry in _entries(node, child.policy.parameters_of, value, registry):
                _check_parameters(entry, value.get(key, {}), [*path, key], faults)
    return value


def _canonical_name(registry: Registry, scope: str, typed: str, path: Path, faults: Faults) -> str:
    if entry := registries.named(registry, scope, typed):
        return entry.name
    if owners := registries.alias_owners(registry, scope, typed):
        faults.add(path, f"That is an alias of {' and '.join(owners)}. Use the name itself.", owners)
    else:
        near = registries.close_names(registry, scope, typed) if faults.wants_suggestions else []
        hint = f" Did you mean {' or '.join(near)}?" if near else ""
        faults.add(path, f"The registry has no {scope.removeprefix('job_')} of that name.{hint}", near)
    return typed


def _entries(parent: Node, keys: tuple[str, ...], values: Fields, registry: Registry) -> list[Entry]:
    scopes = {key: child.policy.reference for key in keys if (child := parent.children.get(key))}
    named = (registries.named(registry, scope, str(values.get(key, ""))) for key, scope in scopes.items() if scope)
    return [entry for entry in named if entry]


def _check_parameters(entry: Entry, parameters: Any, path: Path, faults: Faults) -> None:
    if isinstance(parameters, dict):
        found = wording.complaints(registries.parameter_validator(entry).iter_errors(parameters))
        if text := " ".join(_inside(complaint.path, complaint.message) for complaint in found):
            faults.add(path, clip(f"For {entry.name}, {text}", 1000))
