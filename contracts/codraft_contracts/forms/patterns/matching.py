"""A pattern is matched by the validator's own engine, because Python's regular expressions are not JSON Schema's."""

from collections.abc import Callable
from functools import lru_cache

import jsonschema_rs

from codraft_contracts.forms.patterns.syntax import strict


@lru_cache(maxsize=1024)
def matcher(pattern: str) -> Callable[[str], bool]:
    """Raises `ValueError` if the pattern is none."""
    return jsonschema_rs.validator_for({"pattern": strict(pattern)}).is_valid
