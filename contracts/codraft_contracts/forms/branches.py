"""The branches of an `anyOf` or a `oneOf`, and the field by which a person picks one."""

from collections.abc import Iterator
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from codraft_contracts.canonical import canonical
from codraft_contracts.forms.document import Pointer, Schema
from codraft_contracts.forms.rules import Rules
from codraft_contracts.forms.shape import Shape, Site
from codraft_contracts.work import spend, weigh


class Branch(NamedTuple):
    """With `excludes`, the branch is for every value of the tag but `values`."""

    pointer: Pointer
    values: list[Any]
    excludes: bool
    requires_tag: bool


class Tagged(NamedTuple):
    """A union in which the value of one field, the tag, decides the branch: a pet's `kind`, an address's `country`."""

    key: str
    branches: list[Branch]
    size: int

    @property
    def keyword(self) -> str:
        return str(self.branches[0].pointer[-2])

    def position_for(self, values: dict[str, Any]) -> int | None:
        """That of the branch which the tag picks among all those of the union."""
        if self.key not in values:
            return None
        picked = (each for each in self.branches if is_among(values[self.key], each.values) != each.excludes)
        return next((int(branch.pointer[-1]) for branch in picked), None)


# For each document, by the pointer of a union's first branch.
_TAGGED: WeakKeyDictionary[Rules, dict[Pointer, Tagged | None]] = WeakKeyDictionary()


def is_among(value: Any, values: list[Any]) -> bool:
    """To JSON, true is not 1."""
    spend(1 + len(values) // 8)
    return any(value == each and isinstance(value, bool) == isinstance(each, bool) for each in values)


def shape_at(rules: Rules, pointer: Pointer) -> Shape:
    return Shape(rules.document, [Site(pointer, sure=True)], rules)


def unions_of(shape: Shape) -> Iterator[list[Pointer]]:
    for pointer in shape.facets:
        yield from shape.unions_at(pointer)


def tagged(rules: Rules, union: list[Pointer]) -> Tagged | None:
    """Branches that hold no object, such as the null of an optional value, have no say."""
    known = _TAGGED.setdefault(rules, {})
    if union[0] not in known:
        known[union[0]] = _find_tag(rules, union)
    return known[union[0]]


def _find_tag(rules: Rules, union: list[Pointer]) -> Tagged | None:
    shapes = {pointer: shape for pointer in union if (shape := shape_at(rules, pointer)).properties}
    if len(shapes) < 2:
        return None
    for key in next(iter(shapes.values())).properties:
        spend(len(shapes))
        branches = [branch for pointer, shape in shapes.items() if (branch := _branch(pointer, shape, key))]
        if len(branches) == len(shapes) and _are_apart(branches):
            return Tagged(key, branches, len(union))
    return None


def _branch(pointer: Pointer, shape: Shape, key: str) -> Branch | None:
    if key not in shape.properties:
        return None
    tag, is_required = shape.properties[key], key in shape.required
    if tag.options:
        return Branch(pointer, tag.options, False, is_required)
    excluded = [value for schema in tag.sure_schemas() for value in _listed(schema.get("not"))]
    return Branch(pointer, excluded, True, is_required) if excluded else None


def _listed(schema: Schema | bool | None) -> list[Any]:
    if not isinstance(schema, dict):
        return []
    return [schema["const"]] if "const" in schema else list(schema.get("enum", ()))


def _are_apart(branches: list[Branch]) -> bool:
    """Whether no value of the tag fits two of them."""
    spend(sum(weigh(branch.values) for branch in branches))
    named = [value for branch in branches if not branch.excludes for value in set(map(canonical, branch.values))]
    excluded = [set(map(canonical, branch.values)) for branch in branches if branch.excludes]
    return len(set(named)) == len(named) and len(excluded) < 2 and all(each.issuperset(named) for each in excluded)
