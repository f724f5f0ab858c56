"""A document's subschemas, linked up for evaluation. Each is one `Rule`, however many references lead to it."""

from dataclasses import dataclass, field
from typing import Any

import msgspec

from codraft_contracts import limits
from codraft_contracts.forms.assertions import KEYWORDS, Assertions
from codraft_contracts.forms.dispatch import FEWEST_BRANCHES, Dispatch, Tags
from codraft_contracts.forms.document import REFERENCES, Document, Pointer, Schema, Scope, place, unusable
from codraft_contracts.forms.errors import FormError
from codraft_contracts.forms.patterns.matching import Pattern, compiled
from codraft_contracts.work import spend

_SINCE_DRAFT = {
    **dict.fromkeys(("const", "contains", "propertyNames"), 6),
    "if": 7,
    **dict.fromkeys(("dependentRequired", "dependentSchemas", "minContains", "maxContains", "$recursiveRef"), 2019),
    **dict.fromkeys(("unevaluatedItems", "unevaluatedProperties"), 2019),
    **dict.fromkeys(("prefixItems", "$dynamicRef"), 2020),
}
_ON_OBJECTS = frozenset({
    "properties", "patternProperties", "additionalProperties", "propertyNames", "dependencies", "dependentSchemas",
    "unevaluatedProperties",
})  # fmt: skip
_ON_LISTS = frozenset({"items", "prefixItems", "contains", "unevaluatedItems"})
_IN_PLACE = frozenset({"allOf", "anyOf", "oneOf", "not", "if", *REFERENCES})
_LEADING_ON = _ON_OBJECTS | _ON_LISTS | _IN_PLACE
_RULE_STEPS = 20
_RULE_BYTES = 500
# A longer `enum` is a list of choices, and seldom what tells branches apart.
_MOST_TAGS = 64


@dataclass(eq=False, slots=True)
class Union:
    """`at_once` decides a union of fixed values or of types in one call, such as "a number or null"."""

    keyword: str
    branches: list["Rule"]
    pointers: list[Pointer]
    at_once: Assertions | None = None
    dispatch: "Dispatch[Rule] | None" = None


@dataclass(eq=False, slots=True)
class ObjectRules:
    """Of the `dependents`, only `dependent_schemas` count for `unevaluated`. The older `dependencies` do not."""

    properties: dict[str, "Rule"]
    patterns: list[tuple[Pattern, "Rule"]]
    additional: "Rule | None"
    names: "Rule | None"
    dependents: list[tuple[str, "Rule"]]
    dependent_schemas: list[tuple[str, "Rule"]]
    unevaluated: "Rule | None"


@dataclass(eq=False, slots=True)
class ListRules:
    """`rest` is for the items after the `leading` ones. Before draft 2020-12 it `is_additional` to a tuple."""

    leading: list["Rule"]
    rest: "Rule | None"
    is_additional: bool
    contains: "Rule | None"
    min_contains: int | None
    max_contains: int | None
    contains_evaluates: bool
    unevaluated: "Rule | None"


@dataclass(eq=False, slots=True)
class Rule:
    """A rule `is_leaf` if it leads to no other."""

    is_false: bool = False
    is_leaf: bool = True
    assertions: Assertions | None = None
    pattern: Pattern | None = None
    on_objects: ObjectRules | None = None
    on_lists: ListRules | None = None
    all_of: list["Rule"] = field(default_factory=list)
    all_of_dispatch: "Dispatch[Rule] | None" = None
    unions: list[Union] = field(default_factory=list)
    forbidden: "Rule | None" = None
    condition: "tuple[Rule, Rule | None, Rule | None] | None" = None
    targets: list["Rule"] = field(default_factory=list)


class Rules:
    """Of one document. `size_bytes` is an estimate of the memory that they take."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.size_bytes = 0
        self._rules: dict[tuple[Pointer, Scope], Rule] = {}
        self._assertions: dict[bytes, Assertions] = {}
        self._patterns: dict[str, Pattern] = {}

    def at(self, pointer: Pointer) -> Rule:
        """Raises `FormError` if this subschema, or one that it leads to, cannot be used."""
        linker = _Linker(self, self._rules)
        rule = linker.rule(pointer, self.document.scope_at((), ()))
        linker.fill_all()
        # Only now, because the linking may be interrupted, and another thread may be reading.
        self._rules.update(linker.new)
        self.size_bytes += _RULE_BYTES * len(linker.new)
        return rule

    def assertions(self, keywords: Schema, pointer: Pointer) -> Assertions:
        key = msgspec.json.encode(keywords)
        if key not in self._assertions:
            try:
                self._assertions[key] = Assertions(keywords, self.document.draft_uri)
            except ValueError as error:
                raise unusable(error, pointer) from None
        return self._assertions[key]

    def pattern(self, source: str, pointer: Pointer) -> Pattern:
        if source not in self._patterns:
            is_new = not self.document.is_pinned
            if is_new and len(source) > limits.PATTERN_CHARACTERS:
                cause = f"this pattern is over the limit of {limits.PATTERN_CHARACTERS:,} characters"
                raise FormError(cause, place(pointer))
            try:
                pattern = compiled(source)
            except RecursionError:
                raise FormError("this pattern's groups are nested too deeply", place(pointer)) from None
            except (ValueError, OverflowError) as error:
                raise FormError(unusable(error).cause, place(pointer)) from None
            if is_new and pattern.why_too_slow:
                raise FormError(pattern.why_too_slow, place(pointer))
            spend(pattern.compile_steps)
            self.size_bytes += pattern.size_bytes
            if is_new and self.size_bytes > limits.COMPILED_FORMS_BYTES:
                cause = "the form's patterns are too large with their counts spelled out; use `maxLength`"
                raise FormError(cause, place(pointer))
            self._patterns[source] = pattern
        return self._patterns[source]


class _Linker:
    """Links without recursion, so that no chain of references is too long for it."""

    def __init__(self, rules: Rules, known: dict[tuple[Pointer, Scope], Rule]) -> None:
        self._rules, self._document, self._known = rules, rules.document, known
        self.new: dict[tuple[Pointer, Scope], Rule] = {}
        self._unfilled: list[tuple[Pointer, Scope]] = []

    def rule(self, pointer: Pointer, outer: Scope) -> Rule:
        key = (pointer, self._document.scope_at(pointer, outer))
        if found := self._known.get(key) or self.new.get(key):
            return found
        spend(_RULE_STEPS + len(pointer))
        self.new[key] = Rule()
        self._unfilled.append(key)
        return self.new[key]

    def fill_all(self) -> None:
        while self._unfilled:
            key = self._unfilled.pop()
            self._fill(self.new[key], *key)
        for rule in self.new.values():
            _add_dispatches(rule)

    def _keywords(self, pointer: Pointer) -> Schema:
        """Those that are in force, and that the document's draft knows."""
        self._document.check(pointer)
        schema, draft = self._document.in_force(pointer), self._document.draft
        return {keyword: value for keyword, value in schema.items() if _SINCE_DRAFT.get(keyword, 0) <= draft}

    def _fill(self, rule: Rule, pointer: Pointer, scope: Scope) -> None:
        schema = self._keywords(pointer)

        def under(*steps: str | int) -> Rule:
            return self.rule((*pointer, *steps), scope)

        rule.is_false = self._document.at(pointer) is False
        rule.is_leaf = _LEADING_ON.isdisjoint(schema)
        if own := _own(schema):
            rule.assertions = self._rules.assertions(own, pointer)
        if "pattern" in schema:
            rule.pattern = self._rules.pattern(schema["pattern"], (*pointer, "pattern"))
        if not _ON_OBJECTS.isdisjoint(schema):
            rule.on_objects = self._on_objects(schema, pointer, scope)
        if not _ON_LISTS.isdisjoint(schema):
            rule.on_lists = self._on_lists(schema, pointer, scope)
        rule.all_of = [under("allOf", position) for position in range(len(schema.get("allOf", ())))]
        rule.unions = [self._union(each, schema, pointer, scope) for each in ("anyOf", "oneOf") if each in schema]
        if "not" in schema:
            rule.forbidden = under("not")
        if "if" in schema:
            then, otherwise = (under(each) if each in schema else None for each in ("then", "else"))
            rule.condition = (under("if"), then, otherwise)
        references = [(*pointer, keyword) for keyword in REFERENCES if keyword in schema]
        rule.targets = [self.rule(self._document.target_in(each, scope), scope) for each in references]

    def _optional(self, keyword: str, schema: Schema, pointer: Pointer, scope: Scope) -> Rule | None:
        return self.rule((*pointer, keyword), scope) if keyword in schema else None

    def _union(self, keyword: str, schema: Schema, pointer: Pointer, scope: Scope) -> Union:
        pointers: list[Pointer] = [(*pointer, keyword, position) for position in range(len(schema[keyword]))]
        branches = [self.rule(each, scope) for each in pointers]
        if not all(map(self._is_fixed, pointers)):
            return Union(keyword, branches, pointers)
        whole = {keyword: [_own(self._keywords(each)) for each in pointers]}
        return Union(keyword, branches, pointers, self._rules.assertions(whole, pointer))

    def _is_fixed(self, pointer: Pointer) -> bool:
        schema = self._keywords(pointer)
        is_leaf = self._document.at(pointer) is not False and _LEADING_ON.isdisjoint(schema)
        return is_leaf and "pattern" not in schema and _own(schema).keys() <= {"type", "const", "enum"}

    def _on_objects(self, schema: Schema, pointer: Pointer, scope: Scope) -> ObjectRules:
        patterns = []
        for source in schema.get("patternProperties", ()):
            at = (*pointer, "patternProperties", source)
            patterns.append((self._rules.pattern(source, at), self.rule(at, scope)))
        dependents = [
            (key, self._dependent(dependent, (*pointer, keyword, key), scope))
            for keyword in ("dependencies", "dependentSchemas")
            for key, dependent in schema.get(keyword, {}).items()
        ]
        return ObjectRules(
            properties={key: self.rule((*pointer, "properties", key), scope) for key in schema.get("properties", ())},
            patterns=patterns,
            additional=self._optional("additionalProperties", schema, pointer, scope),
            names=self._optional("propertyNames", schema, pointer, scope),
            dependents=dependents,
            dependent_schemas=dependents[len(schema.get("dependencies", ())) :],
            unevaluated=self._optional("unevaluatedProperties", schema, pointer, scope),
        )

    def _dependent(self, dependent: Any, pointer: Pointer, scope: Scope) -> Rule:
        if isinstance(dependent, list):
            return Rule(assertions=self._rules.assertions({"required": dependent}, pointer))
        return self.rule(pointer, scope)

    def _on_lists(self, schema: Schema, pointer: Pointer, scope: Scope) -> ListRules:
        is_tuple = isinstance(schema.get("items"), list)
        leading, rest = ("items", "additionalItems") if is_tuple else ("prefixItems", "items")
        return ListRules(
            leading=[self.rule((*pointer, leading, at), scope) for at in range(len(schema.get(leading, ())))],
            rest=self._optional(rest, schema, pointer, scope),
            is_additional=is_tuple,
            contains=self._optional("contains", schema, pointer, scope),
            min_contains=schema.get("minContains"),
            max_contains=schema.get("maxContains"),
            contains_evaluates=self._document.draft >= _SINCE_DRAFT["prefixItems"],
            unevaluated=self._optional("unevaluatedItems", schema, pointer, scope),
        )


def _add_dispatches(rule: Rule) -> None:
    for union in rule.unions:
        if len(union.branches) >= FEWEST_BRANCHES:
            union.dispatch = Dispatch(union.branches, [_tags(branch) for branch in union.branches])
    if len(rule.all_of) >= FEWEST_BRANCHES:
        rule.all_of_dispatch = Dispatch(rule.all_of, [_tags_of_condition(inner) for inner in rule.all_of])


def _tags_of_condition(rule: Rule) -> Tags:
    """A rule that is only `if` and `then` asks nothing of a value with another tag."""
    others = (rule.assertions, rule.pattern, rule.on_objects, rule.on_lists, rule.all_of, rule.unions, rule.forbidden)
    if not rule.condition or rule.targets or any(others):
        return {}
    test, _, otherwise = rule.condition
    return {} if otherwise else _tags(test)


def _tags(rule: Rule) -> Tags:
    tags: dict[str | None, list[Any]] = {}
    for part in _with_targets(rule):
        properties = part.on_objects.properties if part.on_objects else {}
        spend(1 + len(properties))
        for key, inner in [(None, part), *properties.items()]:
            for keywords in (each.assertions.keywords for each in _with_targets(inner) if each.assertions):
                listed = [keywords["const"]] if "const" in keywords else keywords.get("enum")
                if listed is not None and len(listed) <= _MOST_TAGS:
                    tags[key] = listed
    return tags


def _with_targets(rule: Rule) -> list[Rule]:
    return [rule, *rule.targets]


def _own(schema: Schema) -> Schema:
    return {keyword: schema[keyword] for keyword in KEYWORDS if keyword in schema}
