"""One request to JetStream. msgspec decodes the answer, with only the parts that Codraft reads."""

import asyncio
from contextlib import suppress
from time import monotonic
from typing import Any, NamedTuple

import msgspec
from nats.aio.client import Client

from codraft_contracts.connection import Outage, as_outage

API = "$JS.API."
TIMEOUT_SECONDS = 5
SECOND_OPINION_SECONDS = 0.5
FIRST_PAUSE_SECONDS = 0.001
LONGEST_PAUSE_SECONDS = 0.1

LEADERLESS = 10008
NO_MESSAGE = 10037
NO_STREAM = 10059
SUBJECTS_OVERLAP = 10065
WRONG_SEQUENCE = 10071
# From 2.11 on, a cluster refuses an append with this while another on its subject is still being replicated.
APPEND_UNDER_WAY = 10164
FULL = (10002, 10023, 10047, 10077)


class ApiError(msgspec.Struct):
    err_code: int = 0
    description: str = ""


class Message(msgspec.Struct):
    subject: str
    seq: int
    data: bytes = b""


class StreamState(msgspec.Struct):
    last_seq: int
    bytes: int
    messages: int = 0
    subjects: dict[str, int] | None = None


class StreamConfig(msgspec.Struct):
    description: str = ""
    storage: str = "file"
    retention: str = "limits"
    discard: str = "old"
    max_bytes: int = -1
    max_age: int = 0
    max_msgs_per_subject: int = -1
    num_replicas: int = 1
    deny_delete: bool = False


class Peer(msgspec.Struct):
    """`active` is the nanoseconds since the leader last heard from it, or 0 if it never has."""

    name: str
    active: int = 0
    current: bool = False
    offline: bool = False


class Cluster(msgspec.Struct):
    replicas: list[Peer] = []


class StreamInfo(NamedTuple):
    config: StreamConfig
    state: StreamState
    cluster: Cluster


class Answer(msgspec.Struct):
    error: ApiError | None = None
    seq: int = 0
    message: Message | None = None
    state: StreamState | None = None
    config: StreamConfig | None = None
    cluster: Cluster = msgspec.field(default_factory=Cluster)
    total: int = 0
    num_pending: int = 0


_decode = msgspec.json.Decoder(Answer).decode


async def request(
    client: Client, subject: str, data: bytes, *, headers: dict[str, str] | None = None, expect: tuple[int, ...] = ()
) -> Answer:
    """`expect` is the error codes that the caller handles. Any other is an outage."""
    with as_outage("JetStream"):
        answer = await _settled_answer(client, subject, data, headers)
        if answer.error and answer.error.err_code == LEADERLESS and subject.startswith(API):
            answer = await _second_opinion(client, subject, data) or answer
    if answer.error and answer.error.err_code not in expect:
        raise Outage(f"JetStream refused: {answer.error.description}.")
    return answer


async def _settled_answer(client: Client, subject: str, data: bytes, headers: dict[str, str] | None) -> Answer:
    """An append that is under way may yet fail, and cannot be read. So it is no conflict until it has been stored."""
    give_up_at, pause_seconds = monotonic() + TIMEOUT_SECONDS, FIRST_PAUSE_SECONDS
    while True:
        answer = _decode((await client.request(subject, data, TIMEOUT_SECONDS, headers=headers)).data)
        if not (answer.error and answer.error.err_code == APPEND_UNDER_WAY) or monotonic() > give_up_at:
            return answer
        await asyncio.sleep(pause_seconds)
        pause_seconds = min(2 * pause_seconds, LONGEST_PAUSE_SECONDS)


async def _second_opinion(client: Client, subject: str, data: bytes) -> Answer | None:
    """Every node hears a request, and one that has lost sight of the leader refuses before the leader can answer."""
    inbox = await client.subscribe(client.new_inbox())
    try:
        with suppress(TimeoutError):
            async with asyncio.timeout(SECOND_OPINION_SECONDS):
                await client.publish(subject, data, reply=inbox.subject)
                async for message in inbox.messages:
                    # An empty message is the server's word that nobody is listening.
                    answer = _decode(message.data) if message.data else None
                    if not (answer and answer.error and answer.error.err_code == LEADERLESS):
                        return answer
        return None
    finally:
        await inbox.unsubscribe()


async def call(client: Client, verb: str, body: dict[str, Any], *, expect: tuple[int, ...] = ()) -> Answer:
    return await request(client, API + verb, msgspec.json.encode(body), expect=expect)


async def stream_info(client: Client, stream: str) -> StreamInfo | None:
    answer = await call(client, f"STREAM.INFO.{stream}", {}, expect=(NO_STREAM,))
    return StreamInfo(answer.config, answer.state, answer.cluster) if answer.config and answer.state else None
