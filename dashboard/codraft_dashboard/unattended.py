"""Frees the drivers of hosted Launches that no tab has followed, such as a script's, once nobody writes to them.

Only dashboards know what is followed, and only the log knows when a session was last written to. So a dashboard names
the Launches that `Presence` does not watch over, and the broker stops those that have been quiet for long enough.
One whose place its user needs for another Launch has to be quiet only for a moment.
"""

import asyncio

from codraft_contracts.bus import Bus
from codraft_contracts.commands import FreeAPlace, ListHostedLaunches, StopIfUnattended
from codraft_contracts.refusals import Limit, Refusal
from codraft_dashboard.presence import Presence

LOOKS_PER_WAIT = 10
# A script that is using its Launch writes again within this time, and a tab that is reloading comes back.
GIVING_WAY_SECONDS = 1


async def stop_unattended(bus: Bus, presence: Presence, seconds: float) -> None:
    """Runs until it is cancelled. With 0 `seconds` it stops nothing."""
    if not seconds:
        return
    await presence.until_others_are_heard()
    while True:
        await asyncio.sleep(seconds / LOOKS_PER_WAIT)
        hosted = await bus.send(ListHostedLaunches(), list[str])
        if isinstance(hosted, Refusal):
            continue
        for session_id in hosted:
            if not presence.watches_over(session_id):
                await bus.send(StopIfUnattended(session_id, seconds), bool)


async def make_room(bus: Bus, presence: Presence, refusal: Refusal) -> bool:
    """For a Start that was refused. Whether one of the Launches that fill its user's share has given way."""
    if not isinstance(refusal.limit, Limit) or refusal.limit.name != "launches":
        return False
    unfollowed = await presence.unfollowed(refusal.suggestions, GIVING_WAY_SECONDS)
    return bool(unfollowed) and await bus.send(FreeAPlace(unfollowed, GIVING_WAY_SECONDS), bool) is True
