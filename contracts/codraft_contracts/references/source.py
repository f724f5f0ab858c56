"""What stands behind a reference scope.

A form names a *scope*, such as `rooms`, for a field whose value is one name out of many. The scope's *source* knows
those names. The agent's search, the dashboard's typeahead and the submit's check all ask the same source.

A form holds only the scope's name, so its hash does not depend on the source, and it compiles without one.
"""

from typing import Any, NamedTuple, Protocol

import msgspec

from codraft_contracts.values import Wire


class Entry(Wire, frozen=True):
    """One thing that a field may name. `aliases` are other spellings of it. `parameters` is a JSON Schema."""

    name: str
    description: str = ""
    aliases: list[str] = msgspec.field(default_factory=list)
    parameters: dict[str, Any] = msgspec.field(default_factory=dict)


class ReferenceMatches(Wire, frozen=True):
    """What a typeahead offers. `name` is set when the query is the name or an alias of exactly one entry."""

    entries: list[Entry]
    name: str | None


class NotAName(NamedTuple):
    """Why some text names no entry. If it `is_alias`, the suggestions are the entries that have that alias."""

    message: str
    suggestions: list[str]
    is_alias: bool = False


class ReferenceSource(Protocol):
    def search(self, query: str, limit: int) -> list[Entry]:
        """The entries that fit the query, best first."""

    def identify(self, typed: str, *, suggest: bool) -> Entry | NotAName:
        """The entry of that name. Close names are slow to find, so they are looked for only with `suggest`."""


class ReferenceSources(Protocol):
    """Sources by scope. A dictionary will do."""

    def get(self, scope: str, /) -> ReferenceSource | None: ...


def normalize_query(text: str) -> str:
    """Letter case, spacing and a leading slash do not tell two names apart."""
    return " ".join(text.strip().removeprefix("/").lower().split())
