"""The parts of an erasure that are still to be stored, worked out from a subject that part 0 has closed."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing
from heapq import merge

import msgspec
from msgspec.structs import replace

from codraft_broker.audit.keeping import Keeper
from codraft_broker.audit.kinds import subject_of
from codraft_broker.audit.overview import Overviews
from codraft_broker.bridge.state import hashed_id
from codraft_broker.log.chain import BrokenLog, unseal
from codraft_broker.log.stream import Stored, Stream, everything
from codraft_contracts import events as e
from codraft_contracts import limits
from codraft_contracts.canonical import sha256
from codraft_contracts.kept import AnyKept

MESSAGES_PER_YIELD = 100


async def missing_parts(log: Stream, subject: str, last: e.Erased) -> list[e.Erased]:
    """`last` is the latest part that is stored. Raises `BrokenLog` unless all of the session's messages are there."""
    overviews, keeper, stored_rows, count = Overviews(), Keeper(), 0, 0
    async with aclosing(everything(log, subject)) as own:
        async for stored in _among(chained(own), await _format_1_context(log, subject)):
            for overview, envelope, event in overviews.follow(stored):
                if stored.subject == subject:
                    keeper.follow(overview, envelope, event)
                    stored_rows = len(overview.kept_so_far)
            if (count := count + 1) % MESSAGES_PER_YIELD == 0:
                await asyncio.sleep(0)
    runs = list(_in_runs(keeper.kept[stored_rows:]))
    return [replace(last, part=last.part + n, more=n < len(runs), kept=run) for n, run in enumerate(runs, 1)]


async def chained(messages: AsyncIterator[Stored]) -> AsyncIterator[Stored]:
    """Raises `BrokenLog` at the first message that does not continue a chain from version 1."""
    version, known_hash = 0, None
    async for stored in messages:
        envelope = unseal(stored)
        is_unlinked_tombstone = envelope.prev is None and isinstance(envelope.events[0], e.Erased)
        if envelope.version != version + 1 or not (envelope.prev == known_hash or is_unlinked_tombstone):
            raise BrokenLog(f"Message {stored.sequence} on {stored.subject} does not follow version {version}.")
        version, known_hash = envelope.version, sha256(stored.data)
        yield stored


async def _format_1_context(log: Stream, subject: str) -> list[Stored]:
    """What a history of format 1 may carry follows from its form, and from what its walkthroughs wrote on their own
    subjects. Later formats record it.
    """
    others: list[list[Stored]] = []
    prepared = None
    async with aclosing(everything(log, subject)) as messages:
        async for stored in messages:
            envelope = unseal(stored)
            if envelope.format > 1:
                break
            for event in envelope.events:
                if isinstance(event, e.Prepared):
                    prepared = event
                    others.append([each async for each in everything(log, subject_of("form", event.form_hash))])
                elif isinstance(event, e.Started) and prepared:
                    others += await _series(log, hashed_id(prepared.user, prepared.form_hash, event.key_hash))
    # A paired agent has the same series in each of its Launches.
    return list(merge(*{each[0].subject: each for each in others if each}.values(), key=lambda stored: stored.sequence))


async def _series(log: Stream, series: str) -> list[list[Stored]]:
    found: list[list[Stored]] = []
    while messages := [each async for each in everything(log, subject_of("bridge", f"{series}-{len(found)}"))]:
        found.append(messages)
    return found


async def _among(own: AsyncIterator[Stored], others: list[Stored]) -> AsyncIterator[Stored]:
    """In the order of the log."""
    waiting = others[::-1]
    async for stored in own:
        while waiting and waiting[-1].sequence < stored.sequence:
            yield waiting.pop()
        yield stored


def _in_runs(rows: list[AnyKept]) -> Iterator[tuple[AnyKept, ...]]:
    """At least one run, so that an erasure always gets its last part."""
    run: list[AnyKept] = []
    run_bytes = 0
    for row in rows:
        row_bytes = len(msgspec.json.encode(row)) + 1
        if run and run_bytes + row_bytes > limits.ERASURE_PART_BYTES:
            yield tuple(run)
            run, run_bytes = [], 0
        run.append(row)
        run_bytes += row_bytes
    yield tuple(run)
