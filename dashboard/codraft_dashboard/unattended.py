"""Frees the drivers of hosted Launches that no tab has followed, such as a script's, once nobody writes to them.

Only dashboards know what is followed, and only the log knows when a session was last written to. So a dashboard names
the Launches that `Presence` does not watch over, and the broker stops those that have been quiet for long enough.
One whose place its user needs for another Launch has to be quiet only for a moment.
"""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from codraft_contracts.bus import Bus
from codraft_contracts.commands import FreeAPlace, ListHostedLaunches, StopIfUnattended
from codraft_contracts.refusals import Limit, Refusal
from codraft_dashboard.presence import Presence

T = TypeVar("T")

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


async def start_making_room(bus: Bus, presence: Presence, start: Callable[[], Awaitable[T]]) -> T:
    """Repeats a Start that its user's share refuses, for as long as one of the Launches that fill it gives way."""
    answer = await start()
    unfollowed = await presence.unfollowed(_holders_named_by(answer), GIVING_WAY_SECONDS)
    if not unfollowed:
        return answer
    # During that wait a place may have come free, or the Start may have been cancelled. Then nothing need give way.
    answer = await start()
    # A racing Start may take the place that was freed for this one.
    for _ in unfollowed:
        if not _holders_named_by(answer):
            break
        has_given_way = await bus.send(FreeAPlace(unfollowed, GIVING_WAY_SECONDS), bool) is True
        answer = await start()
        if not has_given_way:
            break
    return answer


def _holders_named_by(answer: object) -> list[str]:
    """The sessions that fill the share of Launches, if that is why a Start was refused."""
    if isinstance(answer, Refusal) and isinstance(answer.limit, Limit) and answer.limit.name == "launches":
        return answer.suggestions
    return []
