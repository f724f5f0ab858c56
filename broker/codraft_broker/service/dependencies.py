"""What every one of the broker's services is built from."""

from collections.abc import Mapping
from dataclasses import dataclass

from codraft_broker.live import LiveIndex
from codraft_broker.log.store import Store
from codraft_broker.pinned import PinnedForms
from codraft_broker.session.projector import SESSIONS
from codraft_broker.session.state import Session
from codraft_contracts.forms.form import Form
from codraft_contracts.references.source import ReferenceSources


@dataclass(frozen=True)
class Dependencies:
    broker_id: str
    store: Store
    live: LiveIndex
    pinned: PinnedForms
    forms: Mapping[str, Form]
    references: ReferenceSources
    idle_seconds: float

    async def session(self, session_id: str) -> Session | None:
        """This copy may be out of date, so it is only for what never changes, such as the owner."""
        return (await self.store.peek(SESSIONS, session_id)).state or await self.session_now(session_id)

    async def session_now(self, session_id: str) -> Session | None:
        return (await self.store.load(SESSIONS, session_id)).state
