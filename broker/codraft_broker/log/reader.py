"""Reads a stream in order, missing nothing, with bounded memory.

nats-py's ordered consumer loses messages when its queue overflows. This one pulls a batch at a time and checks the
consumer's own numbering; after a gap or a silence it starts a new consumer from the last message that it gave out.
"""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from secrets import token_hex

import msgspec
import nats.errors
from nats.aio.client import Client
from nats.aio.msg import Msg

from codraft_broker.log import api
from codraft_broker.log.journal import Stored
from codraft_contracts.connection import Outage

NANOSECONDS = 10**9
BATCH = 512
HEARTBEAT_SECONDS = 1
SILENCE_SECONDS = 2.5
RETRY_SECONDS = 0.25
ATTEMPTS = 4
PULL = msgspec.json.encode(
    {
        "batch": BATCH,
        "max_bytes": 16 * 1024 * 1024,
        "expires": 30 * NANOSECONDS,
        "idle_heartbeat": HEARTBEAT_SECONDS * NANOSECONDS,
    }
)
HEARTBEAT = "100"


async def read(
    client: Client, stream: str, subject: str, after: int, until: int | None
) -> AsyncGenerator[list[Stored], None]:
    failures = 0
    while until is None or after < until:
        try:
            async with aclosing(_consume(client, stream, subject, after, until)) as batches:
                async for batch in batches:
                    after, failures = batch[-1].sequence, 0
                    yield batch
            return
        except (Outage, nats.errors.Error, TimeoutError) as error:
            failures += 1
            if client.is_closed or (until is not None and failures >= ATTEMPTS):
                raise Outage(f"Could not read {stream}.") from error
            await asyncio.sleep(RETRY_SECONDS)


async def _consume(
    client: Client, stream: str, subject: str, after: int, until: int | None
) -> AsyncGenerator[list[Stored], None]:
    name, inbox = token_hex(8), client.new_inbox()
    queue: asyncio.Queue[Msg] = asyncio.Queue()
    config = {
        "name": name,
        "filter_subject": subject,
        "deliver_policy": "by_start_sequence",
        "opt_start_seq": after + 1,
        "ack_policy": "none",
        "mem_storage": True,
        "num_replicas": 1,
        "inactive_threshold": 60 * NANOSECONDS,
    }
    subscription = await client.subscribe(inbox, cb=queue.put)
    try:
        await api.call(client, f"CONSUMER.CREATE.{stream}.{name}", {"stream_name": stream, "config": config})
        delivered = owed = 0
        while True:
            if owed <= 0:
                await client.publish(f"$JS.API.CONSUMER.MSG.NEXT.{stream}.{name}", PULL, reply=inbox)
                owed = BATCH
            batch, done = [], False
            for message in await _arrived(queue):
                if not message.reply:
                    if (message.headers or {}).get("Status") != HEARTBEAT:
                        owed = 0
                        _check_pull_ended(message)
                    elif int((message.headers or {})["Nats-Last-Consumer"]) != delivered:
                        raise Outage("A message was lost on its way.")
                    elif until is not None:
                        # What was there has been purged, unless this replica is only behind.
                        done = await _nothing_left(client, stream, subject, after, until)
                    continue
                sequence, number = _position(message)
                delivered, owed = delivered + 1, owed - 1
                if number != delivered:
                    raise Outage("A message was lost on its way.")
                if until is None or sequence <= until:
                    batch.append(Stored(message.subject, sequence, message.data))
                    after = sequence
                done = until is not None and sequence >= until
            if batch:
                yield batch
            if done:
                return
    finally:
        with suppress(nats.errors.Error):
            await subscription.unsubscribe()
            await client.publish(f"$JS.API.CONSUMER.DELETE.{stream}.{name}", reply=inbox)


async def _arrived(queue: asyncio.Queue[Msg]) -> list[Msg]:
    async with asyncio.timeout(SILENCE_SECONDS):
        first = await queue.get()
    return [first, *(queue.get_nowait() for _ in range(queue.qsize()))]


def _check_pull_ended(status: Msg) -> None:
    """A pull that ran out of time or bytes is simply made again. Any other status means that the consumer is gone."""
    headers = status.headers or {}
    if headers.get("Status") != "408" and "MaxBytes" not in headers.get("Description", ""):
        raise Outage("The consumer is gone.")


def _position(message: Msg) -> tuple[int, int]:
    """The stream's sequence and the consumer's, from either form of the acknowledgement subject."""
    tokens = message.reply.split(".")
    at = 5 if len(tokens) == 9 else 7
    return int(tokens[at]), int(tokens[at + 1])


async def _nothing_left(client: Client, stream: str, subject: str, after: int, until: int) -> bool:
    wanted = {"seq": after + 1, "next_by_subj": subject}
    answer = await api.call(client, f"STREAM.MSG.GET.{stream}", wanted, expect=(api.NO_MESSAGE,))
    return answer.message is None or answer.message.seq > until
