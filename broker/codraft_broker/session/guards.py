"""Two checks that many commands share: whether a command is a repeat, and whether the session can store any more."""

from codraft_broker.log.chain import Stamp
from codraft_broker.log.store import Answer
from codraft_broker.session.state import Session
from codraft_contracts import limits
from codraft_contracts.refusals import ID_CONFLICT, Refusal

SESSION_FULL = Refusal(
    "limit_reached",
    f"This session is at its limit of {limits.STORED_MESSAGES_PER_SESSION:,} stored messages. Start a new one.",
)

# A full session still takes one message each for a Disconnect, a Stop, its expiry and End.
KEPT_FOR_STOPPING = 4


def is_repeat(session: Session, stamp: Stamp) -> bool | Refusal:
    """Whether this very command has been stored already. Its id with other content is a conflict."""
    seen = session.seen.get(stamp.command)
    if stamp.digest is None or seen is None:
        return False
    return True if stamp.has_digest(seen.digest) else ID_CONFLICT


def check_capacity(session: Session) -> Refusal | None:
    return SESSION_FULL if session.version >= limits.STORED_MESSAGES_PER_SESSION - KEPT_FOR_STOPPING else None


def within_capacity(session: Session, decision: Answer | Refusal) -> Answer | Refusal:
    """A full session still answers an agent's call that stores nothing."""
    if isinstance(decision, Answer) and decision.events:
        return check_capacity(session) or decision
    return decision
