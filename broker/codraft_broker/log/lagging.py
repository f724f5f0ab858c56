"""Which nodes of a cluster have not kept up with a stream's leader."""

import asyncio
from time import monotonic

from nats.aio.client import Client

from codraft_broker.log import api

CONFIRM_SECONDS = 3
# A leader that has not met a node since its own start gives this, followed by the node's id.
NAME_UNKNOWN = "Server name unknown at this time "


async def peers_of(client: Client, stream: str) -> list[api.Peer]:
    """The nodes that have a copy, other than the leader."""
    return (await api.call(client, f"STREAM.INFO.{stream}", {})).cluster.replicas


async def lagging_nodes(client: Client, stream: str) -> list[str]:
    """Those that are down, or do not soon confirm what the leader has done so far.

    On a busy stream a sound node is often a moment behind, so each needs to be current only once.
    """

    async def behind_now() -> set[str]:
        return {peer.name for peer in await peers_of(client, stream) if peer.offline or not peer.current}

    give_up_at, pause_seconds = monotonic() + CONFIRM_SECONDS, api.FIRST_PAUSE_SECONDS
    behind = await behind_now()
    while behind and monotonic() < give_up_at:
        await asyncio.sleep(pause_seconds)
        pause_seconds = min(2 * pause_seconds, api.LONGEST_PAUSE_SECONDS)
        behind &= await behind_now()
    return sorted(name.removeprefix(NAME_UNKNOWN) for name in behind)
