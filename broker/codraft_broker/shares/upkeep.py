"""Drops the tallies that no longer hold anybody to anything, so that the live stream does not grow with the users."""

import asyncio
from contextlib import suppress

from codraft_broker.shares.daily_tokens import DailyTokens
from codraft_broker.shares.launch_places import LaunchPlaces
from codraft_contracts.connection import Outage

FIRST_SECONDS = 60
EVERY_SECONDS = 3600


async def forget_old_tallies(places: LaunchPlaces, tokens: DailyTokens) -> None:
    await asyncio.sleep(FIRST_SECONDS)
    while True:
        with suppress(Outage):
            await places.forget_free()
            await tokens.forget_past_days()
        await asyncio.sleep(EVERY_SECONDS)
