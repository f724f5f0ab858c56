"""Questions between dashboards. Each keeps only its own tabs and waits, and asks the others about theirs.

So nothing is replicated and nothing goes stale. A lone dashboard asks nobody, and NATS says at once when one has died.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from secrets import token_hex
from typing import Any, Final, TypeVar

import msgspec
import nats.errors
from nats.aio.client import Client
from nats.aio.msg import Msg

from codraft_contracts import subjects
from codraft_contracts.bus import decode_reply
from codraft_contracts.refusals import Refusal
from codraft_contracts.responder import Responder

T = TypeVar("T")

HELLO: Final = f"{subjects.DASHBOARDS}.hello"
HELLO_SECONDS: Final = 2


class Peers:
    def __init__(self, client: Client, responder: Responder) -> None:
        self._client = client
        self._responder = responder
        self._own = token_hex(8)
        self._known: set[str] = set()

    async def join(self, question: Any, answer: Callable[[Any], Awaitable[object]]) -> None:
        await self._responder.serve(_subject(self._own), "dashboard", question, answer)
        await self._client.subscribe(HELLO, cb=self._hear)
        await self._greet()

    async def keep_greeting(self) -> None:
        """One that was dropped for being slow, or that missed a greeting, is known again by the next."""
        while True:
            await asyncio.sleep(HELLO_SECONDS)
            await self._greet()

    async def ask(self, question: msgspec.Struct, result: Any, seconds: float) -> list[Any]:
        """The answers that are not none."""
        if not self._known:
            return []
        data = msgspec.json.encode(question)
        found = await asyncio.gather(*(self._ask(peer, data, result | None, seconds) for peer in self._known))
        return [answer for answer in found if answer is not None]

    async def _ask(self, peer: str, data: bytes, result: type[T], seconds: float) -> T | Refusal | None:
        try:
            return decode_reply((await self._client.request(_subject(peer), data, seconds)).data, result)
        except nats.errors.Error:
            self._known.discard(peer)
            return None

    async def _greet(self) -> None:
        with suppress(nats.errors.Error):
            await self._client.publish(HELLO, self._own.encode())

    async def _hear(self, message: Msg) -> None:
        if (peer := message.data.decode()) != self._own and peer not in self._known:
            self._known.add(peer)
            await self._greet()


def _subject(dashboard: str) -> str:
    return f"{subjects.DASHBOARDS}.ask.{dashboard}"
