"""Which of a page's look-up scopes an agent may search, and which fields take their values from them.

A Launch names the scopes. One that a field names also goes by that field's tick.
"""

from collections.abc import Collection
from typing import Any

from codraft_broker.session.state import Launch
from codraft_contracts.forms.form import Form
from codraft_contracts.forms.tree import Node


def fields_by_scope(form: Form, scopes: Collection[str]) -> dict[str, list[Node]]:
    """A field names a scope with `lookup`. Without that, it names the one that has its own name or key."""
    found: dict[str, list[Node]] = {}
    for node in form.nodes.values() if scopes else ():
        field = node.field
        if field.kind == "object" or (node.item and node.item.children):
            continue
        for scope in {field.lookup} if field.lookup else {field.name, field.key}:
            if scope in scopes:
                found.setdefault(scope, []).append(node)
    return found


def allowed_scopes(form: Form, launch: Launch, shared: Collection[str]) -> list[str]:
    naming = fields_by_scope(form, launch.started.lookups)
    return [
        scope
        for scope in launch.started.lookups
        if scope not in naming or any(node.unit in shared for node in naming[scope])
    ]


def shared_now(launch: Launch) -> set[str]:
    """By the person's latest snapshot, which may be later than the turn that the agent is on."""
    latest_turn = next(reversed(launch.turns.values()))
    return set(launch.started.shared).difference(latest_turn.unticked)


def with_lookups(fields: list[dict[str, Any]], form: Form, scopes: Collection[str]) -> list[dict[str, Any]]:
    """A context's fields, with `lookup` on each that takes its value from one of these scopes."""
    added = {
        node.path: {"lookup": scope, "lookup_takes": "label" if _holds_words(node) else "value"}
        for scope, nodes in fields_by_scope(form, scopes).items()
        for node in nodes
    }
    return [field | added.get(tuple(field["path"]), {}) for field in fields]


def _holds_words(node: Node) -> bool:
    """A field whose options are on the page holds the chosen option's words."""
    return node.field.options_on_page or (node.item is not None and node.item.field.options_on_page)
