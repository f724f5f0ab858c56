"""Where the rows that were read go in their list: after those that the person has, which are kept."""

import re
from collections import defaultdict
from dataclasses import replace
from typing import Any

from codraft_agents.findings import Placed, Reading
from codraft_contracts import limits
from codraft_contracts.forms.paths import value_at
from codraft_contracts.forms.reading import is_blank

# A turn's rows go in one patch, beside its other values.
MOST_ROWS = 200


def add_rows(result: Reading, read: list[Placed], held: dict[str, Any]) -> None:
    by_list: dict[tuple[str, ...], list[Placed]] = defaultdict(list)
    for row in read:
        by_list[tuple(row.field["path"])].append(row)
    room = MOST_ROWS
    for rows in by_list.values():
        field = rows[0].field
        existing = list(value_at(held, field["path"]) or ())
        while existing and _is_blank_row(existing[-1]):
            existing.pop()
        new = _not_among(rows, existing)
        bound = min(field.get("maxItems", limits.FORM_FIELDS), limits.FORM_FIELDS)
        fitting = new[: max(0, min(room, bound - len(existing)))]
        room -= len(fitting)
        if len(new) < len(rows):
            result.notes.append(f"{field['label']} already has {len(rows) - len(new)} of the {len(rows)} rows.")
        if len(fitting) < len(new):
            result.notes.append(f"{field['label']}: I took only the first {len(fitting)} of {len(new)} rows.")
        # The length of a list that is not shared is unknown, and any position past its end is a new row.
        first = len(existing) if field.get("shared", True) else bound - len(fitting)
        result.placed += [replace(row, row=position) for position, row in enumerate(fitting, first)]


def _not_among(rows: list[Placed], existing: list[Any]) -> list[Placed]:
    """Each row that the person has stands for one row of the file, so a file that is sent twice adds nothing."""
    unmatched, new = [row for row in existing if isinstance(row, dict)], []
    for row in rows:
        same = (
            old for old in unmatched if all(comparable(old.get(key)) == comparable(v) for key, v in row.value.items())
        )
        if (match := next(same, None)) is None:
            new.append(row)
        else:
            unmatched.remove(match)
    return new


def _is_blank_row(row: Any) -> bool:
    return all(map(is_blank, row.values())) if isinstance(row, dict) else is_blank(row)


def comparable(value: Any) -> Any:
    if isinstance(value, str) and re.fullmatch(r"-?\d{1,15}\.\d{1,15}|-?[1-9]\d{0,14}", value):
        # A page holds a number as text while it is being typed.
        return float(value)
    return value if isinstance(value, int | float) else " ".join(str(value).casefold().split())
