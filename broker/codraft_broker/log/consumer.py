"""Reads a stream in order, missing nothing, with bounded memory.

nats-py's ordered consumer loses messages when its queue overflows. This one pulls a batch at a time and checks the
consumer's own numbering; after a gap or a silence it starts a new consumer from the last message that it gave out.
"""

import asyncio
import sys
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from secrets import token_hex
from typing import Literal

import msgspec
import nats.errors
from nats.aio.client import Client
from nats.aio.msg import Msg

from codraft_broker.log import api
from codraft_broker.log.stream import Stored
from codraft_contracts.connection import Outage

NANOSECONDS = 10**9
BATCH = 512
HEARTBEAT_SECONDS = 1
SILENCE_SECONDS = 2.5
RETRY_SECONDS = 0.25
ATTEMPTS = 4
# A consumer of 2.10 that meets a damaged block can skip messages that are still there, and would then wait for ever.
# So would one on a node whose copy has stopped growing.
MOST_IDLE_BEATS = 5
# What one pull may bring is all that a consumer ever buffers. A process has only a few followers, but any number of
# reads, which also share a connection with every command. So a read pulls little, unless its next message needs more.
FOLLOW_BYTES = 16 * 1024 * 1024
READ_BYTES = 512 * 1024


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
        delivered = owed = idle_beats = 0
        most_bytes = FOLLOW_BYTES if until is None else READ_BYTES
        while until is None or after < until:
            if owed <= 0:
                await client.publish(f"$JS.API.CONSUMER.MSG.NEXT.{stream}.{name}", _pull(most_bytes), reply=inbox)
                owed = BATCH
            arrived, odd = await _run_of_messages(queue, delivered)
            delivered, owed = delivered + len(arrived), owed - len(arrived)
            # A replica that is behind starts at its own end, which is earlier than it was asked to.
            if arrived := [stored for stored in arrived if stored.sequence > after]:
                after = arrived[-1].sequence
            if wanted := [stored for stored in arrived if until is None or stored.sequence <= until]:
                yield wanted
            if odd is None or (until is not None and after >= until):
                continue
            if (status := _status(odd, delivered)) == "ran out":
                if owed == BATCH:
                    most_bytes = min(2 * most_bytes, FOLLOW_BYTES)
                owed = 0
            elif status == "idle" and until is not None:
                if await _nothing_left(client, stream, subject, after, until):
                    return
                if (idle_beats := idle_beats + 1) > MOST_IDLE_BEATS:
                    raise Outage("A consumer has skipped a message.")
            elif status == "idle":
                idle_beats = await _follower_idles(client, stream, subject, after, idle_beats)
    finally:
        with suppress(nats.errors.Error):
            await subscription.unsubscribe()
            await client.publish(f"$JS.API.CONSUMER.DELETE.{stream}.{name}", reply=inbox)


def _pull(most_bytes: int) -> bytes:
    timing = {"expires": 30 * NANOSECONDS, "idle_heartbeat": HEARTBEAT_SECONDS * NANOSECONDS}
    return msgspec.json.encode({"batch": BATCH, "max_bytes": most_bytes, **timing})


async def _run_of_messages(queue: asyncio.Queue[Msg], delivered: int) -> tuple[list[Stored], Msg | None]:
    """What has arrived in unbroken order, and the status or stray message that ended the run, if one did."""
    async with asyncio.timeout(SILENCE_SECONDS):
        message = await queue.get()
    run: list[Stored] = []
    while message.reply:
        sequence, number = _position(message)
        if number != delivered + len(run) + 1:
            break
        run.append(Stored(message.subject, sequence, message.data))
        if queue.empty():
            return run, None
        message = queue.get_nowait()
    return run, message


def _status(message: Msg, delivered: int) -> Literal["idle", "ran out", "completed"]:
    headers = message.headers or {}
    code, description = headers.get("Status"), headers.get("Description", "")
    if code == "100" and int(headers["Nats-Last-Consumer"]) == delivered:
        return "idle"
    if code == "408" or "MaxBytes" in description:
        return "ran out"
    if description == "Batch Completed":
        return "completed"
    raise Outage("A message was lost on its way, or the consumer is gone.")


def _position(message: Msg) -> tuple[int, int]:
    """The stream's sequence and the consumer's, from either form of the acknowledgement subject."""
    tokens = message.reply.split(".")
    at = 5 if len(tokens) == 9 else 7
    return int(tokens[at]), int(tokens[at + 1])


async def _follower_idles(client: Client, stream: str, subject: str, after: int, idle_beats: int) -> int:
    """The new count of idle beats. Now and then the leader is asked whether it has what the consumer does not bring."""
    if idle_beats < MOST_IDLE_BEATS:
        return idle_beats + 1
    if await _nothing_left(client, stream, subject, after, sys.maxsize):
        return 0
    raise Outage("A consumer is on a replica that is behind.")


async def _nothing_left(client: Client, stream: str, subject: str, after: int, until: int) -> bool:
    """An idle consumer short of `until` has had its messages purged, or is on a replica that is behind."""
    wanted = {"seq": after + 1, "next_by_subj": subject}
    answer = await api.call(client, f"STREAM.MSG.GET.{stream}", wanted, expect=(api.NO_MESSAGE,))
    return answer.message is None or answer.message.seq > until
