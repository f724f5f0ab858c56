"""The Audit page's two questions, for operators only. The answers come from the log, as the command line's do."""

from datetime import UTC, datetime

from codraft_broker.read_model import Selection, moment
from codraft_contracts.audit import AuditReplay, AuditSessions
from codraft_contracts.refusals import OPERATORS_ONLY, Refusal
from codraft_dashboard.api import Call, Route

NAMES = ("user", "form", "field", "provider")
TIMES = ("since", "until")


async def sessions(call: Call[None]) -> AuditSessions | Refusal:
    """List the newest sessions that match, whoever's they are. Operators only."""
    if not call.person.operator:
        return OPERATORS_ONLY
    given = {name: call.request.query.get(name, "").strip() for name in NAMES + TIMES}
    now = datetime.now(UTC)
    try:
        since = moment(given["since"], now) if given["since"] else None
        until = moment(given["until"], now, end_of_day=True) if given["until"] else None
    except ValueError as error:
        return Refusal("invalid_request", str(error))
    selection = Selection(**{name: given[name] for name in NAMES}, since=since, until=until)
    return await call.app.log.audited_sessions(selection)


async def replay(call: Call[None]) -> AuditReplay | Refusal:
    """Replay a session. Values and messages are left out, unless `values` is `true`. Operators only."""
    if not call.person.operator:
        return OPERATORS_ONLY
    values = call.request.query.get("values") == "true"
    return await call.app.log.replay(call.request.match_info["id"], values=values)


ROUTES = [
    Route("GET", "/api/audit/sessions", sessions, AuditSessions, query=NAMES + TIMES),
    Route("GET", "/api/audit/sessions/{id}", replay, AuditReplay, query=("values",)),
]
