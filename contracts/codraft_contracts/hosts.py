"""The Host check that both HTTP servers make, so that a page cannot reach them by pointing its own name at loopback."""

import re
from collections.abc import Collection

from codraft_contracts.refusals import Refusal

LOOPBACK = frozenset({"127.0.0.1", "localhost", "::1"})

WRONG_HOST = Refusal("forbidden", "Codraft does not answer to this host name. An operator can add it.")
WRONG_ORIGIN = Refusal("forbidden", "Codraft does not answer pages from this origin. An operator can add it.")

_AUTHORITY = re.compile(r"(?:\[([0-9a-f:]+)\]|([a-z0-9._-]+))(?::[0-9]{1,5})?")


def is_allowed(authority: str, allowed: Collection[str]) -> bool:
    """`authority` is a host with or without a port. Any port will do, because a tunnel or a proxy may change it."""
    parts = _AUTHORITY.fullmatch(authority.lower())
    return parts is not None and ((name := parts[1] or parts[2]) in LOOPBACK or name in allowed)
