"""A field has one name: its path joined with dots, escaped so that no two paths share a name."""

import re
from collections.abc import Iterable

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
