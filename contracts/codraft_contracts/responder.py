"""Answers requests from NATS, for the broker and the dashboard alike.

A caller chooses its own reply subject, and could name one in the log. So a reply goes only to the calling role's inbox,
and only over a second connection, the `replier`, which NATS lets publish nowhere else.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any, Self

import msgspec
import nats.errors
import structlog
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.aio.subscription import Subscription

from codraft_contracts import limits, subjects
from codraft_contracts.bus import Shortcut, encode_reply
from codraft_contracts.connection import Outage, as_outage
from codraft_contracts.refusals import UNAVAILABLE, Refusal

# At shutdown, how long the requests under way have to finish.
FINISH_SECONDS = 0.5
UNREADABLE = Refusal("invalid_request", "This request cannot be read.")

Handler = Callable[[Any], Awaitable[object]]
Reply = Callable[[object], Awaitable[None]]

log = structlog.get_logger()


class Responder:
    def __init__(self, client: Client, replier: Client) -> None:
        self._client = client
        self._replier = replier
        self._subscriptions: list[Subscription] = []
        self._shortcuts: list[Shortcut] = []
        self._tasks: set[asyncio.Task[None]] = set()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for shortcut in self._shortcuts:
            shortcut.ask = None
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
            reply = partial(self._publish, message.reply)
            if not message.reply.startswith(f"{subjects.inbox(caller)}."):
                log.warning("reply_subject_refused", caller=caller)
            elif not self._begin(message.data, decoder, handler, reply):
                await reply(UNAVAILABLE)

        with as_outage():
            self._subscriptions.append(await self._client.subscribe(subject, queue=queue, cb=accept))
            await self._client.flush()

    def serve_shortcut(self, shortcut: Shortcut, request_type: Any, handler: Handler) -> None:
        """As over NATS, a request runs to its end though its caller has stopped waiting."""
        decoder = msgspec.json.Decoder(request_type)

        def ask(data: bytes) -> asyncio.Future[bytes]:
            answer: asyncio.Future[bytes] = asyncio.get_running_loop().create_future()

            async def reply(outcome: object) -> None:
                if not answer.done():
                    answer.set_result(encode_reply(outcome))

            if not self._begin(data, decoder, handler, reply):
                answer.set_result(encode_reply(UNAVAILABLE))
            return answer

        shortcut.ask = ask
        self._shortcuts.append(shortcut)

    def _begin(self, data: bytes, decoder: msgspec.json.Decoder[Any], handler: Handler, reply: Reply) -> bool:
        """False if too many requests are under way."""
        if len(self._tasks) >= limits.REQUESTS_IN_FLIGHT:
            return False
        # A task for each request, because a subscription's callbacks run one at a time.
        task = asyncio.create_task(_answer(data, decoder, handler, reply))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return True

    async def _publish(self, subject: str, outcome: object) -> None:
        with suppress(nats.errors.Error):
            await self._replier.publish(subject, encode_reply(outcome))


async def _answer(data: bytes, decoder: msgspec.json.Decoder[Any], handler: Handler, reply: Reply) -> None:
    try:
        request = decoder.decode(data)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        await reply(UNREADABLE)
        return
    outcome: object = UNAVAILABLE
    try:
        outcome = await handler(request)
    except Outage as outage:
        log.warning("outage", error=str(outage))
    except Exception:
        log.exception("request_failed")
    finally:
        await reply(outcome)
