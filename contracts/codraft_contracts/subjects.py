"""Every NATS name. A role's permissions are lists of these, and a caller's role is read from the subject it used."""

from typing import Final, Literal

# `replier` is the broker's second user: it may publish to callers' inboxes and nowhere else, because a caller
# chooses its own reply subject and could name one in the log. `relay` is the same for a dashboard, which answers
# gateways and other dashboards. `eraser` is a broker's third user, and the only one but `operator` that may overwrite.
# An outside NATS need not have it.
Role = Literal["broker", "replier", "dashboard", "relay", "gateway", "operator", "eraser"]
Caller = Literal["dashboard", "gateway", "operator"]

LOG_STREAM: Final = "CODRAFT_LOG"
LOG: Final = "codraft.log"

RECORDS_STREAM: Final = "CODRAFT_RECORDS"
RECORDS: Final = "codraft.records"

# Which sessions may have a live generation. Only an index: the log decides.
LIVE_STREAM: Final = "CODRAFT_LIVE"
LIVE: Final = "codraft.live"

# Filler that is given up to make room for a Stop when NATS is full.
RESERVE_STREAM: Final = "CODRAFT_RESERVE"
RESERVE: Final = "codraft.reserve"

COMMANDS: Final = "codraft.command"
BRIDGE: Final = "codraft.bridge"
HEARTBEAT: Final = "codraft.brokers"
DASHBOARDS: Final = "codraft.dashboards"


def commands(caller: Caller) -> str:
    return f"{COMMANDS}.{caller}"


def inbox(role: Role) -> str:
    return f"_INBOX.{role}"


def partial_replies(session_id: str) -> str:
    """In the dashboards' inbox, which a broker's `replier` may write to and only dashboards may read.

    So a NATS that was configured before replies were streamed needs no new right.
    """
    return f"{inbox('dashboard')}.partial.{session_id}"
