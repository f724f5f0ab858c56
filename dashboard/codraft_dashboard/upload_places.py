"""Bounds what uploads hold in one dashboard: how many of one user's there are, for how long, and everybody's bytes.

Bytes count as they arrive, so a body that announces much and sends nothing takes nothing from other users.
"""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from weakref import WeakValueDictionary

from aiohttp import StreamReader

from codraft_contracts import limits
from codraft_contracts.refusals import Refusal
from codraft_contracts.users import User
from codraft_dashboard.files import refusals

TOO_LARGE = Refusal("too_large", f"The file is over the limit of {limits.FILE_BYTES // limits.KIB**2} MiB.")


@dataclass
class _Received:
    size_bytes: int = 0


class UploadPlaces:
    def __init__(self) -> None:
        self._uploads: Counter[User] = Counter()
        self._being_read: WeakValueDictionary[User, asyncio.Semaphore] = WeakValueDictionary()
        self._held_bytes = 0

    @asynccontextmanager
    async def body(self, user: User, content: StreamReader) -> AsyncIterator[bytes | Refusal]:
        """The upload keeps its place until the block ends. It may first wait, unread, behind the user's own others."""
        if self._uploads[user] >= limits.UPLOADS_PER_USER:
            yield refusals.OWN_QUEUE_FULL
            return
        self._uploads[user] += 1
        received = _Received()
        try:
            async with self._being_read.setdefault(user, asyncio.Semaphore(limits.UPLOADS_AT_ONCE_PER_USER)):
                yield await self._receive(content, received)
        finally:
            self._held_bytes -= received.size_bytes
            self._uploads[user] -= 1
            if not self._uploads[user]:
                del self._uploads[user]

    async def _receive(self, content: StreamReader, received: _Received) -> bytes | Refusal:
        chunks = []
        try:
            async with asyncio.timeout(limits.UPLOAD_SECONDS):
                while chunk := await _next_chunk(content):
                    if received.size_bytes + len(chunk) > limits.FILE_BYTES:
                        return TOO_LARGE
                    if self._held_bytes + len(chunk) > limits.UPLOADS_BYTES:
                        return refusals.QUEUE_FULL
                    received.size_bytes += len(chunk)
                    self._held_bytes += len(chunk)
                    chunks.append(chunk)
        except TimeoutError:
            return refusals.ARRIVED_TOO_SLOWLY
        return b"".join(chunks)


async def _next_chunk(content: StreamReader) -> bytes:
    async with asyncio.timeout(limits.UPLOAD_STALL_SECONDS):
        return await content.readany()
