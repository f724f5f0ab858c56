"""Reads labelled values against a form's fields, with no I/O. What is not certain is reported, never guessed."""

from collections import Counter
from datetime import date

from codraft_agents.field_names import fields_by_name, plain_name
from codraft_agents.findings import Field, Placed, Reading, Unsettled
from codraft_agents.list_items import items_by_list
from codraft_contracts.written import Ambiguous, Value, Writer, read_value, split_labelled

NO_FIELD = "It names no field that I may fill in."
_SHOWN_CHARACTERS = 80
# Finding that a value has no reading is the slow case, so a long text cannot repeat it without end.
_MOST_TRIES_FOR_A_FIELD = 3


def read(text: str, fields: list[Field], today: date, locale: str | None, time_zone: str | None = None) -> Reading:
    """Without `time_zone`, a date with a time is read only if it has its own offset."""
    writer = Writer(today, locale, time_zone)
    named = fields_by_name(fields)
    items = items_by_list(fields)
    pairs, left_over = split_labelled(text, lambda label: plain_name(label) in named)
    reading = Reading()
    given: set[tuple[str | int, ...]] = set()
    tries: Counter[tuple[str | int, ...]] = Counter()
    for pair in pairs:
        field, *namesakes = named[plain_name(pair.label)]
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
        if plain_name(line) in named:
            reading.unplaced.append(f"{named[plain_name(line)][0]['label']}: there is nothing after the colon.")
        else:
            reading.unplaced.append(f"“{line[:_SHOWN_CHARACTERS]}”: {NO_FIELD}")
    return reading
