"""What an erasure may keep of each event. It sees nothing else of one, so a new field is dropped until it is listed."""

from collections.abc import Mapping
from typing import Final, TypeVar

from msgspec.structs import replace

from codraft_contracts import events as e

E = TypeVar("E", bound=e.Event)

MAY_BE_KEPT: Final[Mapping[type[e.Event], frozenset[str]]] = {
    e.Prepared: frozenset({"user", "site", "form_id", "form_hash"}),
    e.DefinitionChanged: frozenset({"form_hash"}),
    e.Started: frozenset({"execution", "shared"}),
    e.Released: frozenset({"kind", "generation", "recipient", "fields", "may_carry"}),
    e.BridgeAttached: frozenset({"user", "site", "form_id", "form_hash", "recipient", "session_id", "shared"}),
    e.BridgeRequested: frozenset({"action"}),
}


def allowed_part(event: E) -> E:
    """Each field that may not be kept is None in it, whatever its type says."""
    allowed = MAY_BE_KEPT.get(type(event), frozenset())
    return replace(event, **{name: None for name in event.__struct_fields__ if name not in allowed})
