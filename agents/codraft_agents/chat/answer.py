"""The one answer that a model gives, and the JSON Schema that holds a small model to it.

The schema fixes names, types and choices. Every other rule is left to the broker, whose refusal says what to mend.
"""

from collections.abc import Sequence
from typing import Any

import msgspec

from codraft_agents.mcp_client import Json
from codraft_contracts import limits
from codraft_contracts.forms.paths import EVERY_ITEM, field_name

TEXT: Json = {"type": "string"}


class Search(msgspec.Struct, frozen=True):
    kind: str
    query: str


class Change(msgspec.Struct, frozen=True):
    """`quote` is the person's words that gave the value. One that is not text is dropped, and the value is kept."""

    field: str
    value: Any
    quote: Any = None
    unsure: bool | None = None


class Answer(msgspec.Struct, frozen=True):
    """With `choices`, the reply is a question. A hosted model may write null for what it leaves out."""

    reply: str | None = None
    choices: list[str] | None = None
    set: list[Change] | dict[str, Any] | None = None
    clear: list[str] | None = None
    search: Search | None = None

    @property
    def values(self) -> dict[str, Any]:
        """Where a server does not enforce the schema, a model may put them all in one object."""
        return self.set if isinstance(self.set, dict) else {each.field: each.value for each in self.set or []}


def read_answer(text: str) -> Json | None:
    """Where a server does not enforce the schema, a model may think aloud first, or put its JSON in a code fence."""
    text = text.rpartition("</think>")[2] if text.lstrip().startswith("<think>") else text
    try:
        return msgspec.json.decode(text[text.find("{") : text.rfind("}") + 1], type=Json)
    except (msgspec.DecodeError, RecursionError):
        return None


def settable(fields: Sequence[Json]) -> dict[str, Json]:
    """By name. A list is set whole, and an object through its fields."""
    whole = (field for field in fields if EVERY_ITEM not in field["path"] and field["type"] != "object")
    return {field_name(field["path"]): field for field in whole}


def answer_schema(fields: Sequence[Json], clearable: Sequence[str], scopes: Sequence[str]) -> Json:
    """The changes come before the reply, so that a model writes the reply knowing what it has changed.

    They are a list, because a grammar fixes the order of an object's members: a model that began with the field that
    the person named first could not go back for an earlier one.
    """
    by_path = {tuple(field["path"]): field for field in fields}
    values = {name: _value(tuple(field["path"]), by_path) for name, field in settable(fields).items()}
    pairs = [_change(name, value) for name, value in values.items()]
    properties = {"set": {"type": "array", "items": {"anyOf": pairs} if pairs else {}, "maxItems": len(pairs)}}
    if clearable:
        properties["clear"] = {"type": "array", "items": {"enum": clearable}, "maxItems": len(clearable)}
    if scopes:
        properties["search"] = record({"kind": {"enum": scopes}, "query": TEXT}, "kind", "query")
    choices = {"type": "array", "items": TEXT, "maxItems": limits.QUESTION_CHOICES}
    return record(properties | {"reply": TEXT, "choices": choices}, "set", "reply")


def record(properties: Json, *required: str) -> Json:
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def _change(name: str, value: Json) -> Json:
    properties = {"field": {"enum": [name]}, "value": value, "quote": TEXT, "unsure": {"type": "boolean"}}
    return record(properties, "field", "value")


def _value(path: tuple[str, ...], by_path: dict[tuple[str, ...], Json]) -> Json:
    field = by_path.get(path, {"type": "object"})
    match field["type"]:
        case "choice":
            return {} if "choices_omitted" in field else {"enum": field["choices"]}
        case "text":
            return TEXT | ({"format": "date"} if field.get("format") == "date" else {})
        case "list":
            return {"type": "array", "items": _value((*path, EVERY_ITEM), by_path)}
        case "object":
            keys = dict.fromkeys(inner[len(path)] for inner in by_path if inner[: len(path)] == path != inner)
            return record({key: _value((*path, key), by_path) for key in keys})
        case "json":
            return {}
    return {"type": field["type"]}
