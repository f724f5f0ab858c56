"""Untrusted JSON becomes a typed value or a refusal, never an exception. A refusal names places, not values."""

import codecs
import math
import re
from typing import Any, TypeVar

import msgspec

from codraft_contracts import limits
from codraft_contracts.refusals import Refusal, too_large
from codraft_contracts.values import IN_WORDS

T = TypeVar("T")

NOT_JSON = Refusal("invalid_request", "The request is not valid JSON in UTF-8.")
TOO_DEEP = Refusal("too_large", f"The request is nested deeper than the limit of {limits.BODY_LEVELS} levels.")
_ECHOED_VALUE = re.compile(r"^Invalid (?:enum )?value .*?(?= - at `\$[^`]*`$|$)", re.DOTALL)


def decode(data: bytes, into: type[T]) -> T | Refusal:
    if len(data) > limits.BODY_BYTES:
        return too_large("The request", limits.BODY_BYTES)
    try:
        value = msgspec.json.decode(data.removeprefix(codecs.BOM_UTF8))
    except RecursionError:
        return TOO_DEEP
    except (msgspec.DecodeError, UnicodeDecodeError):
        return NOT_JSON
    return convert(value, into)


def convert(value: Any, into: type[T], *, strict: bool = True) -> T | Refusal:
    if refusal := _check(value):
        return refusal
    try:
        return msgspec.convert(value, into, strict=strict)
    except msgspec.ValidationError as error:
        cause = _ECHOED_VALUE.sub("Not one of the allowed values", str(error))
        for pattern, words in IN_WORDS.items():
            cause = cause.replace(f"`str` matching regex {pattern!r}", words)
        return Refusal("invalid_request", f"{cause[:300]}.")


def _check(value: Any) -> Refusal | None:
    """Level by level, so that no depth of nesting can exhaust the stack."""
    level = [value]
    for _ in range(limits.BODY_LEVELS):
        below: list[Any] = []
        for item in level:
            if isinstance(item, dict):
                below += item.values()
            elif isinstance(item, list):
                below += item
            elif isinstance(item, float) and not math.isfinite(item):
                return Refusal("invalid_request", "The request holds NaN or Infinity, which JSON does not have.")
        if not below:
            return None
        level = below
    return TOO_DEEP
