"""Compares what an erasure keeps with the messages that it stands for, while those are still there.

Once they are overwritten, only the tombstone's signature vouches for it. So this comes before the signing.
"""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass, field

from codraft_broker.audit.keeping import Keeper
from codraft_broker.audit.overview import Overviews
from codraft_broker.log.stream import Stored
from codraft_contracts import events as e
from codraft_contracts.users import User

MESSAGES_PER_YIELD = 100
MISSTATES = "ends an erasure that does not keep what the messages before it say: it may be forged"


@dataclass
class _Session:
    owner: User | None
    form: str | None
    keeper: Keeper = field(default_factory=Keeper)
    version: int = 1


async def first_misstated(messages: AsyncGenerator[Stored, None]) -> tuple[Stored, int] | None:
    """The last part of such an erasure, and its version. `messages` are all of those on some subjects, in order.

    A session that lacks a message is passed over. So is one that began in format 1, because what is kept of it also
    follows from other subjects, which may have been erased.
    """
    overviews, sessions, count = Overviews(), dict[str, _Session](), 0
    misstated: dict[str, tuple[Stored, int]] = {}
    async with aclosing(messages):
        async for stored in messages:
            subject = stored.subject
            for overview, envelope, event in overviews.follow(stored):
                if envelope.version == 1 and envelope.format > 1 and subject not in sessions:
                    sessions[subject] = _Session(overview.owner, overview.form)
                session = sessions.get(subject)
                if session is None or envelope.version > session.version + 1 or isinstance(event, e.Retired):
                    sessions.pop(subject, None)
                    misstated.pop(subject, None)
                    continue
                session.version = envelope.version
                session.keeper.follow(overview, envelope, event)
                if isinstance(event, e.Erased) and not event.more:
                    stated = overview.owner, overview.form, list(event.kept)
                    if stated != (session.owner, session.form, session.keeper.kept):
                        misstated[subject] = stored, envelope.version
            if (count := count + 1) % MESSAGES_PER_YIELD == 0:
                await asyncio.sleep(0)
    return next(iter(misstated.values()), None)
