"""When a field applies, worked out from `if`, dependencies and tagged unions, in terms that a page can evaluate.

A field applies while some subschema in force declares or requires it, and none in force forbids it. Where a condition
cannot be put in these terms, the field always applies: showing too much loses nothing.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import msgspec

from codraft_contracts.forms.branches import Branch, shape_at, tagged, unions_of
from codraft_contracts.forms.document import REFERENCES, Document, Pointer, Schema
from codraft_contracts.forms.manifest import Condition
from codraft_contracts.forms.mentions import DEPENDENCY_KEYWORDS, Mentions
from codraft_contracts.forms.reading import is_blank
from codraft_contracts.forms.shape import Shape
from codraft_contracts.work import spend

ALWAYS = Condition(test="all")
NEVER = Condition(test="any")

# Nested `allOf`s can double a condition at each level.
_CONDITION_BYTES = 20_000
_UNREADABLE_KEYWORDS = frozenset({
    "additionalItems", "additionalProperties", "dependencies", "dependentRequired", "dependentSchemas", "format", "if",
    "items", "maxContains", "maxItems", "maxLength", "maxProperties", "minContains", "multipleOf", "oneOf", "pattern",
    "patternProperties", "prefixItems", "propertyNames", "unevaluatedItems", "unevaluatedProperties", "uniqueItems",
})  # fmt: skip

# None among the steps is the item of a list.
Steps = tuple[str | None, ...]


class _Unreadable(Exception):
    pass


class Conditions:
    """Of one form."""

    def __init__(self, root: Shape) -> None:
        self._root = root
        self._document = root.document
        self._mentions = Mentions(root)

    def applies_when(self, steps: Steps) -> Condition | None:
        try:
            wanted = _Search(self._root, self._mentions, steps, _wants).within((), 0)
        except _Unreadable:
            wanted = ALWAYS
        try:
            forbidden = _Search(self._root, self._mentions, steps, _forbids).within((), 0)
        except _Unreadable:
            forbidden = NEVER
        condition = _all([wanted, _not(forbidden)])
        # A field that hid by its own value could never be corrected.
        is_circular = any((*steps[: each.depth], *each.keys)[: len(steps)] == steps for each in _tests_in(condition))
        return None if condition in (ALWAYS, NEVER) or is_circular else condition

    def needing_an_answer(self, parent: Shape) -> set[str]:
        """The keys that a condition reads or requires. To leave a box among them unticked is to say no."""
        keys = {union.key for branches in unions_of(parent) if (union := tagged(parent.rules, branches))}
        for pointer in parent.facets:
            schema = self._document.in_force(pointer)
            if "if" in schema:
                keys.update(shape_at(self._root.rules, (*pointer, "if")).properties)
            if pointer and pointer[-1] in ("then", "else"):
                branch = shape_at(self._root.rules, pointer)
                needs_a_yes = {key for key, shape in branch.properties.items() if not shape.validator.is_valid(False)}
                keys.update(branch.required - needs_a_yes)
        return keys

    def branch_values(self, parent: Shape) -> dict[str, list[str]]:
        """The texts that a union's tag or an `if` looks for, by key."""
        found: dict[str, list[Any]] = {}
        for branches in unions_of(parent):
            if union := tagged(parent.rules, branches):
                found.setdefault(union.key, []).extend(value for branch in union.branches for value in branch.values)
        for pointer in parent.facets:
            if "if" in self._document.in_force(pointer):
                for key, shape in shape_at(self._root.rules, (*pointer, "if")).properties.items():
                    found.setdefault(key, []).extend(shape.options)
        spend(sum(map(len, found.values())))
        return {
            key: list(dict.fromkeys(value for value in values if isinstance(value, str) and not is_blank(value)))
            for key, values in found.items()
        }


class _Search:
    """Finds the condition under which the schema says one thing, `says`, of the field at `steps`."""

    def __init__(self, root: Shape, mentions: Mentions, steps: Steps, says: Callable[[Schema, str], bool]) -> None:
        self._root, self._document, self._mentions = root, root.document, mentions
        self._steps, self._says = steps, says
        self._known: dict[tuple[Pointer, int], Condition] = {}

    def within(self, pointer: Pointer, depth: int) -> Condition:
        """`pointer` is a subschema of the value that the first `depth` steps lead to."""
        if (pointer, depth) not in self._known:
            self._known[pointer, depth] = _bounded(_any(self._ways(pointer, depth)))
        return self._known[pointer, depth]

    def _ways(self, pointer: Pointer, depth: int) -> Iterator[Condition]:
        schema, step = self._document.in_force(pointer), self._steps[depth]
        if step is not None and depth == len(self._steps) - 1:
            yield ALWAYS if self._says(schema, step) else NEVER
        else:
            yield from (self.within((*pointer, *inner), depth + 1) for inner in _leading_to(schema, step))
        yield from (self.within(conjunct, depth) for conjunct in self._mentions.conjuncts_naming(pointer, step))
        yield from (self._in_union(union, depth) for union in self._root.unions_at(pointer))
        if "if" in schema:
            yield self._in_if(pointer, depth)
        for keyword in DEPENDENCY_KEYWORDS:
            if isinstance(schema.get(keyword), dict):
                yield from (self._in_dependency((*pointer, keyword), key, depth) for key in schema[keyword])

    def _in_dependency(self, dependencies: Pointer, key: str, depth: int) -> Condition:
        dependent, rest = self._document.at(dependencies)[key], self._steps[depth:]
        filled = Condition(test="filled", depth=depth, keys=[key])
        if not isinstance(dependent, list):
            return _all([filled, self.within((*dependencies, key), depth)])
        return filled if len(rest) == 1 and self._says({"required": dependent}, str(rest[0])) else NEVER

    def _in_if(self, pointer: Pointer, depth: int) -> Condition:
        schema = self._document.in_force(pointer)
        then, otherwise = (
            self.within((*pointer, each), depth) if each in schema else NEVER for each in ("then", "else")
        )
        if then == otherwise:
            return then
        holds = _read(self._document, (*pointer, "if"), depth, [])
        return _any([_all([holds, then]), _all([_not(holds), otherwise])])

    def _in_union(self, union: list[Pointer], depth: int) -> Condition:
        found = {branch: self.within(branch, depth) for branch in union}
        if all(condition == NEVER for condition in found.values()):
            return NEVER
        if (tags := tagged(self._root.rules, union)) is None:
            # Nothing tells which branch the person means, so each may want a field and none can forbid one.
            return _any(found.values()) if self._says is _wants else NEVER
        if all(found[branch.pointer] == ALWAYS for branch in tags.branches):
            return ALWAYS
        is_open = self._says is _wants
        return _any(_all([_picked(tags.key, each, depth, is_open), found[each.pointer]]) for each in tags.branches)


def _leading_to(schema: Schema, step: str | None) -> list[Pointer]:
    """The subschemas of one property, or of a list's items."""
    if step is not None:
        return [("properties", step)] if step in schema.get("properties", ()) else []
    found: list[Pointer] = []
    for keyword in ("items", "prefixItems", "additionalItems", "unevaluatedItems"):
        if isinstance(inner := schema.get(keyword), list):
            found += [(keyword, position) for position in range(len(inner))]
        elif inner:
            found.append((keyword,))
    return found


def _wants(schema: Schema, key: str) -> bool:
    spend(len(schema.get("required", ())) // 64)
    is_declared = key in schema.get("properties", ()) and not _forbids(schema, key)
    return is_declared or key in schema.get("required", ())


def _forbids(schema: Schema, key: str) -> bool:
    return schema.get("properties", {}).get(key) in (False, {"not": {}}) or schema.get("not") == {"required": [key]}


def _picked(tag: str, branch: Branch, depth: int, is_open_until_tagged: bool) -> Condition:
    """A branch that does not require the tag is still possible while the tag is empty."""
    filled = Condition(test="filled", depth=depth, keys=[tag])
    among = Condition(test="among", depth=depth, keys=[tag], values=branch.values)
    picked = _all([filled, _not(among)]) if branch.excludes else among
    return _any([_not(filled), picked]) if is_open_until_tagged and not branch.requires_tag else picked


def _read(document: Document, pointer: Pointer, depth: int, keys: list[str], levels_left: int = 8) -> Condition:
    """The subschema of an `if`, as a condition on the value at `keys`, given that the value is filled."""
    if schema := document.in_force(pointer):
        document.check(pointer)
    if not levels_left or not _UNREADABLE_KEYWORDS.isdisjoint(schema) or schema.get("type") == "null":
        raise _Unreadable
    if any(schema.get(keyword, 0) > 1 for keyword in ("minLength", "minItems", "minProperties")):
        raise _Unreadable

    def inner(*steps: str | int, under: Iterable[str] = ()) -> Condition:
        return _read(document, (*pointer, *steps), depth, [*keys, *under], levels_left - 1)

    def filled(key: str) -> Condition:
        return Condition(test="filled", depth=depth, keys=[*keys, key])

    parts = [NEVER if document.at(pointer) is False else ALWAYS, *_on_value(document, pointer, depth, keys)]
    required = schema.get("required", ())
    parts += map(filled, required)
    for key in schema.get("properties", ()):
        fits = inner("properties", key, under=[key])
        parts.append(fits if key in required else _any([_not(filled(key)), fits]))
    parts += (inner("allOf", position) for position in range(len(schema.get("allOf", ()))))
    if "anyOf" in schema:
        parts.append(_any(inner("anyOf", position) for position in range(len(schema["anyOf"]))))
    if "not" in schema:
        parts.append(_not(inner("not")))
    for target in (document.target((*pointer, keyword)) for keyword in REFERENCES if keyword in schema):
        parts.append(_read(document, target, depth, keys, levels_left - 1))
    return _bounded(_all(parts))


def _on_value(document: Document, pointer: Pointer, depth: int, keys: list[str]) -> Iterator[Condition]:
    schema = document.in_force(pointer)
    if "const" in schema or "enum" in schema:
        yield Condition(test="among", depth=depth, keys=keys, values=_plain_values(schema))
    if "contains" in schema:
        values = _plain_values(document.in_force((*pointer, "contains")))
        yield Condition(test="includes", depth=depth, keys=keys, values=values)
    for keyword in ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"):
        if keyword in schema:
            is_lower = keyword in ("minimum", "exclusiveMaximum")
            bound = Condition(
                test="atLeast" if is_lower else "atMost", depth=depth, keys=keys, values=[schema[keyword]]
            )
            yield _not(bound) if keyword.startswith("exclusive") else bound


def _plain_values(schema: Schema) -> list[Any]:
    values = [schema["const"]] if "const" in schema else list(schema.get("enum", ()))
    spend(len(values))
    if not values or any(is_blank(value) or isinstance(value, dict | list) for value in values):
        raise _Unreadable
    return values


def _bounded(condition: Condition) -> Condition:
    size = len(msgspec.json.encode(condition))
    spend(size // 64)
    if size > _CONDITION_BYTES:
        raise _Unreadable
    return condition


def _tests_in(condition: Condition) -> Iterator[Condition]:
    if condition.keys:
        yield condition
    for part in condition.of:
        yield from _tests_in(part)


def _not(condition: Condition) -> Condition:
    if condition in (ALWAYS, NEVER):
        return NEVER if condition == ALWAYS else ALWAYS
    return condition.of[0] if condition.test == "not" else Condition(test="not", of=[condition])


def _all(parts: Iterable[Condition]) -> Condition:
    return _joined(parts, neutral=ALWAYS, deciding=NEVER)


def _any(parts: Iterable[Condition]) -> Condition:
    return _joined(parts, neutral=NEVER, deciding=ALWAYS)


def _joined(parts: Iterable[Condition], neutral: Condition, deciding: Condition) -> Condition:
    """It stops at the first part that decides the whole, so later ones are never worked out."""
    kept: list[Condition] = []
    for part in parts:
        spend(1 + len(kept) // 4)
        if part == deciding:
            return deciding
        if part != neutral and part not in kept:
            kept.append(part)
    return kept[0] if len(kept) == 1 else Condition(test=neutral.test, of=kept)
