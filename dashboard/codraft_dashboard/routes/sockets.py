"""Why a socket did not open."""

from codraft_contracts.views import SocketAttempt
from codraft_dashboard.api import Call, Route


async def attempt(call: Call[None]) -> SocketAttempt:
    """Whether the handshake that offered the subprotocol `attempt.ID` came without its upgrade."""
    return SocketAttempt(upgrade_dropped=call.request.match_info["id"] in call.app.dropped_upgrades)


ROUTES = [Route("GET", "/api/events/attempts/{id}", attempt, SocketAttempt)]
