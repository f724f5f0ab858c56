"""The Audit page's questions, for operators only. The answers come from the log, as the command line's do."""

import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from codraft_broker.read_model import NO_SUCH_PAGE, Selection, moment
from codraft_contracts import limits, locales
from codraft_contracts.audit import AuditDisclosures, AuditReplay, AuditSessions
from codraft_contracts.refusals import OPERATORS_ONLY, Refusal
from codraft_dashboard.api import Call, Route

NAMES = ("user", "form", "field", "provider")
LIST_QUERY = (*NAMES, "since", "until", "timeZone", "limit", "before")

BAD_LIMIT = Refusal("invalid_request", f"`limit` is a whole number from 1 to {limits.AUDIT_PAGE_ITEMS}.")

_WHOLE_NUMBER = re.compile(r"[0-9]{1,18}")


async def disclosures(call: Call[None]) -> AuditDisclosures | Refusal:
    """List the newest releases that match: which fields went to whom, and on whose consent. Operators only."""
    question = _read_question(call)
    if isinstance(question, Refusal):
        return question
    selection, limit, before = question
    if before and not _WHOLE_NUMBER.fullmatch(before):
        return NO_SUCH_PAGE
    return await call.app.log.disclosures(selection, limit, int(before) if before else None)


async def sessions(call: Call[None]) -> AuditSessions | Refusal:
    """List the newest sessions that match, whoever's they are. Operators only."""
    question = _read_question(call)
    return question if isinstance(question, Refusal) else await call.app.log.audited_sessions(*question)


async def replay(call: Call[None]) -> AuditReplay | Refusal:
    """Replay a session. Values and messages are left out, unless `values` is `true`. Operators only."""
    if not call.person.operator:
        return OPERATORS_ONLY
    values = call.request.query.get("values") == "true"
    return await call.app.log.replay(call.request.match_info["id"], values=values)


def _read_question(call: Call[None]) -> tuple[Selection, int, str | None] | Refusal:
    """A list's filters, its `limit` and its `before`."""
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
    limit = given["limit"] or str(limits.AUDIT_PAGE_ITEMS)
    if not (_WHOLE_NUMBER.fullmatch(limit) and 1 <= int(limit) <= limits.AUDIT_PAGE_ITEMS):
        return BAD_LIMIT
    return selection, int(limit), given["before"] or None


ROUTES = [
    Route("GET", "/api/audit/disclosures", disclosures, AuditDisclosures, query=LIST_QUERY),
    Route("GET", "/api/audit/sessions", sessions, AuditSessions, query=LIST_QUERY),
    Route("GET", "/api/audit/sessions/{id}", replay, AuditReplay, query=("values",)),
]
