"""What a command leaves in the metrics and the process's log: names, ids and an outcome, and never content."""

import logging
import time
from collections.abc import Awaitable

import structlog
from structlog.contextvars import bind_contextvars

from codraft_broker.session.binding import Binding
from codraft_contracts import commands as c
from codraft_contracts import metrics
from codraft_contracts.canonical import sha256
from codraft_contracts.refusals import UNAVAILABLE, Refusal

# These change who may see what. The rest are logged when they are refused, and otherwise only at the debug level.
NOTABLE = (c.Prepare, c.SelectExecution, c.Start, c.Stop, c.End, c.Abandon, c.SignOut, c.StopSignedOut, c.ConnectAgent)
NOTABLE_FROM_OPERATORS = (
    c.ChangeSettings,
    c.LiftFence,
    c.AddAgent,
    c.RevokeAgent,
    c.RevokeSignIns,
    c.EndSession,
    c.Erase,
    c.Retire,
    c.EraseAndOverwrite,
)
# An agent asks for its Launch over and over until there is one.
ROUTINE_REFUSAL = "no_launch"
AGENTS_IDS = ("patch_id", "reply_id", "question_id", "request_id")

log = structlog.get_logger()


async def traced(command: c.AnyCommand, handling: Awaitable[object]) -> object:
    """Run it in a task of its own: every line that the task logs carries the command's ids."""
    name, began = _name(command), time.perf_counter()
    bind_contextvars(command=name, **_ids(command))
    try:
        outcome = await handling
    except Exception:
        log.exception("command_failed")
        outcome = UNAVAILABLE
    seconds = time.perf_counter() - began
    metrics.COMMANDS.record(name, outcome, seconds)
    refused = isinstance(outcome, Refusal) and outcome.code != ROUTINE_REFUSAL
    level = logging.INFO if refused or isinstance(command, (NOTABLE, NOTABLE_FROM_OPERATORS)) else logging.DEBUG
    log.log(level, "command", outcome=metrics.code_of(outcome), ms=round(seconds * 1000, 1))
    return outcome


def _name(command: c.AnyCommand) -> str:
    return str(command.call.__struct_config__.tag) if isinstance(command, c.CallTool) else type(command).__name__


def _ids(command: c.AnyCommand) -> dict[str, str]:
    if isinstance(command, c.CallTool):
        binding = Binding.parse(command.call.binding or "")
        # A model makes up its own ids, and may make them of what it has read.
        own = _first(command.call, AGENTS_IDS)
        session, command_id = binding and binding.session_id, own and sha256(own.encode())[:12]
    else:
        session = getattr(command, "session_id", None)
        command_id = _first(getattr(command, "body", None), ("request_id", "message_id"))
    return {key: value for key, value in (("session", session), ("command_id", command_id)) if value}


def _first(holder: object, names: tuple[str, ...]) -> str | None:
    values = (getattr(holder, name, None) for name in names)
    return next(filter(None, values), None)
