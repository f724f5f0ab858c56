"""Puts a backup into an empty store. The log is marked from first to last, and no role starts on a marked log.

A backup lacks whatever happened after it: a Stop, an opt-out, a revoked key. So before the mark comes off, every
generation that it shows as live is stopped, for good, and the fence is raised until an operator has seen to the rest.
"""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import groupby, islice

import msgspec
from nats.aio.client import Client

from codraft.operations.archive import Archive, Message
from codraft.operations.backup import STREAMS, Tally, stream_of
from codraft.problem import Problem
from codraft_broker import settings
from codraft_broker.log import api
from codraft_broker.log.chain import BrokenLog, Stamp, unseal
from codraft_broker.log.jetstream import RESTORING, NatsStream
from codraft_broker.log.store import Store
from codraft_broker.log.stream import Stored, StoreFull
from codraft_broker.session import control, decide
from codraft_broker.session.lifecycle import ENDS_GENERATION
from codraft_broker.session.projector import SESSIONS
from codraft_broker.session.state import Session
from codraft_contracts import events as e
from codraft_contracts import probes, subjects
from codraft_contracts.bus import Bus
from codraft_contracts.inventory import DAMAGE_SUBJECTS, Damage
from codraft_contracts.stored import UNREADABLE, format_of
from codraft_contracts.values import Failure

IN_FLIGHT = 32
STAMP = Stamp("Restore", e.Actor(kind="system", name="restore"))
RESTORED = Failure(code="interrupted", message="This session was restored from a backup. Launch again to go on.")
NOT_EMPTY = "This store already holds data, and a restore never overwrites any. Name an empty one."

STARTS = e.Started.__name__
ENDS = {event.__name__ for event in ENDS_GENERATION}


class _Tag(msgspec.Struct):
    type: str


class _Outline(msgspec.Struct):
    """As much of a message as every known format has."""

    events: list[_Tag] = []


_outline = msgspec.json.Decoder(_Outline).decode


@dataclass
class Survey:
    tally: Tally = field(default_factory=Tally)
    live: set[str] = field(default_factory=set)
    damage: list[Damage] = field(default_factory=list)


def survey(archive: Archive) -> Survey:
    """Reads the whole file and changes nothing. A log that was broken when it was backed up is kept as it was."""
    found, newest = Survey(), e.FORMAT
    for subject, data in archive.messages():
        found.tally.count(subject)
        try:
            newest = max(newest, format_of(data))
            outline = _outline(data)
        except UNREADABLE:
            continue
        if subject.startswith(DAMAGE_SUBJECTS):
            found.damage += _damage_in(subject, data)
        for event in outline.events:
            if event.type in ENDS:
                found.live.discard(subject)
            if event.type == STARTS:
                found.live.add(subject)
    if newest > e.FORMAT:
        raise Problem(f"{archive.path} holds events from a newer Codraft. Upgrade first.")
    return found


def _damage_in(subject: str, data: bytes) -> list[Damage]:
    with suppress(BrokenLog):
        events = unseal(Stored(subject, 0, data)).events
        return [each for event in events if isinstance(event, e.DamageCarried) for each in event.damage]
    return []


async def restore(
    client: Client, archive: Archive, found: Survey, replicas: int, advance: Callable[[int], None]
) -> None:
    await _clear(client)
    log = NatsStream(client, subjects.LOG_STREAM)
    await log.create(subjects.LOG, replicas=replicas, description=RESTORING)
    await NatsStream(client, subjects.RECORDS_STREAM).create(subjects.RECORDS, replicas=replicas)
    copied = dict.fromkeys(STREAMS, 0)
    for stream, messages in groupby(archive.messages(), lambda message: stream_of(message.subject)):
        copied[stream] = await _copy(client, messages, copied[stream], advance)

    store = Store(log, clock=lambda: datetime.now(UTC))
    for subject in sorted(found.live):
        await _stop(store, subject.rpartition(".")[2])
    await store.transact(settings.SETTINGS, settings.MAIN, STAMP, lambda old, _: settings.set_fence(old, True))
    await api.call(client, f"STREAM.UPDATE.{subjects.LOG_STREAM}", log.config(subjects.LOG, replicas=replicas))


async def _clear(client: Client) -> None:
    """Removes streams that hold nothing, or what an interrupted restore left. The marked one goes last."""
    log, records = [await api.stream_info(client, stream) for stream in STREAMS]
    interrupted = log is not None and log.config.description == RESTORING
    if not interrupted and any(info and info.state.last_seq for info in (log, records)):
        raise Problem(NOT_EMPTY)
    if await probes.all_pass(Bus(client, "operator").ping):
        raise Problem("A broker is running on this NATS. Stop Codraft's roles, then restore.")
    for stream in (subjects.LIVE_STREAM, subjects.RECORDS_STREAM, subjects.LOG_STREAM):
        await api.call(client, f"STREAM.DELETE.{stream}", {}, expect=(api.NO_STREAM,))


async def _copy(client: Client, messages: Iterator[Message], copied: int, advance: Callable[[int], None]) -> int:
    """Each message names the sequence before it, so a loss, a reordering or a second writer ends the restore."""
    while batch := list(islice(messages, IN_FLIGHT)):
        sending = [
            api.request(client, subject, data, headers={"Nats-Expected-Last-Sequence": str(sequence)}, expect=api.FULL)
            for sequence, (subject, data) in enumerate(batch, copied)
        ]
        for outcome in await asyncio.gather(*sending, return_exceptions=True):
            if isinstance(outcome, BaseException):
                raise outcome
            if outcome.error:
                raise StoreFull
        copied += len(batch)
        advance(len(batch))
    return copied


async def _stop(store: Store, session_id: str) -> None:
    def rule(session: Session) -> control.Events:
        return control.driver_exited(session, session.launch.generation, RESTORED) if session.launch else []

    # No broker will load a session whose chain is broken, so it cannot come to life.
    with suppress(BrokenLog):
        await store.transact(SESSIONS, session_id, STAMP, lambda session, now: decide.for_system(session, rule, now))
