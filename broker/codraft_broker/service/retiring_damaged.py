"""Retires a subject whose chain is broken. No state can be folded from one, so its tombstone is sealed by hand."""

from contextlib import suppress
from typing import Any

from codraft_broker.bridge.series import neighbour
from codraft_broker.bridge.state import ATTACHMENTS
from codraft_broker.erasure.target import readable
from codraft_broker.log.chain import Aggregate, BrokenLog, Folded, Stamp, seal
from codraft_broker.log.store import Store
from codraft_broker.log.stream import Stored, Stream, everything
from codraft_broker.service.retiring_agents import agent_could_return
from codraft_contracts import commands as c
from codraft_contracts import events as e
from codraft_contracts.canonical import sha256


async def retire_damaged(store: Store, aggregate: Aggregate[Any], command: c.Retire, stamp: Stamp) -> int:
    """The tombstone's sequence."""
    log, subject = store.stream, aggregate.subject(command.name)
    opening = await _opening(log, subject)
    if isinstance(opening, e.BridgeAttached):
        # What was lost may be the person's Disconnect, and the agent would go on in the next attachment.
        disconnected: list[e.AnyEvent] = [opening, e.BridgeDisconnected()]
        following = neighbour(command.name, 1)
        with suppress(BrokenLog):
            if await agent_could_return(store, opening, command):
                await store.transact(ATTACHMENTS, following, stamp, lambda state, _: [] if state else disconnected)
    retired = e.Retired(reason=command.reason, form_id=opening.form_id if opening else None)
    sequence = None
    while sequence is None:
        head = await log.head(subject)
        data = seal(await _end_of_chain(log, aggregate, subject, head), stamp, store.clock(), [retired])
        # NATS refuses any expectation of a subject whose last message fails its checksum.
        sequence = await log.append(subject, data, expected=head.sequence if head else None)
    if store.sign_tombstones:
        await store.sign_tombstones(subject, is_own=True)
    return sequence


async def _opening(log: Stream, subject: str) -> e.Prepared | e.BridgeAttached | None:
    first = await log.first(subject)
    envelope = readable(first) if first else None
    event = envelope.events[0] if envelope else None
    return event if isinstance(event, e.Prepared | e.BridgeAttached) else None


async def _end_of_chain(log: Stream, aggregate: Aggregate[Any], subject: str, head: Stored | None) -> Folded[Any]:
    """The last version that the subject had. A checkpoint may hold that one, so the tombstone must come after it."""
    version, is_salted = 0, False
    async for stored in everything(log, subject):
        envelope = readable(stored)
        version = max(version + 1, envelope.version if envelope else 0)
        is_salted = envelope is not None and envelope.salt is not None
    if head:
        return Folded(aggregate, aggregate.initial, version, hash=sha256(head.data), is_salted=is_salted)
    # NATS still counts the messages that it cannot read.
    counted = (await log.counts(subject)).get(subject, 0)
    return Folded(aggregate, aggregate.initial, max(version + 1, counted))
