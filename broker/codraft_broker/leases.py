"""A broker holds its drivers for as long as its heartbeat is heard.

Silence is counted in this broker's own heartbeats as they come back from NATS, not in seconds. So a broker that was
paused or cut off declares nobody dead, and clocks need not agree.
"""

import asyncio
from contextlib import suppress

import nats.errors
from nats.aio.client import Client
from nats.aio.msg import Msg

from codraft_broker.drivers.signs_of_life import SignsOfLife
from codraft_contracts import subjects

BEAT_SECONDS = 1
LEASE_BEATS = 8
# A header of the heartbeat, which a broker of an earlier version does not read.
SIGNS_OF_LIFE = "Codraft-Signs-Of-Life"


class Leases:
    def __init__(self, broker_id: str, signs_of_life: SignsOfLife, *, alone: bool) -> None:
        """`alone` is known of a private NATS, where any other broker is one that ran before and has gone."""
        self._id = broker_id
        self._signs_of_life = signs_of_life
        self._beats = LEASE_BEATS + 1 if alone else 0
        self._heard: dict[str, int] = {}

    def has_lapsed(self, broker_id: str) -> bool:
        return broker_id != self._id and self._beats - self._heard.get(broker_id, 0) > LEASE_BEATS

    async def keep(self, client: Client) -> None:
        await client.subscribe(subjects.HEARTBEAT, cb=self._hear)
        while True:
            news = self._signs_of_life.take_news()
            headers = {SIGNS_OF_LIFE: news} if news else None
            with suppress(nats.errors.Error):
                await client.publish(subjects.HEARTBEAT, self._id.encode(), headers=headers)
            await asyncio.sleep(BEAT_SECONDS)

    async def _hear(self, message: Msg) -> None:
        if (sender := message.data.decode()) == self._id:
            self._beats += 1
        else:
            self._heard[sender] = self._beats
            self._signs_of_life.hear((message.headers or {}).get(SIGNS_OF_LIFE, ""))
