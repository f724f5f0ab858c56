"""A socket outlives the request that opened it, so it has to be told when its sign-in ends."""

import asyncio
from contextlib import ExitStack

from codraft_broker.read_model import ReadModel
from codraft_dashboard.tokens import Credential


async def expire_when_signed_out(log: ReadModel, credential: Credential, lifetime: asyncio.Timeout) -> None:
    users, changed = credential.revocable_as, asyncio.Event()
    with ExitStack() as watches:
        for user in users:
            watches.enter_context(log.watch_sign_ins(user, changed.set))
        while not any([credential.is_among(await log.sign_ins.of(user)) for user in users]):
            await changed.wait()
            changed.clear()
    if not lifetime.expired():
        lifetime.reschedule(0)
