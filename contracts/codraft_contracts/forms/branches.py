"""The branches of an `anyOf` or a `oneOf`, and the field by which a person picks one."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple

from codraft_contracts.canonical import canonical
from codraft_contracts.forms.document import Document, Pointer, Schema
from codraft_contracts.forms.shape import Shape, Site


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


def is_among(value: Any, values: list[Any]) -> bool:
    """To JSON, true is not 1."""
    return any(value == each and isinstance(value, bool) == isinstance(each, bool) for each in values)


def shape_at(document: Document, pointer: Pointer) -> Shape:
    return Shape(document, [Site(pointer, sure=True)])


def unions_of(shape: Shape) -> Iterator[list[Pointer]]:
    for pointer in shape.facets:
        yield from shape.unions_at(pointer)


def tagged(document: Document, union: list[Pointer]) -> Tagged | None:
    """Branches that hold no object, such as the null of an optional value, have no say."""
    shapes = {pointer: shape for pointer in union if (shape := shape_at(document, pointer)).properties}
    if len(shapes) < 2:
        return None
    for key in next(iter(shapes.values())).properties:
        branches = [branch for pointer, shape in shapes.items() if (branch := _branch(pointer, shape, key))]
        if len(branches) == len(shapes) and all(_are_apart(*pair) for pair in combinations(branches, 2)):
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


def _are_apart(one: Branch, other: Branch) -> bool:
    if one.excludes and other.excludes:
        return False
    if one.excludes:
        one, other = other, one
    values, others = set(map(canonical, one.values)), set(map(canonical, other.values))
    return values <= others if other.excludes else values.isdisjoint(others)
