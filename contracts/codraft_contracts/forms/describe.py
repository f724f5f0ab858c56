"""A form's fields as an agent reads them: flat and short, with no withheld field and no element id."""

from collections.abc import Collection, Iterator
from typing import Any

import msgspec

from codraft_contracts.forms.faults import clip
from codraft_contracts.forms.form import Form
from codraft_contracts.forms.manifest import Choice
from codraft_contracts.forms.presentation import spelled
from codraft_contracts.forms.reading import is_blank
from codraft_contracts.forms.tree import Node
from codraft_contracts.work import expect

# Together these keep one entry well inside one tool result.
_LABEL_CHARACTERS = 200
_DESCRIPTION_CHARACTERS = 800
_VALUE_BYTES = 1_000
_CHOICES_BYTES = 8_000


def describe_fields(form: Form, shared: Collection[str], also: Collection[str] = ()) -> list[dict[str, Any]]:
    """An object gets an entry only if it has a description or is named in `also`. Else its fields' paths say it all."""
    return list(_below(form.root, frozenset(shared), frozenset(also), parent_is_shared=True))


def _below(
    parent: Node, shared: frozenset[str], also: frozenset[str], parent_is_shared: bool
) -> Iterator[dict[str, Any]]:
    for node in parent.members:
        if node.field.disclosure == "never":
            continue
        is_shared = parent_is_shared and (node.unit is None or node.unit in shared)
        if not node.children or node.field.description or node.field.name in also:
            yield _entry(node) | ({} if is_shared else {"shared": False})
        yield from _below(node, shared, also, is_shared)


def _entry(node: Node) -> dict[str, Any]:
    expect(10)
    field = node.field
    entry: dict[str, Any] = {"path": list(node.path), "label": clip(field.label, _LABEL_CHARACTERS), "type": field.kind}
    if field.description:
        entry["description"] = clip(field.description, _DESCRIPTION_CHARACTERS)
    if field.required:
        entry["required"] = True
    if field.choices:
        entry |= describe_choices(field.choices, _CHOICES_BYTES)
    # A container's default or example could spell out a withheld field inside it.
    withholds_nothing = all(inner.field.disclosure != "never" for inner in node.walk())
    details = {"default": field.empty if withholds_nothing else None, **field.rules, "reference": field.reference}
    if withholds_nothing:
        details["examples"] = node.shape.examples
    return entry | {name: each for name, each in details.items() if not is_blank(each) and _size(each) <= _VALUE_BYTES}


def describe_choices(choices: list[Choice], most_bytes: int) -> dict[str, Any]:
    """A refusal suggests the nearest choice, so one that is left out here can still be found."""
    expect(len(choices))
    labelled = any(choice.label != spelled(choice.value) for choice in choices)
    listed, bytes_left = [], most_bytes
    for choice in choices:
        bytes_left -= _size(choice.value) + (_size(choice.label) if labelled else 0)
        if bytes_left < 0:
            break
        listed.append(choice)
    entry: dict[str, Any] = {"choices": [choice.value for choice in listed]}
    if labelled:
        entry["choice_labels"] = [choice.label for choice in listed]
    if len(listed) < len(choices):
        entry["choices_omitted"] = len(choices) - len(listed)
    return entry


def _size(value: Any) -> int:
    size = len(msgspec.json.encode(value))
    expect(size // 256)
    return size + len(", ")
