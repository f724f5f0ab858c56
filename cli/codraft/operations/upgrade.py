"""Lets the messages of a store that the first release made be overwritten.

Its streams deny deletes, and NATS lets no update undo that. So each is copied to a second stream, made anew, and copied
back. Every message keeps its sequence. Only messages are copied, so the bytes that a purge left do not come along.

At each moment one of the two streams is whole, and their descriptions say which. So a run may be killed anywhere, and
the next one goes on. Meanwhile no role starts: the stream is marked, or the copy holds some of its subjects.
"""

import asyncio
import shutil
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from pathlib import Path
from typing import Any

import msgspec
import structlog
from nats.aio.client import Client

from codraft.problem import Problem
from codraft_broker.log import api
from codraft_broker.log.jetstream import UPGRADING, NatsStream
from codraft_broker.log.quota import DISK_MARGIN_BYTES
from codraft_broker.log.stream import StoreFull
from codraft_contracts import subjects
from codraft_contracts.connection import NatsAccess, Outage, as_outage, connect

STREAMS = {subjects.LOG_STREAM: subjects.LOG, subjects.RECORDS_STREAM: subjects.RECORDS}
IN_FLIGHT = 32
NO_LIMIT = -1
NO_ROOM = "NATS has no room for a second copy of the store, which upgrading needs for a while. Nothing was changed."

log = structlog.get_logger()

Config = dict[str, Any]
Advance = Callable[[int], None]


class _Info(msgspec.Struct):
    config: Config | None = None


class _Consumer(msgspec.Struct):
    num_waiting: int = 0


class _Consumers(msgspec.Struct):
    consumers: list[_Consumer] | None = None


async def is_interrupted(client: Client) -> bool:
    return any([await _Upgrade(client, name).is_interrupted() for name in STREAMS])


async def is_needed(client: Client) -> bool:
    infos = [await api.stream_info(client, name) for name in STREAMS]
    return any(info and info.config.deny_delete for info in infos) or await is_interrupted(client)


async def upgrade(client: Client, advance: Advance = lambda _: None) -> None:
    """No role may be running. `advance` is told of each message twice."""
    for name in STREAMS:
        await _Upgrade(client, name, advance).run()


async def upgrade_own_store(access: NatsAccess, disk: Path, *, is_wanted: bool) -> None:
    """For the private server, before any role runs. What was interrupted is always finished.

    A store that cannot be upgraded, for want of room or because it is damaged, is served as it is.
    """
    async with connect(access, "operator") as client:
        if not await is_interrupted(client):
            if not (is_wanted and await is_needed(client)):
                return
            # A deleted stream's files go in the background, so for a moment there may be three of them.
            if shutil.disk_usage(disk).free < 2 * await _largest_bytes(client) + DISK_MARGIN_BYTES:
                log.error("store_not_upgraded", error=NO_ROOM)
                return
        log.info("upgrading_store")
        try:
            await upgrade(client)
        except (Problem, Outage) as problem:
            if await is_interrupted(client):
                raise
            log.error("store_not_upgraded", error=str(problem))


async def _largest_bytes(client: Client) -> int:
    infos = [await api.stream_info(client, name) for name in STREAMS]
    return max((info.state.bytes for info in infos if info), default=0)


async def is_followed(client: Client) -> bool:
    """Whether a broker or a dashboard is waiting for the log's next message."""
    if await api.stream_info(client, subjects.LOG_STREAM) is None:
        return False
    with as_outage():
        answer = await client.request(f"{api.API}CONSUMER.LIST.{subjects.LOG_STREAM}", b"{}", api.TIMEOUT_SECONDS)
    return any(each.num_waiting for each in msgspec.json.decode(answer.data, type=_Consumers).consumers or ())


class _Upgrade:
    """The copy's description is empty until it is whole. Then it is the stream's own configuration, as JSON."""

    def __init__(self, client: Client, name: str, advance: Advance = lambda _: None) -> None:
        self._client = client
        self._name, self._copy = name, f"{name}_COPY"
        self._advance = advance
        self._prefix = STREAMS[name]
        self._copy_prefix = f"{self._prefix}.copy"
        self._filler = f"{self._prefix}.filler"

    async def is_interrupted(self) -> bool:
        config = await self._config(self._name)
        return await self._config(self._copy) is not None or (config or {}).get("description") == UPGRADING

    async def run(self) -> None:
        config, copy = await self._config(self._name), await self._config(self._copy)
        is_marked = config is not None and config.get("description") == UPGRADING
        if copy and not is_marked and config:
            raise Problem(f"{self._copy} is left from an upgrade, but {self._name} is not part of one. Delete either.")
        if not (copy and copy.get("description")) and config and config.get("deny_delete"):
            await self._copy_out(config)
            copy = await self._config(self._copy)
        if copy:
            await self._copy_back(copy)
        if copy or is_marked:
            await self._update(self._name, description="")

    async def _copy_out(self, config: Config) -> None:
        await self._update(self._name, description=UPGRADING, subjects=[_nowhere(self._name)])
        await self._delete(self._copy)
        own = config | {"description": UPGRADING, "subjects": [f"{self._prefix}.>"], "deny_delete": False}
        try:
            await self._create(own, self._copy, description="", subjects=[f"{self._copy_prefix}.>"])
            await self._transfer(self._name, self._copy, lambda subject: f"{self._copy_prefix}.{subject}")
        except (StoreFull, Problem, Outage) as failure:
            await self._delete(self._copy)
            await self._update(self._name, description="", subjects=own["subjects"])
            raise Problem(NO_ROOM) if isinstance(failure, StoreFull) else failure from None
        await self._update(self._copy, description=msgspec.json.encode(own).decode())

    async def _copy_back(self, copy: Config) -> None:
        own: Config = msgspec.json.decode(copy["description"])
        if await self._config(self._name):
            await self._update(self._name, subjects=[_nowhere(self._name)])
        # For as long as there is no stream, the copy's subjects keep a role from creating an empty one.
        await self._update(self._copy, subjects=[f"{self._copy_prefix}.>"])
        await self._delete(self._name)
        await self._create(own, self._name, subjects=[_nowhere(self._name)])
        await self._update(self._copy, subjects=[_nowhere(self._copy)])
        await self._update(self._name, subjects=own["subjects"])
        await self._transfer(self._copy, self._name, lambda subject: subject.removeprefix(f"{self._copy_prefix}."))
        await self._update(self._name, max_bytes=own["max_bytes"])
        await self._delete(self._copy)

    async def _transfer(self, source: str, target: str, renamed: Callable[[str], str]) -> None:
        """Each message names the sequence before it, so a loss, a reordering or a second writer ends the transfer."""
        before = await self._state(source)
        filler = renamed(self._filler)
        sending: list[asyncio.Future[api.Answer]] = []
        async with aclosing(_with_gaps(NatsStream(self._client, source), self._prefix, before.last_seq)) as messages:
            async for sequence, subject, data in messages:
                headers = {"Nats-Expected-Last-Sequence": str(sequence - 1)}
                to = renamed(subject) if subject else filler
                sending.append(
                    asyncio.ensure_future(api.request(self._client, to, data, headers=headers, expect=api.FULL))
                )
                if len(sending) == IN_FLIGHT or sequence == before.last_seq:
                    await _all_stored(sending)
                    self._advance(len(sending))
                    sending = []
        await api.call(self._client, f"STREAM.PURGE.{target}", {"filter": filler})
        after = await self._state(target)
        if (after.messages, after.last_seq) != (before.messages, before.last_seq):
            found = f"{after.messages:,} of the {before.messages:,} messages of {self._name} could be copied"
            raise Problem(f"Only {found}, so it was not upgraded. Run `codraft doctor`.")

    async def _state(self, name: str) -> api.StreamState:
        info = await api.stream_info(self._client, name)
        if info is None:
            raise Outage(f"The stream {name} has gone.")
        return info.state

    async def _config(self, name: str) -> Config | None:
        """All of it, so that whatever an operator has set is kept."""
        if await api.stream_info(self._client, name) is None:
            return None
        with as_outage():
            answer = await self._client.request(f"{api.API}STREAM.INFO.{name}", b"{}", api.TIMEOUT_SECONDS)
        info = msgspec.json.decode(answer.data, type=_Info)
        if info.config is None:
            raise Outage(f"JetStream did not describe {name}.")
        return info.config

    async def _create(self, config: Config, name: str, **changes: object) -> None:
        body = config | {"name": name, "max_bytes": NO_LIMIT} | changes
        if (await api.call(self._client, f"STREAM.CREATE.{name}", body, expect=api.FULL)).error:
            raise StoreFull

    async def _update(self, name: str, **changes: object) -> None:
        await api.call(self._client, f"STREAM.UPDATE.{name}", (await self._config(name) or {}) | changes)

    async def _delete(self, name: str) -> None:
        await api.call(self._client, f"STREAM.DELETE.{name}", {}, expect=(api.NO_STREAM,))


def _nowhere(stream: str) -> str:
    """A subject that nobody publishes to. A stream must have one."""
    return f"codraft.upgrading.{stream}"


async def _with_gaps(stream: NatsStream, prefix: str, end: int) -> AsyncGenerator[tuple[int, str | None, bytes], None]:
    """Every sequence up to `end`. One that has no message has no subject."""
    sequence = 0
    # Asked for the head of `>`, NATS looks only at the last sequence, which may have been purged.
    head = await stream.head(f"{prefix}.>")
    async with aclosing(stream.read(">", until=head.sequence if head else 0)) as batches:
        async for batch in batches:
            for stored in batch:
                for absent in range(sequence + 1, stored.sequence):
                    yield absent, None, b""
                sequence = stored.sequence
                yield sequence, stored.subject, stored.data
    for absent in range(sequence + 1, end + 1):
        yield absent, None, b""


async def _all_stored(sending: list[asyncio.Future[api.Answer]]) -> None:
    outcomes = await asyncio.gather(*sending, return_exceptions=True)
    if any(isinstance(outcome, api.Answer) and outcome.error for outcome in outcomes):
        raise StoreFull
    for outcome in outcomes:
        if isinstance(outcome, BaseException):
            raise outcome
