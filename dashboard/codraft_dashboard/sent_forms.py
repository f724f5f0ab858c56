"""Ends the session of a form that the browser has sent, unless the site answers with that form again.

A site that refuses a form shows it again, and the new page follows the session. Any other answer may be a page with no
Codraft on it, so only the server can end the session. The new page may reach any dashboard, so each tells the others
when a tab begins to follow. If this dashboard dies meanwhile, the agent is stopped as for any tab that has gone.
"""

import asyncio
from contextlib import suppress
from uuid import uuid4

import nats.errors
from nats.aio.msg import Msg

from codraft_contracts import bodies, subjects
from codraft_contracts.bus import Bus
from codraft_contracts.commands import End
from codraft_contracts.values import Person
from codraft_contracts.views import Accepted

SUBJECT = f"{subjects.DASHBOARDS}.returned"
# The wait begins when the site's answer replaces the page, so it need only cover the loading of that answer.
RETURN_SECONDS = 8


class SentForms:
    def __init__(self, bus: Bus, return_seconds: float) -> None:
        self._bus = bus
        self._id = uuid4().hex
        self._return_seconds = return_seconds
        self._senders: dict[str, Person] = {}
        self._endings: dict[str, asyncio.Task[None]] = {}

    async def run(self) -> None:
        await self._bus.client.subscribe(SUBJECT, cb=self._hear)
        try:
            await asyncio.Future()
        finally:
            for ending in self._endings.values():
                ending.cancel()

    def sent(self, session_id: str, person: Person) -> None:
        self._senders[session_id] = person

    def unfollowed(self, session_id: str) -> None:
        person = self._senders.pop(session_id, None)
        if person and session_id not in self._endings:
            self._endings[session_id] = asyncio.create_task(self._end_later(session_id, person))

    async def followed(self, session_id: str) -> None:
        self._keep(session_id)
        with suppress(nats.errors.Error):
            await self._bus.client.publish(SUBJECT, f"{self._id} {session_id}".encode())

    async def _hear(self, message: Msg) -> None:
        dashboard_id, _, session_id = message.data.decode().partition(" ")
        # A dashboard's own message comes back too, perhaps after the tab that it tells of has sent its form.
        if dashboard_id != self._id:
            self._keep(session_id)

    def _keep(self, session_id: str) -> None:
        self._senders.pop(session_id, None)
        if ending := self._endings.pop(session_id, None):
            ending.cancel()

    async def _end_later(self, session_id: str, person: Person) -> None:
        await asyncio.sleep(self._return_seconds)
        await self._bus.send(End(person, session_id, bodies.End(request_id=uuid4().hex)), Accepted)
        del self._endings[session_id]
