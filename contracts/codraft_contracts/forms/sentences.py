"""What a value fails, as sentences. None of them quotes the value."""

from collections.abc import Iterable
from typing import Any

from codraft_contracts import cron
from codraft_contracts.forms.faults import clip, nearest
from codraft_contracts.forms.patterns.advice import advice
from codraft_contracts.forms.presentation import spelled
from codraft_contracts.forms.tree import Node
from codraft_contracts.work import spend

REQUIRED = "This is required."
LEAVE_EMPTY = "With your other answers, this must be left empty."
UNDECLARED = "The form has no such field."
UNEXPECTED = "This is not expected here."
TOO_SLOW_TO_MATCH = "This value takes too long to check against the field's pattern."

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
    "multipleOf": "Must be a multiple of {limit}.",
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
    spend(2 * len(choices))
    meanings = {spelling: spelled(c.value) for c in choices for spelling in (c.label, spelled(c.value))}
    return nearest(value, meanings) if isinstance(value, str) else []


def nearest_field(parent: Node, key: str) -> list[str]:
    """A sibling, or else a field further down that was asked for at the wrong level. Never a withheld one."""
    siblings = [] if "." in key else list(parent.children.values())
    for nodes in (siblings, parent.walk()):
        fields = [node.field for node in nodes if node.field.disclosure != "never"]
        spend(4 * len(fields))
        meanings = {spelling: f.name for f in reversed(fields) for spelling in (f.label, f.name, f.key)}
        if found := nearest(key, meanings):
            return found
    return []


def sentence(keyword: str, argument: Any = None, value: Any = None) -> str:
    """`argument` is the keyword's own, such as the 5 of `maxLength`."""
    match keyword:
        case "enum":
            return one_of(argument)
        case "const":
            return one_of([argument])
        case "pattern":
            return TOO_SLOW_TO_MATCH if argument is None else advice(argument, value)
        case "format" if argument == "cron":
            return cron.fault(value) or ""
        case "format":
            return f"Must be {_FORMATS.get(argument, 'a valid ' + argument)}."
    text = _SENTENCES.get(keyword, "The form does not allow this value.").format(limit=argument)
    return text.replace(" 1 characters", " 1 character").replace(" 1 items", " 1 item")
