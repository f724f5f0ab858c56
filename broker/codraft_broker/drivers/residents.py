"""Starts the providers' own background work, but not before the owner has turned AI help on."""

import asyncio
from collections.abc import Sequence

from codraft_broker.drivers.watch import RETRY_SECONDS
from codraft_broker.log.chain import BrokenLog
from codraft_broker.log.replica import Replica
from codraft_broker.settings import MAIN, SETTINGS
from codraft_contracts.connection import Outage
from codraft_contracts.providers import Provider, Resident
from codraft_contracts.tasks import background


async def run_residents(replica: Replica, providers: Sequence[Provider]) -> None:
    if residents := [provider for provider in providers if isinstance(provider, Resident)]:
        await _until_assistance_is_on(replica)
        async with background(*(resident.run() for resident in residents)):
            await asyncio.Future()


async def _until_assistance_is_on(replica: Replica) -> None:
    changed = asyncio.Event()
    with replica.watching(changed.set, SETTINGS.subject(MAIN)):
        while True:
            changed.clear()
            try:
                if (await replica.load(SETTINGS, MAIN)).state.assistance:
                    return
            except (Outage, BrokenLog):
                await asyncio.sleep(RETRY_SECONDS)
            else:
                await changed.wait()
