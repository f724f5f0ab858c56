"""A provider's probe, run only when somebody asks, one at a time, and remembered briefly."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping

import structlog

from codraft_contracts.providers import CHECKING, NO_MODEL
from codraft_contracts.views import ModelOption

FRESH_SECONDS = 10
PROBE_SECONDS = 60
# How long a Launch waits for a provider's first answer, within a command's deadline.
LAUNCH_SECONDS = 10
# How long a newer answer is waited for, when there is an older one.
REFRESH_SECONDS = 0.5

log = structlog.get_logger()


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
        self._why: str | None = CHECKING
        self._fresh_until = 0.0
        self._running: asyncio.Task[None] | None = None

    async def options(self) -> list[ModelOption]:
        if time.monotonic() >= self._fresh_until:
            if self._running is None or self._running.done():
                self._running = asyncio.create_task(self._refresh())
            # `wait` leaves the probe running for the next caller, if this one gives up.
            await asyncio.wait([self._running], timeout=LAUNCH_SECONDS if self._why == CHECKING else REFRESH_SECONDS)
        return [
            ModelOption(provider=self._provider, model=model, label=label, unavailable=self._why)
            for model, label in self._labels.items()
        ]

    async def _refresh(self) -> None:
        try:
            async with asyncio.timeout(PROBE_SECONDS):
                self._labels, self._why = await self._find(), None
        except Unavailable as unavailable:
            self._why = str(unavailable)
        except TimeoutError:
            self._why = f"It did not answer within {PROBE_SECONDS} seconds."
        except Exception as error:
            # One provider's trouble must not empty the picker. The type alone: the text may quote the provider.
            log.warning("probe_failed", provider=self._provider, error=type(error).__name__)
            self._why = "It could not be checked. An operator can look in Codraft's log."
        self._fresh_until = time.monotonic() + FRESH_SECONDS
