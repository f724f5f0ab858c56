"""The Jobs registry: the capabilities and workflows that a job may name. It is the source of two reference scopes."""

from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from codraft_contracts.references.entry_list import EntryList, checked_entries, reading_entries
from codraft_contracts.references.parameters import parameter_validator as parameter_validator
from codraft_contracts.references.search import search_for_agent
from codraft_contracts.references.source import Entry as Entry
from codraft_contracts.references.source import normalize_query as normalize_query
from codraft_contracts.values import Wire

_SAMPLE = Path(__file__).with_name("sample_registry.json")


class Registry(Wire, frozen=True):
    """Here an entry's `aliases` are slash commands, without their slash."""

    capabilities: list[Entry] = msgspec.field(default_factory=list)
    workflows: list[Entry] = msgspec.field(default_factory=list)

    def sources(self) -> dict[str, EntryList]:
        return {
            "job_capability": _source(self.capabilities, "capability"),
            "job_workflow": _source(self.workflows, "workflow"),
        }

    def get(self, scope: str, /) -> EntryList | None:
        """This lets a registry be given wherever `ReferenceSources` are asked for."""
        return self.sources().get(scope)


def _source(entries: list[Entry], noun: str) -> EntryList:
    commands = [replace(entry, aliases=[f"/{alias}" for alias in entry.aliases]) for entry in entries]
    return EntryList(commands, alias_prefix="wb-", no_such_name=f"The registry has no {noun} of that name.")


def load_registry(path: Path | None) -> Registry:
    """Without a path, the sample that ships with Codraft."""
    with reading_entries(path or _SAMPLE, "a registry") as content:
        read = msgspec.convert(content, Registry)
        return Registry(_checked(read.capabilities, "#/capabilities"), _checked(read.workflows, "#/workflows"))


def _checked(entries: list[Entry], place: str) -> list[Entry]:
    return [_without_slashes(entry) for entry in checked_entries(entries, place)]


def _without_slashes(entry: Entry) -> Entry:
    return replace(entry, aliases=[alias.removeprefix("/") for alias in entry.aliases])


# Codraft itself asks a scope's source. The functions below are for programs that use the registry directly.


def search(registry: Registry, scope: str, query: str) -> list[dict[str, Any]]:
    return search_for_agent(_source_of(registry, scope), query)


def named(registry: Registry, scope: str, typed: str) -> Entry | None:
    entry = _source_of(registry, scope).named(typed)
    return entry and _without_slashes(entry)


def alias_owners(registry: Registry, scope: str, typed: str) -> list[str]:
    return _source_of(registry, scope).alias_owners(typed)


def close_names(registry: Registry, scope: str, typed: str) -> list[str]:
    return _source_of(registry, scope).close_names(typed)


def _source_of(registry: Registry, scope: str) -> EntryList:
    return registry.get(scope) or EntryList([])
