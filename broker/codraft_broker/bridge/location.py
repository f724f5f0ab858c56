"""Where in the log an attachment is. A walkthrough's is on its session's subject, and any other is on its own."""

from typing import Any, NamedTuple

from codraft_broker.bridge.state import ATTACHMENTS, Attachment, series_of
from codraft_broker.log.chain import Aggregate
from codraft_broker.log.replica import Replica
from codraft_broker.session.binding import Binding
from codraft_broker.session.projector import SESSIONS
from codraft_broker.session.state import Session
from codraft_contracts.events import BridgeAttached

WALKTHROUGH_PREFIX = "walkthrough-"


class Location(NamedTuple):
    """`name` is the subject's, within `aggregate`. Only a walkthrough has a `generation`."""

    aggregate: Aggregate[Any]
    name: str
    generation: int | None = None

    @property
    def subject(self) -> str:
        return self.aggregate.subject(self.name)

    def attachment_in(self, state: object) -> Attachment | None:
        """`state` is what this subject folds to."""
        if isinstance(state, Session):
            return state.attachments.get(self.generation or 0)
        return state if isinstance(state, Attachment) else None

    async def load(self, replica: Replica) -> Attachment | None:
        return self.attachment_in((await replica.load(self.aggregate, self.name)).state)

    async def peek(self, replica: Replica) -> Attachment | None:
        return self.attachment_in((await replica.peek(self.aggregate, self.name)).state)


def locate(attachment_id: str) -> Location:
    binding = Binding.parse(attachment_id.removeprefix(WALKTHROUGH_PREFIX))
    if binding and attachment_id.startswith(WALKTHROUGH_PREFIX):
        return Location(SESSIONS, binding.session_id, binding.generation)
    return Location(ATTACHMENTS, attachment_id)


def id_of(attached: BridgeAttached, number: int = 0) -> str:
    """`number` counts within a series. A walkthrough has only one attachment."""
    if attached.session_id:
        return f"{WALKTHROUGH_PREFIX}{Binding(attached.session_id, attached.generation)}"
    return f"{series_of(attached)}-{number}"
