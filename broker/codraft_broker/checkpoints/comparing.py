"""Compares one subject of the log with its checkpointed head."""

from typing import Literal, NamedTuple

from codraft_broker.audit.kinds import split
from codraft_broker.checkpoints import linking
from codraft_broker.checkpoints.journal import Head
from codraft_broker.log.stream import Stream, everything
from codraft_contracts.canonical import sha256

# These kinds of subject hold revocations and opt-outs, so their next message must always be fit to sign.
GATES = ("settings", "agent", "user")


class Standing(NamedTuple):
    """A head is `held` by the log, `hidden` behind a later tombstone, or `lost`. `found` is the log's last version."""

    verdict: Literal["held", "hidden", "lost"]
    found: int


def is_gate(subject: str) -> bool:
    return split(subject)[0] in GATES


async def is_lost(stream: Stream, subject: str, head: Head) -> bool:
    return (await standing(stream, subject, head)).verdict == "lost"


async def standing(stream: Stream, subject: str, head: Head) -> Standing:
    last = await stream.head(subject)
    if last is None:
        return Standing("held" if head.lost else "lost", 0)
    if sha256(last.data) == head.hash:
        return Standing("held", head.version)
    is_held = is_replaced = has_gap = ends_in_tombstone = False
    found, known = 0, head
    async for stored in everything(stream, subject):
        if (message := linking.outline(stored)) is None:
            continue
        found, ends_in_tombstone = max(found, message.version), message.is_tombstone
        if message.version == head.version:
            is_held = is_held or sha256(stored.data) == head.hash
            is_replaced = not is_held
        elif linking.continues(known, message):
            # If the next message names the head, then that has gone missing by damage, and nothing has gone backwards.
            is_held = is_held or message.prev == head.hash
            known = linking.advance(known, stored, message)
        elif message.version > head.version:
            has_gap = True
    if is_gate(subject):
        return Standing("held" if is_held and not has_gap else "lost", found)
    if is_held:
        return Standing("held", found)
    is_hidden = ends_in_tombstone and found > head.version and not is_replaced
    return Standing("hidden" if is_hidden else "lost", found)
