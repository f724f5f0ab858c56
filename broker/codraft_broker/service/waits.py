"""Bounds the long polls that one key has open in a broker, on each Launch and on all of its Launches at once.

Every change wakes them all, so an agent that never awaited its calls would multiply the cost of each. The oldest gives
way, and not the newest: a broker is not told when a caller has gone, so the oldest is the one that nobody may hear.
"""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from codraft_broker.keys import Key
from codraft_broker.session.binding import Binding
from codraft_contracts import limits, share_refusals
from codraft_contracts.refusals import Refusal


@dataclass(eq=False)
class Wait:
    """A wait that has to give way is woken, and has the `refusal` to answer with."""

    changed: asyncio.Event = field(default_factory=asyncio.Event)
    refusal: Refusal | None = None

    async def for_a_change(self, until: float) -> bool:
        """False if the event loop's clock reached `until` first."""
        with suppress(TimeoutError):
            async with asyncio.timeout_at(until):
                await self.changed.wait()
        return self.changed.is_set()


class Waits:
    def __init__(self) -> None:
        self._open: dict[tuple[str, Binding | None], list[Wait]] = {}

    @contextmanager
    def place(self, key: Key, binding: Binding | None) -> Iterator[Wait]:
        target, wait = (key.hash, binding), Wait()
        waits = self._open.setdefault(target, [])
        waits.append(wait)
        if len(waits) > limits.WAITS_PER_LAUNCH:
            oldest = waits.pop(0)
            oldest.refusal = share_refusals.waits(limits.WAITS_PER_LAUNCH)
            oldest.changed.set()
        try:
            yield wait
        finally:
            if wait in waits:
                waits.remove(wait)
                if not waits:
                    del self._open[target]
