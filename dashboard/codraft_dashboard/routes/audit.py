"""The Audit page's questions and its End, for operators only. The answers come from the log, as the command line's."""

import re
from datetime import UTC, datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from codraft_broker.read_model import NO_SUCH_PAGE, Selection, moment
from codraft_contracts import limits, locales
from codraft_contracts.audit import AuditDisclosures, AuditReplay, AuditSessions, AuditUsage
from codraft_contracts.commands import EndSession
from codraft_contracts.refusals import OPERATORS_ONLY, Refusal
from codraft_contracts.views import OperatorEnd
from codraft_dashboard.api import Call, Route, page_limit
from codraft_dashboard.routes.sessions import session_id_of

NAMES = ("user", "site", "form", "field", "provider")
LIST_QUERY = (*NAMES, "since", "until", "timeZone", "limit", "before")
USAGE_QUERY = tuple(name for name in LIST_QUERY if name not in ("field", "before"))

NOT_BY_FIELD = Refusal("invalid_request", "Tokens belong to no field, so this takes no `field`.")

# A disclosure's id: its time in microseconds, and then its position in the log.
_PLACE = re.compile(r"[0-9]{34}")


class Question(NamedTuple):
    selection: Selection
    limit: int
    before: str | None
    zone: ZoneInfo | None


async def disclosures(call: Call[None]) -> AuditDisclosures | Refusal:
    """List the newest releases that match: which fields went to whom, and on whose consent. Operators only."""
    question = _read_question(call)
    if isinstance(question, Refusal):
        return question
    selection, limit, before, _ = question
    if before and not _PLACE.fullmatch(before):
        return NO_SUCH_PAGE
    return await call.app.log.disclosures(selection, limit, int(before) if before else None)


async def sessions(call: Call[None]) -> AuditSessions | Refusal:
    """List the newest sessions that match, whoever's they are. Operators only."""
    question = _read_question(call)
    if isinstance(question, Refusal):
        return question
    return await call.app.log.audited_sessions(question.selection, question.limit, question.before)


async def usage(call: Call[None]) -> AuditUsage | Refusal:
    """Total the requests, tokens and values that match: by user, form and model, and over time. Operators only."""
    question = _read_question(call)
    if isinstance(question, Refusal):
        return question
    if question.selection.field:
        return NOT_BY_FIELD
    return await call.app.log.usage(question.selection, question.limit, question.zone)


async def replay(call: Call[None]) -> AuditReplay | Refusal:
    """Replay a session. Values and messages are left out, unless `values` is `true`. Operators only."""
    if not call.person.operator:
        return OPERATORS_ONLY
    values = call.request.query.get("values") == "true"
    return await call.app.log.replay(call.request.match_info["id"], values=values)


async def end(call: Call[None]) -> OperatorEnd | Refusal:
    """End anybody's session for good, and keep its content. Its person is told that an operator did. Operators only."""
    return await call.app.bus.send(EndSession(call.person, session_id_of(call)), OperatorEnd)


def _read_question(call: Call[None]) -> Question | Refusal:
    if not call.person.operator:
        return OPERATORS_ONLY
    given = {name: call.request.query.get(name, "").strip() for name in LIST_QUERY}
    now = datetime.now(UTC)
    zone_name = locales.time_zone(given["timeZone"]) if given["timeZone"] else None
    if isinstance(zone_name, Refusal):
        return zone_name
    zone = ZoneInfo(zone_name) if zone_name else None
    try:
        since = moment(given["since"], now, zone) if given["since"] else None
        until = moment(given["until"], now, zone, end_of_day=True) if given["until"] else None
        selection = Selection(**{name: given[name] for name in NAMES}, since=since, until=until)
    except ValueError as error:
        return Refusal("invalid_request", str(error))
    limit = page_limit(given["limit"], limits.AUDIT_PAGE_ITEMS) if given["limit"] else limits.AUDIT_PAGE_ITEMS
    if isinstance(limit, Refusal):
        return limit
    return Question(selection, limit, given["before"] or None, zone)


ROUTES = [
    Route("GET", "/api/audit/disclosures", disclosures, AuditDisclosures, query=LIST_QUERY),
    Route("GET", "/api/audit/sessions", sessions, AuditSessions, query=LIST_QUERY),
    Route("GET", "/api/audit/usage", usage, AuditUsage, query=USAGE_QUERY),
    Route("GET", "/api/audit/sessions/{id}", replay, AuditReplay, query=("values",)),
    Route("POST", "/api/audit/sessions/{id}/end", end, OperatorEnd, urgent=True),
]
