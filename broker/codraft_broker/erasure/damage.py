"""What damage keeps a removal from doing."""

from contextlib import aclosing

from codraft_broker.erasure.parts import chained
from codraft_broker.erasure.target import Target, inspect
from codraft_broker.log.chain import BrokenLog
from codraft_broker.log.stream import Stream, everything
from codraft_contracts import events as e
from codraft_contracts.erasing import Action
from codraft_contracts.refusals import Refusal


def cannot_overwrite_unreadable(messages: int) -> Refusal:
    return Refusal(
        "invalid_request",
        f"NATS cannot overwrite {messages:,} message{'' if messages == 1 else 's'} with a failed checksum. To be rid "
        "of those bytes, run `codraft backup --allow-damage`, restore into a new store, and destroy this one.",
    )


async def count_unreadable(log: Stream, subject: str, seen: Target | None) -> int:
    """The messages that fail their checksums, on a subject that seems to have nothing left to overwrite.

    NATS still counts those. `seen` is what `inspect` has just said of the subject.
    """
    if seen and (seen.tombstone is None or seen.is_unfinished):
        return 0
    tombstones = 0 if seen is None else seen.tombstone.part + 1 if isinstance(seen.tombstone, e.Erased) else 1
    surplus = (await log.counts(subject)).get(subject, 0) - tombstones
    # If the subject has changed meanwhile, the surplus is another writer's.
    return surplus if surplus > 0 and await inspect(log, subject) == seen else 0


async def is_too_damaged(log: Stream, target: Target, action: Action) -> bool:
    """Whether a broker would refuse to store its tombstones. It needs the whole chain only until it has stored them."""
    last = target.tombstone
    if last and not (action == "erase" and isinstance(last, e.Erased) and last.more):
        return False
    try:
        async with aclosing(everything(log, target.subject)) as messages:
            async for _ in chained(messages):
                pass
    except BrokenLog:
        return True
    return target.is_damaged
