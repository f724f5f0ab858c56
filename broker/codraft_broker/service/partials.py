"""Passes an admitted partial reply on to the dashboards, outside the log. One that is lost is not sent again."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import datetime, timedelta

import msgspec
import nats.errors
from msgspec.structs import replace

from codraft_broker.drivers.signs_of_life import SignsOfLife
from codraft_broker.log.store import Clock
from codraft_broker.session.binding import Binding
from codraft_contracts import limits, subjects
from codraft_contracts.frames import PartialReply
from codraft_contracts.refusals import UNAVAILABLE, Refusal

Publish = Callable[[str, bytes], Awaitable[None]]


async def publish_nowhere(_subject: str, _data: bytes) -> None:
    pass


class Partials:
    def __init__(self, publish: Publish, signs_of_life: SignsOfLife, clock: Clock) -> None:
        self._publish = publish
        self._signs_of_life = signs_of_life
        self._clock = clock

    async def pass_on(self, partial: PartialReply, deadline: datetime) -> dict[str, bool] | Refusal:
        if self._clock() > deadline:
            return UNAVAILABLE
        self._signs_of_life.note(str(Binding(partial.session_id, partial.generation)))
        # The deadline tells when a gateway took the call. So a broker that was slow cannot make an old text the latest.
        partial = replace(partial, at=deadline - timedelta(seconds=limits.COMMAND_DEADLINE_SECONDS))
        with suppress(nats.errors.Error):
            await self._publish(subjects.partial_replies(partial.session_id), msgspec.json.encode(partial))
        return {"replayed": False}
