"""Runs a broker on NATS."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime

from codraft_broker.broker import Broker, BrokerConfig
from codraft_broker.drivers.residents import run_residents
from codraft_broker.listener import Listener
from codraft_broker.log.quota import QuotaStream, StorageMonitor
from codraft_broker.log.stream import StoreFull
from codraft_contracts import subjects
from codraft_contracts.connection import NatsAccess, connect
from codraft_contracts.tasks import background


@asynccontextmanager
async def run_broker(access: NatsAccess, config: BrokerConfig) -> AsyncIterator[Broker]:
    async with connect(access, "broker") as client, connect(access, "replier") as replier:
        storage = StorageMonitor(client, config.quota)
        stream = QuotaStream(client, subjects.LOG_STREAM, storage)
        live = QuotaStream(client, subjects.LIVE_STREAM, storage)
        await stream.create(subjects.LOG, replicas=config.replicas)
        await live.create(subjects.LIVE, replicas=config.replicas)
        await storage.restock(config.replicas)
        broker = Broker(config, stream, live, clock=lambda: datetime.now(UTC))
        following = broker.store.follow(after=await stream.last_sequence())
        watching = storage.watch(restock_replicas=config.replicas)
        upkeep = broker.leases.keep(client), broker.sweeper.run(), run_residents(broker.store, config.providers)
        async with background(following, watching, *upkeep), broker.supervisor:
            with suppress(StoreFull):
                await broker.sweeper.stop_orphans()
            async with Listener(broker, client, replier):
                yield broker
