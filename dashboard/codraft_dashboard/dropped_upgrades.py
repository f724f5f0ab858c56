"""Socket handshakes that came without their `Upgrade` or `Connection` header.

A proxy drops those two unless it is told to pass them, and leaves the handshake's other headers. A browser tells a page
nothing of why a socket failed. So a page names its attempt in a subprotocol, and then asks what arrived.
"""

import re

from aiohttp import hdrs, web

from codraft_contracts.refusals import Refusal

UPGRADE_DROPPED = Refusal("invalid_request", "A proxy has dropped this WebSocket's Upgrade or Connection header.")
REMEMBERED_ATTEMPTS = 4096

_ATTEMPT = re.compile(r"(?:^|[ ,])attempt\.([\w-]{1,64})(?:$|[ ,])", re.ASCII)


class DroppedUpgrades:
    """The newest such attempts that reached this process. Their ids are random, so they are not kept by user."""

    def __init__(self) -> None:
        self._attempts: dict[str, None] = {}

    def __contains__(self, attempt: str) -> bool:
        return attempt in self._attempts

    def note(self, request: web.Request) -> bool:
        """Whether this request is a handshake that has lost its upgrade."""
        is_dropped = hdrs.SEC_WEBSOCKET_KEY in request.headers and not _asks_for_upgrade(request)
        if named := _ATTEMPT.search(request.headers.get(hdrs.SEC_WEBSOCKET_PROTOCOL, "")):
            self._attempts.pop(named[1], None)
            if is_dropped:
                self._attempts[named[1]] = None
        if len(self._attempts) > REMEMBERED_ATTEMPTS:
            del self._attempts[next(iter(self._attempts))]
        return is_dropped


def _asks_for_upgrade(request: web.Request) -> bool:
    upgrade, connection = (request.headers.get(name, "").lower() for name in (hdrs.UPGRADE, hdrs.CONNECTION))
    return upgrade.strip() == "websocket" and "upgrade" in connection
