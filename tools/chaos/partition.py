"""Parts the nodes of a cluster, and measures that it has: messages are sent across before and throughout."""

import asyncio
from contextlib import AsyncExitStack, ExitStack, suppress
from typing import NamedTuple

import nats.errors

from chaos.stored import connected
from support.api import new_id

PROBE_SECONDS = 0.1
PROBES_BEFORE = 5


class Partition(NamedTuple):
    """It `is_measured` if messages crossed just before it. Another fault may have had those nodes apart already."""

    nodes: list[str]
    is_measured: bool
    has_leaked: bool


async def partitioned(deployment, nodes, seconds):
    """One node loses both of the others, or two lose only each other. Every node keeps its clients."""
    links = [link for link in deployment.routes if set(nodes) <= set(link)]
    urls, subject = dict(zip(deployment.stores, deployment.nats.urls, strict=True)), f"chaos.{new_id()}"
    heard, senders = set(), []

    async def hear(message):
        heard.add(message.data)

    async def probe(word):
        for sender in senders:
            with suppress(nats.errors.Error, OSError):
                await sender.publish(subject, word)
        await asyncio.sleep(PROBE_SECONDS)

    async with AsyncExitStack() as clients:
        for node in {node for link in links for node in link}:
            with suppress(nats.errors.Error, OSError):
                client = await clients.enter_async_context(connected(deployment.nats, urls[node]))
                await client.subscribe(subject, cb=hear) if node == nodes[0] else senders.append(client)
        for _ in range(PROBES_BEFORE):
            if not heard:
                await probe(b"before")
        with ExitStack() as blocks, suppress(TimeoutError):
            for link in links:
                blocks.enter_context(deployment.routes[link].blocked())
            async with asyncio.timeout(seconds):
                while True:
                    await probe(b"during")
        return Partition(nodes, b"before" in heard, b"during" in heard)
