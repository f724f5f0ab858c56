"""The checks that come before a command's own rules. Each is written once, here, and `decide` applies them."""

from codraft_broker.log.chain import Stamp
from codraft_broker.session.lifecycle import refuse
from codraft_broker.session.state import Launch, Session
from codraft_contracts import limits
from codraft_contracts.refusals import ID_CONFLICT, READ_ONLY, SESSION_NOT_FOUND, Refusal
from codraft_contracts.values import Settings

ASSISTANCE_OFF = Refusal("assistance_off", "AI help is turned off. An operator can turn it on in Settings.")
RESTORE_FENCE = Refusal("restore_fence", "This data was restored from a backup. An operator must lift the fence.")
STALE_BINDING = Refusal("stale_binding", "This Launch has been stopped or replaced. Do nothing more under it.")
SESSION_FULL = Refusal(
    "limit_reached",
    f"This session is at its limit of {limits.STORED_MESSAGES_PER_SESSION:,} stored messages. Start a new one.",
)

# One each for a last Stop, for expiry and for End.
KEPT_FOR_STOPPING = 3


def policy(settings: Settings) -> Refusal | None:
    if settings.restore_fence:
        return RESTORE_FENCE
    if not settings.assistance:
        return ASSISTANCE_OFF
    return READ_ONLY if settings.read_only else None


def generation(session: Session, number: int, key_hash: str) -> Launch | Refusal:
    """The live generation, if it is this one and was addressed to this key. A stranger learns nothing."""
    if session.key_hashes.get(number) != key_hash:
        return SESSION_NOT_FOUND
    if session.phase not in ("prepared", "stopped") and (refusal := refuse(session.phase, "converse")):
        return refusal
    return session.launch if session.launch and session.launch.generation == number else STALE_BINDING


def repeat(session: Session, stamp: Stamp) -> bool | Refusal:
    """Whether this very command has been stored already."""
    if stamp.digest is None or (seen := session.seen.get(stamp.command)) is None:
        return False
    return stamp.has_digest(seen.digest) or ID_CONFLICT


def room(session: Session) -> Refusal | None:
    return SESSION_FULL if session.version >= limits.STORED_MESSAGES_PER_SESSION - KEPT_FOR_STOPPING else None
