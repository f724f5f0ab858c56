"""A sign-out is on its user's own subject, comes from that user, and brings back nothing that had been ended."""

from codraft_broker.audit.kinds import subject_of
from codraft_broker.audit.spill_map import SpillMap
from codraft_contracts import events as e
from codraft_contracts import limits
from codraft_contracts.canonical import canonical, sha256
from codraft_contracts.sign_ins import SECOND, EndedSignIns, microseconds
from codraft_contracts.users import User


class SignIns:
    def __init__(self) -> None:
        self._ended = SpillMap(EndedSignIns)

    def check(self, subject: str, envelope: e.Envelope, event: e.SignedOut | e.SignInsRevoked) -> str | None:
        user = User(event.site, event.user)
        if subject != subject_of("user", sha256(canonical(user.key))[:32]):
            return "ends the sign-ins of another user than its subject's"
        if isinstance(event, e.SignedOut) and envelope.actor != e.Actor.of(user):
            return "is a sign-out that does not come from its user"
        earlier, later = self._ended.get(subject) or EndedSignIns(), event.ended
        self._ended.put(subject, later)
        oldest_unexpired = microseconds(envelope.at) - limits.COOKIE_SECONDS * SECOND
        revives_a_cookie = any(
            signed >= oldest_unexpired and not later.ends_cookie(signed) for signed in earlier.cookies
        )
        goes_back = later.revoked_before < earlier.revoked_before or later.cookies_before < earlier.cookies_before
        return "makes a sign-in good again that had been ended" if revives_a_cookie or goes_back else None
