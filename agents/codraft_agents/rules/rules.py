"""Reads labelled values against a form's fields, with no I/O. What is not certain is reported, never guessed."""

import re
import unicodedata
from collections import Counter, defaultdict
from datetime import date

from codraft_agents.findings import Field, Placed, Reading, Unsettled
from codraft_agents.list_items import items_by_list
from codraft_contracts.written import Ambiguous, Labelled, Value, Writer, find_labelled, read_value, split_labelled

NO_FIELD = "I see no field that I may fill in it."
_SHOWN_CHARACTERS = 80
# Finding that a value has no reading is the slow case, so a long text cannot repeat it without end.
_MOST_TRIES_FOR_A_FIELD = 3


def read(text: str, fields: list[Field], today: date, locale: str | None, time_zone: str | None = None) -> Reading:
    """Without `time_zone`, a date with a time is read only if it has its own offset."""
    writer = Writer(today, locale, time_zone)
    named = _fields_by_name(fields)
    items = items_by_list(fields)
    pairs, left_over = split_labelled(text, lambda label: _plain(label) in named)
    reading = Reading()
    given: set[tuple[str | int, ...]] = set()
    tries: Counter[tuple[str | int, ...]] = Counter()
    for pair in pairs:
        field, *namesakes = named[_plain(pair.label)]
        path = tuple(field["path"])
        shown = f"{pair.label}: {pair.value}"[:_SHOWN_CHARACTERS]
        if namesakes:
            reading.unplaced.append(f"“{shown}”: more than one field has that name.")
            continue
        if path in given:
            reading.unplaced.append(f"“{shown}”: {field['label']} is given twice, so I kept the first.")
            continue
        tries[path] += 1
        if tries[path] > _MOST_TRIES_FOR_A_FIELD:
            reading.unplaced.append(f"“{shown}”: {field['label']} is given too many times.")
            continue
        result = read_value(field | {"items": items.get(path)}, pair.value, writer)
        if isinstance(result, Value):
            reading.placed.append(Placed(field, result.value, text[pair.start : pair.end]))
            given.add(path)
        elif isinstance(result, Ambiguous):
            reading.ambiguous.append(Unsettled(field, pair.value, result.choices))
            given.add(path)
        elif field.get("on_page") and pair.value.strip():
            reading.unlisted.append(Placed(field, pair.value.strip(), text[pair.start : pair.end]))
            given.add(path)
        else:
            reading.unplaced.append(f"{field['label']}: {result.advice}")
    for line in left_over:
        if _plain(line) in named:
            reading.unplaced.append(f"{named[_plain(line)][0]['label']}: there is nothing after the colon.")
        else:
            reading.unplaced.append(f"“{line[:_SHOWN_CHARACTERS]}”: {NO_FIELD}")
    return reading


def read_file(text: str, fields: list[Field], writer: Writer) -> Reading:
    """Most lines of a file are for no field, so those go unmentioned. A label with two values gives neither."""
    writer = Writer(writer.today, (writer.locale or "").partition("-")[0] or None, writer.time_zone)
    named, items = _fields_by_name(fields), items_by_list(fields)
    given: dict[tuple[str | int, ...], dict[str, Labelled]] = defaultdict(dict)
    for pair in find_labelled(text, lambda label: len(named.get(_plain(label), ())) == 1):
        given[tuple(named[_plain(pair.label)][0]["path"])].setdefault(pair.value, pair)
    reading = Reading()
    for path, pairs in given.items():
        pair, *others = pairs.values()
        field = named[_plain(pair.label)][0]
        result = read_value(field | {"items": items.get(path)}, pair.value, writer)
        if others:
            reading.unplaced.append(f"{field['label']}: the file has more than one value for it.")
        elif isinstance(result, Value):
            reading.placed.append(Placed(field, result.value, text[pair.start : pair.end]))
        elif isinstance(result, Ambiguous):
            reading.ambiguous.append(Unsettled(field, pair.value, result.choices))
    return reading


def _fields_by_name(fields: list[Field]) -> dict[str, list[Field]]:
    """A field answers to its whole path, and to its label or its key unless that is another field's path."""
    by_path: dict[str, list[Field]] = defaultdict(list)
    by_label: dict[str, list[Field]] = defaultdict(list)
    for field in fields:
        if "*" not in field["path"]:
            by_path[_plain("".join(map(str, field["path"])))].append(field)
            for name in {_plain(field["label"]), _plain(str(field["path"][-1]))}:
                by_label[name].append(field)
    return {name: found for name, found in (by_label | by_path).items() if name}


def _plain(text: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())
