"""A refusal is a value with a stable code. It never holds a field value, message text, key or provider output."""

from datetime import datetime
from typing import Literal

import msgspec
from msgspec import UNSET, UnsetType

Code = Literal[
    # The request itself is wrong.
    "invalid_request",
    "invalid_snapshot",
    "invalid_patch",
    "invalid_answer",
    "invalid_values",
    "unreadable_file",
    "too_large",
    "id_conflict",
    # The caller may not.
    "unauthorized",
    "user_changed",
    "forbidden",
    "rate_limited",
    "over_share",
    "assistance_off",
    "read_only",
    "restore_fence",
    "disconnected",
    # It names something that is not there.
    "not_found",
    "form_not_found",
    "session_not_found",
    "no_launch",
    "no_tab",
    # The session is not where the caller thinks it is.
    "stale_revision",
    "stale_binding",
    "start_cancelled",
    "execution_mismatch",
    "not_active",
    "session_ended",
    "session_expired",
    "restart_required",
    "snapshot_required",
    "context_required",
    "turn_not_received",
    "out_of_order",
    "question_pending",
    "confirmation_required",
    "limit_reached",
    # A page did not do what the bridge asked. After `timeout` it still may: repeat the call with the same id.
    # An erasure that waited in vain for a node of the cluster gets `timeout` too.
    "page_refused",
    "request_expired",
    "timeout",
    # Nobody's fault but ours. After `unavailable` the outcome is unknown: repeat the command with the same id.
    "provider_unavailable",
    "store_full",
    "unavailable",
]


LimitName = Literal[
    "bridge_calls",
    "checks",
    "commands",
    "daily_tokens",
    "drivers",
    "frames",
    "launches",
    "reading_time",
    "sockets",
    "stored_bytes",
    "uploads",
    "waits",
]


class Limit(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Which limit was met, and `whose` it is: this user's own share, or the server's for everybody.

    `frees` is when there will be room again. It is null where that depends on what somebody does.
    """

    name: LimitName
    whose: Literal["user", "server"]
    frees: datetime | None = None


class Refusal(msgspec.Struct, frozen=True):
    code: Code
    error: str
    errors_by_field: dict[str, str] = {}
    suggestions: list[str] = []
    ok: bool = False
    limit: Limit | UnsetType = UNSET
    # Only with `session_not_found`: a page should drop what it has of the conversation.
    erased: bool | UnsetType = UNSET


class RefusalWithRelatedFields(Refusal, frozen=True):
    """`related_fields` has, for an error such as "Fill in Phone or Email", the other fields that could settle it."""

    related_fields: dict[str, list[str]] = {}


SESSION_NOT_FOUND = Refusal("session_not_found", "There is no such session.")
FORM_NOT_FOUND = Refusal("form_not_found", "There is no such form.")
NO_SUCH_ATTACHMENT = Refusal("not_found", "There is no such attachment.")
NOT_AWAITED = Refusal("not_found", "Nothing is waiting for an answer to this request.")
ID_CONFLICT = Refusal("id_conflict", "This id was already used for something else. Use a new one.")
NO_SUCH_TOOL = Refusal("forbidden", "This key has no such tool.")
UNKNOWN_KEY = Refusal("unauthorized", "This agent key is unknown or no longer valid.")
KEY_ENDED_DURING_CALL = Refusal("unauthorized", "This agent key stopped being valid during the call.")
UNAVAILABLE = Refusal("unavailable", "Codraft could not confirm this in time. Try again with the same id.")
LOG_BROKEN = Refusal("unavailable", "This part of the log is damaged. An operator can run `codraft audit verify`.")
SESSION_ERASED = Refusal("session_not_found", "This conversation has been erased.", erased=True)
STORED_BY_NEWER = Refusal("unavailable", "A newer Codraft stored this. An operator must upgrade this one to read it.")
READ_ONLY = Refusal("read_only", "Codraft is in read-only mode.")
OPERATORS_ONLY = Refusal("forbidden", "Only an operator may do this.")
STORE_FULL = Refusal("store_full", "The store is full, so nothing new is accepted. An operator must make room.")


def once_admitted(refusal: Refusal) -> Refusal:
    """For a call whose key has already passed. A gateway answers `UNKNOWN_KEY` with a 401, and this with a result."""
    return KEY_ENDED_DURING_CALL if refusal == UNKNOWN_KEY else refusal


def too_large(what: str, limit_bytes: int) -> Refusal:
    return Refusal("too_large", f"{what} is over the limit of {limit_bytes // 1024} KiB.")


def over_share(name: LimitName, error: str, frees: datetime | None = None) -> Refusal:
    """The user's own share is used up. Other users are not affected."""
    return Refusal("over_share", error, limit=Limit(name, "user", frees))


_STATUSES: dict[int, tuple[Code, ...]] = {
    400: ("invalid_request", "invalid_snapshot", "invalid_patch", "invalid_answer"),
    401: ("unauthorized",),
    403: ("forbidden", "user_changed", "assistance_off", "read_only", "restore_fence", "disconnected"),
    404: ("not_found", "form_not_found", "session_not_found", "no_launch"),
    413: ("too_large",),
    422: ("invalid_values", "unreadable_file"),
    429: ("rate_limited", "over_share"),
    503: ("unavailable",),
    504: ("timeout",),
    507: ("store_full",),
}


def http_status(refusal: Refusal) -> int:
    """Whatever is not listed is a conflict with the way things stand."""
    return next((status for status, codes in _STATUSES.items() if refusal.code in codes), 409)
