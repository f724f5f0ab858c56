"""The library's validator for a schema, for programs that want its errors.

Its work has no bound, so Codraft itself never gives it a value.
"""

from collections.abc import Callable, Iterable
from typing import Any, NoReturn

import jsonschema_rs

from codraft_contracts.forms.formats import EMAIL_OPTIONS, FORMATS
from codraft_contracts.forms.meta_schema import Schema, with_patterns
from codraft_contracts.forms.patterns.syntax import strict
from codraft_contracts.lazy import lazy


class LazyValidator:
    """Has the methods of the library's validator, such as `iter_errors`, and compiles it when one is first used."""

    def __init__(self, compile_it: Callable[[], jsonschema_rs.Validator]) -> None:
        self._compile = compile_it

    @lazy
    def _library(self) -> jsonschema_rs.Validator:
        return self._compile()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._library, name)


def library_validator(root: Schema, base: str, fragments: Iterable[str], combined_by: str) -> jsonschema_rs.Validator:
    """Of the subschemas that the `fragments` name in `root`, whose address is `base`."""
    registry = jsonschema_rs.Registry([(base, with_patterns(root, strict))], retriever=_never_fetch)
    schema = {combined_by: [{"$ref": f"{base}#{fragment}"} for fragment in fragments] or [{}]}
    return jsonschema_rs.validator_for(
        schema, registry=registry, formats=FORMATS, validate_formats=True, email_options=EMAIL_OPTIONS, offline=True
    )


def _never_fetch(uri: str) -> NoReturn:
    raise LookupError("a remote $ref is never fetched")
