"""The capabilities and workflows that a job may name. The picker, the validator and the agent read the same list."""

from pathlib import Path
from typing import Any

import msgspec
from jsonschema_rs import Validator

from codraft_contracts import limits
from codraft_contracts.forms import presentation
from codraft_contracts.forms.document import Document
from codraft_contracts.forms.errors import FormError
from codraft_contracts.forms.faults import clip, nearest
from codraft_contracts.forms.json_text import read_file
from codraft_contracts.forms.reading import portable
from codraft_contracts.forms.shape import Shape, Site
from codraft_contracts.values import Wire

_SAMPLE = Path(__file__).with_name("sample_registry.json")
_NAME_CHARACTERS = 240
# Eight results of this size fit one tool result.
_RESULT_BYTES = 2_800


class Entry(Wire, frozen=True):
    """`aliases` are slash commands without their slash. `parameters` is a JSON Schema."""

    name: str
    description: str = ""
    aliases: list[str] = msgspec.field(default_factory=list)
    parameters: dict[str, Any] = msgspec.field(default_factory=dict)


class Registry(Wire, frozen=True):
    capabilities: list[Entry] = msgspec.field(default_factory=list)
    workflows: list[Entry] = msgspec.field(default_factory=list)


def load_registry(path: Path | None) -> Registry:
    """Without a path, the sample that ships with Codraft."""
    content = read_file(path or _SAMPLE)
    try:
        if portable(content) is None:
            raise FormError("it holds a number, a character or a depth of nesting that a page cannot hold")
        read = msgspec.convert(content, Registry)
        return Registry(_tidy(read.capabilities, "capabilities"), _tidy(read.workflows, "workflows"))
    except msgspec.ValidationError as error:
        raise FormError(f"not a registry ({error})").in_file(path) from None
    except FormError as error:
        raise error.in_file(path) from None


def normalize_query(text: str) -> str:
    return " ".join(text.strip().removeprefix("/").lower().split())


def search(registry: Registry, scope: str, query: str) -> list[dict[str, Any]]:
    """Best first: an exact spelling, the start of one, a part of one, the most words in common. Else near misses."""
    wanted = normalize_query(query)
    words = set(wanted.split())

    def fit(entry: Entry) -> tuple[int, ...]:
        spellings = [normalize_query(entry.name), *_aliases(entry)]
        text = " ".join([*spellings, entry.description.lower()])
        return (
            wanted in spellings,
            any(spelling.startswith(wanted) for spelling in spellings),
            any(wanted in spelling for spelling in spellings),
            sum(len(word) for word in words if word in text and (len(word) > 3 or len(words) == 1)),
        )

    ranked = sorted(
        ((fit(entry), entry) for entry in _entries(registry, scope)), key=lambda pair: pair[0], reverse=True
    )
    found = [entry for score, entry in ranked[: limits.REFERENCE_RESULTS] if any(score)]
    if not found:
        close = close_names(registry, scope, wanted)
        found = [entry for name in close for _, entry in ranked if entry.name == name]
    return [_result(entry) for entry in found]


def named(registry: Registry, scope: str, typed: str) -> Entry | None:
    wanted = normalize_query(typed)
    return next((entry for entry in _entries(registry, scope) if normalize_query(entry.name) == wanted), None)


def alias_owners(registry: Registry, scope: str, typed: str) -> list[str]:
    return [entry.name for entry in _entries(registry, scope) if normalize_query(typed) in _aliases(entry)]


def close_names(registry: Registry, scope: str, typed: str) -> list[str]:
    entries = _entries(registry, scope)
    meanings = {spelling: entry.name for entry in entries for spelling in (*_aliases(entry), entry.name)}
    return nearest(normalize_query(typed), meanings, count=3)


def parameter_validator(entry: Entry) -> Validator:
    return _parameters(entry).validator


def _parameters(entry: Entry) -> Shape:
    return Shape(Document(entry.parameters), [Site((), sure=True)])


def _entries(registry: Registry, scope: str) -> list[Entry]:
    return {"job_capability": registry.capabilities, "job_workflow": registry.workflows}.get(scope, [])


def _aliases(entry: Entry) -> list[str]:
    """`wb-morning` may be typed without its prefix, as `morning`."""
    aliases = [normalize_query(alias) for alias in entry.aliases]
    return aliases + [alias.removeprefix("wb-") for alias in aliases]


def _tidy(entries: list[Entry], section: str) -> list[Entry]:
    tidied: dict[str, Entry] = {}
    for position, entry in enumerate(entries):
        place, name = f"#/{section}/{position}", entry.name.strip()
        if not 0 < len(normalize_query(name)) <= _NAME_CHARACTERS:
            raise FormError(f"a name has 1 to {_NAME_CHARACTERS} characters", f"{place}/name")
        if normalize_query(name) in tidied:
            raise FormError(f"the name {name!r} is used twice", f"{place}/name")
        try:
            _result(entry)
            parameter_validator(entry)
        except FormError as error:
            raise FormError(error.cause, f"{place}/parameters{error.place.removeprefix('#')}") from None
        aliases = [alias.strip().removeprefix("/") for alias in entry.aliases if normalize_query(alias)]
        tidied[normalize_query(name)] = Entry(name, entry.description.strip(), aliases, entry.parameters)
    return list(tidied.values())


def _result(entry: Entry) -> dict[str, Any]:
    """Aliases and parameters are added while they fit, the required parameters first."""
    shape = _parameters(entry)
    aliases: list[str] = []
    properties: dict[str, Any] = {}
    required: list[str] = []
    result: dict[str, Any] = {
        "name": entry.name,
        "aliases": aliases,
        "description": clip(entry.description.strip().partition("\n")[0].strip(), 200),
        "parameters": {"type": "object", "properties": properties, "required": required},
    }

    def fits(*more: Any) -> bool:
        return len(msgspec.json.encode([result, more])) <= _RESULT_BYTES

    for alias in entry.aliases[:8]:
        if fits(alias):
            aliases.append(f"/{alias}")
    for key in sorted(shape.properties, key=lambda key: key not in shape.required):
        if fits(key, key, reduced := _reduced(shape.properties[key])):
            properties[key] = reduced
            required += [key] if key in shape.required else []
        else:
            result["parameters_omitted"] = len(shape.properties) - len(properties)
    return result


def _reduced(shape: Shape) -> dict[str, Any]:
    """No defaults and no examples: that is where an operator's own values end up."""
    types = sorted(shape.types - {"null", "integer" if "number" in shape.types else ""})
    reduced = {
        "type": types[0] if len(types) == 1 else types,
        "description": clip(presentation.note(shape, "description").partition("\n")[0], 120),
        "enum": shape.options if len(shape.options) <= 20 else [],
    }
    return {name: value for name, value in reduced.items() if value} | presentation.rules_of(shape)
