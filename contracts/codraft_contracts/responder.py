"""Answers requests from NATS, for the broker and the dashboard alike.

A caller chooses its own reply subject, and could name one in the log. So a reply goes only to the calling role's inbox,
and only over a second connection, the `replier`, which NATS lets publish nowhere else.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, Self

import msgspec
import nats.errors
import structlog
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.aio.subscription import Subscription

from codraft_contracts import limits, subjects
from codraft_contracts.bus import encode_reply
from codraft_contracts.refusals import UNAVAILABLE, Refusal

# At shutdown, how long the requests under way have to finish.
FINISH_SECONDS = 0.5
UNREADABLE = Refusal("invalid_request", "This request cannot be read.")

Handler = Callable[[Any], Awaitable[object]]

log = structlog.get_logger()


class Responder:
    def __init__(self, client: Client, replier: Client) -> None:
        self._client = client
        self._replier = replier
        self._subscriptions: list[Subscription] = []
        self._tasks: set[asyncio.Task[None]] = set()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for subscription in self._subscriptions:
            with suppress(nats.errors.Error):
                await subscription.unsubscribe()
        if self._tasks:
            _done, unfinished = await asyncio.wait(self._tasks, timeout=FINISH_SECONDS)
            for task in unfinished:
                task.cancel()
            await asyncio.gather(*unfinished, return_exceptions=True)

    async def serve(
        self, subject: str, caller: subjects.Caller, request_type: Any, handler: Handler, *, queue: str = ""
    ) -> None:
        """`caller` is the role that NATS lets publish on `subject`. One member of a `queue` gets each request."""
        decoder = msgspec.json.Decoder(request_type)

        async def accept(message: Msg) -> None:
            if not message.reply.startswith(f"{subjects.inbox(caller)}."):
                log.warning("reply_subject_refused", caller=caller)
            elif len(self._tasks) >= limits.REQUESTS_IN_FLIGHT:
                await self._reply(message, UNAVAILABLE)
            else:
                # A task for each request, because a subscription's callbacks run one at a time.
                task = asyncio.create_task(self._answer(message, decoder, handler))
                self._tasks.add(task)
                task.add_done_callback(self._tasks.discard)

        self._subscriptions.append(await self._client.subscribe(subject, queue=queue, cb=accept))
        await self._client.flush()

    async def _answer(self, message: Msg, decoder: msgspec.json.Decoder[Any], handler: Handler) -> None:
        try:
            request = decoder.decode(message.data)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            await self._reply(message, UNREADABLE)
            return
        outcome: object = UNAVAILABLE
        try:
            outcome = await handler(request)
        except Exception:
            log.exception("request_failed")
        finally:
            await self._reply(message, outcome)

    async def _reply(self, message: Msg, outcome: object) -> None:
        with suppress(nats.errors.Error):
            await self._replier.publish(message.reply, encode_reply(outcome))
