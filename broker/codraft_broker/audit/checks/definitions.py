"""What a definition from a page may say, and how the next may differ. It restates the broker's rules on purpose."""

from collections.abc import Collection
from typing import get_args

from codraft_broker.audit.checks.fields import NO_DEFINITION
from codraft_contracts.events import DefinitionChanged
from codraft_contracts.forms.form import Form
from codraft_contracts.forms.manifest import Disclosure
from codraft_contracts.forms.tree import Node

_CONTAINERS = ("object", "list", "json")


def check_page_form(form: Form | None) -> str | None:
    if form is None:
        return NO_DEFINITION
    if form.manifest.submit_policy != "user_only":
        return "takes a definition from a page that lets an agent submit"
    return "takes a definition from a page that names a reference scope" if form.scopes else None


def check_definition(earlier: Form, later: Form, shared: Collection[str], event: DefinitionChanged) -> str | None:
    """`shared` is the live consent until this event."""
    if later.manifest.id != earlier.manifest.id:
        return "is the definition of another form"
    for name, before in earlier.nodes.items():
        after = later.nodes.get(name)
        if after is None:
            return f"is a definition that drops {name!r}"
        if before.field.kind != after.field.kind and (
            before.field.kind in _CONTAINERS or after.field.kind in _CONTAINERS
        ):
            return f"is a definition that changes the shape of {name!r}"
        if _strictness(after) < _strictness(before):
            return f"is a definition that makes {name!r} more open"
        if _strictness(after) > _strictness(before) and name in shared and name not in event.withdrawn:
            return f"makes {name!r} less open, and leaves it in the live consent"
        if before.unit not in (None, name) and after.unit in (None, name) and event.split.get(name) != before.unit:
            return f"takes {name!r} out of the tick of {before.unit!r}, and does not say so"
    for name, node in later.nodes.items():
        is_new_value = name not in earlier.nodes and not node.members
        if is_new_value and node.unit in shared and node.unit not in event.withdrawn:
            return f"puts the new field {name!r} under a tick that was given without it"
    return None


def ticks_after(earlier: Form, later: Form) -> dict[str, set[str]]:
    """For each earlier tick, the names that stand for its fields now. A `never` field stands for itself."""
    ticks: dict[str, set[str]] = {}
    for name, before in earlier.nodes.items():
        if before.unit:
            ticks.setdefault(before.unit, set()).add(later.nodes[name].unit or name)
    return ticks


def _strictness(node: Node) -> int:
    return get_args(Disclosure).index(node.field.disclosure)
