"""A program that sleeps between turns, and so makes no model request. It is woken with fixed words, never a person's.

Content reaches it only as the result of a tool, which the broker records first. So nothing that a person types can
be taken for a command, or for a file to attach.
"""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from itertools import count

from codraft_agents.mcp_client import Json
from codraft_agents.programs.child import Child
from codraft_contracts.providers import DriverFailed

LAUNCHED = "The person has pressed Launch. Read the context and greet them."
MESSAGE = "The person has sent a message. Receive it, read its context, answer it and acknowledge it."
REMINDER = (
    "You have not finished. The person hears only what you give to conversation_send. "
    "Read the context if you have not, reply if you have not, and acknowledge their message if there is one."
)


class Sleeper(ABC):
    def __init__(self, child: Child, admit: Callable[[], Awaitable[None]]) -> None:
        self._child = child
        self._admit = admit
        self._ids = map(str, count(1))
        self._answers: dict[str, asyncio.Future[Json | None]] = {}
        self._asleep = asyncio.Event()
        self._asleep.set()
        self._interrupted = False

    async def greet(self) -> None:
        await self._wake(LAUNCHED)

    async def take_turn(self) -> None:
        await self._wake(MESSAGE)

    async def remind(self) -> None:
        await self._wake(REMINDER)

    async def listen(self) -> None:
        """Runs for the program's whole life, so that its death is noticed between turns too."""
        try:
            async for message in self._child.messages():
                await self._hear(message)
        finally:
            await self._record_unfinished_turn()
        raise DriverFailed("exited")

    async def _wake(self, words: str) -> None:
        await self._asleep.wait()
        await self._admit()
        self._asleep.clear()
        self._interrupted = False
        self._begin(words)
        try:
            await self._asleep.wait()
        except asyncio.CancelledError:
            self._interrupted = True
            self._interrupt()
            raise

    async def _ask(self, request: Callable[[str], Json]) -> Json:
        request_id = next(self._ids)
        answer = self._answers[request_id] = asyncio.get_running_loop().create_future()
        self._child.send(request(request_id))
        result: Json | None = await answer
        if result is None:
            raise DriverFailed("exited")
        return result

    def _answered(self, request_id: str, result: Json | None) -> None:
        if (answer := self._answers.pop(request_id, None)) and not answer.done():
            answer.set_result(result)

    @abstractmethod
    def _begin(self, words: str) -> None: ...

    @abstractmethod
    def _interrupt(self) -> None: ...

    @abstractmethod
    async def _record_unfinished_turn(self) -> None:
        """A turn that a Stop or a crash has cut short is paid for too. Does nothing if all use is on record."""

    @abstractmethod
    async def _hear(self, message: Json) -> None:
        """Sets `_asleep` when a turn ends, and raises `DriverFailed` if it has failed."""
