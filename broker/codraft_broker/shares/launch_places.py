"""No user has more live hosted Launches than their share, however Starts race and whichever brokers take them.

A Start takes its session's place before it is stored, and gives it back only if it is then refused. Once a user seems
to have no place left, the log is asked which are still held. So no way of stopping, and no crash, can leak one.
"""

from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

import msgspec

from codraft_broker.live import START_WINDOW, GenerationRef
from codraft_broker.log.chain import BrokenLog
from codraft_broker.log.stream import StoreFull, Stream
from codraft_broker.service.dependencies import Dependencies
from codraft_broker.session.projector import as_of
from codraft_broker.session.state import Session
from codraft_broker.session.view import belongs_to
from codraft_broker.shares.tally import PREFIX, Reading, Tally
from codraft_contracts import share_refusals
from codraft_contracts.connection import Outage
from codraft_contracts.refusals import Refusal
from codraft_contracts.values import Person

SUBJECT = f"{PREFIX}.launches"


class Place(msgspec.Struct, frozen=True):
    """The latest `generation` that a Start has tried to begin in one session, and when."""

    generation: int
    at: datetime


class Places(msgspec.Struct, frozen=True):
    by_session: dict[str, Place] = {}


class TakenPlace(NamedTuple):
    """A user's places `before` one Start took its own, and `after`."""

    tally: Tally[Places]
    before: Places
    after: Reading[Places]

    async def give_back(self) -> None:
        """If another Start has come since, that may rely on the place. It is then left until `START_WINDOW` is over."""
        with suppress(Outage, StoreFull):
            await self.tally.replace(self.after, self.before)


def has_hosted_launch(session: Session, now: datetime) -> bool:
    launch = as_of(session, now).launch
    return launch is not None and launch.started.broker is not None


def is_held(place: Place, session: Session, now: datetime) -> bool:
    may_yet_start = session.control_revision < place.generation and now - place.at <= START_WINDOW
    return may_yet_start or has_hosted_launch(session, now)


class LaunchPlaces:
    def __init__(self, deps: Dependencies, live: Stream) -> None:
        self._deps = deps
        self._live = live

    async def take(self, person: Person, ref: GenerationRef) -> TakenPlace | Refusal | None:
        """None where there is no share."""
        share = self._deps.sites.of(person.site).shares.launches
        if not share:
            return None
        tally = Tally(self._live, f"{SUBJECT}.{person.user.digest}", Places)
        while True:
            known = await tally.read()
            others = dict(known.value.by_session)
            own = others.pop(ref.session_id, None)
            if len(others) >= share:
                holders = await self._holders(others)
                if len(holders) >= share and not await self._is_running(ref.session_id):
                    theirs = [name for name, session in holders.items() if belongs_to(session, person)]
                    return share_refusals.launches(share, theirs)
                others = {name: others[name] for name in holders}
            place = Place(max(ref.generation, own.generation if own else 0), self._deps.store.clock())
            if after := await tally.replace(known, Places(others | {ref.session_id: place})):
                return TakenPlace(tally, known.value, after)

    async def forget_free(self) -> None:
        """Drops the tally of each user who holds no place."""
        for subject in await self._live.subjects(f"{SUBJECT}.*"):
            tally = Tally(self._live, subject, Places)
            known = await tally.read()
            if not await self._holders(known.value.by_session):
                await tally.drop(known)

    async def _holders(self, places: dict[str, Place]) -> dict[str, Session]:
        holders = {}
        for name, place in places.items():
            session = await self._session(name)
            if session and is_held(place, session, self._deps.store.clock()):
                holders[name] = session
        return holders

    async def _is_running(self, session_id: str) -> bool:
        """A fresh Launch replaces a live one, and so is let through even after the share has been lowered."""
        session = await self._session(session_id)
        return session is not None and has_hosted_launch(session, self._deps.store.clock())

    async def _session(self, session_id: str) -> Session | None:
        """No driver runs for a session that cannot be read, so it must not keep its user from launching."""
        try:
            return await self._deps.session_now(session_id)
        except BrokenLog:
            return None
