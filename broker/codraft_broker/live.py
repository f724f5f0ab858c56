"""An index of the generations that may be live, so that nobody has to read the whole log to find them.

An entry is written before its Start and removed after its Stop. So every live generation has one, and an entry
proves nothing: whoever finds one asks the log.
"""

from collections.abc import AsyncIterator
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

import msgspec

from codraft_broker.log.stream import Stored, Stream, up_to_head
from codraft_broker.session.state import Launch, Session
from codraft_contracts import limits, subjects

# An index entry older than this has no Start still on its way.
START_WINDOW = timedelta(seconds=2 * limits.COMMAND_DEADLINE_SECONDS)


class GenerationRef(NamedTuple):
    """Names one generation. `holder` is the broker that runs its hosted agent, or the name of its paired one."""

    kind: Literal["broker", "agent"]
    holder: str
    session_id: str
    generation: int

    @classmethod
    def of(cls, session: Session, launch: Launch) -> "GenerationRef":
        broker, session_id = launch.started.broker, session.prepared.session_id
        if broker:
            return cls("broker", broker, session_id, launch.generation)
        return cls("agent", launch.started.execution.model, session_id, launch.generation)

    @classmethod
    def parse(cls, subject: str) -> "GenerationRef":
        kind, holder, session_id, generation = subject.split(".")[-4:]
        return cls("broker" if kind == "broker" else "agent", holder, session_id, int(generation))

    @property
    def subject(self) -> str:
        return ".".join(map(str, (subjects.LIVE, *self)))

    def is_live_in(self, session: Session | None) -> bool:
        return session is not None and session.launch is not None and GenerationRef.of(session, session.launch) == self


class Details(msgspec.Struct, frozen=True):
    """`at` is when the entry was written, and `expires` is the earliest time at which the session could expire.

    `owner` is the hash that names the user's subject. An entry of the first release has none.
    """

    at: datetime
    expires: datetime
    from_tab: bool
    owner: str | None = None


class Entry(NamedTuple):
    ref: GenerationRef
    details: Details
    sequence: int


class LiveIndex:
    def __init__(self, stream: Stream) -> None:
        self._stream = stream

    async def add(self, ref: GenerationRef, details: Details) -> None:
        await self._stream.append(ref.subject, msgspec.json.encode(details), expected=None)

    async def find(self, ref: GenerationRef) -> Entry | None:
        stored = await self._stream.head(ref.subject)
        return stored and _entry(stored)

    async def remove(self, entry: Entry) -> None:
        """Purges no further than this entry, because a Start may just have written another on the same subject."""
        await self._stream.purge(entry.ref.subject, before=entry.sequence + 1)

    async def hosted(self) -> list[GenerationRef]:
        return [GenerationRef.parse(subject) for subject in await self._stream.subjects(f"{subjects.LIVE}.broker.>")]

    async def all(self) -> list[Entry]:
        """The stream also holds the tallies of `shares/`, which are no entries."""
        kinds = (f"{subjects.LIVE}.broker.>", f"{subjects.LIVE}.agent.>")
        return [_entry(stored) for kind in kinds async for stored in up_to_head(self._stream, kind)]

    async def paired_with(self, agent: str) -> list[GenerationRef]:
        """Oldest first."""
        return [GenerationRef.parse(stored.subject) async for stored in up_to_head(self._stream, _of_agent(agent))]

    async def newest_first(self, agent: str) -> AsyncIterator[GenerationRef]:
        """The newest is nearly always the one wanted, so the rest are read only on demand."""
        if newest := await self._stream.head(_of_agent(agent)):
            yield GenerationRef.parse(newest.subject)
            for ref in reversed(await self.paired_with(agent)):
                yield ref


def _of_agent(agent: str) -> str:
    return f"{subjects.LIVE}.agent.{agent}.>"


def _entry(stored: Stored) -> Entry:
    return Entry(GenerationRef.parse(stored.subject), msgspec.json.decode(stored.data, type=Details), stored.sequence)
