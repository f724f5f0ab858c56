"""Whether a schema is valid under its draft, and where it is not.

The library's error for a large schema can take seconds to make, so it is only asked about one small subschema.
"""

from collections.abc import Callable, Iterator
from typing import Any

import jsonschema_rs

from codraft_contracts import limits
from codraft_contracts.forms.patterns.syntax import strict
from codraft_contracts.work import spend, weigh

Pointer = tuple[str | int, ...]
Schema = dict[str, Any]

DATA_KEYWORDS = frozenset({"const", "default", "enum", "example", "examples"})
MAP_KEYWORDS = frozenset({"properties", "patternProperties", "definitions", "$defs", "dependentSchemas"})

_HOLD_SUBSCHEMAS = frozenset({
    "additionalItems", "additionalProperties", "allOf", "anyOf", "contains", "contentSchema", "else", "if", "items",
    "not", "oneOf", "prefixItems", "propertyNames", "then", "unevaluatedItems", "unevaluatedProperties",
})  # fmt: skip
_NAME_SUBSCHEMAS = MAP_KEYWORDS | {"dependencies"}
_LARGE_BYTES = 2_000
_CALL_STEPS = 10


class Invalid(ValueError):
    """In the manner of the library's own errors."""

    def __init__(self, cause: str, instance_path: Pointer) -> None:
        super().__init__(cause)
        self.instance_path = instance_path


def is_valid(schema: Schema, draft: str) -> bool:
    """Raises `ValueError` if it is nested too deeply."""
    spend(_CALL_STEPS + weigh(schema) // 4)
    return jsonschema_rs.meta.is_valid({**with_patterns(schema, _checkable), "$schema": draft})


def check_alone(schema: Schema, draft: str) -> None:
    """Raises `ValueError` for a fault in this subschema's own keywords. The subschemas inside it are not read."""
    alone = {keyword: _emptied(keyword, value) for keyword, value in schema.items()}
    if is_valid(alone, draft):
        return
    large = {keyword: value for keyword, value in alone.items() if weigh(value) > _LARGE_BYTES}
    for keyword, value in large.items():
        if not is_valid({keyword: value}, draft):
            raise Invalid(f"its draft does not allow this value for `{keyword}`", (keyword,))
    small = {keyword: value for keyword, value in alone.items() if keyword not in large}
    jsonschema_rs.meta.validate({**with_patterns(small, _checkable), "$schema": draft})


def subschemas(schema: Any, pointer: Pointer = ()) -> Iterator[Pointer]:
    """This one and all that are written inside it, outermost first."""
    if not isinstance(schema, dict):
        return
    yield pointer
    for keyword, value in schema.items():
        if keyword in _NAME_SUBSCHEMAS and isinstance(value, dict):
            for key, member in value.items():
                yield from subschemas(member, (*pointer, keyword, key))
        elif keyword in _HOLD_SUBSCHEMAS and isinstance(value, list):
            for position, member in enumerate(value):
                yield from subschemas(member, (*pointer, keyword, position))
        elif keyword in _HOLD_SUBSCHEMAS:
            yield from subschemas(value, (*pointer, keyword))


def _emptied(keyword: str, value: Any) -> Any:
    def empty(member: Any) -> Any:
        return {} if isinstance(member, dict) else member

    if keyword in _NAME_SUBSCHEMAS and isinstance(value, dict):
        return {key: empty(member) for key, member in value.items()}
    if keyword in _HOLD_SUBSCHEMAS:
        return list(map(empty, value)) if isinstance(value, list) else empty(value)
    return value


def _checkable(pattern: str) -> str:
    """The library reads a pattern in quadratic time. One that is too long is refused when it is compiled."""
    return strict(pattern) if len(pattern) <= limits.PATTERN_CHARACTERS else ""


def with_patterns(schema: Any, rewrite: Callable[[str], str]) -> Any:
    if isinstance(schema, list):
        return [with_patterns(member, rewrite) for member in schema]
    if not isinstance(schema, dict):
        return schema
    rewritten = dict(schema)
    for keyword, value in schema.items():
        if keyword == "pattern" and isinstance(value, str):
            rewritten[keyword] = rewrite(value)
        elif keyword in MAP_KEYWORDS and isinstance(value, dict):
            rewritten[keyword] = {
                rewrite(key) if keyword == "patternProperties" else key: with_patterns(each, rewrite)
                for key, each in value.items()
            }
        elif keyword not in DATA_KEYWORDS:
            rewritten[keyword] = with_patterns(value, rewrite)
    return rewritten
