"""The JSON Schema of a model's answer. It keeps to what the strict modes of OpenAI, Anthropic and Gemini all take.

So every object is closed and has only required members, every value has a type, and no list has a bound. The schema
fixes names, types and choices. Every other rule is left to the broker, whose refusal says what to mend.

Fields whose values look alike share a branch. Once the schema is as large as it may be, the other fields take text,
which `values.py` and the broker read as the field's own type.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from codraft_agents.brief import as_json
from codraft_agents.chat.answer import settable
from codraft_agents.mcp_client import Json
from codraft_contracts.forms.paths import EVERY_ITEM
from codraft_contracts.forms.presentation import spelled

Path = tuple[str, ...]

TEXT: Json = {"type": "string"}
BOOLEAN: Json = {"type": "boolean"}

# For all the branches but that of text. OpenAI allows 1,000 enum values in a schema, and Anthropic 16 unions.
_BRANCHES_MAY_HAVE = Counter(bytes=6_000, enum_values=500, unions=14)
# OpenAI allows 10 levels, and the answer itself takes three.
_VALUE_LEVELS = 6
# A longer list of names is not spelled out.
_MOST_NAMES = 200
_MOST_NAMES_BYTES = 7_000


def answer_schema(
    fields: Sequence[Json], clearable: Sequence[str], scopes: Sequence[str], *, has_more: bool = False
) -> Json:
    """The members are in the order in which a model decides: what else to see, what to change, and what to say.

    The changes are a list, because a grammar fixes the order of an object's members: a model that began with the field
    that the person named first could not go back for an earlier one.
    """
    properties = {"more": _list(TEXT)} if has_more else {}
    branches = _branches(fields) or [_change([], TEXT)]
    properties["set"] = _list({"anyOf": branches} if len(branches) > 1 else branches[0])
    if clearable:
        properties["clear"] = _list(_one_of_names(clearable))
    if scopes:
        properties["search"] = _list(record({"kind": _one_of_names(scopes), "query": TEXT}))
    return record(properties | {"reply": TEXT, "choices": _list(TEXT)})


def record(properties: Json) -> Json:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _list(items: Json) -> Json:
    return {"type": "array", "items": items}


def _one_of_names(names: Sequence[str]) -> Json:
    is_short = 0 < len(names) <= _MOST_NAMES and len(as_json(names).encode()) <= _MOST_NAMES_BYTES
    return TEXT | {"enum": list(names)} if is_short else TEXT


def _change(names: Sequence[str], value: Json) -> Json:
    return record({"field": _one_of_names(names), "value": value, "quote": TEXT, "unsure": BOOLEAN})


def _branches(fields: Sequence[Json]) -> list[Json]:
    values = _Values(fields)
    schemas: dict[str, Json] = {}
    names: defaultdict[str, list[str]] = defaultdict(list)
    for name, field in settable(fields).items():
        value = values.schema_at(tuple(field["path"]))
        key = as_json(value)
        schemas[key] = value
        names[key].append(name)

    branches, spent = [], Counter[str]()
    taking_text = names.pop(as_json(TEXT), [])
    for key in sorted(names, key=lambda key: _priority(schemas[key])):
        branch = _change(names[key], schemas[key])
        with_it = spent + _cost(branch)
        if with_it <= _BRANCHES_MAY_HAVE and _levels(schemas[key]) <= _VALUE_LEVELS:
            branches.append(branch)
            spent = with_it
        else:
            taking_text += names[key]
    return [_change(taking_text, TEXT), *branches] if taking_text else branches


def _priority(value: Json) -> tuple[bool, int]:
    """A choice reads well as text. A list does not, since a model must then write JSON inside a string."""
    return "enum" in value, len(as_json(value))


def _cost(branch: Json) -> Counter[str]:
    parts = list(_parts(branch))
    return Counter(
        bytes=len(as_json(branch).encode()),
        enum_values=sum(len(part.get("enum", ())) for part in parts),
        unions=sum(isinstance(part["type"], list) for part in parts),
    )


def _inner(schema: Json) -> list[Json]:
    return [schema["items"]] if "items" in schema else list(schema.get("properties", {}).values())


def _parts(schema: Json) -> Iterator[Json]:
    yield schema
    for inner in _inner(schema):
        yield from _parts(inner)


def _levels(schema: Json) -> int:
    return max((1 + _levels(inner) for inner in _inner(schema)), default=0)


class _Values:
    """The schema of each field's value."""

    def __init__(self, fields: Sequence[Json]) -> None:
        self._by_path = {tuple(field["path"]): field for field in fields}
        self._keys: defaultdict[Path, dict[str, None]] = defaultdict(dict)
        for path in self._by_path:
            for length in range(1, len(path)):
                self._keys[path[:length]][path[length]] = None

    def schema_at(self, path: Path, *, may_be_blank: bool = False) -> Json:
        """A row must have all its members, so each of them `may_be_blank`: empty text, or null."""
        field = self._by_path.get(path, {"type": "object"})
        match field["type"]:
            case "list":
                return _list(self.schema_at((*path, EVERY_ITEM)))
            case "object" if self._keys[path]:
                return record({key: self.schema_at((*path, key), may_be_blank=True) for key in self._keys[path]})
            case "choice" if field.get("choices") and "choices_omitted" not in field:
                return _choice(field["choices"], may_be_blank=may_be_blank)
            case "text" if field.get("format") == "date" and not may_be_blank:
                return TEXT | {"format": "date"}
            case "integer" | "number" | "boolean":
                return {"type": [field["type"], "null"] if may_be_blank else field["type"]}
        return TEXT


def _choice(choices: list[object], *, may_be_blank: bool) -> Json:
    if all(type(choice) is int for choice in choices) and not may_be_blank:
        return {"type": "integer", "enum": choices}
    texts = [spelled(choice) for choice in choices]
    if may_be_blank:
        texts.append("")
    return TEXT | {"enum": list(dict.fromkeys(texts))}
