"""Brings each value in a patch to the page's option that it names, by that option's value or by its words.

A value that names no option, or several, is left as it is: a select may offer it once another field has been set.
"""

from typing import Any

from msgspec import UNSET
from msgspec.structs import replace

from codraft_contracts.forms.form import Form
from codraft_contracts.forms.page_state import locate
from codraft_contracts.forms.paths import EVERY_ITEM
from codraft_contracts.forms.presentation import spelled
from codraft_contracts.forms.tree import Node
from codraft_contracts.values import Operation, PageOption, PageState
from codraft_contracts.work import expect
from codraft_contracts.written.choices import ChoiceIndex

Steps = tuple[str, ...]


def with_page_options(form: Form, operations: list[Operation], page: PageState) -> list[Operation]:
    """The operations have not been checked yet. One that the form does not declare is left for that check."""
    options = _Options(form, page)
    return [options.operation(each) for each in operations] if options.by_path else operations


class _Options:
    def __init__(self, form: Form, page: PageState) -> None:
        self._root = form.root
        self._indexes: dict[Steps, ChoiceIndex] = {}
        self.by_path: dict[Steps, list[PageOption]] = {}
        for name, shown in page.items():
            if shown.options is not None and (location := locate(form, name)):
                # The options of a list are those of each of its items.
                path = (*location.path, EVERY_ITEM) if location.node.item else location.path
                self.by_path[tuple(map(str, path))] = shown.options

    def operation(self, operation: Operation) -> Operation:
        node, path = self._root, tuple(map(str, operation.path))
        for step in path:
            if (inner := node.item or node.children.get(step)) is None:
                return operation
            node = inner
        if operation.value is UNSET:
            return operation
        return replace(operation, value=self._value(node, path, operation.value))

    def _value(self, node: Node, path: Steps, value: Any) -> Any:
        expect(5 + len(path) ** 2 // 8)
        if node.item and isinstance(value, list):
            return [self._value(node.item, (*path, str(position)), inner) for position, inner in enumerate(value)]
        if isinstance(value, dict):
            declared = value.keys() & node.children.keys()
            return value | {key: self._value(node.children[key], (*path, key), value[key]) for key in declared}
        if value is None or isinstance(value, list):
            return value
        # A row's own options come before those of every row.
        candidates = (path[:count] + node.path[count:] for count in range(len(path), -1, -1))
        offered_at = next((each for each in candidates if each in self.by_path), None)
        return value if offered_at is None else self._option_named(offered_at, value)

    def _option_named(self, offered_at: Steps, value: Any) -> Any:
        options = self.by_path[offered_at]
        if offered_at not in self._indexes:
            self._indexes[offered_at] = ChoiceIndex([each.value for each in options], [each.label for each in options])
        named = [options[position].value for position in self._indexes[offered_at].positions(spelled(value))]
        expect(len(named))
        return named[0] if len(set(map(spelled, named))) == 1 else value
