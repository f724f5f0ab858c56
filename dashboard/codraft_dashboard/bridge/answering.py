"""Answers requests from NATS. A caller chooses its reply subject, and could name one among the records. So a reply
goes only to that role's inbox, and only over the `relay` connection, which may publish nowhere else.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import msgspec
import nats.errors
import structlog
from nats.aio.client import Client
from nats.aio.msg import Msg

from codraft_contracts import subjects
from codraft_contracts.bus import encode_reply
from codraft_contracts.refusals import UNAVAILABLE

# Each waiting agent is one. Past this many, a dashboard sheds load instead of growing.
REQUESTS_IN_FLIGHT = 10_000

log = structlog.get_logger()


class Answering:
    def __init__(self, client: Client, replier: Client) -> None:
        self._client = client
        self._replier = replier
        self._tasks: set[asyncio.Task[None]] = set()

    async def __aenter__(self) -> None:
        pass

    async def __aexit__(self, *_: object) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def serve(
        self,
        subject: str,
        caller: subjects.Caller,
        kind: Any,
        answer: Callable[[Any], Awaitable[object]],
        queue: str = "",
    ) -> None:
        decode = msgspec.json.Decoder(kind).decode

        async def reply(message: Msg, has_room: bool) -> None:
            outcome: object = UNAVAILABLE
            try:
                if has_room:
                    outcome = await answer(decode(message.data))
            except Exception as error:
                # The type alone: the text of a decoding error may quote a value.
                log.warning("bridge_request_failed", error=type(error).__name__)
            finally:
                with suppress(nats.errors.Error):
                    await self._replier.publish(message.reply, encode_reply(outcome))

        async def accept(message: Msg) -> None:
            if not message.reply.startswith(f"{subjects.inbox(caller)}."):
                log.warning("reply_subject_refused", caller=caller)
                return
            # A task each, because a subscription's callbacks run one at a time.
            task = asyncio.create_task(reply(message, len(self._tasks) < REQUESTS_IN_FLIGHT))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

        await self._client.subscribe(subject, queue=queue, cb=accept)
        await self._client.flush()
