"""A `Stream` on one JetStream stream."""

import asyncio
from collections.abc import AsyncGenerator

from nats.aio.client import Client

from codraft_broker.log import api, consumer
from codraft_broker.log.read_lease import ReadLease
from codraft_broker.log.stream import Guard, Stored, StoreFull
from codraft_contracts.connection import Outage, Unfit

# Older servers let several racing writers win one expected-sequence check when a stream has replicas.
OLDEST_FOR_REPLICAS = (2, 10, 27)
WAIT_SECONDS = 30
RETRY_SECONDS = 0.25
# A stream's description from the start of a restore until its end.
RESTORING = "restoring"
# And from the start of `codraft upgrade-store` until its end.
UPGRADING = "upgrading"
HALF_UPGRADED = "An upgrade of this store has not finished. If it was interrupted, run `codraft upgrade-store` again."
HALF_RESTORED = "A restore into this store has not finished. If it was interrupted, run `codraft restore` again."


class NatsStream:
    def __init__(self, client: Client, name: str) -> None:
        self._client = client
        self._name = name
        self.guard: Guard | None = None
        self.lease: ReadLease | None = None
        self._unsent: dict[str, asyncio.Task[Stored | None]] = {}

    async def create(self, prefix: str, *, replicas: int = 1, description: str = "") -> None:
        """First set-up only: a stream that exists is left exactly as it is. Nothing is ever dropped to make room."""
        server = self._client.connected_server_version
        if replicas > 1 and (server.major, server.minor, server.patch) < OLDEST_FOR_REPLICAS:
            raise Unfit("More than one replica needs nats-server 2.10.27 or later: older ones can fork a session.")
        if not await self.exists():
            config = self.config(prefix, replicas=replicas) | {"description": description}
            if (await self._call("CREATE", config, api.SUBJECTS_OVERLAP)).error:
                raise Unfit(f"Another stream has subjects under {prefix}. {HALF_UPGRADED}")

    def config(self, prefix: str, *, replicas: int) -> dict[str, object]:
        keeping = {"storage": "file", "discard": "new", "num_replicas": replicas}
        return {"name": self._name, "subjects": [f"{prefix}.>"], **keeping}

    async def exists(self) -> bool:
        info = await api.stream_info(self._client, self._name)
        if info and info.config.description == RESTORING:
            raise Unfit(HALF_RESTORED)
        if info and info.config.description == UPGRADING:
            raise Unfit(HALF_UPGRADED)
        return info is not None

    async def wait_until_created(self) -> None:
        """Roles may start in any order, and only one of them may create each stream."""
        for _ in range(int(WAIT_SECONDS / RETRY_SECONDS)):
            if await self.exists():
                return
            await asyncio.sleep(RETRY_SECONDS)
        raise Outage(f"The stream {self._name} does not exist. Start a broker on this NATS first.")

    async def head(self, subject: str) -> Stored | None:
        """Callers share a read until it is sent. One that is under way could be older than a later caller."""
        if subject not in self._unsent:
            read = self._unsent[subject] = asyncio.create_task(self._read_head(subject))
            # If every caller has left, asyncio would report an outage as an error that nobody handled.
            read.add_done_callback(lambda done: done.cancelled() or done.exception())
        return await asyncio.shield(self._unsent[subject])

    async def _read_head(self, subject: str) -> Stored | None:
        del self._unsent[subject]
        message = (await self._call("MSG.GET", {"last_by_subj": subject}, api.NO_MESSAGE)).message
        head = Stored(message.subject, message.seq, message.data) if message else None
        if head and self.guard:
            self.guard.see(head)
        return head

    async def first(self, subject: str, *, after: int = 0) -> Stored | None:
        message = (await self._call("MSG.GET", {"seq": after + 1, "next_by_subj": subject}, api.NO_MESSAGE)).message
        return Stored(message.subject, message.seq, message.data) if message else None

    async def append(self, subject: str, data: bytes, *, expected: int | None) -> int | None:
        if self.guard and not self.guard.is_sure:
            await self.guard.make_sure()
        headers = self.conditions(expected) or None
        answer = await api.request(self._client, subject, data, headers=headers, expect=(api.WRONG_SEQUENCE, *api.FULL))
        if answer.error and answer.error.err_code in api.FULL:
            raise StoreFull
        if self.guard and not answer.error:
            self.guard.see(Stored(subject, answer.seq, data))
        return None if answer.error else answer.seq

    def conditions(self, expected: int | None) -> dict[str, str]:
        return {} if expected is None else {"Nats-Expected-Last-Subject-Sequence": str(expected)}

    def read(self, subject: str, *, after: int = 0, until: int | None) -> AsyncGenerator[list[Stored], None]:
        return consumer.read(self._client, self._name, subject, after, until)

    async def last_sequence(self) -> int:
        state = (await self._call("INFO", {})).state
        return state.last_seq if state else 0

    async def ends_at(self, sequence: int) -> bool:
        return (await self._call("MSG.GET", {"seq": sequence + 1, "next_by_subj": ">"}, api.NO_MESSAGE)).message is None

    async def subjects(self, wildcard: str) -> list[str]:
        return list(await self.counts(wildcard))

    async def counts(self, wildcard: str) -> dict[str, int]:
        found: dict[str, int] = {}
        offset = 0
        while True:
            answer = await self._call("INFO", {"subjects_filter": wildcard, "offset": offset})
            page = (answer.state and answer.state.subjects) or {}
            found, offset = found | page, offset + len(page)
            if not page or offset >= answer.total:
                return found

    async def purge(self, subject: str, *, before: int) -> None:
        # NATS takes a sequence of 1 to mean no bound at all, and would drop every message of the subject.
        if before > 1:
            await self._call("PURGE", {"filter": subject, "seq": before})

    async def _call(self, verb: str, body: dict[str, object], *expect: int) -> api.Answer:
        if self.guard and not self.guard.is_sure:
            await self.guard.make_sure()
        if self.lease and self.lease.has_ended:
            await self.lease.renew()
        return await api.call(self._client, f"STREAM.{verb}.{self._name}", body, expect=expect)
