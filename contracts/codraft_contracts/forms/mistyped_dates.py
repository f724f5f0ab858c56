"""Dates that a schema takes and that no person means: 31 February under a pattern, or the year 50 for 1950."""

import re
from collections.abc import Iterator
from typing import Any

from codraft_contracts.forms.patterns.dates import date_example, is_no_real_day, limits_the_month
from codraft_contracts.forms.presentation import in_words
from codraft_contracts.forms.tree import Node
from codraft_contracts.values import Path
from codraft_contracts.work import spend

_DATE_WORDS = re.compile(r"\b(?:date|birthdate|birthday|born|dob)\b", re.IGNORECASE)
# A browser's date box pads the year as it is typed, so "50" is 0050.
_TWO_DIGIT_YEAR = re.compile(r"\b00(?!00)\d\d\b")


def mistyped_dates(node: Node, value: Any, path: Path) -> Iterator[tuple[Path, str]]:
    """Each with its advice."""
    if node.item and isinstance(value, list):
        for position, row in enumerate(value):
            yield from mistyped_dates(node.item, row, [*path, position])
    elif node.children and isinstance(value, dict):
        for key, inner in value.items():
            if key in node.children:
                yield from mistyped_dates(node.children[key], inner, [*path, key])
    elif isinstance(value, str) and _is_for_a_date(node):
        pattern = node.field.rules.get("pattern")
        if _TWO_DIGIT_YEAR.search(value):
            yield path, "Write the year in full, such as 1990."
        elif pattern and is_no_real_day(pattern, value):
            yield path, "The calendar has no such day. Check the day and the month."


def _is_for_a_date(node: Node) -> bool:
    """Digits in a date's groups may also be a part number, so the pattern or the field's name must say more."""
    field = node.field
    if field.rules.get("format") == "date":
        return True
    pattern = field.rules.get("pattern")
    if not pattern or not date_example(pattern):
        return False
    spend(len(field.label) // 8)
    return limits_the_month(pattern) or bool(_DATE_WORDS.search(f"{field.label} {in_words(field.key)}"))
