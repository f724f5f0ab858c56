"""Writes a JSON object whose lists may be long a piece at a time, in bounded memory and at its user's pace.

An answer that fits one piece is an ordinary one. If a longer one fails after its status has gone, the connection is
cut, so that no reader takes a part of a list for all of it.
"""

import asyncio
import time
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import aclosing
from weakref import WeakValueDictionary

import msgspec
from aiohttp import hdrs, web

from codraft_contracts import limits
from codraft_contracts.pacing import Pacer
from codraft_contracts.users import User

PIECE_BYTES = 256 * 1024
JSON = "application/json"

# A list, in runs of items that are each small enough to encode at once.
Runs = AsyncGenerator[Sequence[object], None]


async def runs_of(items: Sequence[object], length: int = 4) -> Runs:
    for start in range(0, len(items), length):
        yield items[start : start + length]


async def write_unless_stalled(response: web.StreamResponse, piece: bytes) -> None:
    """Raises `TimeoutError` if the reader has stopped taking the answer."""
    async with asyncio.timeout(limits.LISTING_STALL_SECONDS):
        await response.write(piece)


def cut_off(request: web.Request, error: Exception) -> None:
    """Ends an answer that has failed after its status has gone. Raises `error`, unless the reader left or stalled."""
    if request.transport:
        request.transport.abort()
    if not isinstance(error, ConnectionError | TimeoutError):
        raise error


class LongAnswers:
    def __init__(self, pacer: Pacer) -> None:
        self._pacer = pacer
        self._places: WeakValueDictionary[User, asyncio.Semaphore] = WeakValueDictionary()

    def turn(self, user: User) -> asyncio.Semaphore:
        """Held from before a list is read until it has been written. The user's further ones wait, holding nothing."""
        return self._places.setdefault(user, asyncio.Semaphore(limits.LISTINGS_PER_USER))

    async def write(
        self, request: web.Request, user: User, rest: object, lists: Mapping[str, Runs]
    ) -> web.StreamResponse:
        """The object has `lists`, and the other keys of `rest`."""
        response: web.StreamResponse | None = None
        async with aclosing(self._pieces(user, rest, lists)) as pieces:
            try:
                async for piece, is_last in pieces:
                    if response is None and is_last:
                        return web.Response(body=piece, content_type=JSON)
                    if response is None:
                        response = web.StreamResponse(headers={hdrs.CONTENT_TYPE: JSON})
                        await response.prepare(request)
                    await write_unless_stalled(response, piece)
            except Exception as error:
                if response is None:
                    raise
                cut_off(request, error)
        assert response is not None
        return response

    async def _pieces(
        self, user: User, rest: object, lists: Mapping[str, Runs]
    ) -> AsyncGenerator[tuple[bytes, bool], None]:
        parts, size_bytes, worked_seconds = [b"{"], 0, 0.0
        for number, (name, runs) in enumerate(lists.items()):
            parts.append(b'%s"%s":[' % (b"," if number else b"", name.encode()))
            separator = b""
            async with aclosing(runs):
                async for run in runs:
                    began = time.monotonic()
                    if items := msgspec.json.encode(run)[1:-1]:
                        parts += (separator, items)
                        separator, size_bytes = b",", size_bytes + len(items)
                    worked_seconds += time.monotonic() - began
                    if size_bytes >= PIECE_BYTES:
                        yield b"".join(parts), False
                        parts.clear()
                        await self._pacer.rest(user, 0, size_bytes, worked_seconds)
                        size_bytes, worked_seconds = 0, 0.0
            parts.append(b"]")
        others = msgspec.json.decode(msgspec.json.encode(rest), type=dict[str, msgspec.Raw])
        parts += (b',"%s":%s' % (name.encode(), bytes(value)) for name, value in others.items() if name not in lists)
        yield b"".join([*parts, b"}"]), True
