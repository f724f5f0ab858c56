"""Erasing from the Audit page, and the export of all that is held about one person. Both are for operators only."""

from contextlib import aclosing

from aiohttp import hdrs, web

from codraft_broker.read_model import ask_for_subjects
from codraft_contracts.audit import ErasureReport
from codraft_contracts.bodies import EraseBody
from codraft_contracts.commands import EraseAndOverwrite
from codraft_contracts.refusals import OPERATORS_ONLY, Refusal
from codraft_contracts.users import User, site_named
from codraft_dashboard.api import Call, Route, Streamed
from codraft_dashboard.long_answers import cut_off, write_unless_stalled

NO_USER = Refusal("invalid_request", "Give `user`, the exact name.")
HEADERS = {
    hdrs.CONTENT_TYPE: "application/x-ndjson",
    hdrs.CONTENT_DISPOSITION: 'attachment; filename="codraft-person.jsonl"',
    hdrs.CACHE_CONTROL: "no-store",
}


async def erase(call: Call[EraseBody]) -> ErasureReport | Refusal:
    """Overwrite one session's or one user's content, and keep who released which fields to whom. Operators only."""
    return await call.app.bus.send(EraseAndOverwrite(call.person, call.body), ErasureReport)


async def export_person(call: Call[None]) -> Streamed | Refusal:
    """Export all that is held about one person, as JSON lines. The last line counts the others. Operators only."""
    request = call.request
    if not call.person.operator:
        return OPERATORS_ONLY
    if not request.query.get("user"):
        return NO_USER
    user = User(site_named(request.query.get("site", "")), request.query["user"])
    owned = await ask_for_subjects(call.app.bus, call.person, user)
    if isinstance(owned, Refusal):
        return owned
    response = web.StreamResponse(headers=HEADERS)
    await response.prepare(request)
    try:
        async with aclosing(call.app.log.person_lines(user, owned)) as lines:
            async for line in lines:
                await write_unless_stalled(response, line)
    except Exception as error:
        cut_off(request, error)
    return Streamed(response, None)


ROUTES = [
    Route("POST", "/api/audit/erase", erase, ErasureReport, body=EraseBody),
    Route("GET", "/api/audit/person", export_person, str, query=("user", "site")),
]
