"""A session's definition may gain fields, and change its words and rules. It never widens what a Launch consented to.

A field that becomes less open is withheld from that moment, from snapshots that were taken earlier too.
"""

from collections.abc import Collection
from typing import Any, get_args

from codraft_contracts.forms.faults import Faults
from codraft_contracts.forms.form import Form
from codraft_contracts.forms.manifest import Disclosure
from codraft_contracts.forms.tree import Node
from codraft_contracts.refusals import Refusal
from codraft_contracts.work import expect

_REFUSED = "The definition was not changed."
_STRUCTURES = {"object": "a section", "list": "a list", "json": "a JSON value"}


def check_change(earlier: Form, later: Form, shared: Collection[str]) -> Refusal | None:
    """`shared` is the consent of the running Launch, if there is one."""
    if later.manifest.version != earlier.manifest.version:
        return Refusal("invalid_request", f"{_REFUSED} Another `version` of a form takes a new session.")
    faults = Faults()
    expect(5 * len(later.nodes))
    for name, before in earlier.nodes.items():
        after = later.nodes.get(name)
        if after is None:
            faults.add(name, "An earlier field must stay. A snapshot's `page` can say that it is `absent`.")
        elif _structure(after) != _structure(before):
            faults.add(name, f"This was {_structure(before)}, and cannot become {_structure(after)}.")
        elif _strictness(after) < _strictness(before):
            faults.add(name, f"This was `{before.field.disclosure}`, and cannot become more open.")
    for node in _new_values(earlier, later):
        if node.unit in shared and node.field.disclosure == "on_launch":
            faults.add(node.field.name, f"{node.unit} is shared already, so a new field in its rows must be `opt_in`.")
    return faults.refusal("invalid_request", _REFUSED) if faults else None


def withdrawn_units(earlier: Form, later: Form, shared: Collection[str]) -> tuple[str, ...]:
    """The ticks that no longer stand: the field has become less open, or the tick would cover more than it did.

    The second is a list that is `opt_in` itself, where a new field cannot have a tick of its own.
    """
    grown = {node.unit for node in _new_values(earlier, later)}
    return tuple(
        name
        for name in shared
        if name in grown or name not in later.units or _strictness(later.nodes[name]) > _strictness(earlier.nodes[name])
    )


def split_fields(earlier: Form, later: Form) -> dict[str, str]:
    """Each field in a list that has now been given a tick of its own, or none, with the tick that covered it so far."""
    split = {}
    for name, before in earlier.nodes.items():
        if before.unit not in (None, name) and later.nodes[name].unit in (None, name):
            split[name] = str(before.unit)
    return split


def shared_part(node: Node, value: Any, shared: Collection[str]) -> Any:
    """A value that was checked under an earlier definition, without the fields that are not shared now."""
    if node.item and isinstance(value, list):
        return [shared_part(node.item, inner, shared) for inner in value]
    if node.children and isinstance(value, dict):
        members = ((key, node.children[key], inner) for key, inner in value.items())
        return {key: shared_part(child, inner, shared) for key, child, inner in members if _is_shared(child, shared)}
    return value


def _is_shared(node: Node, shared: Collection[str]) -> bool:
    return node.field.disclosure != "never" and (node.unit is None or node.unit in shared)


def _new_values(earlier: Form, later: Form) -> list[Node]:
    return [node for name, node in later.nodes.items() if name not in earlier.nodes and not node.members]


def _structure(node: Node) -> str:
    return _STRUCTURES.get(node.field.kind, "a single value")


def _strictness(node: Node) -> int:
    return get_args(Disclosure).index(node.field.disclosure)
