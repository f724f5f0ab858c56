"""Which of the names in the log stand for the field that an operator asks about.

A release names units of consent, and one unit may cover many fields, such as those in a list's rows. So the question
is put to the session's pinned form. Where the log lacks that form, only the names are compared.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from cachetools import LRUCache, cached

from codraft_broker.audit.logged_forms import nodes_along
from codraft_contracts.forms.form import Form
from codraft_contracts.forms.paths import path_of
from codraft_contracts.forms.tree import Node

_STEP = re.compile(r"(?:\\.|[^.\[\]])+")
_PUNCTUATION = re.compile(r"[\W_]")


class Found(NamedTuple):
    """`holders` are the wanted fields and all that they lie in. `units` are the ticks that cover the wanted fields."""

    holders: frozenset[str]
    units: frozenset[str]


def is_declared(wanted: str, form: Form) -> bool:
    return bool(_find(wanted, form).holders)


def is_covered_by(wanted: str, name: str, form: Form | None) -> bool:
    """For a name in a consent or a release. There a list does not stand for a field that takes a tick of its own."""
    if form and name in form.units:
        return name in _find(wanted, form).units
    return is_held_by(wanted, name, form)


def is_held_by(wanted: str, name: str, form: Form | None) -> bool:
    """For the name of a value, such as `people` or `people.0.name`, which stands for all that is inside it."""
    nodes = nodes_along(form.root, path_of(name)) if form else []
    if form and nodes:
        return nodes[-1].field.name in _find(wanted, form).holders
    return is_field(wanted, name)


# Keyed by the form's hash, so that this cache keeps no compiled form alive.
@cached(LRUCache(4096), key=lambda wanted, form: (wanted, form.manifest.hash))
def _find(wanted: str, form: Form) -> Found:
    asked = _steps(wanted)
    holders: set[str] = set()
    units: set[str] = set()
    waiting = [([node], False) for node in form.root.members]
    while waiting:
        nodes, is_inside = waiting.pop()
        node = nodes[-1]
        is_wanted = is_inside or _names(asked, node)
        if is_wanted:
            holders.update(each.field.name for each in nodes)
            if node.unit:
                units.add(node.unit)
        waiting += [([*nodes, member], is_wanted) for member in node.members]
    return Found(frozenset(holders), frozenset(units))


def _names(asked: list[str], node: Node) -> bool:
    """By the end of its name or by its label. A JSON field declares no keys, so any key below it names it too."""
    steps = _steps(node.field.name)
    if steps[-len(asked) :] == asked or _steps(node.field.label) == asked:
        return True
    endings = (steps[start:] for start in range(len(steps)))
    return node.field.kind == "json" and any(asked[: len(ending)] == ending for ending in endings)


@lru_cache(4096)
def is_field(wanted: str, name: str) -> bool:
    """`address` and `city` both find `address.city`, and `people.0.name` finds the list `people` that holds it."""
    asked, steps = _steps(wanted), _steps(name)
    inside = any(steps[start : start + len(asked)] == asked for start in range(len(steps)))
    return inside or asked[: len(steps)] == steps


def _steps(name: str) -> list[str]:
    """Without letter case, punctuation or list positions, so that `Due date` is `due_date`."""
    steps = [_PUNCTUATION.sub("", step).casefold() for step in _STEP.findall(name)]
    return [step for step in steps if step and not step.isdecimal()] or steps
