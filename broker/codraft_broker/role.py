"""Runs a broker on NATS."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime

from codraft_broker.broker import Broker, BrokerConfig
from codraft_broker.drivers.residents import run_residents
from codraft_broker.listener import Listener
from codraft_broker.log.journal import StoreFull
from codraft_broker.log.room import RationedJournal, Room
from codraft_contracts import subjects
from codraft_contracts.connection import NatsAccess, connect
from codraft_contracts.tasks import background


@asynccontextmanager
async def run_broker(access: NatsAccess, config: BrokerConfig) -> AsyncIterator[Broker]:
    async with connect(access, "broker") as client, connect(access, "replier") as replier:
        room = Room(client, config.quota)
        journal = RationedJournal(client, subjects.LOG_STREAM, room)
        live = RationedJournal(client, subjects.LIVE_STREAM, room)
        await journal.create(subjects.LOG, replicas=config.replicas)
        await live.create(subjects.LIVE, replicas=config.replicas)
        await room.restock(config.replicas)
        broker = Broker(config, journal, live, clock=lambda: datetime.now(UTC))
        following = broker.store.follow(after=await journal.last_sequence())
        watching = room.watch(restock_replicas=config.replicas)
        upkeep = broker.leases.keep(client), broker.sweeper.run(), run_residents(broker.store, config.providers)
        async with background(following, watching, *upkeep), broker.supervisor:
            with suppress(StoreFull):
                await broker.sweeper.stop_orphans()
            async with Listener(broker, client, replier):
                yield broker
