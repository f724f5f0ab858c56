"""A socket outlives the request that opened it, so it has to be told when its sign-in ends."""

import asyncio

from codraft_broker.read_model import ReadModel
from codraft_dashboard.tokens import Credential


async def expire_when_signed_out(log: ReadModel, credential: Credential, lifetime: asyncio.Timeout) -> None:
    user, changed = credential.person.user, asyncio.Event()
    with log.watch_sign_ins(user, changed.set):
        while not credential.is_among(await log.sign_ins.of(user)):
            await changed.wait()
            changed.clear()
    if not lifetime.expired():
        lifetime.reschedule(0)
