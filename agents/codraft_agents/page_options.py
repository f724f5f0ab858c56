"""Fields whose options come from the page. Those are as they stood when the message was sent."""

from collections.abc import Iterable, Mapping
from typing import Any

from codraft_agents.findings import Field, Placed, Reading
from codraft_agents.page_state import parted
from codraft_agents.replies import full_label, listed
from codraft_contracts.forms.form import Form
from codraft_contracts.forms.paths import EVERY_ITEM, value_at

_KEPT_FOR_A_QUERY = ("path", "label", "description", "required", "shared", "lookup", "lookup_takes")


def for_reading(form: Form, fields: list[Field]) -> list[Field]:
    """The fields as words are read against them.

    With options, a field is a choice that is `on_page`. With none yet, as in a select that depends on another, it
    takes what the form defines, which is any words unless it lists choices. A look-up takes any words, as its query.
    """
    scopes = {tuple(field["path"]): field for field in fields if "lookup" in field}
    result = []
    for defined, shown in parted(form, fields):
        path = tuple(defined["path"])
        searched = scopes.get(path) or (scopes.get(path[:-1]) if path[-1] == EVERY_ITEM else None)
        if defined["type"] == "list":
            result.append(defined | _query_keys(scopes.get((*path, EVERY_ITEM), {})))
        elif searched:
            result.append({key: defined[key] for key in _KEPT_FOR_A_QUERY if key in defined} | {"type": "text"})
        elif shown.get("choices") and defined["type"] != "boolean":
            result.append(_as_choice(defined, shown))
        else:
            result.append(defined)
    return result


def changes_a_choice(changes: Iterable[tuple[Field, Any]], held: Mapping[str, Any]) -> bool:
    """Whether one of these new values may give another field other options."""
    return any(
        (field.keys() & {"choices", "lookup"} or field["type"] == "boolean") and value != value_at(held, field["path"])
        for field, value in changes
    )


def settle_unlisted(form: Form, reading: Reading, held: Mapping[str, Any]) -> None:
    """Words that name no option are proposed only beside another choice, after which the page may offer them."""
    if changes_a_choice(((each.field, each.value) for each in reading.placed if each.sure), held):
        reading.placed += reading.unlisted
    else:
        reading.unplaced += [_advice(form, each) for each in reading.unlisted]
    reading.unlisted = []


def option_labels(field: Field) -> list[str]:
    return [str(label) for label in field.get("choice_labels") or field["choices"]]


def _as_choice(defined: Field, shown: Field) -> Field:
    entry = {key: value for key, value in defined.items() if key not in ("choice_labels", "choices_omitted")}
    entry |= {"type": "choice", "on_page": True, "choices": shown["choices"], "choice_labels": option_labels(shown)}
    is_partial = shown.get("more_choices") or shown.get("choices_omitted")
    return entry | ({"choices_omitted": 1} if is_partial else {})


def _query_keys(item: Field) -> Field:
    return {key: item[key] for key in ("lookup", "lookup_takes") if key in item}


def _advice(form: Form, unlisted: Placed) -> str:
    offered = listed(option_labels(unlisted.field))
    return f"{full_label(form, unlisted.field)}: “{unlisted.value[:60]}” is not offered. The page has {offered}."
