"""A page and its form agree when each field has a control, and each named control has a field."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser
from typing import NamedTuple

from codraft_contracts.forms.form import Form
from codraft_contracts.forms.tree import Node

_CONTROL_TAGS = frozenset({"input", "select", "textarea"})
_BUTTONS = frozenset({"submit", "button", "reset", "image"})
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


class _Page(HTMLParser):
    def __init__(self, form_id: str) -> None:
        super().__init__()
        self.elements: list[_Element] = []
        self._form_id = form_id
        self._in_marked_form = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        kind = attributes.get("type", "").strip().lower()
        if tag == "form":
            self._in_marked_form = attributes.get("data-codraft") == self._form_id
        is_control = tag in _CONTROL_TAGS and kind not in _BUTTONS
        is_custom_element = "-" in tag
        name = attributes.get("name", "") if is_control or is_custom_element else ""
        is_visible = is_control and kind != "hidden"
        self.elements.append(_Element(name, attributes.get("id", ""), is_visible, self._in_marked_form))

    def handle_endtag(self, tag: str) -> None:
        if tag == "form":
            self._in_marked_form = False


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
    return child and _named(child, name[match.end() :])


def _unbound(parent: Node, bound: set[str]) -> Iterator[str]:
    """One control may edit a whole list. An object needs one for each of its fields."""
    for node in parent.members:
        if node.children or any(inner.field.name in bound for inner in node.walk()):
            yield from _unbound(node, bound)
        elif node.field.name not in bound:
            yield node.field.name
