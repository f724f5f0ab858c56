"""A look-up is of a scope that the Launch named, and what it releases is what the person's page answered."""

import msgspec

from codraft_broker.audit.checks.hashes import exact_hash
from codraft_contracts import events as e


class Lookups(msgspec.Struct, array_like=True):
    """`requested` has each look-up's scope, and `answered` the hash of its results, or "" after a failure."""

    scopes: frozenset[str] = frozenset()
    requested: dict[str, str] = {}
    answered: dict[str, str] = {}

    def request(self, event: e.LookupRequested) -> str | None:
        self.requested[event.lookup_id] = event.scope
        return None if event.scope in self.scopes else "is a look-up in a scope that the person did not tick"

    def answer(self, event: e.LookupAnswered) -> str | None:
        if event.lookup_id not in self.requested or event.lookup_id in self.answered:
            return "answers a look-up that was not waiting for an answer"
        self.answered[event.lookup_id] = "" if event.failure else exact_hash(msgspec.to_builtins(event.results))
        return None

    def check_release(self, event: e.Released) -> str | None:
        """A search of one of the server's own sources passes."""
        lookup_id, scope = str(event.detail.get("lookupId", "")), str(event.detail.get("referenceKind"))
        if not lookup_id and scope not in self.scopes:
            return None
        is_the_answer = self.requested.get(lookup_id) == scope and self.answered.get(lookup_id) == event.hash
        return None if is_the_answer else "releases search results that are not the ones the page answered with"
