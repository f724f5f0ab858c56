"""Takes commands off NATS. A caller's role is the subject that it used, which NATS has already checked.

A caller also chooses its reply subject, and could name one in the log. So a reply goes only to that role's inbox, and
only over the `replier` connection, which may publish nowhere else.
"""

import asyncio
from contextlib import suppress

import msgspec
import nats.errors
import structlog
from nats.aio.client import Client
from nats.aio.msg import Msg

from codraft_broker.broker import Broker
from codraft_broker.trace import traced
from codraft_contracts import commands as c
from codraft_contracts import subjects
from codraft_contracts.bus import encode_reply
from codraft_contracts.refusals import UNAVAILABLE, Refusal

QUEUE = "brokers"
# Each waiting agent is one. Past this many, a broker sheds load instead of growing.
COMMANDS_IN_FLIGHT = 50_000
FINISH_SECONDS = 0.5

NOT_A_COMMAND = Refusal("invalid_request", "The broker cannot read this command.")
NOT_FOR_GATEWAYS = Refusal("forbidden", "A gateway may send only agents' commands.")

log = structlog.get_logger()
_decode = msgspec.json.Decoder(c.Request).decode


class Listener:
    def __init__(self, broker: Broker, client: Client, replier: Client) -> None:
        self._broker = broker
        self._client = client
        self._replier = replier
        self._tasks: set[asyncio.Task[None]] = set()

    async def __aenter__(self) -> None:
        self._subscription = await self._client.subscribe(f"{subjects.COMMANDS}.*", queue=QUEUE, cb=self._accept)
        await self._client.flush()

    async def __aexit__(self, *_: object) -> None:
        with suppress(nats.errors.Error):
            await self._subscription.unsubscribe()
        if self._tasks:
            _done, waiting = await asyncio.wait(self._tasks, timeout=FINISH_SECONDS)
            for task in waiting:
                task.cancel()
            await asyncio.gather(*waiting, return_exceptions=True)

    async def _accept(self, message: Msg) -> None:
        caller = message.subject.rpartition(".")[2]
        if not message.reply.startswith(f"_INBOX.{caller}."):
            log.warning("reply_subject_refused", caller=caller)
        elif len(self._tasks) >= COMMANDS_IN_FLIGHT:
            await self._reply(message, UNAVAILABLE)
        else:
            # A task each, because a subscription's callbacks run one at a time.
            task = asyncio.create_task(self._answer(caller, message))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    async def _answer(self, caller: str, message: Msg) -> None:
        outcome: object = UNAVAILABLE
        try:
            outcome = await self._handle(caller, message.data)
        except Exception:
            log.exception("command_failed")
        finally:
            await self._reply(message, outcome)

    async def _handle(self, caller: str, data: bytes) -> object:
        try:
            request = _decode(data)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            return NOT_A_COMMAND
        if caller == "gateway" and not isinstance(request.command, c.AgentCommand):
            return NOT_FOR_GATEWAYS
        return await traced(request.command, self._broker.handle(request))

    async def _reply(self, message: Msg, outcome: object) -> None:
        with suppress(nats.errors.Error):
            await self._replier.publish(message.reply, encode_reply(outcome))
