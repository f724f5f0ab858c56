"""A submission is complete and valid under the whole schema, and each of its references names an entry."""

from functools import partial
from typing import Any

from codraft_contracts.forms.applying import without_inapplicable
from codraft_contracts.forms.blame import Blame, inside, labelled
from codraft_contracts.forms.cleaning import clean_object
from codraft_contracts.forms.complaints import complaints
from codraft_contracts.forms.empty_rows import EmptyRows
from codraft_contracts.forms.faults import Faults, clip, over_budget
from codraft_contracts.forms.form import Form
from codraft_contracts.forms.mistyped_dates import mistyped_dates
from codraft_contracts.forms.reading import UNPORTABLE, portable
from codraft_contracts.forms.tree import Node
from codraft_contracts.forms.typed_values import TypedValues
from codraft_contracts.forms.unique import Taken, report_duplicates
from codraft_contracts.references.parameters import parameter_shape
from codraft_contracts.references.source import Entry, NotAName, ReferenceSources
from codraft_contracts.refusals import Refusal
from codraft_contracts.values import Fields, Path
from codraft_contracts.work import OverBudget, budget, check_steps, spend, weigh
from codraft_contracts.written import Writer

_REFUSED = "The form was not submitted."
_NO_SOURCE = NotAName("This name cannot be checked, because its reference scope has no source.", [])


def check_submission(
    form: Form, values: Fields, registry: ReferenceSources, writer: Writer | None = None, taken: Taken | None = None
) -> Fields | Refusal:
    """`registry` has the sources of the form's reference scopes, and `taken` what its `unique` fields may not hold.

    Without a `writer`, no locale settles a date or a number, and today is that of UTC. A locale also says that a person
    typed the values, so only then is a date refused that the schema takes.
    """
    try:
        with budget(check_steps(weigh(values))):
            return _checked(form, values, registry, writer, taken or {})
    except OverBudget:
        return over_budget(_REFUSED)


def _checked(
    form: Form, values: Fields, registry: ReferenceSources, writer: Writer | None, taken: Taken
) -> Fields | Refusal:
    typed, empty_rows, emptied_rows = TypedValues(writer), EmptyRows(), EmptyRows()
    faults = Faults(as_sent=lambda path: empty_rows.path_before(emptied_rows.path_before(path)))
    for key, value in values.items():
        if portable({key: value}) is None:
            faults.add([key], UNPORTABLE)
    if not faults:
        values = clean_object(form.root, values, typed, empty_rows)
        if (applicable := without_inapplicable(form.root, values)) != values:
            # A section or a row may have held nothing else.
            values = clean_object(form.root, applicable, typed, emptied_rows)
        values = _with_checked_names(form.root, values, [], registry, faults)
        try:
            Blame(form.root, values, typed, faults).report()
            if writer and writer.locale:
                for path, advice in mistyped_dates(form.root, values, []):
                    faults.add(path, advice)
            report_duplicates(form, values, taken, faults)
        except OverBudget:
            if not faults:
                raise
            faults.note_unfinished()
    if faults:
        return faults.refusal("invalid_values", _REFUSED, partial(labelled, form.root))
    return values


def _with_checked_names(node: Node, value: Any, path: Path, sources: ReferenceSources, faults: Faults) -> Any:
    """The value, with each reference spelled as its entry's name. A reference that names no entry is a fault."""
    if faults.is_full:
        return value
    if node.policy.reference and isinstance(value, str):
        identified = _identify(node, value, sources, suggest=faults.wants_suggestions)
        if isinstance(identified, Entry):
            return identified.name
        faults.add(path, identified.message, identified.suggestions)
    elif node.item and isinstance(value, list):
        return [_with_checked_names(node.item, each, [*path, at], sources, faults) for at, each in enumerate(value)]
    elif node.children and isinstance(value, dict):
        spend(len(node.children) // 4)
        value = dict(value)
        for key, child in node.children.items():
            if key in value:
                value[key] = _with_checked_names(child, value[key], [*path, key], sources, faults)
        for key, child in node.children.items():
            if child.policy.parameters_of:
                for entry in _entries_named_by(node, child.policy.parameters_of, value, sources):
                    _check_parameters(entry, value.get(key, {}), [*path, key], faults)
    return value


def _identify(node: Node, typed: str, sources: ReferenceSources, *, suggest: bool) -> Entry | NotAName:
    source = sources.get(node.policy.reference) if node.policy.reference else None
    return source.identify(typed, suggest=suggest) if source else _NO_SOURCE


def _entries_named_by(parent: Node, keys: tuple[str, ...], values: Fields, sources: ReferenceSources) -> list[Entry]:
    filled = [key for key in keys if key in parent.children and key in values]
    identified = [_identify(parent.children[key], str(values[key]), sources, suggest=False) for key in filled]
    return [each for each in identified if isinstance(each, Entry)]


def _check_parameters(entry: Entry, parameters: Any, path: Path, faults: Faults) -> None:
    if not isinstance(parameters, dict):
        return
    found = complaints(parameter_shape(entry), parameters).found
    text = " ".join(inside(complaint.path, complaint.message) for complaint in found)
    if text:
        faults.add(path, clip(f"For {entry.name}, {text}", 1000))
