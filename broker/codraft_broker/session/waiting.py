"""Which turn a Launch is waiting for its agent to take: the greeting, and then each message in order."""

from itertools import takewhile
from typing import NamedTuple

from codraft_broker.session.binding import Binding
from codraft_broker.session.guards import check_capacity
from codraft_broker.session.state import Launch, Session


class WaitingTurn(NamedTuple):
    """`number` is 0 for the greeting."""

    binding: Binding
    number: int

    @property
    def name(self) -> str:
        """What an agent is given as `turn`, and gives back in `working_on`."""
        return f"{self.binding}:{self.number}"


def waiting_turn(session: Session, launch: Launch) -> WaitingTurn | None:
    """A full session has none. It can store no reply and no acknowledgement, so its turn would come for ever."""
    if check_capacity(session):
        return None
    binding = Binding(session.prepared.session_id, launch.generation)
    if _awaits_greeting(session, launch):
        return WaitingTurn(binding, 0)
    return WaitingTurn(binding, launch.turns[launch.queue[0]].number) if launch.queue else None


def _awaits_greeting(session: Session, launch: Launch) -> bool:
    """An agent that has gone on to a message without a greeting is not asked for one."""
    if launch.current is not None:
        return False
    own = takewhile(lambda message: message.generation == launch.generation, reversed(session.messages.values()))
    return not any(message.role == "assistant" for message in own)
