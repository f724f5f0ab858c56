"""What every one of the broker's services is built from."""

from dataclasses import dataclass

from codraft_broker.live import LiveIndex
from codraft_broker.log.store import Store
from codraft_broker.pinned import PinnedForms
from codraft_broker.session.projector import SESSIONS
from codraft_broker.session.state import Session
from codraft_contracts.references.source import ReferenceSources
from codraft_contracts.sites import Sites


@dataclass(frozen=True)
class Dependencies:
    broker_id: str
    store: Store
    live: LiveIndex
    pinned: PinnedForms
    sites: Sites
    idle_seconds: float

    def references_of(self, session: Session) -> ReferenceSources:
        return self.sites.of(session.prepared.site).catalog.references

    async def session(self, session_id: str) -> Session | None:
        """This copy may be out of date, so it is only for what never changes, such as the owner."""
        return (await self.store.peek(SESSIONS, session_id)).state or await self.session_now(session_id)

    async def session_now(self, session_id: str) -> Session | None:
        return (await self.store.load(SESSIONS, session_id)).state
