"""JSON text is read exactly or not at all: a repeated key would silently lose a value, or hide one."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from codraft_contracts.forms.errors import FormError


class RepeatedKey(ValueError):
    pass


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise RepeatedKey(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return members


def _constant(name: str) -> Any:
    raise ValueError(f"{name} is not a JSON number")


def parse(text: str | bytes) -> Any:
    """Raises `ValueError`. Bytes may be UTF-8, UTF-16 or UTF-32, with or without a byte order mark."""
    try:
        return json.loads(text, object_pairs_hook=_object, parse_constant=_constant)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def read_file(path: Path) -> Any:
    try:
        return parse(path.read_bytes())
    except OSError as error:
        problem = FormError(f"cannot be read ({error.strerror})")
    except UnicodeDecodeError:
        problem = FormError("is not UTF-8 text; save it as UTF-8")
    except json.JSONDecodeError as error:
        problem = FormError(f"not valid JSON ({error.msg})", f"line {error.lineno}, column {error.colno}")
    except RepeatedKey as error:
        problem = FormError(f"the key {error.args[0]!r} appears twice in one object")
    except ValueError as error:
        problem = FormError(f"not valid JSON ({error})")
    raise problem.in_file(path)
