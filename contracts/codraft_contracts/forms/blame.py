"""A validator's complaint as the person at the form needs it: on the field to change, and in the form's own labels."""

import re
from collections.abc import Iterator
from typing import Any

from codraft_contracts.forms import sentences
from codraft_contracts.forms.branches import Tagged, shape_at, tagged, unions_of
from codraft_contracts.forms.complaints import Complaint, complaints
from codraft_contracts.forms.faults import Faults, clip, nearest
from codraft_contracts.forms.paths import field_name, path_of
from codraft_contracts.forms.presentation import spelled
from codraft_contracts.forms.shape import Shape
from codraft_contracts.forms.tree import Node
from codraft_contracts.forms.typed_values import TypedValues
from codraft_contracts.values import Fields, Path
from codraft_contracts.work import spend
from codraft_contracts.written.numbers import MOST_DIGITS

_LABEL_CHARACTERS = 80
_PATH_CHARACTERS = 240
_SAMPLE_NUMBERS = (12, 1, 1200)
_SAMPLE_YEARS = (1990, 2030)
_YEAR_LABEL = re.compile(r"^year\b|(?<!\bper )(?<!\ba )(?<!\blast )(?<!\bthis )\byear$", re.IGNORECASE)
_ONLY_DIGITS = {"integer": re.compile(r"[-+]?[\d, ]+"), "number": re.compile(r"[-+]?[\d,. ]+")}


class Blame:
    def __init__(self, root: Node, values: Fields, typed: TypedValues, faults: Faults) -> None:
        self._root, self._values, self._typed, self._faults = root, values, typed, faults
        self._tagged: dict[Shape, list[Tagged]] = {}

    def report(self) -> None:
        found, has_more = complaints(self._root.shape, self._values)
        for complaint in found:
            self._place(complaint)
        if has_more:
            self._faults.note_more()

    def _tagged_in(self, node: Node) -> list[Tagged]:
        if node.shape not in self._tagged:
            found = (tagged(node.shape.rules, union) for union in unions_of(node.shape))
            self._tagged[node.shape] = [each for each in found if each]
        return self._tagged[node.shape]

    def _place(self, complaint: Complaint) -> None:
        """An error inside a JSON field belongs to that field, which is the control that a page can mark."""
        node, value, depth = self._follow(complaint.path)
        rest = complaint.path[depth:]
        if rest and not node.children:
            self._faults.add(complaint.path[:depth], inside(rest, complaint.message))
        elif rest and complaint.keyword in ("additionalProperties", "unevaluatedProperties"):
            near = sentences.nearest_field(node, str(rest[0])) if self._faults.wants_suggestions else []
            self._faults.add(complaint.path, sentences.UNDECLARED, near)
        elif rest:
            self._faults.add(complaint.path, complaint.message)
        elif node.children and isinstance(value, dict) and (within := list(_within(node, value, complaint))):
            rivals = [[*complaint.path, key] for key, _ in within]
            for key, message in within:
                self._faults.add([*complaint.path, key], message, related=rivals)
        else:
            self._report_on(node, value, complaint)

    def _follow(self, path: Path) -> tuple[Node, Any, int]:
        """The innermost field on the path, its value, and how many steps lead to it."""
        spend(1 + len(path) // 2)
        node: Node = self._root
        value: Any = self._values
        for depth, step in enumerate(path):
            child = node.item or node.children.get(str(step))
            if child is None:
                return node, value, depth
            node = child
            value = value[int(step)] if isinstance(value, list) else value.get(step)
        return node, value, len(path)

    def _report_on(self, node: Node, value: Any, complaint: Complaint) -> None:
        rules = node.field.rules
        is_no_choice = node.field.kind == "choice" and value is not None and not node.shape.offers(value)
        if readings := self._typed.readings_of(node, value):
            self._faults.add(complaint.path, f"This could be {' or '.join(readings)}. Write the one that you mean.")
        elif complaint.options and node.field.kind == "boolean":
            self._faults.add(complaint.path, f"This box must be {'ticked' if complaint.options[0] else 'unticked'}.")
        elif is_no_choice or complaint.options:
            self._report_choices(node, value, complaint)
        elif complaint.instead:
            labels = _listed([self._follow(path)[0].field.label for path in complaint.instead], "or")
            self._faults.add(complaint.path, f"Fill in {labels}.", related=complaint.instead)
        elif complaint.keyword == "format" and rules.get("format") == "date-time" and self._typed.knows_time_zone:
            self._faults.add(complaint.path, "Must be a real date and time, such as 2030-01-31 14:30.")
        else:
            self._faults.add(complaint.path, _for_its_kind(node, value, complaint))

    def _report_choices(self, node: Node, value: Any, complaint: Complaint) -> None:
        tag = self._tag_beside(complaint.path)
        is_any_choice_better = bool(node.shape.options) and not node.shape.offers(value) and not tag
        options = node.shape.options if is_any_choice_better or not complaint.options else list(complaint.options)
        spend(len(options) + len(node.field.choices))
        labels = {spelled(choice.value): choice.label for choice in node.field.choices}
        spellings = {spelled(option): labels.get(spelled(option), spelled(option)) for option in options}
        cause, related = "", []
        if options != node.shape.options and tag:
            cause, related = f"this {_label(tag)}", [[*complaint.path[:-1], tag.field.key]]
        elif options != node.shape.options:
            cause = "your other answers"
        near = []
        if isinstance(value, str) and self._faults.wants_suggestions:
            near = nearest(value, {name: meant for meant, label in spellings.items() for name in (label, meant)})
        self._faults.add(complaint.path, sentences.one_of(list(spellings.values()), cause), near, related)

    def _tag_beside(self, path: Path) -> Node | None:
        """The sibling that picked the branch in which this field was judged."""
        parent, siblings, _ = self._follow(path[:-1])
        keys = [union.key for union in self._tagged_in(parent)] if path and parent.children else []
        return next((parent.children.get(key) for key in keys if key != path[-1] and key in siblings), None)


def inside(path: Path, message: str) -> str:
    """Of a long path it keeps both ends, since the last steps name the value at fault."""
    name = field_name(path)
    if len(name) > _PATH_CHARACTERS:
        name = f"{name[: _PATH_CHARACTERS // 2]}…{name[1 - _PATH_CHARACTERS // 2 :]}"
    return f"{clip(name, _PATH_CHARACTERS)}: {message}" if path else message


def labelled(root: Node, name: str) -> str:
    """`toursOfDuty.0.dateRange.from` is "Tours of duty 1 > Date range > From". An unknown name stays as it is."""
    node = root
    labels: list[str] = []
    for step in path_of(name):
        if node.item and step.isdecimal():
            node = node.item
            labels[-1] += f" {int(step) + 1}"
        elif step in node.children:
            node = node.children[step]
            labels.append(_label(node))
        else:
            return name
    return " \u203a ".join(labels)


def _label(node: Node) -> str:
    return clip(node.field.label, _LABEL_CHARACTERS)


def _listed(labels: list[str], conjunction: str) -> str:
    *first, last = dict.fromkeys(labels)
    return clip(f"{', '.join(first)} {conjunction} {last}" if first else last, 400)


def _for_its_kind(node: Node, value: Any, complaint: Complaint) -> str:
    kind, keyword = node.field.kind, complaint.keyword
    if kind == "json" and isinstance(value, str) and keyword == "type":
        return f"{complaint.message} Check its quotes, commas and brackets."
    if kind in ("integer", "number") and keyword == "type":
        return _for_an_unread_number(node, value)
    if kind == "boolean" and keyword == "required" and not node.shape.validator.is_valid(False):
        return "This box must be ticked."
    if kind == "list" and keyword == "required":
        return "Add at least one item."
    if kind == "object" and keyword == "required":
        return "Fill in this section."
    if keyword == "minLength":
        # "Must have at least 6 characters" does not tell anyone that an email address is wanted.
        others = complaints(node.shape, value).found
        if spelling := next((each for each in others if each.keyword in ("format", "pattern")), None):
            return _for_its_kind(node, value, spelling)
    if keyword == "pattern" and complaint.message != sentences.TOO_SLOW_TO_MATCH and node.field.disclosure != "never":
        # The form's own example says more than one that is made from the pattern.
        given = [each for listed in node.shape.notes("examples") if isinstance(listed, list) for each in listed]
        spend(len(given) // 8)
        valid = next((each for each in given if isinstance(each, str) and node.shape.validator.is_valid(each)), None)
        if valid is not None:
            return f"Must be written like {clip(valid, _LABEL_CHARACTERS)}."
    return complaint.message


def _for_an_unread_number(node: Node, value: Any) -> str:
    field = node.field
    is_a_number = isinstance(value, str) and _ONLY_DIGITS[field.kind].fullmatch(value)
    if is_a_number and sum(map(str.isdecimal, value)) > MOST_DIGITS:
        return f"Must have at most {MOST_DIGITS} digits."
    spend(len(field.label) // 8)
    years = _SAMPLE_YEARS if _YEAR_LABEL.search(field.label) else ()
    samples = (*years, *_SAMPLE_NUMBERS, field.rules.get("minimum"), field.rules.get("maximum"))
    sample = next((each for each in samples if each is not None and node.shape.validator.is_valid(each)), None)
    return sentences.must_be([field.kind], sample)


def _within(node: Node, values: Fields, complaint: Complaint) -> Iterator[tuple[str, str]]:
    """A complaint about a whole section, as messages on those of its fields that would settle it."""
    if complaint.keyword == "oneOf":
        yield from _to_settle_branch(node, values)
    elif complaint.keyword == "not":
        yield from _only_one_of(node, [key for key in complaint.together if key in values])


def _to_settle_branch(node: Node, values: Fields) -> Iterator[tuple[str, str]]:
    """The values fit several branches of a `oneOf`: its tag is missing, or rivals such as IBAN and card are filled."""
    rules = node.shape.rules
    for union in unions_of(node.shape):
        fitting = [shape for pointer in union if (shape := shape_at(rules, pointer)).validator.is_valid(values)]
        if union[0][-2] != "oneOf" or len(fitting) < 2:
            continue
        found = tagged(rules, union)
        if found and found.key in node.children and found.key not in values:
            yield found.key, sentences.REQUIRED
            continue
        shared = frozenset.intersection(*(shape.required for shape in fitting))
        rivals = {key for shape in fitting for key in shape.required - shared}
        yield from _only_one_of(node, [key for key in values if key in rivals])


def _only_one_of(node: Node, keys: list[str]) -> Iterator[tuple[str, str]]:
    spend(len(keys))
    keys = [key for key in keys if key in node.children]
    if len(keys) == 1:
        yield keys[0], sentences.LEAVE_EMPTY
    elif keys:
        labels = _listed([_label(node.children[key]) for key in keys], "and")
        yield from ((key, f"{labels} cannot {'both' if len(keys) == 2 else 'all'} be filled in.") for key in keys)
