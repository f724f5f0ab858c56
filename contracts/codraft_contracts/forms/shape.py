"""All that a schema says about one value, gathered across references, `allOf`, alternatives and conditions.

A subschema is *sure* if every value must fit it, as with `allOf`. One that holds in some branch only, as with `anyOf`,
may add a field or withhold one. It never narrows a sure field, because a half-filled draft has no branch yet.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from codraft_contracts import limits
from codraft_contracts.canonical import canonical
from codraft_contracts.forms.document import REFERENCES, Document, Pointer, Schema, place
from codraft_contracts.forms.errors import FormError
from codraft_contracts.forms.evaluation import Validator
from codraft_contracts.forms.rules import Rule, Rules, Union
from codraft_contracts.lazy import lazy
from codraft_contracts.work import OverBudget, budget, expect, spend, weigh

# An ordered set of what a schema allows. None is "anything".
Allowed = dict[Any, Any] | None

_MOST_EXAMPLES = 3
_ALLOWS_NOTHING: tuple[Any, ...] = (False, {"not": {}})
_JSON_TYPES = {
    type(None): "null", bool: "boolean", int: "integer", float: "number", str: "string", list: "array", dict: "object",
}  # fmt: skip
_IMPLIED_TYPES = {
    "object": ("properties", "additionalProperties", "patternProperties"),
    "array": ("items", "prefixItems"),
    "string": ("minLength", "maxLength", "pattern", "format"),
    "number": ("minimum", "maximum", "multipleOf"),
}


def json_type(value: Any) -> str:
    return _JSON_TYPES[type(value)]


class Site(NamedTuple):
    """A subschema's place in the document. It has nothing to do with a website."""

    pointer: Pointer
    sure: bool


class Shape:
    def __init__(self, document: Document, sites: Iterable[Site], rules: Rules | None = None) -> None:
        """Shapes of one document share its `rules`, so that each subschema is compiled once."""
        self.document, self.rules = document, rules or Rules(document)
        self._sites = list(sites)
        spend(2 + len(self._sites))
        if len(self._sites) == 1:
            self._sites = [Site(self._sites[0].pointer, sure=True)]
        self._sure = [site.pointer for site in self._sites if site.sure]

    @lazy
    def facets(self) -> dict[Pointer, bool]:
        """Every subschema that speaks of this value, outermost first, and whether it is sure."""
        found: dict[Pointer, bool] = {}

        def collect(pointer: Pointer, sure: bool, ancestors: tuple[Pointer, ...]) -> None:
            spend(1 + len(ancestors) // 4)
            if pointer in ancestors:
                raise FormError("this schema is defined as itself", place(pointer))
            is_news = pointer not in found or (sure and not found[pointer])
            if is_news and isinstance(self.document.at(pointer), dict):
                self.document.check(pointer)
                found[pointer] = sure
                for inner in self._subschemas(pointer):
                    collect(inner.pointer, sure and inner.sure, (*ancestors, pointer))

        for site in self._sites:
            collect(*site, ancestors=())
        return found

    def notes(self, keyword: str) -> list[Any]:
        """An annotation such as `title`, wherever it is made."""
        return [schema[keyword] for schema in map(self.document.at, self.facets) if keyword in schema]

    def sure_schemas(self) -> list[Schema]:
        return [self.document.in_force(pointer) for pointer, sure in self.facets.items() if sure]

    def alternatives(self) -> list["Shape"]:
        """The value as each branch declares it, when none declares it for sure."""
        return [] if self._sure else [self._at([site]) for site in self._sites]

    @lazy
    def types(self) -> frozenset[str]:
        """Empty when nothing says. `number` comes with `integer`."""
        if (declared := self._allowed(_own_types)) is not None:
            return frozenset(declared)
        schemas = [self.document.in_force(pointer) for pointer in self.facets]
        hinted = {name for schema in schemas for name in _own_types(schema) or ()}
        used = {keyword for schema in schemas for keyword in schema}
        implied = {name for name, keywords in _IMPLIED_TYPES.items() if not used.isdisjoint(keywords)}
        if hinted - {"null"}:
            return frozenset(hinted)
        return frozenset(implied | hinted) if implied else frozenset()

    @lazy
    def nullable(self) -> bool:
        return "null" in self.types or True in self.notes("nullable")

    @lazy
    def options(self) -> list[Any]:
        """The values to choose from, if there is a finite list of them."""
        listed = (self._allowed(_own_options) or {}).values()
        spend(len(listed) // 2)
        return [value for value in listed if value is not None and json_type(value) in self.types]

    def offers(self, value: Any) -> bool:
        """Whether the value equals one of the `options`."""
        if isinstance(value, dict | list):
            spend(self._containers_size // 32)
            return value in self._container_options
        return value in self._plain_options

    @lazy
    def _plain_options(self) -> frozenset[Any]:
        expect(len(self.options) // 4)
        return frozenset(value for value in self.options if not isinstance(value, dict | list))

    @lazy
    def _container_options(self) -> list[Any]:
        expect(len(self.options) // 4)
        return [value for value in self.options if isinstance(value, dict | list)]

    @lazy
    def _containers_size(self) -> int:
        return weigh(self._container_options)

    @lazy
    def validator(self) -> Validator:
        pointers = self._sure or [site.pointer for site in self._sites]
        rules = [self.rules.at(pointer) for pointer in pointers]
        if len(rules) == 1:
            rule = rules[0]
        elif self._sure or not rules:
            rule = Rule(is_leaf=not rules, all_of=rules)
        else:
            rule = Rule(is_leaf=False, unions=[Union("anyOf", rules, [])])
        return Validator(rule, partial(self.document.validator, pointers, "allOf" if self._sure else "anyOf"))

    @lazy
    def examples(self) -> list[Any]:
        """Of the first few, those that are valid. An agent copies an example's spelling."""
        given = (each for listed in self.notes("examples") if isinstance(listed, list) for each in listed)
        try:
            with budget(limits.CHECK_STEPS):
                return [each for each in islice(given, _MOST_EXAMPLES) if self.validator.is_valid(each)]
        except OverBudget:
            return []

    @property
    def impossible(self) -> bool:
        return self._allowed(_own_types) == {}

    @lazy
    def required(self) -> frozenset[str]:
        keys = [key for schema in self.sure_schemas() for key in schema.get("required", ())]
        spend(len(keys))
        return frozenset(keys)

    @lazy
    def properties(self) -> dict[str, "Shape"]:
        sites: dict[str, list[Site]] = {}
        for pointer, sure in self.facets.items():
            for key in self.document.in_force(pointer).get("properties", ()):
                spend(2)
                sites.setdefault(key, []).append(Site((*pointer, "properties", key), sure))
        for pointer, sure in self.facets.items():
            for pattern in self.document.in_force(pointer).get("patternProperties", ()):
                match = self.rules.pattern(pattern, (*pointer, "patternProperties", pattern)).match
                # A name that is too slow to match may be one that the pattern withholds.
                for key in (key for key in sites if match(key) is not False):
                    certain = sure and any(site.sure for site in sites[key])
                    sites[key].append(Site((*pointer, "patternProperties", pattern), certain))
        if sites and False not in self.notes("additionalProperties"):
            # Required but not declared: without a field for it, the form could never be submitted.
            sites |= {key: [] for key in sorted(self.required - sites.keys())}
        shapes = {key: self._at(found) for key, found in sites.items()}
        return {key: shape for key, shape in shapes.items() if not shape.impossible}

    @lazy
    def item(self) -> "Shape":
        """Any item of a list. A tuple's item may be any of its positions."""
        placed = [Site(site.pointer, False) for position in self.positions for site in position._sites]
        rest = self._under("items", "additionalItems", "unevaluatedItems")
        return self._at(placed + [Site(site.pointer, site.sure and not placed) for site in rest])

    @lazy
    def positions(self) -> list["Shape"]:
        """The leading items of a tuple."""
        sites: dict[int, list[Site]] = {}
        for pointer, sure in self.facets.items():
            for keyword in ("prefixItems", "items"):
                if isinstance(listed := self.document.in_force(pointer).get(keyword), list):
                    for position in range(len(listed)):
                        sites.setdefault(position, []).append(Site((*pointer, keyword, position), sure))
        return [self._at(found) for found in sites.values()]

    @lazy
    def extra(self) -> "Shape":
        """The value of a key that an object allows without naming it."""
        sites = self._under("additionalProperties", "unevaluatedProperties")
        for pointer in self.facets:
            patterns = self.document.in_force(pointer).get("patternProperties", ())
            sites += [Site((*pointer, "patternProperties", pattern), False) for pattern in patterns]
        return self._at(sites)

    @property
    def first_pointer(self) -> Pointer:
        return self._sites[0].pointer if self._sites else ()

    @property
    def declared(self) -> bool:
        return bool(self._sites)

    def _at(self, sites: list[Site]) -> "Shape":
        return Shape(self.document, sites, self.rules)

    def _under(self, *keywords: str) -> list[Site]:
        return [
            Site((*pointer, keyword), sure)
            for pointer, sure in self.facets.items()
            for keyword in keywords
            if (found := self.document.in_force(pointer).get(keyword)) is True or isinstance(found, dict)
        ]

    def conjuncts_at(self, pointer: Pointer) -> list[Pointer]:
        schema = self.document.in_force(pointer)
        spend(len(schema.get("allOf", ())) // 4)
        targets = [self.document.target((*pointer, keyword)) for keyword in REFERENCES if keyword in schema]
        return targets + [(*pointer, "allOf", position) for position in range(len(schema.get("allOf", ())))]

    def unions_at(self, pointer: Pointer) -> list[list[Pointer]]:
        schema = self.document.in_force(pointer)
        keywords = [keyword for keyword in ("anyOf", "oneOf") if keyword in schema]
        spend(sum(len(schema[keyword]) for keyword in keywords) // 4)
        return [[(*pointer, keyword, position) for position in range(len(schema[keyword]))] for keyword in keywords]

    def _subschemas(self, pointer: Pointer) -> Iterator[Site]:
        schema = self.document.in_force(pointer)
        yield from (Site(conjunct, True) for conjunct in self.conjuncts_at(pointer))
        for union in self.unions_at(pointer):
            # "This or null" is how an optional value is spelled, and is no real choice.
            real = [branch for branch in union if not _is_nothing(self.document.at(branch))]
            yield from (Site(branch, len(real) == 1 and branch == real[0]) for branch in union)
        yield from (Site((*pointer, keyword), False) for keyword in ("then", "else") if keyword in schema)
        for keyword in ("dependencies", "dependentSchemas"):
            if isinstance(dependents := schema.get(keyword), dict):
                yield from (Site((*pointer, keyword, key), False) for key in dependents)

    def _allowed(self, own: Callable[[Schema], Allowed]) -> Allowed:
        known: dict[Pointer, Allowed] = {}

        def allowed(pointer: Pointer) -> Allowed:
            if pointer not in known:
                sets = [own(self.document.in_force(pointer)), *map(allowed, self.conjuncts_at(pointer))]
                sets += [_union(map(allowed, branches)) for branches in self.unions_at(pointer)]
                known[pointer] = {} if self.document.at(pointer) in _ALLOWS_NOTHING else _intersection(sets)
            return known[pointer]

        if not self.facets and not self._sites:  # Reading `facets` first refuses a cycle that would not end here.
            return None
        if self._sure:
            return _intersection(map(allowed, self._sure))
        return _union(allowed(site.pointer) for site in self._sites)


def root_shape(schema: Schema, *, is_pinned: bool = False) -> Shape:
    return Shape(Document(schema, is_pinned=is_pinned), [Site((), sure=True)])


def _is_nothing(schema: Any) -> bool:
    return schema in _ALLOWS_NOTHING or (isinstance(schema, dict) and _own_types(schema) == {"null": None})


def _listed(schema: Schema) -> list[Any] | None:
    listed: list[Any] | None = [schema["const"]] if "const" in schema else schema.get("enum")
    spend(len(listed or ()) // 4)
    return listed


def _own_types(schema: Schema) -> Allowed:
    declared = schema.get("type")
    names = [declared] if isinstance(declared, str) else declared or [*map(json_type, _listed(schema) or ())]
    return dict.fromkeys([*names, "integer"] if "number" in names else names) or None


def _own_options(schema: Schema) -> Allowed:
    listed = [None] if schema.get("type") == "null" else _listed(schema)
    spend(weigh(listed) // 2)
    return None if listed is None else {canonical(value): value for value in listed}


def _intersection(sets: Iterable[Allowed]) -> Allowed:
    finite = [allowed for allowed in sets if allowed is not None]
    if not finite:
        return None
    if len(finite) == 1:
        return finite[0]
    spend(len(finite) * len(finite[0]) // 4)
    return {key: value for key, value in finite[0].items() if all(key in allowed for allowed in finite)}


def _union(sets: Iterable[Allowed]) -> Allowed:
    union: dict[Any, Any] = {}
    for allowed in sets:
        if allowed is None:
            return None
        spend(len(allowed) // 8)
        union |= allowed
    return union
