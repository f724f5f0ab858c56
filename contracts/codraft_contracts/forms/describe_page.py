"""A page's state as an agent reads it: added to the entries of `describe_fields`, each still within one tool result."""

from collections import defaultdict
from typing import Any, NamedTuple

from codraft_contracts.forms.describe import describe_choices
from codraft_contracts.forms.form import Form
from codraft_contracts.forms.manifest import Choice
from codraft_contracts.forms.page_state import locate
from codraft_contracts.forms.paths import EVERY_ITEM
from codraft_contracts.forms.presentation import spelled
from codraft_contracts.forms.tree import Node
from codraft_contracts.sections import size
from codraft_contracts.values import PageField, PageState

Json = dict[str, Any]

_CHOICES_BYTES = 12_000
_ROWS_BYTES = 8_000
_CHOICE_KEYS = ("choices", "choice_labels", "choices_omitted")


class _Part(NamedTuple):
    """What one name in the page's state says at one path."""

    name: str
    path: tuple[str | int, ...]
    shown: PageField


class PageDescription:
    def __init__(self, form: Form, page: PageState) -> None:
        self._nodes: dict[tuple[str, ...], Node] = {}
        self._parts: defaultdict[tuple[str, ...], list[_Part]] = defaultdict(list)
        for name, shown in page.items():
            if (location := locate(form, name)) is None:
                continue
            node, path = location
            if node.item and shown.options is not None:
                # A list's choices are in the entry of its item, whether the form or the page gives them.
                options = PageField(options=shown.options, more_options=shown.more_options)
                self._add(node.item, _Part(name, (*path, EVERY_ITEM), options))
                shown = PageField(error=shown.error, absent=shown.absent)
            self._add(node, _Part(name, path, shown))

    @property
    def field_names(self) -> list[str]:
        """The fields that need an entry."""
        return [node.field.name for node in self._nodes.values()]

    def names_in(self, entries: list[Json]) -> list[str]:
        """The names in the page's state that these entries tell of."""
        return sorted({part.name for entry in entries for part in self._parts.get(tuple(entry["path"]), ())})

    def added_to(self, entry: Json) -> Json:
        node = self._nodes.get(tuple(entry["path"]))
        if node is None:
            return entry
        rows = []
        for part in self._parts[node.path]:
            if part.path != node.path:
                rows.append(part)
                continue
            if choices := _choices(node, part.shown, _CHOICES_BYTES):
                entry = {key: value for key, value in entry.items() if key not in _CHOICE_KEYS} | choices
            entry = entry | _condition(part.shown)
        return entry | _rows(node, rows)

    def _add(self, node: Node, part: _Part) -> None:
        if part.shown.options is not None or _condition(part.shown):
            self._nodes[node.path] = node
            self._parts[node.path].append(part)


def _condition(shown: PageField) -> Json:
    said = {"page_error": shown.error, "absent": shown.absent}
    return {key: value for key, value in said.items() if value}


def _choices(node: Node, shown: PageField, most_bytes: int) -> Json:
    """The page narrows the form's own choices only if it has named all of its options."""
    declared = {spelled(choice.value): choice.value for choice in node.field.choices}
    if shown.options is None or (declared and shown.more_options):
        return {}
    choices = [Choice(option.value, option.label) for option in shown.options]
    if declared:
        allowed = (choice for choice in choices if spelled(choice.value) in declared)
        choices = [Choice(declared[spelled(choice.value)], choice.label) for choice in allowed]
    return describe_choices(choices, most_bytes) | ({"more_choices": True} if shown.more_options else {})


def _rows(node: Node, parts: list[_Part]) -> Json:
    """Where not all fits, errors are kept first, and choices last."""
    kept, bytes_left = [], _ROWS_BYTES
    for part in sorted(parts, key=lambda part: not part.shown.error):
        row = {"path": list(part.path)} | _condition(part.shown)
        bytes_left -= size(row | _choices(node, part.shown, most_bytes=0))
        if bytes_left < 0:
            break
        kept.append((row, part))
    rows = []
    for row, part in kept:
        choices = _choices(node, part.shown, max(bytes_left, 0))
        bytes_left -= size(choices) - size(_choices(node, part.shown, most_bytes=0))
        rows.append(row | choices)
    said = {"rows": rows, "rows_omitted": len(parts) - len(rows)}
    return {key: value for key, value in said.items() if value}
