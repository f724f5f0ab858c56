"""A patch is accepted whole or not at all, and touches only declared fields that an agent may write.

Each value is checked against its own field. Whether the form is complete is a question for submit.
"""

import re
from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec import UNSET
from msgspec.structs import replace

from codraft_contracts import limits
from codraft_contracts.canonical import canonical
from codraft_contracts.forms import sentences
from codraft_contracts.forms.blame import inside
from codraft_contracts.forms.complaints import complaints
from codraft_contracts.forms.credentials import credential_key, keys_in
from codraft_contracts.forms.faults import Faults, clip, over_budget
from codraft_contracts.forms.form import Form
from codraft_contracts.forms.paths import EVERY_ITEM, FORBIDDEN_KEYS
from codraft_contracts.forms.quotes import Quotable, QuotableFile
from codraft_contracts.forms.reading import UNPORTABLE, fits_type, in_own_type, is_blank, portable
from codraft_contracts.forms.shape import Shape
from codraft_contracts.forms.tree import Node
from codraft_contracts.refusals import Refusal, too_large
from codraft_contracts.values import Operation, Path
from codraft_contracts.work import OverBudget, budget, check_steps, spend, weigh

_REFUSED = "Nothing was changed."
_KEEP_REQUIRED = "This field is required, so it can be neither removed nor blanked."
_FORBIDDEN_KEY = "The names __proto__, constructor and prototype are not allowed."
# A path to a far position would make the page fill the gap.
_POSITIONS = limits.FORM_FIELDS
_WHOLE_NUMBER = re.compile("0|[1-9][0-9]{0,8}")
_LOCAL_MOMENT = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d(?P<seconds>:\d\d(\.\d+)?)?")
_COMPLETENESS = frozenset({"required", "minItems", "minProperties", "contains", "minContains"})


def check_patch(
    form: Form, operations: list[Operation], messages: Iterable[str] | None = None, files: Iterable[QuotableFile] = ()
) -> list[Operation] | Refusal:
    """`messages` and `files` are what a `source` may quote. Without `messages`, sources are not checked."""
    if not operations:
        return Refusal("invalid_patch", "A patch needs at least one operation.")
    if len(operations) > limits.PATCH_OPERATIONS:
        return Refusal("too_large", f"The patch is over the limit of {limits.PATCH_OPERATIONS} operations.")
    size = weigh([part for each in operations for part in (*each.path, each.value, each.reason, _quote_of(each))])
    try:
        with budget(check_steps(size)):
            return _checked(form, operations, messages, files)
    except OverBudget:
        return over_budget(_REFUSED)


def _checked(
    form: Form, operations: list[Operation], messages: Iterable[str] | None, files: Iterable[QuotableFile]
) -> list[Operation] | Refusal:
    check = _Check(form)
    check.portability(operations)
    if not check.faults:
        if len(msgspec.json.encode(operations)) > limits.PATCH_BYTES:
            return too_large("The patch", limits.PATCH_BYTES)
        try:
            operations = [check.operation(operation) for operation in operations]
            if messages is not None and any(operation.source for operation in operations):
                quotable = Quotable(messages, files)
                operations = [check.source(operation, quotable) for operation in operations]
        except OverBudget:
            if not check.faults:
                raise
            check.faults.note_unfinished()
    return check.faults.refusal("invalid_patch", _REFUSED) if check.faults else operations


class _Check:
    def __init__(self, form: Form) -> None:
        self.faults = Faults()
        self._form = form
        self._written: set[tuple[str | int, ...]] = set()
        self._written_and_ancestors: set[tuple[str | int, ...]] = set()

    def portability(self, operations: list[Operation]) -> None:
        for each in operations:
            if portable([each.path, each.reason, _quote_of(each), None if each.value is UNSET else each.value]) is None:
                self.faults.add(each.path, UNPORTABLE)

    def source(self, operation: Operation, quotable: Quotable) -> Operation:
        if operation.source is None:
            return operation
        located = quotable.locate(operation.source)
        if isinstance(located, str):
            self.faults.add(operation.path, located)
            return operation
        return replace(operation, source=located)

    def operation(self, operation: Operation) -> Operation:
        if (found := self._resolve(operation.path)) is None:
            return operation
        node, shape, path = found
        self._refuse_overlap(path)
        if operation.op not in self._form.manifest.operations:
            self.faults.add(path, f"This form does not allow the operation {operation.op}.")
        elif operation.op == "remove":
            if operation.value not in (UNSET, None):
                self.faults.add(path, "The operation remove takes no value.")
            elif node.field.required:
                self.faults.add(path, _KEEP_REQUIRED)
            return replace(operation, path=path, value=UNSET)
        elif operation.value is UNSET:
            self.faults.add(path, "The operation set needs a value.")
        else:
            return replace(operation, path=path, value=self._value(node, shape, operation.value, path, in_list=False))
        return operation

    def _resolve(self, asked: Path) -> tuple[Node, Shape, Path] | None:
        """The field, and its path with names as text and positions as numbers."""
        if not asked:
            self.faults.add([], "A path names a field; the whole form cannot be replaced.")
            return None
        node, shape, path = self._form.root, self._form.root.shape, Path()
        for step in asked:
            if node.item:
                if (position := self._position(node, step, asked)) is None:
                    return None
                node, shape, path = node.item, node.shape_at(position), [*path, position]
            elif child := self._child(node, str(step), asked):
                node, shape, path = child, child.shape, [*path, str(step)]
            else:
                return None
        return node, shape, path

    def _position(self, node: Node, step: str | int, asked: Path) -> int | None:
        bound = min(node.field.rules.get("maxItems", _POSITIONS), _POSITIONS)
        text = str(step)
        if _WHOLE_NUMBER.fullmatch(text) and int(text) < bound:
            return int(text)
        self.faults.add(asked, f"After {node.field.name} comes the position of one item, from 0 to {bound - 1}.")
        return None

    def _child(self, parent: Node, key: str, reported: Path) -> Node | None:
        child = parent.children.get(key)
        if key in FORBIDDEN_KEYS:
            self.faults.add(reported, _FORBIDDEN_KEY)
        elif child and child.field.disclosure == "never":
            self.faults.add(reported, "An agent can neither read nor write this field.")
        elif child:
            return child
        elif not parent.children:
            self.faults.add(reported, f"{parent.field.name} can only be set as a whole.", [parent.field.name])
        elif key == EVERY_ITEM:
            self.faults.add(reported, "A path names one field; there are no wildcards.")
        else:
            near = sentences.nearest_field(parent, key) if self.faults.wants_suggestions else []
            hint = f" The nearest is {msgspec.json.encode(self._form.nodes[near[0]].path).decode()}." if near else ""
            self.faults.add(reported, sentences.UNDECLARED + hint, near)
        return None

    def _refuse_overlap(self, path: Path) -> None:
        prefixes = [tuple(path[:length]) for length in range(1, len(path) + 1)]
        if prefixes[-1] in self._written_and_ancestors or not self._written.isdisjoint(prefixes):
            self.faults.add(path, "Another operation has the same path, or one that overlaps it.")
        self._written.add(prefixes[-1])
        self._written_and_ancestors.update(prefixes)

    def _value(self, node: Node, shape: Shape, value: Any, path: Path, in_list: bool) -> Any:
        """`in_list` is inside a list that is set whole, where the person's half-filled items come back as they were."""
        if self.faults.is_full:
            return value
        spend(2)
        value = in_own_type(shape, value)
        unfilled = value is None or (value == "" and not node.children and not node.item)
        if (value is None and shape.nullable) or (in_list and unfilled and not node.is_item):
            return value
        if node.field.required and not in_list and is_blank(value):
            self.faults.add(path, _KEEP_REQUIRED)
        elif node.children and isinstance(value, dict):
            children = {key: self._child(node, key, [*path, key]) for key in value}
            return {
                key: self._value(child, child.shape, value[key], [*path, key], in_list)
                for key, child in children.items()
                if child
            }
        elif node.item and isinstance(value, list):
            return self._list(node, node.item, value, path)
        elif fault := _leaf_fault(node, shape, value):
            hint = " To clear it, use remove." if is_blank(value) and not in_list else ""
            near = sentences.nearest_choice(node, value) if self.faults.wants_suggestions else []
            self.faults.add(path, fault + hint, near)
        return value

    def _list(self, node: Node, item: Node, values: list[Any], path: Path) -> list[Any]:
        rules = node.field.rules
        if len(values) > rules.get("maxItems", len(values)):
            self.faults.add(path, sentences.sentence("maxItems", rules["maxItems"]))
            return values
        values = [self._value(item, node.shape_at(at), each, [*path, at], True) for at, each in enumerate(values)]
        if rules.get("uniqueItems") and len(set(map(canonical, values))) < len(values):
            self.faults.add(path, sentences.sentence("uniqueItems"))
        return values


def _quote_of(operation: Operation) -> str | None:
    return operation.source.quote if operation.source else None


def _leaf_fault(node: Node, shape: Shape, value: Any) -> str | None:
    if node.field.kind == "choice" and not shape.validator.is_valid(value):
        return sentences.one_of(shape.options or node.shape.options)
    if shape.types and not fits_type(shape, value):
        return sentences.must_be(shape.types - {"null"} or shape.types)
    if node.field.kind == "json":
        if not FORBIDDEN_KEYS.isdisjoint(keys_in(value)):
            return _FORBIDDEN_KEY
        if (key := credential_key(value)) is not None:
            return f'The key "{clip(key, 80)}" looks like a credential, which only the person may enter.'
    if shape.validator.is_valid(value) or _is_local_moment(node, shape, value):
        return None
    found = complaints(shape, value, ignored=_COMPLETENESS).found
    return inside(found[0].path, found[0].message) if found else None


def _is_local_moment(node: Node, shape: Shape, value: Any) -> bool:
    """What a `datetime-local` box holds. It has no offset, because it means the person's own time zone."""
    if node.field.rules.get("format") != "date-time" or not isinstance(value, str):
        return False
    local = _LOCAL_MOMENT.fullmatch(value)
    return local is not None and shape.validator.is_valid(value + ("Z" if local["seconds"] else ":00Z"))
