"""The Audit page's two questions, for operators only. The answers come from the log, as the command line's do."""

from datetime import UTC, datetime

from codraft_broker.audit import kinds, times
from codraft_broker.audit.replay import state_at
from codraft_broker.audit.selection import Selection
from codraft_broker.audit.source import LogSource
from codraft_contracts.audit import AuditReplay, AuditSessions
from codraft_contracts.refusals import OPERATORS_ONLY, SESSION_NOT_FOUND, Refusal
from codraft_dashboard.api import Call, Route

NAMES = ("user", "form", "field", "provider")
TIMES = ("since", "until")


async def sessions(call: Call[None]) -> AuditSessions | Refusal:
    """List the newest sessions that match, whoever's they are. Operators only."""
    if not call.person.operator:
        return OPERATORS_ONLY
    given, now = {name: call.request.query.get(name, "").strip() for name in NAMES + TIMES}, datetime.now(UTC)
    try:
        since, until = (times.moment(given[t], now, end_of_day=t == "until") if given[t] else None for t in TIMES)
    except ValueError as error:
        return Refusal("invalid_request", str(error))
    selection = Selection(**{name: given[name] for name in NAMES}, since=since, until=until)
    return await call.app.audit.newest(call.app.log.stream, selection, now)


async def replay(call: Call[None]) -> AuditReplay | Refusal:
    """Replay a session. Values and messages are left out, unless `values` is `true`. Operators only."""
    if not call.person.operator:
        return OPERATORS_ONLY
    if not kinds.ID.fullmatch(name := call.request.match_info["id"]):
        return SESSION_NOT_FOUND
    values = call.request.query.get("values") == "true"
    state = await state_at(LogSource(call.app.log.stream), name, None, datetime.now(UTC), values=values)
    return state if isinstance(state, Refusal) else AuditReplay(session=state.session, steps=state.steps)


ROUTES = [
    Route("GET", "/api/audit/sessions", sessions, AuditSessions, query=NAMES + TIMES),
    Route("GET", "/api/audit/sessions/{id}", replay, AuditReplay, query=("values",)),
]
