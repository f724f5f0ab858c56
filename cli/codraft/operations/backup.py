"""Copies each stream up to the message that was its last when the copying began, so writers need not pause.

The index of live generations and the reserve are left out: neither says anything that the log does not.
"""

from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from nats.aio.client import Client

from codraft.operations import archive
from codraft.problem import Problem
from codraft_broker.log.jetstream import NatsStream
from codraft_contracts import subjects

STREAMS = {subjects.LOG_STREAM: subjects.LOG, subjects.RECORDS_STREAM: subjects.RECORDS}


@dataclass
class Tally:
    """Stored messages."""

    log: int = 0
    records: int = 0

    def count(self, subject: str) -> None:
        if stream_of(subject) == subjects.LOG_STREAM:
            self.log += 1
        else:
            self.records += 1

    def __str__(self) -> str:
        noun = "message" if self.log == 1 else "messages"
        return f"{self.log:,} {noun} of the log and {self.records:,} of the records"


def stream_of(subject: str) -> str:
    return subjects.LOG_STREAM if subject.startswith(f"{subjects.LOG}.") else subjects.RECORDS_STREAM


async def back_up(client: Client, path: Path, advance: Callable[[int], None]) -> Tally:
    streams = {stream: NatsStream(client, stream) for stream in STREAMS}
    heads = {s: await streams[s].head(f"{STREAMS[s]}.>") for s in STREAMS if await streams[s].exists()}
    if subjects.LOG_STREAM not in heads:
        raise Problem("There is no Codraft data on this NATS.")
    tally = Tally()
    with archive.writing(path, archive.Header(datetime.now(UTC), version("codraft"))) as writer:
        for stream, head in heads.items():
            reading = streams[stream].read(f"{STREAMS[stream]}.>", until=head.sequence if head else 0)
            async with aclosing(reading) as batches:
                async for batch in batches:
                    for stored in batch:
                        writer.add(stored.subject, stored.data)
                        tally.count(stored.subject)
                    advance(len(batch))
    return tally
