"""Scores whole letters. A folder has `FORM.json`, and `FORM.jsonl` with a `text` and its `expected` values a line.

Each text is sent twice: whole, and without the sentences that give one of its values. A field that is then applied all
the same was filled from words that are about something else.
"""

import re
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from codraft_contracts.forms.catalog import form_files, load_form
from codraft_contracts.forms.form import Form
from codraft_contracts.written import Writer, find_dates, find_numbers, find_times
from evals.serving import LOCALE, Json, Subject

# Long text is right if this share of the words agree, counted against the longer of the two.
AGREEMENT = 0.75
# A full stop after a title, an initial or a list's number ends no sentence.
_BETWEEN_SENTENCES = re.compile(
    r"""(\n|(?<=[.!?"\u201d])(?<!\b[A-Z0-9]\.)(?<!\b[DM]r\.)(?<!\b(?:Ms|St)\.)(?<!Mrs\.) +(?=[A-Z]))"""
)


class Letter(msgspec.Struct, frozen=True):
    text: str
    expected: dict[str, Any]


def run(subject: Subject, folder: Path, only: list[str], most_texts: int | None) -> None:
    print(
        f"{'':32}values   right  right and  wrong and   applied without\n{'':46}   applied    applied   their sentence"
    )
    total: Counter[str] = Counter()
    for file in (file for file in form_files(folder) if not only or file.stem in only):
        form = load_form(file)
        letters = msgspec.json.Decoder(Letter).decode_lines(file.with_suffix(".jsonl").read_bytes())
        counts = sum(
            (_try(subject, form, each, number) for number, each in enumerate(letters[:most_texts])), Counter[str]()
        )
        print(_row(file.stem, counts), flush=True)
        total += counts
    print(_row("all", total))


def is_right(expected: Any, value: Any, *, is_long: bool) -> bool:
    if isinstance(expected, list):
        return isinstance(value, list) and sorted(map(_words, expected)) == sorted(map(_words, value))
    if not isinstance(expected, str):
        return bool(expected == value)
    if not is_long:
        return _words(expected) == _words(value)
    wanted, given = Counter(_words(expected)), Counter(_words(value))
    return (wanted & given).total() >= AGREEMENT * max(wanted.total(), given.total())


def without_its_sentences(text: str, expected: Any, *, is_long: bool) -> str | None:
    """None if no sentence spells the value, as for a Yes that is only implied."""
    pieces = _BETWEEN_SENTENCES.split(text)
    kept = [piece for piece in pieces if not _gives(piece, expected, is_long=is_long)]
    return "".join(kept) if len(kept) < len(pieces) and "".join(kept).strip() else None


def _try(subject: Subject, form: Form, letter: Letter, number: int) -> Counter[str]:
    operations, counts = _operations(subject, form, letter.text), Counter(values=len(letter.expected))
    is_long = {name: "maxLength" in form.nodes[name].field.rules for name in letter.expected}
    for name in letter.expected.keys() & operations.keys():
        right = is_right(letter.expected[name], operations[name].get("value"), is_long=is_long[name])
        applied = not operations[name].get("suggest")
        counts.update(right=right, right_applied=right and applied, wrong_applied=applied and not right)

    shortened = {
        name: text
        for name, expected in letter.expected.items()
        if (text := without_its_sentences(letter.text, expected, is_long=is_long[name]))
    }
    if shortened:
        # Each field has its turn.
        name = list(shortened)[number % len(shortened)]
        operation = _operations(subject, form, shortened[name]).get(name)
        counts.update(removed=1, removed_applied=bool(operation and not operation.get("suggest")))
    return counts


def _operations(subject: Subject, form: Form, text: str) -> dict[str, Json]:
    """By the field's name. A whole object that is set counts for each field in it."""
    found: dict[str, Json] = {}

    def add(name: str, operation: Json) -> None:
        found[name] = operation
        if isinstance(operation.get("value"), dict):
            for key, value in operation["value"].items():
                add(f"{name}.{key}", operation | {"value": value})

    for patch in subject.send(form.manifest.id, {}, text)["patches"]:
        for operation in patch["operations"]:
            add(".".join(map(str, operation["path"])), operation)
    return found


def _gives(sentence: str, expected: Any, *, is_long: bool) -> bool:
    writer = Writer(datetime.now(UTC).date(), LOCALE)
    if isinstance(expected, list):
        return any(_gives(sentence, item, is_long=False) for item in expected)
    if isinstance(expected, bool):
        return False
    if not isinstance(expected, str):
        return any(expected in found.readings for found in find_numbers(sentence, writer))
    days = [day.isoformat() for found in find_dates(sentence, writer) for day in found.readings]
    times = [time.isoformat("minutes") for found in find_times(sentence) for time in found.readings]
    wanted, present = _words(expected), _words(sentence)
    shared = (Counter(wanted) & Counter(present)).total()
    if is_long and len(present) > 2 and shared >= AGREEMENT * min(len(wanted), len(present)):
        return True
    return expected in days + times or f" {' '.join(wanted)} " in f" {' '.join(present)} "


def _words(value: Any) -> list[str]:
    return re.findall(r"[^\W_]+", str(value).casefold())


def _row(name: str, counts: Counter[str]) -> str:
    right, applied, wrong = (
        counts[key] / max(1, counts["values"]) for key in ("right", "right_applied", "wrong_applied")
    )
    removed = f"{counts['removed_applied']} of {counts['removed']}"
    return f"{name[:31]:32}{counts['values']:6}{right:8.1%}{applied:11.1%}{wrong:11.1%}   {removed}"
