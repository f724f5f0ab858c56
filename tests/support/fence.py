from datetime import UTC, datetime

from codraft_broker.log.chain import Stamp
from codraft_broker.log.jetstream import NatsStream
from codraft_broker.log.store import Store
from codraft_broker.session.stamps import SYSTEM
from codraft_broker.settings import MAIN, SETTINGS, set_fence
from codraft_contracts import subjects
from codraft_contracts.connection import connect


async def raise_fence(server):
    """As a restore does, but on a running server, whose Launches stay live."""
    async with connect(server.nats, "operator") as client:
        store = Store(NatsStream(client, subjects.LOG_STREAM), lambda: datetime.now(UTC))
        await store.transact(SETTINGS, MAIN, Stamp("Restore", SYSTEM), lambda settings, _: set_fence(settings, True))
