"""One user's fair share of a server. Past it that user is refused, and nobody else notices."""

from dataclasses import dataclass

from codraft_contracts import limits


@dataclass(frozen=True, slots=True)
class Shares:
    """In each of them, 0 is no limit. `launches` are the live ones that a broker hosts."""

    launches: int = limits.LAUNCHES_PER_USER
    sockets: int = limits.SOCKETS_PER_USER
    stored_bytes: int = limits.STORED_BYTES_PER_USER
    daily_tokens: int = 0
