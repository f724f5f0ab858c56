"""A validator's errors as sentences. The validator's own messages quote the value, so none of them is passed on."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from jsonschema_rs import ValidationError

from codraft_contracts import cron
from codraft_contracts.forms.faults import clip, nearest
from codraft_contracts.forms.patterns.advice import advice
from codraft_contracts.forms.presentation import spelled
from codraft_contracts.forms.tree import Node
from codraft_contracts.values import Path

REQUIRED = "This is required."
LEAVE_EMPTY = "With your other answers, this must be left empty."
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
    "date": "a real date with its year, such as 1990-03-27",
    "date-time": "a date and time with its time zone's offset, such as 2030-01-31T14:30:00-05:00",
    "time": "a time, such as 14:30",
    "duration": "a length of time written like P3D for 3 days, or PT1H30M for an hour and a half",
    **dict.fromkeys(("email", "idn-email"), "one email address with nothing around it, such as name@example.com"),
    **dict.fromkeys(("uri", "iri"), "a full address, such as https://example.com"),
    **dict.fromkeys(("hostname", "idn-hostname"), "a host's name, such as example.com"),
    "ipv4": "an IPv4 address, such as 192.0.2.1",
    "ipv6": "an IPv6 address, such as 2001:db8::1",
    "uuid": "a UUID, such as 123e4567-e89b-12d3-a456-426614174000",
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
    "falseSchema": LEAVE_EMPTY,
    "not": "The form does not allow this together with your other answers.",
}


# Given a union's path, keyword and number of branches: the branch that the value's tag picks, if it has one.
MeantBranch = Callable[[Path, str, int], int | None]


class Complaint(NamedTuple):
    """`options` are the values that would do. Any one of the fields in `instead` would do, and those named in
    `together` may not all be there.
    """

    path: Path
    keyword: str
    message: str
    options: Sequence[Any] = ()
    instead: Sequence[Path] = ()
    together: Sequence[str] = ()


def must_be(types: Iterable[str], sample: Any = None) -> str:
    names = set(types) - ({"integer"} if "number" in types else set())
    such_as = "" if sample is None else f", such as {sample}"
    return f"Must be {' or '.join(words for name, words in _TYPES.items() if name in names)}{such_as}."


def one_of(options: list[Any], cause: str = "") -> str:
    """`cause` is what narrows the options, such as "this Country"."""
    must = f"With {cause}, it must" if cause else "Must"
    if len(options) == 1:
        return f"{must} be {clip(spelled(options[0]), 200)}."
    listed = ", ".join(clip(spelled(option), 40) for option in options[:_LISTED_CHOICES])
    rest = len(options) - _LISTED_CHOICES
    return f"{must} be one of: {listed}{f' and {rest} more' if rest > 0 else ''}."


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


def complaints(errors: Iterable[ValidationError], meant: MeantBranch | None = None) -> Iterator[Complaint]:
    for error in errors:
        path, keyword, details = error.instance_path, error.kind.name, error.kind.as_dict()
        if keyword == "required":
            yield Complaint([*path, details["property"]], keyword, REQUIRED)
        elif keyword in ("additionalProperties", "unevaluatedProperties"):
            yield from (Complaint([*path, key], keyword, "This is not expected here.") for key in details["unexpected"])
        elif keyword in ("anyOf", "oneOf"):
            position = meant(path, keyword, len(details["context"])) if meant else None
            if position is not None and details["context"][position]:
                yield from complaints(details["context"][position], meant)
            else:
                yield from _of_likeliest_branch(path, [list(complaints(each, meant)) for each in details["context"]])
        else:
            message = clip(sentence(keyword, details, error.instance), 600)
            options = [details["expected_value"]] if keyword == "const" else details.get("options", ())
            forbidden = details["schema"] if keyword == "not" and isinstance(details["schema"], dict) else {}
            yield Complaint(path, keyword, message, options, together=forbidden.get("required", ()))


def sentence(keyword: str, details: dict[str, Any], value: Any = None) -> str:
    match keyword:
        case "type":
            return must_be(details["types"])
        case "enum":
            return one_of(details["options"])
        case "const":
            return one_of([details["expected_value"]])
        case "pattern" if "pattern" not in details:
            # The validator has reached its limit on backtracking.
            return "This value takes too long to check against the field's pattern."
        case "pattern":
            return advice(details["pattern"], value)
        case "format" if details["format"] == "cron":
            return cron.fault(value) or ""
        case "format":
            return f"Must be {_FORMATS.get(details['format'], 'a valid ' + details['format'])}."
    text = _SENTENCES.get(keyword, "The form does not allow this value.").format_map(details)
    return text.replace(" 1 characters", " 1 character").replace(" 1 items", " 1 item")


def _of_likeliest_branch(path: Path, branches: list[list[Complaint]]) -> Iterator[Complaint]:
    """The branch that was meant is the one of the right type, with the right choices, and then with fewest faults."""

    def distance(branch: list[Complaint]) -> tuple[bool, int, int]:
        wrong_type = any(fault.keyword == "type" and fault.path == path for fault in branch)
        return wrong_type, sum(fault.keyword in ("const", "enum") for fault in branch), len(branch)

    best = min(branches, key=distance)
    tied = [branch for branch in branches if distance(branch) == distance(best)]
    missing = [fault for branch in tied for fault in branch if fault.keyword == "required"]
    if not best:
        yield Complaint(path, "oneOf", "These answers could mean several things. Fill in only those that apply.")
    elif len(best) == 1 and len(missing) == len(tied) and len({field.path[-1] for field in missing}) > 1:
        names = clip(", ".join(dict.fromkeys(str(fault.path[-1]) for fault in missing)), 400)
        paths = [fault.path for fault in missing]
        yield from (fault._replace(message=f"One of these is required: {names}.", instead=paths) for fault in missing)
    else:
        yield from _with_every_option(best, tied)


def _with_every_option(best: list[Complaint], tied: list[list[Complaint]]) -> Iterator[Complaint]:
    """Where equally likely branches each want another value of one field, any of those values would do."""
    for fault in best:
        rivals = [other for branch in tied for other in branch if fault.options and other.path == fault.path]
        options = list({spelled(option): option for other in rivals for option in other.options}.values())
        yield fault._replace(message=one_of(options), options=options) if options else fault
