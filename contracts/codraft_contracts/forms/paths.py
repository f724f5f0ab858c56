"""A field has one name: its path joined with dots, escaped so that no two paths share a name."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from codraft_contracts.values import Path

EVERY_ITEM = "*"
# A page that wrote to one of these would change the behaviour of its own objects.
FORBIDDEN_KEYS = frozenset({"__proto__", "constructor", "prototype"})

_ESCAPES = str.maketrans({"\\": "\\\\", ".": "\\.", "*": "\\*"})


def field_name(path: Iterable[str | int]) -> str:
    """`["dependents", 0, "a.b"]` is `dependents.0.a\\.b`."""
    return ".".join(str(step).translate(_ESCAPES) for step in path)


def path_of(name: str) -> list[str]:
    """The inverse of `field_name`, with positions left as text. Spaces around a name as it was typed are dropped."""
    return [re.sub(r"\\(.)", r"\1", step) for step in re.findall(r"(?:\\.|[^.\\])+", name.strip())] or [name]


def name_of(name_or_path: str | Path) -> str:
    return name_or_path if isinstance(name_or_path, str) else field_name(name_or_path)


def value_at(value: Any, path: Iterable[str | int]) -> Any:
    """None where a key is missing. A position must be one that its list has."""
    for step in path:
        if isinstance(value, list) and isinstance(step, int):
            value = value[step]
        else:
            value = value.get(step) if isinstance(value, Mapping) else None
    return value
