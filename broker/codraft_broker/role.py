"""Runs a broker on NATS."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from typing import get_args

from codraft_broker.broker import Broker, BrokerConfig
from codraft_broker.checkpoints.keeping import keeping_checkpoints
from codraft_broker.drivers.residents import run_residents
from codraft_broker.erasure.eraser import Eraser
from codraft_broker.erasure.owners import OwnersKeeper
from codraft_broker.log.jetstream import NatsStream
from codraft_broker.log.quota import QuotaStream, StorageMonitor
from codraft_broker.log.read_lease import ReadLease
from codraft_broker.log.rewind import RewindGuard
from codraft_broker.log.stream import StoreFull
from codraft_broker.shares.upkeep import forget_old_tallies
from codraft_broker.stored_bytes.ledger import Ledger
from codraft_broker.trace import traced
from codraft_contracts import subjects
from codraft_contracts.bus import Shortcut
from codraft_contracts.commands import AgentCommand, Request
from codraft_contracts.connection import NatsAccess, connect
from codraft_contracts.refusals import Refusal
from codraft_contracts.responder import Responder
from codraft_contracts.tasks import background

NOT_FOR_GATEWAYS = Refusal("forbidden", "A gateway may send only agents' commands.")


@asynccontextmanager
async def run_broker(
    access: NatsAccess,
    config: BrokerConfig,
    from_gateway: Shortcut | None = None,
    went_back: asyncio.Event | None = None,
) -> AsyncIterator[Broker]:
    """If the log goes backwards under it, the broker refuses everything and sets `went_back`. Then run it afresh."""
    async with connect(access, "broker") as client, connect(access, "replier") as replier, AsyncExitStack() as stack:
        storage = StorageMonitor(client, config.quota)
        stream = QuotaStream(client, subjects.LOG_STREAM, storage)
        live = QuotaStream(client, subjects.LIVE_STREAM, storage)
        await stream.create(subjects.LOG, replicas=config.replicas)
        await live.create(subjects.LIVE, replicas=config.replicas)
        await storage.restock(config.replicas)
        guard, signer = RewindGuard(client, went_back), None
        if config.checkpoints:
            signer = await stack.enter_async_context(keeping_checkpoints(config.checkpoints, client, storage, guard))
        stream.guard, stream.lease = guard, ReadLease(client, subjects.LOG_STREAM)
        log_end = await stream.last_sequence()
        # Users' totals and subjects are kept up in a full store too.
        index = NatsStream(client, subjects.LIVE_STREAM)
        ledger, owners = Ledger(stream, index, log_end), OwnersKeeper(stream, index, log_end)
        await ledger.open()
        await owners.open()
        broker = Broker(config, stream, live, lambda: datetime.now(UTC), replier.publish, ledger, signer)
        broker.store.listen(guard.see)
        broker.store.listen(owners.hear)
        broker.eraser = Eraser(access, broker.handle, stream, index, config.retention)
        erasing = owners.run(), broker.eraser.run()
        signing = [signer.run(log_end)] if signer else []
        following = broker.store.follow(after=log_end)
        watching = storage.watch(restock_replicas=config.replicas)
        forgetting = forget_old_tallies(broker.places, broker.tokens)
        upkeep = broker.leases.keep(client), broker.sweeper.run(), run_residents(broker.store, config.providers)
        async with (
            background(*signing, following, guard.watch(), watching, forgetting, ledger.run(), *erasing, *upkeep),
            broker.supervisor,
        ):
            with suppress(StoreFull):
                await broker.sweeper.stop_orphans()
            async with Responder(client, replier) as responder:
                for caller in get_args(subjects.Caller):
                    handler = partial(_handle, broker, caller)
                    await responder.serve(subjects.commands(caller), caller, Request, handler, queue="brokers")
                if from_gateway:
                    responder.serve_shortcut(from_gateway, Request, partial(_handle, broker, "gateway"))
                yield broker


async def _handle(broker: Broker, caller: subjects.Caller, request: Request) -> object:
    """The caller's role is known from the subject that it used, which NATS has checked, or from its shortcut."""
    if caller == "gateway" and not isinstance(request.command, AgentCommand):
        return NOT_FOR_GATEWAYS
    return await traced(request.command, broker.handle(request))
