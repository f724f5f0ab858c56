"""Which required fields are still empty, as far as an agent can see."""

from collections.abc import Mapping, Sequence
from typing import Any

from codraft_agents.findings import Field
from codraft_agents.page_state import present
from codraft_contracts.forms.form import Form
from codraft_contracts.forms.paths import field_name, value_at
from codraft_contracts.forms.reading import is_blank
from codraft_contracts.forms.submit import check_submission
from codraft_contracts.refusals import Refusal
from codraft_contracts.work import expect


def still_empty(
    form: Form, fields: list[Field], values: Mapping[str, Any], filled: Sequence[Field] = ()
) -> list[Field]:
    """`filled` count as having a value beside `values`.

    A field that is not shared may well be filled, an unticked box is an answer, and an absent field cannot be filled.
    A field in an optional group is required only once something in that group has a value.
    """
    expect(len(fields) * (5 + len(fields) // 100))
    held = [field for field in fields if _has_value(value_at(values, field["path"]))]
    paths_with_a_value = [field["path"] for field in (*held, *filled)]

    def is_needed(path: list[str]) -> bool:
        groups = [path[:length] for length in range(1, len(path))]
        return all(
            form.nodes[field_name(group)].field.required
            or any(other[: len(group)] == group for other in paths_with_a_value)
            for group in groups
        )

    return [
        field
        for field in present(fields)
        if field.get("required")
        and _can_be_asked_for(field)
        and field["path"] not in paths_with_a_value
        and is_needed(field["path"])
    ]


def required_by_other_values(form: Form, fields: list[Field], values: Mapping[str, Any]) -> list[Field]:
    """The empty fields that a submit would be refused for, such as Prompt once Job type is "prompt".

    None while a choice or a box is not shared, since that may be the value which decides.
    """
    if any(field["type"] in ("choice", "boolean") and not field.get("shared", True) for field in fields):
        return []
    outcome = check_submission(form, dict(values), {})
    blamed = outcome.errors_by_field if isinstance(outcome, Refusal) else {}
    return [
        field
        for field in present(fields)
        if field_name(field["path"]) in blamed
        and _can_be_asked_for(field)
        and is_blank(value_at(values, field["path"]))
    ]


def _can_be_asked_for(field: Field) -> bool:
    is_a_value = field["type"] not in ("boolean", "object") and "*" not in field["path"]
    return is_a_value and field.get("shared", True) and "default" not in field


def _has_value(value: Any) -> bool:
    return not is_blank(value) and not isinstance(value, Mapping) and value is not False
