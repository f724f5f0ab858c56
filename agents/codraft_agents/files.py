"""The files of one turn, for the offline helper and the reader.

Each file is read by itself, as data. What the person wrote wins over it, it replaces no value unasked, and where files
disagree, none of them is believed.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from codraft_agents.findings import Field, Placed, Reading
from codraft_agents.new_rows import add_rows, comparable
from codraft_agents.replies import full_label, listed
from codraft_contracts.file_text import PAGE_BREAK, page_at
from codraft_contracts.forms.faults import clip
from codraft_contracts.forms.form import Form
from codraft_contracts.forms.paths import value_at
from codraft_contracts.forms.reading import is_blank

_NAME_CHARACTERS = 60
_VALUE_CHARACTERS = 40
_CURRENCY = re.compile("currency", re.I)

_Path = tuple[str | int, ...]


@dataclass(frozen=True)
class File:
    """`codraft_contracts.file_text` describes `text`."""

    file_id: str
    name: str
    text: str

    @property
    def shown(self) -> str:
        return f"“{clip(self.name, _NAME_CHARACTERS)}”"


def with_files(form: Form, held: dict[str, Any], own: Reading, read: list[tuple[File, Reading]]) -> Reading:
    """`own` is the reading of the person's message. In a file's reading, a list's rows count from 0."""
    said = {_path(each.field) for each in (*own.placed, *own.unlisted) if each.sure}
    said |= {_path(each.field) for each in own.ambiguous}
    result = Reading([], [*own.ambiguous], [*own.unplaced], [*own.unlisted], [*own.notes])
    given: dict[_Path, list[tuple[File, Placed]]] = defaultdict(list)
    for file, reading in read:
        for placed in reading.placed:
            if placed.row is None:
                given[_path(placed.field)].append((file, _cited(file, placed)))
        result.unplaced += [f"{line} ({file.shown})" if len(read) > 1 else line for line in reading.unplaced]
        result.notes += [f"{file.shown}: {note}" for note in reading.notes]
        if not (reading.placed or reading.ambiguous or reading.unlisted or reading.unplaced):
            result.notes.append(f"I found nothing for this form in {file.shown}.")

    disputed = {path: found for path, found in given.items() if len({comparable(each.value) for _, each in found}) > 1}
    for path, found in given.items():
        if path in said:
            continue
        if path in disputed:
            result.unplaced.append(_disagreement(form, found))
            continue
        best = max((placed for _, placed in found), key=lambda placed: placed.sure)
        is_from_all = len(found) == len(read)
        is_a_number = best.field["type"] in ("number", "integer")
        # Three fares of 2.50 agree on their total, which is still not the total of the three.
        is_safe = (is_from_all and not is_a_number) if disputed else (is_from_all or not is_a_number)
        result.placed += _beside_what_is_held(replace(best, sure=best.sure and is_safe), held)

    _add_questions(result, read, taken=said | given.keys())
    rows = [row for row in _rows(read, are_one_document=not disputed) if _path(row.field) not in said]
    has_two_currencies = any(_CURRENCY.search(found[0][1].field["label"]) for found in disputed.values())
    add_rows(result, [replace(row, sure=row.sure and not has_two_currencies) for row in rows], held)
    from_files = given.keys() | {_path(each.field) for each in result.placed}
    from_files |= {_path(each.field) for each in result.ambiguous}
    result.placed += [each for each in own.placed if each.sure or _path(each.field) not in from_files]
    return result


def _add_questions(result: Reading, read: list[tuple[File, Reading]], taken: set[_Path]) -> None:
    """Values that need the person's choice, or the page's options. Of several for one field, none is its value."""
    counts = Counter(_path(each.field) for _, reading in read for each in reading.ambiguous)
    counts.update(_path(each.field) for _, reading in read for each in reading.unlisted)
    for file, reading in read:
        for unsettled in reading.ambiguous:
            path = _path(unsettled.field)
            if path not in taken and counts[path] == 1:
                result.ambiguous.append(unsettled)
                continue
            result.placed = [replace(each, sure=False) if _path(each.field) == path else each for each in result.placed]
            if path not in taken:
                typed = clip(unsettled.typed, _VALUE_CHARACTERS)
                result.unplaced.append(f"{unsettled.field['label']}: {file.shown} has {typed}, and is one of several.")
        result.unlisted += [
            _cited(file, each)
            for each in reading.unlisted
            if _path(each.field) not in taken and counts[_path(each.field)] == 1
        ]


def _rows(read: list[tuple[File, Reading]], *, are_one_document: bool) -> Iterator[Placed]:
    """An invoice and its receipt give their rows once."""
    seen = []
    for file, reading in read:
        rows = [_cited(file, placed) for placed in reading.placed if placed.row is not None]
        values = [row.value for row in rows]
        if not (are_one_document and values in seen):
            yield from rows
        seen.append(values)


def _beside_what_is_held(placed: Placed, held: dict[str, Any]) -> list[Placed]:
    value = value_at(held, placed.field["path"])
    if value == placed.value:
        return []
    replaces = not is_blank(value) and value is not False and value != placed.field.get("default")
    return [replace(placed, sure=placed.sure and not replaces)]


def _disagreement(form: Form, found: list[tuple[File, Placed]]) -> str:
    values = [clip(str(placed.value), _VALUE_CHARACTERS) for _, placed in found]
    return f"{full_label(form, found[0][1].field)}: the files differ. They have {listed(values)}."


def _cited(file: File, placed: Placed) -> Placed:
    """A quote stays on the page where it begins."""
    page = page_at(file.text, max(0, file.text.find(placed.quote)))
    return replace(placed, quote=placed.quote.partition(PAGE_BREAK)[0], file_id=file.file_id, page=page)


def _path(field: Field) -> _Path:
    return tuple(field["path"])
