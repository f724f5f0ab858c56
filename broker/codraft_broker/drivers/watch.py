"""One generation, as the log has it. Every way of looking raises `GenerationOver` once the generation is over."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from codraft_broker.access.gates import check_settings
from codraft_broker.live import GenerationRef
from codraft_broker.log.replica import Replica
from codraft_broker.session.projector import SESSIONS
from codraft_broker.session.state import Launch, Session
from codraft_broker.settings import MAIN, SETTINGS
from codraft_contracts.connection import Outage

RETRY_SECONDS = 0.25


class GenerationOver(Exception):
    """Something other than its driver has ended the generation, such as a Stop."""


class Paused(Exception):
    """An opt-out, read-only mode, the restore fence or a Disconnect holds the generation, which may go on later."""


class Observation(NamedTuple):
    session: Session
    launch: Launch
    paused: bool
    # This changes whenever a pause may have begun, even one that is over again.
    pause_mark: tuple[int, int]


@dataclass(frozen=True)
class Watch:
    replica: Replica
    ref: GenerationRef

    async def look(self, *, sure: bool = True) -> Observation:
        """A sure look reflects every command that was answered before it. An outage is waited out."""
        while True:
            with suppress(Outage):
                return await self._look(sure)
            await asyncio.sleep(RETRY_SECONDS)

    async def _look(self, sure: bool) -> Observation:
        read = self.replica.load if sure else self.replica.peek
        session, settings = (await read(SESSIONS, self.ref.session_id)).state, await read(SETTINGS, MAIN)
        if session is None or session.launch is None or not self.ref.is_live_in(session):
            raise GenerationOver
        paused = check_settings(settings.state) is not None or session.is_disconnected
        return Observation(session, session.launch, paused, (settings.version, session.launch.disconnect_count))

    async def until(self, holds: Callable[[Observation], bool]) -> Observation:
        changed = asyncio.Event()
        with self.replica.watching(changed.set, SESSIONS.subject(self.ref.session_id), SETTINGS.subject(MAIN)):
            while True:
                changed.clear()
                seen = await self.look(sure=False)
                if holds(seen):
                    return seen
                await changed.wait()

    async def raise_if_paused(self) -> None:
        if (await self.look()).paused:
            raise Paused

    async def raise_when_paused(self) -> None:
        await self.until(lambda seen: seen.paused)
        raise Paused
