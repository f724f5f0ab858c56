"""A validator's errors as sentences. The validator's own messages quote the value, so none of them is passed on."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from jsonschema_rs import ValidationError

from codraft_contracts import cron
from codraft_contracts.forms.faults import clip, nearest
from codraft_contracts.forms.presentation import spelled
from codraft_contracts.forms.tree import Node
from codraft_contracts.values import Path

REQUIRED = "This is required."
UNDECLARED = "The form has no such field."

_LISTED_CHOICES = 12
_TYPES = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "array": "a list",
    "object": "a JSON object",
    "null": "null",
}
_FORMATS = {
    "date": "a real date, written as YYYY-MM-DD",
    "date-time": "a date and time with its offset, such as 2030-01-31T09:00:00Z",
    "time": "a time, written as HH:MM",
    "email": "an email address",
    "uri": "a full address, such as https://example.com",
}
_SENTENCES = {
    "minLength": "Must have at least {limit} characters.",
    "maxLength": "Must have at most {limit} characters.",
    "minimum": "Must be at least {limit}.",
    "maximum": "Must be at most {limit}.",
    "exclusiveMinimum": "Must be more than {limit}.",
    "exclusiveMaximum": "Must be less than {limit}.",
    "multipleOf": "Must be a multiple of {multiple_of}.",
    "minItems": "Must have at least {limit} items.",
    "maxItems": "Must have at most {limit} items.",
    "additionalItems": "Must have at most {limit} items.",
    "minProperties": "Must have at least {limit} entries.",
    "maxProperties": "Must have at most {limit} entries.",
    "uniqueItems": "Must not hold the same item twice.",
    "contains": "Lacks an item that the form requires.",
    "pattern": "Must match the pattern {pattern}",
    "falseSchema": "Must be left empty here.",
    "not": "The form does not allow this together with the other values.",
}


class Complaint(NamedTuple):
    path: Path
    keyword: str
    message: str


def must_be(types: Iterable[str]) -> str:
    names = set(types) - ({"integer"} if "number" in types else set())
    return f"Must be {' or '.join(words for name, words in _TYPES.items() if name in names)}."


def one_of(options: list[Any]) -> str:
    listed = ", ".join(clip(spelled(option), 40) for option in options[:_LISTED_CHOICES])
    rest = len(options) - _LISTED_CHOICES
    return f"Must be one of: {listed}{f' and {rest} more' if rest > 0 else ''}."


def nearest_choice(node: Node, value: Any) -> list[str]:
    choices = node.field.choices
    meanings = {spelling: spelled(c.value) for c in choices for spelling in (c.label, spelled(c.value))}
    return nearest(value, meanings) if isinstance(value, str) else []


def nearest_field(parent: Node, key: str) -> list[str]:
    """A sibling, or else a field further down that was asked for at the wrong level. Never a withheld one."""
    siblings = [] if "." in key else list(parent.children.values())
    for nodes in (siblings, parent.walk()):
        fields = [node.field for node in nodes if node.field.disclosure != "never"]
        meanings = {spelling: f.name for f in reversed(fields) for spelling in (f.label, f.name, f.key)}
        if found := nearest(key, meanings):
            return found
    return []


def complaints(errors: Iterable[ValidationError]) -> Iterator[Complaint]:
    for error in errors:
        path, keyword, details = error.instance_path, error.kind.name, error.kind.as_dict()
        if keyword == "required":
            yield Complaint([*path, details["property"]], keyword, REQUIRED)
        elif keyword in ("additionalProperties", "unevaluatedProperties"):
            yield from (Complaint([*path, key], keyword, "This is not expected here.") for key in details["unexpected"])
        elif keyword in ("anyOf", "oneOf"):
            yield from _of_likeliest_branch(path, [list(complaints(branch)) for branch in details["context"]])
        else:
            yield Complaint(path, keyword, clip(sentence(keyword, details, error.instance), 600))


def sentence(keyword: str, details: dict[str, Any], value: Any = None) -> str:
    match keyword:
        case "type":
            return must_be(details["types"])
        case "enum":
            return one_of(details["options"])
        case "const":
            return f"Must be {spelled(details['expected_value'])}."
        case "format" if details["format"] == "cron":
            return cron.fault(value) or ""
        case "format":
            return f"Must be {_FORMATS.get(details['format'], 'a valid ' + details['format'])}."
    text = _SENTENCES.get(keyword, "The form does not allow this value.").format_map(details)
    return text.replace(" 1 characters", " 1 character").replace(" 1 items", " 1 item")


def _of_likeliest_branch(path: Path, branches: list[list[Complaint]]) -> Iterator[Complaint]:
    """The branch that was meant is the one of the right type, with the right tag, and then with the fewest faults."""

    def distance(branch: list[Complaint]) -> tuple[bool, int, int]:
        wrong_type = any(fault.keyword == "type" and fault.path == path for fault in branch)
        return wrong_type, sum(fault.keyword in ("const", "enum") for fault in branch), len(branch)

    best = min(branches, key=distance)
    tied = [branch for branch in branches if distance(branch) == distance(best)]
    missing = [fault for branch in tied for fault in branch if fault.keyword == "required"]
    if not best:
        yield Complaint(path, "oneOf", "This fits several of the form's alternatives, and must fit only one.")
    elif len(best) == 1 and len(missing) == len(tied) and len({field.path[-1] for field in missing}) > 1:
        names = clip(", ".join(dict.fromkeys(str(fault.path[-1]) for fault in missing)), 400)
        yield from (fault._replace(message=f"One of these is required: {names}.") for fault in missing)
    else:
        yield from best
