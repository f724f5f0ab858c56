"""One user's ended sign-ins. Each event holds all of them, so loading costs one read however often they signed out."""

import math
from datetime import datetime

from msgspec.structs import replace

from codraft_broker.log.chain import Aggregate
from codraft_contracts import limits
from codraft_contracts.events import AnyEvent, Envelope, SignedOut, SignInsEndedAgain, SignInsRevoked
from codraft_contracts.sign_ins import SECOND, EndedSignIns, microseconds
from codraft_contracts.users import User

# What is signed while a revocation is on its way into the log is revoked too.
APPEND_MARGIN = SECOND // 4


def fold(ended: EndedSignIns, envelope: Envelope) -> EndedSignIns:
    endings = (SignedOut, SignInsRevoked, SignInsEndedAgain)
    return next((event.ended for event in envelope.events if isinstance(event, endings)), ended)


SIGN_INS = Aggregate("user", EndedSignIns(), fold, from_head=True)


def sign_out(ended: EndedSignIns, user: User, cookie_signed: int, now: datetime) -> list[AnyEvent]:
    """Ends one cookie. When the list of those is full, all of the user's cookies end, and the list starts again."""
    if ended.ends_cookie(cookie_signed):
        return []
    oldest_unexpired = microseconds(now) - limits.COOKIE_SECONDS * SECOND
    cookies = (*(signed for signed in ended.cookies if signed >= oldest_unexpired), cookie_signed)
    if len(cookies) <= limits.SIGN_OUTS_REMEMBERED:
        ended = replace(ended, cookies=cookies)
    else:
        # A sign-out is stored even in a full store. So one who fills the list quickly waits for their next cookie.
        pause_ends = min(cookies) + limits.SIGN_OUTS_SECONDS * SECOND
        ended = replace(ended, cookies=(), cookies_before=max(microseconds(now), cookie_signed + 1, pause_ends))
    return [SignedOut(user=user.name, site=user.site, ended=ended)]


def end_again(ended: EndedSignIns, checkpointed: EndedSignIns) -> list[AnyEvent]:
    """Ends all that either has ended."""
    both = EndedSignIns(
        revoked_before=max(ended.revoked_before, checkpointed.revoked_before),
        cookies_before=max(ended.cookies_before, checkpointed.cookies_before),
    )
    cookies = dict.fromkeys(
        signed for signed in (*ended.cookies, *checkpointed.cookies) if not both.ends_cookie(signed)
    )
    both = replace(both, cookies=tuple(cookies))
    return [] if both == ended else [SignInsEndedAgain(ended=both)]


def revoke(ended: EndedSignIns, user: User, now: datetime) -> list[AnyEvent]:
    """Ends all that is signed before a whole second that is about to come, because a site's `iat` has no finer unit.

    The caller is answered once that second has come. So all that is signed after the answer is good.
    """
    before = math.ceil((microseconds(now) + APPEND_MARGIN) / SECOND) * SECOND
    if before <= ended.revoked_before:
        return []
    cookies = tuple(signed for signed in ended.cookies if signed >= before)
    return [
        SignInsRevoked(user=user.name, site=user.site, ended=replace(ended, revoked_before=before, cookies=cookies))
    ]
