"""The SHA-256 of a value's RFC 8785 form, which is slow to make and seldom needed."""

from contextlib import suppress
from typing import Any

import msgspec

from codraft_contracts.canonical import canonical, sha256

_encode = msgspec.json.Encoder(order="sorted").encode


def quick_hash(value: Any) -> str:
    """The true hash of any text, and of most other values. Some numbers, and the order of some keys, differ."""
    return sha256(_encode(value))


def exact_hash(value: Any) -> str:
    """Empty for a value that has no RFC 8785 form."""
    with suppress(ValueError):
        return sha256(canonical(value))
    return ""


def has_hash(value: Any, expected: str) -> bool:
    return quick_hash(value) == expected or exact_hash(value) == expected
