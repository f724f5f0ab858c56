"""Reads `label: value` lines against a form's fields, with no I/O. What is not certain is reported, never guessed."""

import re
import unicodedata
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import msgspec

from codraft_contracts import dates

Field = dict[str, Any]

BOOLEANS = {"yes": True, "y": True, "true": True, "on": True, "no": False, "n": False, "false": False, "off": False}
_BULLET = re.compile(r"^[-*•]\s+")
_NUMBER = re.compile(r"[+-]?([0-9]{1,15}|[0-9]{1,3}(,[0-9]{3}){2,4}|[0-9]{1,3},[0-9]{3}(?=\.))(\.[0-9]+)?")


@dataclass(frozen=True)
class Placed:
    field: Field
    value: Any


@dataclass(frozen=True)
class Ambiguous:
    field: Field
    typed: str
    choices: list[str]


@dataclass
class Reading:
    placed: list[Placed] = field(default_factory=list)
    ambiguous: list[Ambiguous] = field(default_factory=list)
    unplaced: list[str] = field(default_factory=list)


def read(text: str, fields: list[Field], today: date, locale: str | None) -> Reading:
    reading = Reading()
    fields = [f for f in fields if "*" not in f["path"]]
    for line in filter(None, (_BULLET.sub("", line.strip("\ufeff \t\xa0")) for line in text.splitlines())):
        matches, typed = _split(line, fields)
        if len(matches) != 1:
            cause = "more than one field has that name" if matches else "I see no field that I may fill in it"
            reading.unplaced.append(f"“{line[:80]}”: {cause}.")
        elif any(placed.field is matches[0] for placed in reading.placed):
            reading.unplaced.append(f"“{line[:80]}”: {matches[0]['label']} is given twice, so I kept the first.")
        elif isinstance(found := _value(matches[0], typed, today, locale), Placed):
            reading.placed.append(found)
        elif isinstance(found, Ambiguous):
            reading.ambiguous.append(found)
        else:
            reading.unplaced.append(f"{matches[0]['label']}: {found}")
    return reading


def _split(line: str, fields: list[Field]) -> tuple[list[Field], str]:
    """A label may hold colons of its own, so each of the first few is tried."""
    for colon in list(re.finditer("[:\uff1a]", line))[:4]:
        wanted = _plain(line[: colon.start()])
        by_path = [f for f in fields if wanted == _plain("".join(map(str, f["path"])))]
        if wanted and (
            found := by_path or [f for f in fields if wanted in (_plain(f["label"]), _plain(f["path"][-1]))]
        ):
            return found, line[colon.end() :].strip()
    return [], ""


def _value(target: Field, typed: str, today: date, locale: str | None) -> Placed | Ambiguous | str:
    if not typed:
        return "there is nothing after the colon."
    if choices := target.get("choices"):
        return _choice(target, choices, typed)
    if target.get("format") == "date":
        days = dates.readings(typed, today, locale)
        if len(days) > 1:
            return Ambiguous(target, typed, [dates.in_words(day) for day in days])
        return Placed(target, days[0].isoformat()) if days else "write a real date with its year: 15 January 2027."
    match target["type"]:
        case "boolean":
            return Placed(target, BOOLEANS[typed.lower()]) if typed.lower() in BOOLEANS else "write yes or no."
        case "integer" | "number":
            # One comma alone may be a decimal point, so it is not read.
            if not _NUMBER.fullmatch(typed):
                return "write a plain number, such as 1200 or 2.5."
            return Placed(target, (float if "." in typed else int)(typed.replace(",", "")))
        case "list" if not typed.startswith("["):
            return Placed(target, [item.strip() for item in typed.split(",") if item.strip()])
        case "list" | "object" | "json":
            try:
                return Placed(target, msgspec.json.decode(typed))
            except (msgspec.DecodeError, RecursionError):
                return "write it as JSON, on one line."
    return Placed(target, typed)


def _choice(target: Field, choices: list[Any], typed: str) -> Placed | str:
    labels = target.get("choice_labels") or choices
    # Punctuation is ignored only if it has to be: it is all that tells A+ from A-.
    for spell in (str.casefold, _plain):
        found = [
            c for c, label in zip(choices, labels, strict=False) if spell(typed) in (spell(str(c)), spell(str(label)))
        ]
        if len(found) == 1:
            return Placed(target, found[0])
    return f"choose one of {', '.join(map(str, labels[:12]))}{'…' if len(labels) > 12 else '.'}"


def _plain(text: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())
