"""A value in its field's own type. Text is read as another type only where it is not meant as text, and exactly."""

import re
from decimal import Decimal
from typing import Any

from codraft_contracts import limits
from codraft_contracts.canonical import canonical
from codraft_contracts.forms import json_text
from codraft_contracts.forms.shape import Shape, json_type
from codraft_contracts.work import expect, spend, weigh

UNPORTABLE = "Holds a number, a character or a depth of nesting that a page cannot hold exactly."

_NUMBER = re.compile(r"-?\d+(\.\d+)?([eE][+-]?\d{1,3})?")


def is_blank(value: Any) -> bool:
    if isinstance(value, str):
        return not value.strip()
    return value in (None, [], {})


def portable(value: Any) -> bytes | None:
    """The canonical form of a value, if Python and a page would both hold it exactly."""
    level, depth = [value], 0
    while containers := [each for each in level if isinstance(each, dict | list)]:
        level = [inner for each in containers for inner in (each.values() if isinstance(each, dict) else each)]
        expect(len(level))
        depth += 1
        if depth > limits.BODY_LEVELS:
            return None
    try:
        return canonical(value)
    except ValueError:
        return None


def in_own_type(shape: Shape, value: Any) -> Any:
    """`"8"` is 8 in an integer field, and `"02134"` stays text. A value with no exact reading comes back unchanged."""
    if isinstance(value, str) and shape.types and ("string" not in shape.types or _is_not_among_choices(shape, value)):
        value = _parsed(shape, value)
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    if type(value) is int and not shape.offers(value) and shape.offers(str(value)):
        return str(value)
    return value


def fits_type(shape: Shape, value: Any) -> bool:
    return json_type(value) in shape.types or (type(value) is int and "number" in shape.types)


def _is_not_among_choices(shape: Shape, text: str) -> bool:
    """Among choices such as `1`, `2` and `"many"`, the text `"2"` can only mean the number."""
    return bool(shape.options) and not shape.offers(text)


def _parsed(shape: Shape, text: str) -> Any:
    spend(4)
    trimmed = text.strip()
    try:
        value = json_text.parse(trimmed.lower() if trimmed.lower() in ("true", "false") else trimmed)
    except ValueError:
        return text
    if isinstance(value, dict | list):
        spend(weigh(value))
    if portable(value) is None:
        return text
    if isinstance(value, float):
        exact = _NUMBER.fullmatch(trimmed) and Decimal(trimmed) == Decimal(repr(value))
        return value if exact and not shape.types.isdisjoint({"number", "integer"}) else text
    return value if fits_type(shape, value) else text
