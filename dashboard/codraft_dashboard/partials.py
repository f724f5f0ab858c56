"""Hears the partial replies of the sessions that this dashboard's tabs follow. Each tab holds at most one a session."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

import msgspec
import nats.errors
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.aio.subscription import Subscription

from codraft_contracts import limits, subjects
from codraft_contracts.frames import PartialReply

# What NATS's client may hold for one subscription while the event loop is busy.
PENDING_BYTES = 16 * limits.MESSAGE_BYTES

_decode = msgspec.json.Decoder(PartialReply).decode


class LatestPartial:
    """Keeps only the newest partial reply that it has been offered, until that is taken."""

    def __init__(self, on_news: Callable[[], object]) -> None:
        self._on_news = on_news
        self._waiting: PartialReply | None = None
        self._newest: PartialReply | None = None

    def offer(self, partial: PartialReply) -> None:
        newest = self._newest
        if newest and (partial.version, partial.at) < (newest.version, newest.at):
            return
        self._waiting = self._newest = partial
        self._on_news()

    def take(self) -> PartialReply | None:
        partial, self._waiting = self._waiting, None
        return partial


class PartialReplies:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._leaving: set[asyncio.Task[None]] = set()

    async def subscribe(self, session_id: str, latest: LatestPartial) -> Callable[[], None]:
        """Returns the function that unsubscribes."""

        async def hear(message: Msg) -> None:
            # A broker of a later version may send what this one cannot read. The stored reply still comes.
            with suppress(msgspec.DecodeError):
                latest.offer(_decode(message.data))

        subject = subjects.partial_replies(session_id)
        subscription = await self._client.subscribe(subject, cb=hear, pending_bytes_limit=PENDING_BYTES)

        def unsubscribe() -> None:
            task = asyncio.create_task(_leave(subscription))
            self._leaving.add(task)
            task.add_done_callback(self._leaving.discard)

        return unsubscribe


async def _leave(subscription: Subscription) -> None:
    with suppress(nats.errors.Error):
        await subscription.unsubscribe()
