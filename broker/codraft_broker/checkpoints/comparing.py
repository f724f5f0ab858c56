"""Compares one subject of the log with its checkpointed head, and the log's last message with its last sequence."""

from codraft_broker.checkpoints import linking
from codraft_broker.checkpoints.journal import Head
from codraft_broker.checkpoints.linking import Outline
from codraft_broker.log.stream import Stream, everything, last_readable
from codraft_contracts import subjects
from codraft_contracts.canonical import sha256


async def outlines(stream: Stream, subject: str) -> list[Outline]:
    """Of each message that can be read."""
    return [message async for stored in everything(stream, subject) if (message := linking.outline(stored))]


async def empty_sequences_at_the_end(stream: Stream) -> int:
    """Only damage leaves any, because a tombstone comes after all that is dropped for it."""
    end = await stream.last_sequence()
    return end - await last_readable(stream, f"{subjects.LOG}.>", end)


async def is_lost(stream: Stream, subject: str, head: Head) -> bool:
    last = await stream.head(subject)
    if last is None:
        # NATS names no head if the last message fails its checksum, but still gives out those before it.
        return not head.lost and lacks(await outlines(stream, subject), subject, head)
    return sha256(last.data) != head.hash and lacks(await outlines(stream, subject), subject, head)


def lacks(found: list[Outline], subject: str, head: Head) -> bool:
    """Whether the subject has gone back from this head, or has another chain.

    A head that is gone behind a later tombstone is not lost, for a tombstone revives nothing. Whether that one was
    signed, perhaps in another broker's folder, is a question for `audit verify`.
    """
    is_held = is_replaced = has_gap = False
    known = head
    for message in found:
        if message.version == head.version:
            is_held = is_held or message.hash == head.hash
            is_replaced = not is_held
        elif linking.continues(known, message):
            # If the next message names the head, then that has gone missing by damage, and nothing has gone backwards.
            is_held = is_held or message.prev == head.hash
            known = linking.advance(known, message)
        elif message.version > head.version:
            has_gap = True
    if linking.is_gate(subject):
        return has_gap or not is_held
    is_behind_tombstone = bool(found) and found[-1].is_tombstone and found[-1].version > head.version
    return not is_held and (is_replaced or not is_behind_tombstone)
