"""An index of the generations that may be live, so that nobody has to read the whole log to find them.

An entry is written before its Start and removed after its Stop. So every live generation has one, and an entry
proves nothing: whoever finds one asks the log.
"""

from collections.abc import AsyncIterator
from datetime import datetime
from typing import Literal, NamedTuple

import msgspec

from codraft_broker.log.stream import Stored, Stream, everything
from codraft_broker.session.state import Launch, Session
from codraft_contracts import subjects


class Place(NamedTuple):
    """`holder` is the broker that runs a hosted agent, or the name of a paired one."""

    kind: Literal["broker", "agent"]
    holder: str
    session_id: str
    generation: int

    @classmethod
    def of(cls, session: Session, launch: Launch) -> "Place":
        broker, session_id = launch.started.broker, session.prepared.session_id
        if broker:
            return cls("broker", broker, session_id, launch.generation)
        return cls("agent", launch.started.execution.model, session_id, launch.generation)

    @classmethod
    def parse(cls, subject: str) -> "Place":
        kind, holder, session_id, generation = subject.split(".")[-4:]
        return cls("broker" if kind == "broker" else "agent", holder, session_id, int(generation))

    @property
    def subject(self) -> str:
        return ".".join(map(str, (subjects.LIVE, *self)))

    def is_live_in(self, session: Session | None) -> bool:
        return session is not None and session.launch is not None and Place.of(session, session.launch) == self


class Note(msgspec.Struct, frozen=True):
    """`expires` is the earliest that the session could."""

    at: datetime
    expires: datetime
    from_tab: bool


class Entry(NamedTuple):
    place: Place
    note: Note
    sequence: int


class LiveIndex:
    def __init__(self, stream: Stream) -> None:
        self._stream = stream

    async def add(self, place: Place, note: Note) -> None:
        await self._stream.append(place.subject, msgspec.json.encode(note), expected=None)

    async def find(self, place: Place) -> Entry | None:
        stored = await self._stream.head(place.subject)
        return stored and _entry(stored)

    async def remove(self, entry: Entry) -> None:
        """Only what was read: a Start may just have written to the same place again."""
        await self._stream.purge(entry.place.subject, before=entry.sequence + 1)

    async def hosted(self) -> list[Place]:
        return [Place.parse(subject) for subject in await self._stream.subjects(f"{subjects.LIVE}.broker.>")]

    async def all(self) -> list[Entry]:
        return [_entry(stored) async for stored in everything(self._stream, f"{subjects.LIVE}.>")]

    async def newest_first(self, agent: str) -> AsyncIterator[Place]:
        """The newest is nearly always the one wanted, so the rest are read only on demand."""
        wildcard = f"{subjects.LIVE}.agent.{agent}.>"
        if newest := await self._stream.head(wildcard):
            yield Place.parse(newest.subject)
            for stored in reversed([stored async for stored in everything(self._stream, wildcard)]):
                yield Place.parse(stored.subject)


def _entry(stored: Stored) -> Entry:
    return Entry(Place.parse(stored.subject), msgspec.json.decode(stored.data, type=Note), stored.sequence)
