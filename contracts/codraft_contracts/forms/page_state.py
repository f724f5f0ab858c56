"""What a page shows at its fields, beside their values. It is content: it is taken only for a field that is shared."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import msgspec

from codraft_contracts import limits
from codraft_contracts.forms.faults import Faults
from codraft_contracts.forms.form import Form
from codraft_contracts.forms.paths import EVERY_ITEM, field_name, path_of
from codraft_contracts.forms.reading import UNPORTABLE, portable
from codraft_contracts.forms.sentences import UNDECLARED
from codraft_contracts.forms.tree import Node
from codraft_contracts.refusals import Refusal, too_large
from codraft_contracts.values import PageField, PageState
from codraft_contracts.work import expect

_POSITION = re.compile("0|[1-9][0-9]{0,8}")
_REFUSED = "Nothing was shared. In `page`,"


class Location(NamedTuple):
    """What a name in a page's state stands for. In a list, `path` has one row's position, or `*` for every row."""

    node: Node
    path: tuple[str | int, ...]


def locate(form: Form, name: str) -> Location | None:
    expect(10 + len(name) // 4)
    if node := form.nodes.get(name):
        return Location(node, node.path)
    node, spelled = form.root, []
    path: list[str | int] = []
    for step in path_of(name):
        if node.item and (step == EVERY_ITEM or _POSITION.fullmatch(step)):
            node = node.item
            path.append(step if step == EVERY_ITEM else int(step))
            spelled.append(step)
        elif step in node.children:
            node = node.children[step]
            path.append(step)
            spelled.append(field_name([step]))
        else:
            return None
    return Location(node, tuple(path)) if ".".join(spelled) == name else None


def check_page(form: Form, page: PageState, shared: Collection[str]) -> Refusal | None:
    if len(msgspec.json.encode(page)) > limits.PAGE_BYTES:
        return too_large("The snapshot's `page`", limits.PAGE_BYTES)
    consented = frozenset(shared)
    oversized, faults = Faults(), Faults()
    for name, shown in page.items():
        if excess := _excess(shown):
            oversized.add(name, excess)
        location = locate(form, name)
        if location is None:
            faults.add(name, UNDECLARED)
        elif fault := _consent_fault(form, location.node, consented) or _options_fault(location.node, shown):
            faults.add(name, fault)
    if faults:
        return faults.refusal("invalid_snapshot", _REFUSED)
    return oversized.refusal("too_large", _REFUSED) if oversized else None


def shared_page(form: Form, page: PageState, shared: Collection[str]) -> PageState:
    """A state that was checked under an earlier definition, without the fields that are not shared now."""
    consented = frozenset(shared)
    located = ((name, locate(form, name)) for name in page)
    return {name: page[name] for name, at in located if at and not _consent_fault(form, at.node, consented)}


def units_concerned(form: Form, names: Iterable[str]) -> tuple[str, ...]:
    """The ticks that these names rest on, in the form's order."""
    locations = filter(None, (locate(form, name) for name in names))
    units = {node.unit for location in locations for node in _concerned(form, location.node)}
    return tuple(name for name in form.units if name in units)


def _concerned(form: Form, node: Node) -> Iterator[Node]:
    """A field, and the lists that it lies in. A section has no tick, so its text counts as that of all its fields."""
    if node.unit is None and node.field.disclosure != "never":
        yield from node.walk()
        return
    outer = form.root
    for step in node.path:
        outer = outer.item or outer.children[step]
        yield outer


def _consent_fault(form: Form, node: Node, shared: Collection[str]) -> str | None:
    for each in _concerned(form, node):
        expect(1)
        subject = "This field" if len(each.path) <= len(node.path) else "A field in this section"
        if each.field.disclosure == "never":
            return f"{subject} is never shared."
        if each.unit is not None and each.unit not in shared:
            return f"{subject} was not ticked at Launch."
    return None


def _options_fault(node: Node, shown: PageField) -> str | None:
    if shown.options is None:
        return None
    expect(5 * len(shown.options))
    if (node.item or node).members:
        return "Only a single value, or a list of them, has options."
    values = [option.value for option in shown.options]
    if any(isinstance(value, dict | list) for value in values):
        return "An option's `value` is a text, a number or a boolean."
    return UNPORTABLE if portable(values) is None else None


def _excess(shown: PageField) -> str | None:
    options = shown.options or []
    if len(options) > limits.PAGE_OPTIONS_PER_FIELD:
        return f"The options are over the limit of {limits.PAGE_OPTIONS_PER_FIELD}. Send fewer, with `moreOptions`."
    if any(len(option.label) > limits.PAGE_LABEL_CHARACTERS for option in options):
        return f"An option's label is over the limit of {limits.PAGE_LABEL_CHARACTERS} characters."
    if len(shown.error or "") > limits.PAGE_ERROR_CHARACTERS:
        return f"The error is over the limit of {limits.PAGE_ERROR_CHARACTERS} characters."
    return None
