"""For programs that use `Form.validator`: the library's errors as sentences, none of which quotes the value.

Codraft's own checks find their errors in `complaints.py`.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from jsonschema_rs import ValidationError

from codraft_contracts.forms import complaints as own
from codraft_contracts.forms import sentences
from codraft_contracts.forms.faults import clip
from codraft_contracts.forms.sentences import REQUIRED, UNDECLARED, must_be, nearest_choice, nearest_field, one_of
from codraft_contracts.values import Path

__all__ = [
    "REQUIRED", "UNDECLARED", "Complaint", "complaints", "must_be", "nearest_choice", "nearest_field", "one_of",
    "sentence",
]  # fmt: skip

# What the library calls a keyword's argument. For the others it is `limit`.
_ARGUMENT_NAMES = {
    "enum": "options", "const": "expected_value", "format": "format", "pattern": "pattern", "multipleOf": "multiple_of",
}  # fmt: skip


class Complaint(NamedTuple):
    path: Path
    keyword: str
    message: str


def complaints(errors: Iterable[ValidationError]) -> Iterator[Complaint]:
    for error in errors:
        path, keyword, details = error.instance_path, error.kind.name, error.kind.as_dict()
        if keyword == "required":
            yield Complaint([*path, details["property"]], keyword, REQUIRED)
        elif keyword in ("additionalProperties", "unevaluatedProperties"):
            yield from (Complaint([*path, key], keyword, sentences.UNEXPECTED) for key in details["unexpected"])
        elif keyword in ("anyOf", "oneOf"):
            branches = [[own.Complaint(*each) for each in complaints(branch)] for branch in details["context"]]
            yield from (Complaint(*each[:3]) for each in own.of_likeliest_branch(path, branches))
        else:
            yield Complaint(path, keyword, clip(sentence(keyword, details, error.instance), 600))


def sentence(keyword: str, details: dict[str, Any], value: Any = None) -> str:
    """`details` are those of the library's error, as `error.kind.as_dict()` gives them."""
    if keyword == "type":
        return must_be(details["types"])
    if keyword == "pattern" and value is None:
        return f"Must match the pattern {details['pattern']}"
    return sentences.sentence(keyword, details.get(_ARGUMENT_NAMES.get(keyword, "limit")), value)
