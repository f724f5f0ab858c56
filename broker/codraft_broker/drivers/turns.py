"""Wakes a driver only when there is a turn to take, and sees from the log, not from the driver, that it took it."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from codraft_broker.drivers.signs_of_life import SignsOfLife
from codraft_broker.drivers.watch import RETRY_SECONDS, Observation, Paused, Watch
from codraft_contracts import limits
from codraft_contracts import tools as t
from codraft_contracts.connection import Outage
from codraft_contracts.providers import Assignment, Driver, DriverFailed, Forgetful
from codraft_contracts.refusals import Refusal
from codraft_contracts.tasks import background

# Makes one tool call under an agent's key.
CallTool = Callable[[str, t.AssistanceTool], Awaitable[object]]


class Silent(Exception):
    """A turn is under way, and its agent has done nothing for too long."""


@dataclass(frozen=True)
class Patience:
    """How long a whole turn may take, and how long a driver may go without anything to show for it."""

    turn_seconds: float = limits.DRIVER_TURN_SECONDS
    silence_seconds: float = limits.DRIVER_SILENCE_SECONDS


@dataclass(frozen=True)
class Turns:
    watch: Watch
    assignment: Assignment
    driver: Driver
    patience: Patience
    call_tool: CallTool
    signs_of_life: SignsOfLife

    async def take_all(self) -> None:
        await self._take_despite_pauses(None, self.driver.greet)
        while True:
            waiting = await self.watch.until(lambda seen: bool(seen.launch.queue))
            await self._take_despite_pauses(waiting.launch.queue[0], self.driver.take_turn)

    async def _take_despite_pauses(self, turn_id: str | None, take: Callable[[], Awaitable[None]]) -> None:
        """A pause cuts a turn short at once. It is taken again afterwards, unless it had got as far as its reply."""
        before = await self.watch.until(lambda seen: not seen.paused)
        while True:
            try:
                with suppress(Paused):
                    async with (
                        asyncio.timeout(self.patience.turn_seconds),
                        background(self.watch.raise_when_paused()),
                        background(self._raise_when_silent()),
                    ):
                        return await self._take(turn_id, take)
            except DriverFailed:
                # The driver may have met a refusal before this process heard of the pause.
                if (await self.watch.look()).pause_mark == before.pause_mark:
                    raise
            before = await self.watch.until(lambda seen: not seen.paused)

    async def _raise_when_silent(self) -> None:
        """Only what the agent does counts, so a person who writes "Hello?" does not put the end off."""
        last = _progress(await self.watch.look(sure=False))
        try:
            while True:
                async with asyncio.timeout(self.patience.silence_seconds) as silence:
                    with self.signs_of_life.watching(self.assignment.binding, partial(self._put_off, silence)):
                        last = _progress(await self.watch.until(partial(_has_progressed, last)))
        except TimeoutError:
            raise Silent from None

    def _put_off(self, silence: asyncio.Timeout) -> None:
        if not silence.expired():
            silence.reschedule(asyncio.get_running_loop().time() + self.patience.silence_seconds)

    async def _take(self, turn_id: str | None, take: Callable[[], Awaitable[None]]) -> None:
        if await self._finish(turn_id, await self.watch.look(sure=False)):
            return
        for step in [take, self.driver.remind] if isinstance(self.driver, Forgetful) else [take]:
            await step()
            if await self._finish(turn_id, await self.watch.look()):
                return
        raise DriverFailed("no_reply")

    async def _finish(self, turn_id: str | None, seen: Observation) -> bool:
        """Whether the turn is over. A model that replied and only forgot to acknowledge has that done for it."""
        if not _has_replied(seen, turn_id):
            return False
        if turn_id not in seen.launch.queue:
            return True
        acknowledgement = t.Ack(binding=self.assignment.binding, message_id=str(turn_id))
        while True:
            with suppress(Outage):
                return not isinstance(await self.call_tool(self.assignment.key, acknowledgement), Refusal)
            await asyncio.sleep(RETRY_SECONDS)


def _progress(seen: Observation) -> int:
    """A count that rises with each read, patch, bridge action, reply and question of the agent's."""
    session, launch = seen.session, seen.launch
    said = sum(message.role == "assistant" for message in session.messages.values())
    return len(launch.releases) + len(launch.patches) + len(session.attachment_of(launch).requests) + said


def _has_progressed(last: int, seen: Observation) -> bool:
    return _progress(seen) != last


def _has_replied(seen: Observation, turn_id: str | None) -> bool:
    """A model may read on, and answer several waiting messages in one reply to the last."""
    launch = seen.launch
    return any(
        message.role == "assistant"
        and message.generation == launch.generation
        and launch.turns[message.turn_id].number >= launch.turns[turn_id].number
        for message in reversed(seen.session.messages.values())
    )
