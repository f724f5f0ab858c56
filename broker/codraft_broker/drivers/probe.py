"""A provider's probe, run only when somebody asks, one at a time, and remembered briefly."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping

from codraft_broker.drivers.interface import Provider
from codraft_contracts.views import ModelOption

FRESH_SECONDS = 10
# Within a command's deadline, so that a Launch is refused with the reason.
PROBE_SECONDS = 12
# How long a caller waits for a newer answer when there is an older one.
REFRESH_SECONDS = 0.5
# How long the picker waits for a provider's first answer. A Launch waits for the whole probe.
GLANCE_SECONDS = 3
# Stands in the picker for a provider whose models are not known.
NO_MODEL = "none"


class Unavailable(Exception):
    """Its text is fixed wording for the picker: what is wrong and how to mend it."""


class Probe:
    def __init__(
        self, provider: str, label: str, find: Callable[[], Awaitable[Mapping[str, str]]], known: Mapping[str, str]
    ) -> None:
        """`find` gives a label for each model that can be launched. `known` is those to list when it cannot."""
        self._provider = provider
        self._find = find
        self._labels = known or {NO_MODEL: label}
        self._options: list[ModelOption] = []
        self._fresh_until = 0.0
        self._running: asyncio.Task[None] | None = None

    async def options(self) -> list[ModelOption]:
        if time.monotonic() >= self._fresh_until:
            if self._running is None or self._running.done():
                self._running = asyncio.create_task(self._refresh())
            # `wait` leaves the probe running for the next caller, if this one gives up.
            done, _ = await asyncio.wait([self._running], timeout=REFRESH_SECONDS if self._options else None)
            for task in done:
                task.result()
        return self._options

    async def _refresh(self) -> None:
        why = None
        try:
            async with asyncio.timeout(PROBE_SECONDS):
                self._labels = await self._find()
        except Unavailable as unavailable:
            why = str(unavailable)
        except TimeoutError:
            why = f"It did not answer within {PROBE_SECONDS} seconds."
        self._options = [
            ModelOption(provider=self._provider, model=model, label=label, unavailable=why)
            for model, label in self._labels.items()
        ]
        self._fresh_until = time.monotonic() + FRESH_SECONDS


async def at_a_glance(provider: Provider) -> list[ModelOption]:
    """One slow provider does not hold up the list of all."""
    try:
        return await asyncio.wait_for(provider.options(), GLANCE_SECONDS)
    except TimeoutError:
        why = "It is still being checked. Look again in a moment."
        return [ModelOption(provider=provider.name, model=NO_MODEL, label=provider.name, unavailable=why)]
