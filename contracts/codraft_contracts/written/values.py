"""A typed value, read as its field's type. What could mean two things is a question, never a guess."""

import re
import threading
from collections.abc import Callable, Sequence
from datetime import date, datetime, time
from functools import partial
from typing import Any, NamedTuple, TypeVar

from cachetools import LRUCache, cached

from codraft_contracts.forms import json_text
from codraft_contracts.forms.patterns.dates import date_as_asked, date_example, partial_date_as_asked
from codraft_contracts.forms.patterns.matching import matcher
from codraft_contracts.forms.patterns.spellings import fitting_spelling
from codraft_contracts.forms.presentation import in_words, spelled
from codraft_contracts.written.choices import ChoiceIndex, positions_with_words
from codraft_contracts.written.dates import date_in_words, read_date
from codraft_contracts.written.moments import read_moment
from codraft_contracts.written.months import read_year_and_month
from codraft_contracts.written.numbers import number_in_words, read_number
from codraft_contracts.written.results import Ambiguous, Unreadable, Value
from codraft_contracts.written.times import read_time, time_in_words
from codraft_contracts.written.writer import Writer

Field = dict[str, Any]
Result = Value | Ambiguous | Unreadable
T = TypeVar("T")

_BOOLEANS = {
    **dict.fromkeys(("yes", "y", "true", "on", "1", "checked", "[x]", "✓", "✔", "☑", "ja", "oui", "sí", "sim"), True),
    **dict.fromkeys(("no", "n", "false", "off", "0", "unchecked", "[ ]", "☐", "nein", "non", "não"), False),
}
_INDEXES_BYTES = 16 * 1024 * 1024
_MOST_CHOICES_NAMED = 12
_MOST_ITEMS = 200
_PAST_WORDS = re.compile(r"\b(?:birth|birthday|birthdate|born|dob|death|died|issued|incident|accident)\b")
_FUTURE_WORDS = re.compile(r"\b(?:due|deadline|expiry|expires|expiration)\b")
_RFC_3339_TIME = r"(?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d+)?)?"
_RFC_3339_OFFSET = r"(?:[Zz]|[+-]\d\d:\d\d)"
_STANDARD_TIME = re.compile(f"{_RFC_3339_TIME}{_RFC_3339_OFFSET}?", re.A)
_STANDARD_MOMENT = re.compile(rf"\d{{4}}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?{_RFC_3339_OFFSET}", re.A)
_KEYS_SHOWN = 8
_AND = re.compile(r"(?:^| )(?:and|&) ")


def read_value(field: Field, typed: str, writer: Writer) -> Result:
    """`field` is one entry of a context's `form.fields`. Its bounds are not checked here.

    For a list, `field["items"]` may hold the entry of its items, whose path ends in `*`, and which has `keys` if they
    are rows. With `field["on_page"]` its choices are a page's options, which are often long, so some of one's words
    name it.
    """
    typed = typed.strip()
    if not typed:
        return Unreadable("there is no value.")
    if field["type"] == "list":
        return _list(field, typed, writer)
    if field["type"] == "boolean":
        answer = _boolean(typed)
        return Unreadable("write yes or no.") if answer is None else Value(answer)
    if field.get("choices"):
        return _choice(field, typed, writer)
    if field["type"] in ("integer", "number"):
        return _number(field, typed, writer)
    if field["type"] in ("object", "json"):
        return _json(typed)
    match field.get("format"):
        case "date":
            return _date(field, typed, writer)
        case "time":
            return _time(typed, writer)
        case "date-time":
            return _moment(field, typed, writer)
    return _patterned(field, typed, writer) if "pattern" in field else Value(typed)


def is_past(field: Field) -> bool | None:
    """Whether a date field looks back, as a birth does, or ahead, as a deadline does. None if its name does not say."""
    name = " ".join(in_words(str(part)) for part in (field.get("label", ""), *field.get("path", ())[-1:])).lower()
    looks_back, looks_ahead = bool(_PAST_WORDS.search(name)), bool(_FUTURE_WORDS.search(name))
    return None if looks_back == looks_ahead else looks_back


def _one_of(readings: Sequence[T], value: Callable[[T], Any], words: Callable[[T], str], advice: str) -> Result:
    if len(readings) > 1:
        return Ambiguous([words(reading) for reading in readings])
    return Value(value(readings[0])) if readings else Unreadable(advice)


def _date(field: Field, typed: str, writer: Writer) -> Result:
    days = read_date(typed, writer, past=is_past(field))
    return _one_of(days, date.isoformat, date_in_words, "write a real date with its year: 15 January 2027.")


def _time(typed: str, writer: Writer) -> Result:
    def standard(clock: time) -> str:
        return clock.isoformat("seconds" if clock.second else "minutes")

    if _STANDARD_TIME.fullmatch(typed):
        return Value(typed)
    return _one_of(read_time(typed, writer), standard, time_in_words, "write a time, such as 14:30 or 2:30 pm.")


def _moment(field: Field, typed: str, writer: Writer) -> Result:
    def words(moment: datetime) -> str:
        return f"{date_in_words(moment.date())}, {time_in_words(moment.time())} {moment:%z}"

    if _STANDARD_MOMENT.fullmatch(typed):
        return Value(typed)
    example = "15 January 2027, 2:30 pm" + ("" if writer.time_zone else " +01:00")
    moments = read_moment(typed, writer, past=is_past(field))
    return _one_of(moments, datetime.isoformat, words, f"write a real date and time: {example}.")


def _number(field: Field, typed: str, writer: Writer) -> Result:
    numbers = read_number(typed, writer)
    advice = "write a plain number, such as 1200 or 2.5."
    if field["type"] == "integer":
        numbers = tuple(number for number in numbers if isinstance(number, int))
        advice = "write a whole number, such as 1200."
    return _one_of(numbers, lambda number: number, number_in_words, advice)


def _boolean(typed: str) -> bool | None:
    return _BOOLEANS.get(typed.casefold().rstrip(".!"))


def _choice(field: Field, typed: str, writer: Writer) -> Result:
    values = field["choices"]
    labels = field.get("choice_labels") or [spelled(value) for value in values]
    found = _choice_index(tuple(map(spelled, values)), tuple(labels)).positions(typed)
    if not found and len(numbers := read_number(typed, writer)) == 1:
        found = [at for at, value in enumerate(values) if value == numbers[0] and not isinstance(value, bool)]
    if not found and field.get("choices_omitted"):
        # It may be one of those that the entry had no room for. The form's own check decides.
        return Value(typed)
    more = "…" if len(labels) > _MOST_CHOICES_NAMED else "."
    advice = f"choose one of {', '.join(labels[:_MOST_CHOICES_NAMED])}{more}"
    if field.get("on_page"):
        return _one_of(found or positions_with_words(labels, typed), values.__getitem__, labels.__getitem__, advice)
    return _one_of(found, values.__getitem__, lambda at: spelled(values[at]), advice)


class _SizedIndex(NamedTuple):
    choices: ChoiceIndex
    size_bytes: int


def _choice_index(values: tuple[str, ...], labels: tuple[str, ...]) -> ChoiceIndex:
    """Each item of a list is looked up in the same choices."""
    return _sized_index(values, labels).choices


@cached(LRUCache(_INDEXES_BYTES, lambda index: min(index.size_bytes, _INDEXES_BYTES)), lock=threading.Lock())
def _sized_index(values: tuple[str, ...], labels: tuple[str, ...]) -> _SizedIndex:
    """An index holds each text in a few spellings."""
    size_bytes = 1024 + sum(500 + 4 * len(text) for text in (*values, *labels))
    return _SizedIndex(ChoiceIndex(values, labels), size_bytes)


def _json(typed: str) -> Result:
    try:
        return Value(json_text.parse(typed))
    except ValueError:
        return Unreadable("write it as JSON, on one line.")


def _patterned(field: Field, typed: str, writer: Writer) -> Result:
    """Text that the pattern refuses may be a date, a number in groups or a code that it takes in one spelling."""
    pattern = field["pattern"]
    if matcher(pattern)(typed):
        return Value(typed)
    asks_for_date = date_example(pattern) is not None
    if asks_for_date and (year_and_month := read_year_and_month(typed, writer)):
        return Value(partial_date_as_asked(pattern, *year_and_month) or typed)
    days = read_date(typed, writer, past=is_past(field)) if asks_for_date else ()
    if days := tuple(day for day in days if date_as_asked(pattern, day)):
        return _one_of(days, partial(date_as_asked, pattern), date_in_words, "")
    return Value(fitting_spelling(pattern, typed) or typed)


def _list(field: Field, typed: str, writer: Writer) -> Result:
    if typed.startswith("["):
        return _json(typed)
    item = field.get("items") or field | {"type": "text"}
    if item.get("keys") and not typed.startswith("{"):
        row = ", ".join(f'"{key}": …' for key in item["keys"][:_KEYS_SHOWN])
        return Unreadable(f"write its rows as JSON: [{{{row}}}]")
    pieces = _pieces(item, typed, writer)
    if len(pieces) > _MOST_ITEMS and item.keys() & {"choices", "format", "pattern"}:
        return Unreadable(f"write at most {_MOST_ITEMS} items, or a JSON list.")
    values = []
    for piece in pieces:
        result = read_value(item, piece, writer)
        if isinstance(result, Ambiguous):
            return Unreadable(
                f"“{piece[:80]}” could be {' or '.join(result.choices)}. Write the list with one of them."
            )
        if isinstance(result, Unreadable):
            return result
        if not (item.get("choices") and result.value in values):
            values.append(result.value)
    return Value(values)


def _pieces(item: Field, typed: str, writer: Writer) -> list[str]:
    """Line breaks or semicolons separate the items if there are any, so that an item may hold a comma."""

    def is_one_item(text: str) -> bool:
        return isinstance(read_value(item, text, writer), Value) and not item.get("choices_omitted")

    may_hold_comma = item.get("choices") or item.get("format") in ("date", "date-time")
    if may_hold_comma and is_one_item(typed):
        return [typed]
    separator = next((mark for mark in "\n;" if mark in typed), ",")
    if item["type"] in ("integer", "number") and separator == "," and ", " in typed:
        separator = ", "
    pieces = [piece.strip() for piece in typed.split(separator)]
    if item.get("choices") and len(pieces) <= _MOST_ITEMS:
        pieces = [part for piece in pieces for part in ([piece] if is_one_item(piece) else _AND.split(piece))]
    return [piece for piece in pieces if piece.strip()]
