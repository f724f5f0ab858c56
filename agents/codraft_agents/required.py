"""Which required fields are still empty, as far as an agent can see."""

from collections.abc import Mapping, Sequence
from typing import Any

from codraft_agents.findings import Field
from codraft_contracts.forms.form import Form
from codraft_contracts.forms.paths import field_name
from codraft_contracts.forms.reading import is_blank


def value_at(values: Mapping[str, Any], path: Sequence[str]) -> Any:
    held: Any = values
    for key in path:
        held = held.get(key) if isinstance(held, Mapping) else None
    return held


def still_empty(
    form: Form, fields: list[Field], values: Mapping[str, Any], filled: Sequence[Field] = ()
) -> list[Field]:
    """`filled` count as having a value beside `values`.

    A field that is not shared may well be filled, and an unticked box is an answer. A field in an optional group is
    required only once something in that group has a value.
    """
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
        for field in fields
        if field.get("required")
        and field.get("shared", True)
        and field["type"] not in ("boolean", "object")
        and "*" not in field["path"]
        and field["path"] not in paths_with_a_value
        and "default" not in field
        and is_needed(field["path"])
    ]


def _has_value(value: Any) -> bool:
    return not is_blank(value) and not isinstance(value, Mapping) and value is not False
