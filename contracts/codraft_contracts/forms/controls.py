"""A page and its form agree when each field has a control, and each named control has a field."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser
from typing import NamedTuple

from codraft_contracts.forms.form import Form
from codraft_contracts.forms.tree import Node

_CONTROL_TAGS = frozenset({"input", "select", "textarea"})
_BUTTONS = frozenset({"submit", "button", "reset", "image"})
_VOID_TAGS = frozenset({"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr"})
# Django's and Rails' box that deletes a row is the framework's, and no field.
_DELETION_MARK = re.compile(r"-DELETE$|\[_destroy\]$")
# The first step of `a.b`, `a[b]`, `[0].b` or `[]`.
_STEP = re.compile(r"\.?(?:\[([^\]]*)\]|((?:\\.|[^.\[\\])+))")


class Mismatch(NamedTuple):
    fields_without_control: list[str]
    controls_without_field: list[str]


class _Element(NamedTuple):
    name: str
    id: str
    # A hidden input may carry a field, but is no stray if it carries something else, such as a CSRF token.
    visible_control: bool
    in_marked_form: bool


class _Open(NamedTuple):
    """An element whose end has not come yet, with what it says about the controls inside it."""

    tag: str
    is_ignored: bool
    field: str


class _Page(HTMLParser):
    def __init__(self, form_id: str) -> None:
        super().__init__()
        self.elements: list[_Element] = []
        self._form_id = form_id
        self._open: list[_Open] = []
        self._in_marked_form = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        kind = attributes.get("type", "").strip().lower()
        if tag == "form":
            self._in_marked_form = attributes.get("data-codraft") == self._form_id
        is_control = tag in _CONTROL_TAGS and kind not in _BUTTONS
        is_custom_element = "-" in tag
        name = attributes.get("name", "") if is_control or is_custom_element else ""
        is_ignored = "data-codraft-ignore" in attributes or any(each.is_ignored for each in self._open)
        around = self._open[-1].field if self._open and (is_control or is_custom_element) else ""
        field = attributes.get("data-codraft-field", "")
        if tag not in _VOID_TAGS:
            self._open.append(_Open(tag, is_ignored, field or (self._open[-1].field if self._open else "")))
        is_visible = is_control and kind != "hidden" and not _DELETION_MARK.search(name)
        if not is_ignored:
            element = _Element(field or name or around, attributes.get("id", ""), is_visible, self._in_marked_form)
            self.elements.append(element)

    def handle_endtag(self, tag: str) -> None:
        if tag == "form":
            self._in_marked_form = False
        # An end tag also closes the elements inside it whose own were left out.
        starts = [position for position, each in enumerate(self._open) if each.tag == tag]
        if starts:
            del self._open[starts[-1] :]


def compare_controls(form: Form, html: str) -> Mismatch:
    """If a `<form>` is marked with this form's id in `data-codraft`, the rest of the page is left alone."""
    page = _Page(form.manifest.id)
    page.feed(html)
    page.close()
    by_id = {node.field.ui_id: node for node in form.nodes.values()}
    bound, strays = set(), []
    for element in [each for each in page.elements if each.in_marked_form] or page.elements:
        node = by_id.get(element.id) or (_named(form.root, element.name) if element.name else None)
        if node:
            bound.add(node.field.name)
        elif element.visible_control and (element.name or element.id.startswith(f"{form.manifest.id}-")):
            strays.append(element.name or f"#{element.id}")
    return Mismatch(list(_unbound(form.root, bound)), list(dict.fromkeys(strays)))


def _named(node: Node, name: str) -> Node | None:
    if not name or name in node.children:
        return node.children.get(name, node)
    if not (match := _STEP.match(name)):
        return None
    step = re.sub(r"\\(.)", r"\1", match[1] or match[2] or "")
    child = node.item if node.item and (step.isdigit() or step in ("", "*")) else node.children.get(step)
    return (child and _named(child, name[match.end() :])) or _named_with_dashes(node, name)


def _named_with_dashes(node: Node, name: str) -> Node | None:
    """Django joins a form's prefix, a row's number and a field's name with dashes, as in `items-0-cost`."""
    row = name.partition("-")[0]
    members = {row: node.item} if node.item and (row.isdigit() or row == "__prefix__") else node.children
    for key, member in members.items():
        rest = name.removeprefix(f"{key}-")
        if rest not in (name, "") and (found := _named(member, rest)):
            return found
    return None


def _unbound(parent: Node, bound: set[str]) -> Iterator[str]:
    """One control may edit a whole list. An object needs one for each of its fields."""
    for node in parent.members:
        if node.children or any(inner.field.name in bound for inner in node.walk()):
            yield from _unbound(node, bound)
        elif node.field.name not in bound:
            yield node.field.name
