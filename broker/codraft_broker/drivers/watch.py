"""One generation, as the log has it. Every way of looking raises `Fenced` once the generation is over."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from codraft_broker.live import Place
from codraft_broker.log.replica import Replica
from codraft_broker.session import fences
from codraft_broker.session.projector import SESSIONS
from codraft_broker.session.state import Launch, Session
from codraft_broker.settings import MAIN, SETTINGS
from codraft_contracts.connection import Outage

RETRY_SECONDS = 0.25


class Fenced(Exception):
    """The generation is over, by somebody else's doing."""


class Paused(Exception):
    """An opt-out, read-only mode or the restore fence holds the generation, which may go on afterwards."""


class Sight(NamedTuple):
    session: Session
    launch: Launch
    paused: bool
    settings_version: int


@dataclass(frozen=True)
class Watch:
    replica: Replica
    place: Place

    async def look(self, *, sure: bool = True) -> Sight:
        """A sure look reflects every command that was answered before it. An outage is waited out."""
        while True:
            with suppress(Outage):
                return await self._look(sure)
            await asyncio.sleep(RETRY_SECONDS)

    async def _look(self, sure: bool) -> Sight:
        read = self.replica.load if sure else self.replica.peek
        session, settings = (await read(SESSIONS, self.place.session_id)).state, await read(SETTINGS, MAIN)
        if session is None or session.launch is None or not self.place.is_live_in(session):
            raise Fenced
        return Sight(session, session.launch, fences.policy(settings.state) is not None, settings.version)

    async def until(self, holds: Callable[[Sight], bool]) -> Sight:
        changed = asyncio.Event()
        with self.replica.watching(changed.set, SESSIONS.subject(self.place.session_id), SETTINGS.subject(MAIN)):
            while True:
                changed.clear()
                if holds(sight := await self.look(sure=False)):
                    return sight
                await changed.wait()

    async def admit(self) -> None:
        if (await self.look()).paused:
            raise Paused

    async def raise_when_paused(self) -> None:
        await self.until(lambda sight: sight.paused)
        raise Paused
