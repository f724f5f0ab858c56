"""Whether a value fits a rule. No rule is put to the same part of a value twice, and every step is counted.

The library would do all this faster, but it holds the GIL, cannot be stopped, and takes exponential time over
references that branch. So it is left the keywords that lead nowhere, in `assertions.py`.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import jsonschema_rs

from codraft_contracts.forms.library_validator import LazyValidator
from codraft_contracts.forms.patterns.matching import Pattern
from codraft_contracts.forms.rules import ListRules, ObjectRules, Rule, Union
from codraft_contracts.work import OverBudget, spend

_RULE_STEPS = 5

Key = str | int


class Failed(NamedTuple):
    """A keyword that the value fails. `argument` is what an error would say of it."""

    keyword: str
    argument: Any = None


class FailedWithin(NamedTuple):
    """Another rule that must hold, and does not: for the value's member at `key`, or with none for the value itself."""

    rule: Rule
    key: Key | None = None


Failure = Failed | FailedWithin
# The keyword of a failure that stands for the rule's `assertions` as a whole.
ASSERTIONS = "assertions"


class Validator(LazyValidator):
    """Only `is_valid` is bounded. The library's other methods are there for programs."""

    def __init__(self, rule: Rule, compile_it: Callable[[], jsonschema_rs.Validator]) -> None:
        super().__init__(compile_it)
        self.rule = rule

    def is_valid(self, value: Any) -> bool:
        return Evaluation().accepts(self.rule, value)


class Evaluation:
    """Of one value, which must not change meanwhile. Its parts are told apart by their `id`."""

    def __init__(self) -> None:
        self._fits: dict[Rule, dict[int, bool]] = {}
        self._evaluated: dict[tuple[Rule, int], set[Key]] = {}
        self.gave_up_on_a_pattern = False

    def accepts(self, rule: Rule, value: Any) -> bool:
        """A pattern that could not be matched in time refuses the value, even from under a `not`."""
        try:
            return self.fits(rule, value) and not self.gave_up_on_a_pattern
        except RecursionError:
            raise OverBudget from None

    def fits(self, rule: Rule, value: Any) -> bool:
        if rule.is_leaf:
            if rule.assertions is None:
                spend(1)
            elif not rule.assertions.hold_for(value):
                return False
            if rule.pattern and isinstance(value, str):
                return self._match(rule.pattern, value) is True
            return not rule.is_false
        spend(_RULE_STEPS)
        known = self._fits.setdefault(rule, {})
        if id(value) not in known:
            # A rule that leads back to itself, on the same value, adds nothing.
            known[id(value)] = True
            known[id(value)] = next(self.failures(rule, value), None) is None
        return known[id(value)]

    def failures(self, rule: Rule, value: Any) -> Iterator[Failure]:
        """In the order in which they are reported. Each is looked for only when it is asked for."""
        if rule.is_false:
            yield Failed("falseSchema")
        if rule.assertions and not rule.assertions.hold_for(value):
            yield Failed(ASSERTIONS, rule.assertions)
        if rule.pattern and isinstance(value, str) and not (matched := self._match(rule.pattern, value)):
            yield Failed("pattern", None if matched is None else rule.pattern.source)
        if rule.on_objects and isinstance(value, dict):
            yield from self._of_object(rule.on_objects, value)
        if rule.on_lists and isinstance(value, list):
            yield from self._of_list(rule.on_lists, value)
        for inner in _all_of(rule, value):
            if not self.fits(inner, value):
                yield FailedWithin(inner)
        for union in rule.unions:
            if not self._fits_union(union, value):
                yield Failed(union.keyword, union)
        if rule.forbidden and self.fits(rule.forbidden, value):
            yield Failed("not", rule.forbidden)
        if rule.condition:
            test, then, otherwise = rule.condition
            if (chosen := then if self.fits(test, value) else otherwise) and not self.fits(chosen, value):
                yield FailedWithin(chosen)
        if (unevaluated := _unevaluated_rule(rule, value)) and (left := self._left_over(rule, unevaluated, value)):
            yield Failed("unevaluatedProperties" if isinstance(value, dict) else "unevaluatedItems", left)
        for inner in rule.targets:
            if not self.fits(inner, value):
                yield FailedWithin(inner)

    def _match(self, pattern: Pattern, text: str) -> bool | None:
        matched = pattern.match(text)
        self.gave_up_on_a_pattern |= matched is None
        return matched

    def _fits_union(self, union: Union, value: Any) -> bool:
        branches = _branches(union, value)
        if union.at_once and len(branches) == len(union.branches):
            return union.at_once.hold_for(value)
        fitting = 0
        for branch in branches:
            fitting += self.fits(branch, value)
            if fitting == (1 if union.keyword == "anyOf" else 2):
                break
        return fitting == 1

    def _of_object(self, rules: ObjectRules, value: dict[str, Any]) -> Iterator[Failure]:
        if rules.additional or rules.patterns:
            yield from self._of_every_key(rules, value)
        else:
            # One object may meet many rules that each name a few of its many keys, or the reverse.
            keys = value if len(value) <= len(rules.properties) else sorted(rules.properties.keys() & value.keys())
            spend(min(len(value), len(rules.properties)) // 8)
            for key in keys:
                if key in rules.properties and not self.fits(rules.properties[key], value[key]):
                    yield FailedWithin(rules.properties[key], key)
        if rules.names and not all(self.fits(rules.names, key) for key in value):
            yield Failed("falseSchema" if rules.names.is_false else "propertyNames")
        spend(len(rules.dependents) // 8)
        for key, dependent in rules.dependents:
            if key in value and not self.fits(dependent, value):
                yield FailedWithin(dependent)

    def _of_every_key(self, rules: ObjectRules, value: dict[str, Any]) -> Iterator[Failure]:
        unexpected = []
        for key, member in value.items():
            declared = self._rules_of_key(rules, key)
            if not declared and rules.additional and rules.additional.is_false:
                unexpected.append(key)
                continue
            for inner in declared or filter(None, [rules.additional]):
                if not self.fits(inner, member):
                    yield FailedWithin(inner, key)
        if unexpected:
            yield Failed("additionalProperties", unexpected)

    def _rules_of_key(self, rules: ObjectRules, key: str) -> list[Rule]:
        spend(1)
        found = [inner for pattern, inner in rules.patterns if self._match(pattern, key)]
        return [rules.properties[key], *found] if key in rules.properties else found

    def _of_list(self, rules: ListRules, value: list[Any]) -> Iterator[Failure]:
        for position, (inner, item) in enumerate(zip(rules.leading, value, strict=False)):
            if not self.fits(inner, item):
                yield FailedWithin(inner, position)
        if rules.rest and rules.rest.is_false and rules.is_additional:
            if len(value) > len(rules.leading):
                yield Failed("additionalItems", len(rules.leading))
        elif rules.rest:
            for position in range(len(rules.leading), len(value)):
                if not self.fits(rules.rest, value[position]):
                    yield FailedWithin(rules.rest, position)
        if rules.contains:
            count = sum(self.fits(rules.contains, item) for item in value)
            if rules.min_contains is None and not count:
                yield Failed("contains")
            elif rules.min_contains is not None and count < rules.min_contains:
                yield Failed("minContains")
            elif rules.max_contains is not None and count > rules.max_contains:
                yield Failed("maxContains")

    def _left_over(self, rule: Rule, unevaluated: Rule, value: Any) -> list[Key]:
        """The members that no other keyword has looked at, and that `unevaluated` refuses."""
        seen = self._evaluated_by(rule, value)
        return [key for key in _keys(value) if key not in seen and not self.fits(unevaluated, value[key])]

    def _evaluated_by(self, rule: Rule, value: Any) -> set[Key]:
        """Without the rule's own `unevaluatedProperties` or `unevaluatedItems`."""
        spend(_RULE_STEPS + len(value) // 8)
        if (rule, id(value)) not in self._evaluated:
            seen = self._evaluated[rule, id(value)] = self._looked_at(rule, value)
            for inner in self._in_place(rule, value):
                seen.update(_keys(value) if _unevaluated_rule(inner, value) else self._evaluated_by(inner, value))
                spend(len(value) // 8)
        return self._evaluated[rule, id(value)]

    def _looked_at(self, rule: Rule, value: Any) -> set[Key]:
        if (objects := rule.on_objects) and isinstance(value, dict):
            return {key for key in value if self._rules_of_key(objects, key) or objects.additional}
        if (lists := rule.on_lists) and isinstance(value, list):
            spend(len(value))
            seen: set[Key] = set(range(len(value) if lists.rest else min(len(lists.leading), len(value))))
            if lists.contains and lists.contains_evaluates:
                seen.update(position for position, item in enumerate(value) if self.fits(lists.contains, item))
            return seen
        return set()

    def _in_place(self, rule: Rule, value: Any) -> Iterator[Rule]:
        """The rules on the same value whose members count as evaluated. One that must hold counts even if it fails."""
        yield from (*_all_of(rule, value), *rule.targets)
        yield from (each for union in rule.unions for each in _branches(union, value) if self.fits(each, value))
        if rule.condition:
            test, then, otherwise = rule.condition
            yield from filter(None, (test, then) if self.fits(test, value) else (otherwise,))
        if rule.on_objects and isinstance(value, dict):
            spend(len(rule.on_objects.dependent_schemas) // 8)
            yield from (dependent for key, dependent in rule.on_objects.dependent_schemas if key in value)


def _branches(union: Union, value: Any) -> list[Rule]:
    return union.dispatch.possible_for(value) if union.dispatch else union.branches


def _all_of(rule: Rule, value: Any) -> list[Rule]:
    return rule.all_of_dispatch.possible_for(value) if rule.all_of_dispatch else rule.all_of


def _unevaluated_rule(rule: Rule, value: Any) -> Rule | None:
    if rule.on_objects and isinstance(value, dict):
        return rule.on_objects.unevaluated
    return rule.on_lists.unevaluated if rule.on_lists and isinstance(value, list) else None


def _keys(value: dict[str, Any] | list[Any]) -> Any:
    return value.keys() if isinstance(value, dict) else range(len(value))
