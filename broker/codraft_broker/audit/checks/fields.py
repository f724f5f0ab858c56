"""Which ticks some values need, by the form that the log pinned and the rules of the format that stored them."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from codraft_broker.audit.logged_forms import LoggedForms, nodes_along
from codraft_contracts.forms import json_text
from codraft_contracts.forms.credentials import is_credential, is_english_credential, keys_in
from codraft_contracts.forms.faults import clip
from codraft_contracts.forms.form import Form
from codraft_contracts.forms.paths import path_of
from codraft_contracts.forms.tree import Node
from codraft_contracts.values import Fields

NO_DEFINITION = "rests on a form whose definition is not in the log, or cannot be read"


class Breach(Exception):
    """What is wrong with some values, as the end of a sentence. It names a field, and never a value."""


class FieldRules(NamedTuple):
    form: Form
    format: int

    def ticks_for(self, fields: Fields, shared: Collection[str], *, launched: bool) -> frozenset[str]:
        """The ticks that these values rest on. Raises `Breach`. Unless `launched`, nobody has ticked anything."""
        ticks = set()
        waiting = _members(self.form.root, fields)
        while waiting:
            node, value = waiting.pop()
            field = node.field
            if field.disclosure == "never":
                raise Breach(f"holds {field.name!r}, which is never shared")
            if node.unit:
                if node.unit not in shared or (field.disclosure == "opt_in" and not launched):
                    raise Breach(f"holds {field.name!r}, which the person did not tick")
                ticks.add(node.unit)
            if field.kind == "json":
                self._check_json(field.name, value)
            elif value and isinstance(value, dict | list):
                waiting += _members(node, value)
        return frozenset(ticks)

    def may_tell_of(self, name: str, shared: Collection[str]) -> bool:
        """Whether an error on this field, such as `people.0.ssn`, may be passed on."""
        return all(
            node.field.disclosure != "never" and (node.unit is None or node.unit in shared)
            for node in nodes_along(self.form.root, path_of(name))
        )

    def ticks_for_page(self, names: Iterable[str], shared: Collection[str]) -> frozenset[str]:
        """The ticks that these names in a page's state rest on. Raises `Breach`."""
        ticks = set()
        for name in names:
            path = self.form.nodes[name].path if name in self.form.nodes else path_of(name)
            nodes = nodes_along(self.form.root, path)
            if len(nodes) < len(path):
                raise Breach(f"holds the page's state of {clip(name, 80)!r}, which the form does not declare")
            # A section has no tick of its own, so its state rests on those of all its fields.
            for node in nodes if nodes[-1].unit else [*nodes, *nodes[-1].walk()]:
                if node.field.disclosure == "never":
                    raise Breach(f"holds the page's state of {node.field.name!r}, which is never shared")
                if node.unit and node.unit not in shared:
                    raise Breach(f"holds the page's state of {node.field.name!r}, which the person did not tick")
                if node.unit:
                    ticks.add(node.unit)
        return frozenset(ticks)

    def check_shareable(self, names: Iterable[str]) -> None:
        """Raises `Breach`."""
        for name in names:
            node = self.form.nodes.get(name)
            if node and node.field.disclosure == "never":
                raise Breach(f"is a consent to {name!r}, which is never shared")

    def _check_json(self, name: str, value: Any) -> None:
        if isinstance(value, str):
            with suppress(ValueError):
                value = json_text.parse(value)
        # Format 1 knew only the English words for a credential.
        if any(map(is_english_credential if self.format == 1 else is_credential, keys_in(value))):
            raise Breach(f"holds a key in {name!r} that looks like a credential")


def field_rules(forms: LoggedForms, form_hash: str, format: int) -> FieldRules:
    """Raises `Breach`."""
    if (form := forms.get(form_hash)) is None:
        raise Breach(NO_DEFINITION)
    return FieldRules(form, format)


def _members(node: Node, value: dict[str, Any] | list[Any]) -> list[tuple[Node, Any]]:
    if isinstance(value, list):
        if node.item is None:
            raise Breach(f"holds a list in {node.field.name!r}, where the form declares none")
        return [(node.item, inner) for inner in value]
    if undeclared := value.keys() - node.children.keys():
        name = f"{node.field.name}.{min(undeclared)}".removeprefix(".")
        raise Breach(f"holds {clip(name, 80)!r}, which the form does not declare")
    return [(node.children[key], inner) for key, inner in value.items()]
