"""One search of a source, cut to size for an agent or for a typeahead."""

from typing import Any

import msgspec

from codraft_contracts import limits
from codraft_contracts.forms.faults import clip
from codraft_contracts.references.parameters import reduced_parameters
from codraft_contracts.references.source import Entry, ReferenceMatches, ReferenceSource

_TYPEAHEAD_ENTRIES = 50
_ALIASES = 8
_DESCRIPTION_CHARACTERS = 200
# Eight results of this size fit one tool result.
_RESULT_BYTES = 2_800


def search_for_agent(source: ReferenceSource, query: str) -> list[dict[str, Any]]:
    return [_result(entry) for entry in source.search(query, limits.REFERENCE_RESULTS)]


def search_for_typeahead(source: ReferenceSource, query: str) -> ReferenceMatches:
    found = source.search(query, _TYPEAHEAD_ENTRIES)
    without_parameters = [Entry(entry.name, entry.description, entry.aliases) for entry in found]
    return ReferenceMatches(without_parameters, _name_meant(source, query))


def _name_meant(source: ReferenceSource, typed: str) -> str | None:
    identified = source.identify(typed, suggest=False)
    if isinstance(identified, Entry):
        return identified.name
    if identified.is_alias and len(identified.suggestions) == 1:
        return identified.suggestions[0]
    return None


def _result(entry: Entry) -> dict[str, Any]:
    """Aliases and parameters are added while they fit."""
    aliases: list[str] = []
    properties: dict[str, Any] = {}
    required: list[str] = []
    first_line = entry.description.strip().partition("\n")[0].strip()
    result: dict[str, Any] = {
        "name": entry.name,
        "aliases": aliases,
        "description": clip(first_line, _DESCRIPTION_CHARACTERS),
        "parameters": {"type": "object", "properties": properties, "required": required},
    }

    def fits(*more: Any) -> bool:
        return len(msgspec.json.encode([result, more])) <= _RESULT_BYTES

    for alias in entry.aliases[:_ALIASES]:
        if fits(alias):
            aliases.append(alias)
    parameters = reduced_parameters(entry)
    for key, schema, is_required in parameters:
        # The key is counted twice, because it may also be listed as required.
        if fits(key, key, schema):
            properties[key] = schema
            if is_required:
                required.append(key)
    if len(properties) < len(parameters):
        result["parameters_omitted"] = len(parameters) - len(properties)
    return result
