"""The tree of a form's fields. It is finite and within the limits, and no field is more open than its parent."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import msgspec

from codraft_contracts import limits
from codraft_contracts.forms import presentation
from codraft_contracts.forms.conditions import Conditions, Steps
from codraft_contracts.forms.disclosure import OPEN, Openness, openness, openness_within, said_by_form, strictest
from codraft_contracts.forms.document import TOO_DEEP, TOO_MUCH_WORK, Pointer, place
from codraft_contracts.forms.errors import FormError
from codraft_contracts.forms.manifest import Condition, Disclosure, Field, Kind
from codraft_contracts.forms.paths import EVERY_ITEM, field_name
from codraft_contracts.forms.policy import Policy, policy_of
from codraft_contracts.forms.reading import is_blank
from codraft_contracts.forms.sensitive_names import NEWEST, Edition
from codraft_contracts.forms.shape import Shape
from codraft_contracts.work import OverBudget, spend

# How many levels of a recursive definition become fields, with JSON below. The first that fits the limits is used.
_UNROLLINGS = (3, 2, 1)
WITHHELD_SINCE = "A later version of the form withholds it."
# About what a field takes in memory beside its words and choices, with its validator.
_FIELD_BYTES = 4 * limits.KIB


@dataclass(frozen=True, slots=True)
class Node:
    """A field, with what the server needs beside the manifest. `unit` is the consent that covers it, if one does."""

    field: Field
    path: tuple[str, ...]
    unit: str | None
    shape: Shape
    policy: Policy
    children: dict[str, "Node"]
    item: "Node | None"

    @property
    def is_item(self) -> bool:
        """A property that is itself called `*` has the same key, but an escaped name."""
        return self.field.key == EVERY_ITEM and not self.field.name.endswith(field_name([EVERY_ITEM]))

    @property
    def members(self) -> list["Node"]:
        """The nodes directly below: a list's item, or an object's fields."""
        return [self.item] if self.item else list(self.children.values())

    def shape_at(self, position: int) -> Shape:
        """The shape of one item of this list. In a tuple, each position has its own."""
        positions = self.shape.positions
        return positions[position] if position < len(positions) else self.shape.item

    def walk(self) -> Iterator["Node"]:
        """Everything below this node, in the form's order."""
        for node in self.members:
            yield node
            yield from node.walk()


@dataclass(frozen=True, slots=True)
class _Parent:
    path: tuple[str, ...] = ()
    name: str = ""
    openness: Openness = OPEN
    unit: str | None = None
    definitions: tuple[frozenset[Pointer], ...] = ()
    steps: Steps = ()
    # Whether some subschema on the way here holds only in a branch. If none does, no field has a condition.
    has_branches: bool = False
    applies_when: Condition | None = None


class _TooLarge(FormError):
    pass


def build_tree(
    shape: Shape,
    form_id: str,
    edition: Edition = NEWEST,
    at_least: Mapping[str, Disclosure] = {},
    most_bytes: float = math.inf,
) -> Node:
    """No field is more open than `at_least` has it, by name."""
    if presentation.kind_of(shape) != "object":
        raise FormError("a form is an object with at least one field under `properties`", "#")
    for unrolling in _UNROLLINGS[:-1]:
        try:
            return _Builder(form_id, edition, unrolling, at_least, most_bytes).root(shape)
        except _TooLarge:
            continue
    return _Builder(form_id, edition, _UNROLLINGS[-1], at_least, most_bytes).root(shape)


def size_of(field: Field) -> int:
    """An estimate of the memory that a field takes, without the fields inside it."""
    spelled_out: list[Any] = [field.name, field.label, field.description, field.choices, field.rules, field.empty]
    spelled_out += filter(None, [field.ui_id, field.applies_when, field.branch_values, field.only_when])
    return _FIELD_BYTES + len(msgspec.json.encode(spelled_out))


class _Builder:
    def __init__(
        self, form_id: str, edition: Edition, unrolling: int, at_least: Mapping[str, Disclosure], most_bytes: float
    ) -> None:
        self._edition = edition
        self._at_least = at_least
        self._form_id = form_id
        self._unrolling = unrolling
        self._fields = 0
        self._bytes_left = most_bytes
        self._ui_ids: set[str] = set()
        self._chosen_ui_ids: set[str] = set()

    def root(self, shape: Shape) -> Node:
        self._chosen_ui_ids = {str(each.get("uiId")) for each in shape.document.policies if isinstance(each, dict)}
        self._conditions = Conditions(shape)
        own, definitions = said_by_form(shape) or OPEN, (_definition(shape),)
        here = _Parent(openness=own, definitions=definitions, has_branches=not all(shape.facets.values()))
        return self._node(shape, here, "object", key="", label="", required=True)

    def _field(self, shape: Shape, parent: _Parent, key: str | None, label: str, required: bool = False) -> Node:
        """A key of None is the item of a list."""
        try:
            return self._counted_field(shape, parent, key, label, required)
        except OverBudget:
            raise FormError(TOO_MUCH_WORK, place(shape.first_pointer)) from None

    def _counted_field(self, shape: Shape, parent: _Parent, key: str | None, label: str, required: bool) -> Node:
        definition = _definition(shape)
        kind = presentation.kind_of(shape)
        if definition and parent.definitions.count(definition) >= self._unrolling:
            kind = "json"
        step, escaped = (EVERY_ITEM, EVERY_ITEM) if key is None else (key, field_name([key]))
        name = f"{parent.name}.{escaped}" if parent.path else escaped
        by_itself = self._openness(key or "", shape, kind, parent)
        own = strictest([parent.openness, by_itself, *self._floors(name, kind)])
        if parent.unit and parent.openness.because == WITHHELD_SINCE and by_itself.disclosure == "opt_in":
            # This field had a tick of its own, which the tick that its list has needed since must not stand for.
            own = Openness("never", WITHHELD_SINCE)
        unit = _unit_of_consent(name, kind, own, parent)
        steps = (*parent.steps, key)
        may_depend = parent.has_branches and key is not None and not required
        here = _Parent(
            path=(*parent.path, step),
            name=name,
            openness=own,
            unit=unit,
            definitions=(*parent.definitions, definition),
            steps=steps,
            has_branches=parent.has_branches or not all(shape.facets.values()),
            applies_when=self._conditions.applies_when(steps) if may_depend else parent.applies_when,
        )
        self._count(shape, here, kind)
        node = self._node(shape, here, kind, step, label, required)
        if here.applies_when == parent.applies_when:
            return node
        self._take_bytes(len(msgspec.json.encode(here.applies_when)), shape)
        return _with(node, applies_when=here.applies_when)

    def _openness(self, key: str, shape: Shape, kind: Kind, parent: _Parent) -> Openness:
        """A list of secrets is itself secret: there is nothing else in it to share."""
        found = [openness(key, shape, self._edition)]
        seen = {_definition(shape)}
        while kind == "list":
            shape = shape.item
            definition = _definition(shape)
            is_recursive = definition in seen or parent.definitions.count(definition) >= self._unrolling
            kind = "json" if definition and is_recursive else presentation.kind_of(shape)
            seen.add(definition)
            found.append(openness("", shape, self._edition))
        return strictest([*found, openness_within(shape, self._edition)] if kind == "json" else found)

    def _floors(self, name: str, kind: Kind) -> list[Openness]:
        """JSON is shared whole, so whatever is withheld inside it counts too."""
        spend(len(self._at_least) // 8 if kind == "json" else 0)
        inside = [other for other in self._at_least if other.startswith(f"{name}.")] if kind == "json" else []
        return [Openness(self._at_least[each], WITHHELD_SINCE) for each in (name, *inside) if each in self._at_least]

    def _node(self, shape: Shape, here: _Parent, kind: Kind, key: str, label: str, required: bool) -> Node:
        policy = policy_of(shape)
        if policy.unique and (EVERY_ITEM in here.path or kind in ("object", "list")):
            raise FormError("`unique` is for a single value that is not inside a list", _place_of(shape))
        ui_id = self._ui_id(policy, here.path) if here.path else ""
        item = self._field(shape.item, here, None, label) if kind == "list" else None
        children = {
            key: self._field(child, here, key, presentation.label_of(key, child), key in shape.required)
            for key, child in (shape.properties.items() if kind == "object" else ())
        }
        for box in self._conditions.needing_an_answer(shape) & children.keys():
            if children[box].field.kind == "boolean" and children[box].shape.validator.is_valid(False):
                children[box] = _with(children[box], unticked_is_no=True)
        for tag, values in self._conditions.branch_values(shape).items():
            if tag in children and children[tag].field.kind == "text" and children[tag].field.disclosure != "never":
                children[tag] = _with(children[tag], branch_values=values)
        defaults = _defaults(children.values())
        is_optional_section = not required and here.steps[-1] is not None
        field = Field(
            name=here.name,
            key=key,
            label=label,
            description=presentation.note(shape, "description"),
            kind=kind,
            required=required,
            disclosure=here.openness.disclosure,
            withheld_because=here.openness.because,
            ui_id=ui_id,
            empty=_empty(shape, kind),
            choices=presentation.choices_of(shape) if kind == "choice" else [],
            rules=presentation.rules_of(shape),
            children=[child.field for child in children.values()],
            item=item.field if item else None,
            reference=policy.reference,
            options_on_page=policy.options == "page",
            lookup=policy.lookup,
            only_when=policy.only_when or None,
            starts_empty=is_optional_section and bool(defaults) and not shape.validator.is_valid(defaults),
        )
        self._take_bytes(size_of(field), shape)
        return Node(field, here.path, here.unit, shape, policy, children, item)

    def _take_bytes(self, size: int, shape: Shape) -> None:
        spend(size // 64)
        self._bytes_left -= size
        if self._bytes_left < 0:
            limit = limits.COMPILED_DEFINITION_BYTES // limits.KIB**2
            raise _TooLarge(f"the form's fields are over the limit of {limit} MiB when spelled out", _place_of(shape))

    def _count(self, shape: Shape, here: _Parent, kind: Kind) -> None:
        if kind not in ("object", "list"):
            self._fields += 1
        if self._fields > limits.FORM_FIELDS:
            raise _TooLarge(f"the form is over the limit of {limits.FORM_FIELDS:,} fields", _place_of(shape))
        if len(here.path) > limits.FORM_LEVELS:
            raise _TooLarge(TOO_DEEP, _place_of(shape))

    def _ui_id(self, policy: Policy, path: tuple[str, ...]) -> str:
        """A `uiId` in a definition that is used twice belongs to its first use."""
        wanted = policy.ui_id or "-".join(_safe(step) for step in (self._form_id, *path))
        ui_id, copy = wanted, 1
        while ui_id in self._ui_ids or (ui_id != policy.ui_id and ui_id in self._chosen_ui_ids):
            spend(1 + len(wanted) // 64)
            copy += 1
            ui_id = f"{wanted}-{copy}"
        self._ui_ids.add(ui_id)
        return ui_id


def _with(node: Node, **changes: Any) -> Node:
    return replace(node, field=msgspec.structs.replace(node.field, **changes))


def _defaults(nodes: Iterable[Node]) -> dict[str, Any]:
    """What a page shows in these fields before anyone has touched them."""
    shown = {
        node.field.key: _defaults(node.children.values()) if node.field.empty is None else node.field.empty
        for node in nodes
        if not node.field.starts_empty
    }
    spend(len(shown))
    return {key: value for key, value in shown.items() if not is_blank(value)}


def _unit_of_consent(name: str, kind: Kind, own: Openness, parent: _Parent) -> str | None:
    if own.disclosure == "never":
        return None
    if parent.unit is None:
        return None if kind == "object" else name
    # Inside a list, only a field that is less open than its parent takes a tick of its own.
    return parent.unit if own.disclosure == parent.openness.disclosure else name


def _safe(step: str) -> str:
    return "item" if step == EVERY_ITEM else re.sub(r"[^\w-]", "_", step)


def _definition(shape: Shape) -> frozenset[Pointer]:
    """What gives a container its inside. A field whose ancestor has the same is recursive."""
    inside = ("properties", "items", "prefixItems")
    return frozenset(pointer for pointer in shape.facets if any(key in shape.document.at(pointer) for key in inside))


def _place_of(shape: Shape) -> str:
    return place(next(iter(shape.facets), ()))


def _empty(shape: Shape, kind: Kind) -> Any:
    if (default := presentation.default_of(shape)) is not None:
        return default
    if kind == "list":
        return []
    return "" if kind == "text" else None
