"""A context's fields, parted into what the form defines and what the page shows just now.

What the page shows is content: its options and error texts may have been written by anyone.
"""

from typing import NamedTuple

from codraft_agents.findings import Field
from codraft_contracts.forms.describe import describe_fields
from codraft_contracts.forms.form import Form

_CHOICE_KEYS = ("choices", "choice_labels", "choices_omitted")
_CONDITION_KEYS = ("more_choices", "page_error", "absent", "rows", "rows_omitted")


class Parted(NamedTuple):
    defined: Field
    shown: Field


def parted(form: Form, fields: list[Field]) -> list[Parted]:
    definitions = {tuple(each["path"]): each for each in describe_fields(form, form.units)}
    result = []
    for field in fields:
        own_choices = _only(definitions.get(tuple(field["path"]), {}), _CHOICE_KEYS)
        present_choices = _only(field, _CHOICE_KEYS)
        defined = {key: value for key, value in field.items() if key not in (*_CHOICE_KEYS, *_CONDITION_KEYS)}
        shown = _only(field, _CONDITION_KEYS) | (present_choices if present_choices != own_choices else {})
        result.append(Parted(defined | own_choices, shown))
    return result


def present(fields: list[Field]) -> list[Field]:
    """Without the fields that are off the page or locked just now, and those inside them."""
    absent = [field["path"] for field in fields if field.get("absent")]
    return [field for field in fields if not any(field["path"][: len(path)] == path for path in absent)]


def without_absent_namesakes(fields: list[Field]) -> list[Field]:
    """Where two steps of a wizard both have a "Name", the person means the one that they see."""
    here = present(fields)
    paths, labels = {tuple(field["path"]) for field in here}, {field["label"] for field in here}
    return [field for field in fields if tuple(field["path"]) in paths or field["label"] not in labels]


def _only(field: Field, keys: tuple[str, ...]) -> Field:
    return {key: field[key] for key in keys if key in field}
