"""Assistance sessions. The broker decides; the dashboard answers with the session as that command left it."""

import re

from aiohttp import hdrs
from msgspec.structs import replace

from codraft_broker import read_model
from codraft_contracts import bodies, locales
from codraft_contracts import commands as c
from codraft_contracts.refusals import Refusal
from codraft_contracts.views import Accepted, ExecutionView, FormView, ModelOptions, SessionView
from codraft_dashboard.api import B, Call, Route, Streamed
from codraft_dashboard.long_answers import runs_of
from codraft_dashboard.unattended import start_making_room

S = "/api/assistance/sessions"

Answer = Streamed | SessionView | Accepted | Refusal

_SESSION_ID = re.compile("[0-9a-f]{32}")
NO_SESSION = "none"


async def prepare(call: Call[bodies.Prepare]) -> Answer:
    """Open a session. It shares nothing and starts no model."""
    session_id = read_model.session_id(call.person.user, call.body.request_id)
    # Only a dashboard can count the user's records, which a broker must know of before it stores much more for them.
    call.app.meter.look_at(call.person.user)
    return await _send(call, c.Prepare(call.person, session_id, call.body))


async def read(call: Call[None]) -> Answer:
    """Read a session."""
    return await _answer_with(call, await _view(call))


async def read_form(call: Call[None]) -> FormView | Refusal:
    """Read the definition that is in force in a session."""
    form = await call.app.log.form_of(call.person, session_id_of(call))
    return form if isinstance(form, Refusal) else FormView(manifest=form.manifest, schema=form.schema)


async def change_definition(call: Call[bodies.ChangeDefinition]) -> Answer:
    """Give a form that came from the page its next definition. A running Launch goes on, without the new fields."""
    return await _send(call, c.ChangeDefinition(call.person, session_id_of(call), call.body))


async def read_execution(call: Call[None]) -> ExecutionView | Refusal:
    """Read a session's model, and those that it could change to."""
    session = await _view(call)
    if isinstance(session, Refusal):
        return session
    offered: ModelOptions | Refusal = ModelOptions(options=[])
    if session.phase in ("prepared", "active", "stopped"):
        offered = await call.app.bus.send(c.ListModels(call.person), ModelOptions)
    if isinstance(offered, Refusal):
        return offered
    provider, model, revision = session.execution.provider, session.execution.model, session.control_revision
    return ExecutionView(provider=provider, model=model, control_revision=revision, options=offered.options)


async def select_execution(call: Call[bodies.SelectExecution]) -> Answer:
    """Change the model. The new one gets nothing until a Launch."""
    return await _send(call, c.SelectExecution(call.person, session_id_of(call), call.body))


async def start(call: Call[bodies.Start]) -> Answer:
    """Launch: consent to share these fields with this model."""
    from_tab = hdrs.ORIGIN in call.request.headers
    body = _without_unknown_locale(call.body) if from_tab else call.body
    answer = await _start_in_a_free_place(call, c.Start(call.person, session_id_of(call), body, from_tab))
    # A sign-out stops the Launches that it finds, and this one may have been stored only since.
    if signed_out := await call.app.guards.check_not_ended(call.credential):
        if not isinstance(answer, Refusal) or answer.code == "unavailable":
            await call.app.bus.send(c.StopSignedOut(session_id_of(call), body.expected_control_revision + 1), bool)
        return signed_out
    if from_tab and not isinstance(answer, Refusal):
        call.app.presence.seen(answer.session_id)
    return await _answer_with(call, answer)


async def stage_snapshot(call: Call[bodies.StageSnapshot]) -> Answer:
    """Stage the snapshot for a message that is about to be sent."""
    return await _send(call, c.StageSnapshot(call.person, session_id_of(call), call.body))


async def send_message(call: Call[bodies.SendMessage]) -> Answer:
    """Send a message, or answer a question."""
    return await _send(call, c.SendMessage(call.person, session_id_of(call), call.body))


async def record_receipt(call: Call[bodies.RecordReceipt]) -> Answer:
    """Record what the page did with a patch."""
    return await _send(call, c.RecordReceipt(call.person, session_id_of(call), call.body))


async def answer_lookup(call: Call[bodies.AnswerLookup]) -> Answer:
    """Answer an agent's search of the site's own data."""
    return await _send(call, c.AnswerLookup(call.person, session_id_of(call), call.body))


async def stop(call: Call[bodies.Stop]) -> Answer:
    """Stop the agent, and cancel a Launch that is still on its way."""
    return await _send(call, c.Stop(call.person, session_id_of(call), call.body))


async def end(call: Call[bodies.End]) -> Answer:
    """End the session for good."""
    return await _send(call, c.End(call.person, session_id_of(call), call.body))


async def _start_in_a_free_place(call: Call[B], command: c.Start) -> SessionView | Accepted | Refusal:
    if not call.app.config.unattended_seconds:
        return await _carry_out(call, command)
    return await start_making_room(call.app.bus, call.app.presence, lambda: _carry_out(call, command))


def _without_unknown_locale(body: bodies.Start) -> bodies.Start:
    """A script can mend its time zone or locale. A person cannot mend what their browser reports, and may Launch."""
    if isinstance(locales.time_zone(body.time_zone), Refusal):
        body = replace(body, time_zone=None)
    if isinstance(locales.locale(body.locale), Refusal):
        body = replace(body, locale=None)
    return body


def session_id_of(call: Call[B]) -> str:
    """What could not be a session's id must not reach a subject, so it becomes one that no session has."""
    given = call.request.match_info["id"]
    return given if _SESSION_ID.fullmatch(given) else NO_SESSION


async def _view(call: Call[B]) -> SessionView | Refusal:
    return await call.app.log.session(call.person, session_id_of(call))


async def _send(call: Call[B], command: c.SessionCommand) -> Answer:
    return await _answer_with(call, await _carry_out(call, command))


async def _carry_out(call: Call[B], command: c.SessionCommand) -> SessionView | Accepted | Refusal:
    accepted = await call.app.bus.send(command, Accepted)
    if isinstance(accepted, Refusal) or "return=minimal" in call.request.headers.get("Prefer", ""):
        return accepted
    return await call.app.log.session_at(accepted.session_id, accepted.version)


async def _answer_with(call: Call[B], view: SessionView | Accepted | Refusal) -> Answer:
    """A large session is written a piece at a time."""
    if not isinstance(view, SessionView) or not await call.app.log.is_large(view.session_id):
        return view
    user, long_answers = call.person.user, call.app.long_answers
    lists = {"messages": runs_of(view.messages), "patches": runs_of(view.patches)}
    async with long_answers.turn(user):
        return Streamed(
            await long_answers.write(call.request, user, replace(view, messages=[], patches=[]), lists), None
        )


ROUTES = [
    Route("POST", S, prepare, SessionView, bodies.Prepare),
    Route("GET", S + "/{id}", read, SessionView),
    Route("GET", S + "/{id}/form", read_form, FormView),
    Route("POST", S + "/{id}/definition", change_definition, SessionView, bodies.ChangeDefinition),
    Route("GET", S + "/{id}/execution", read_execution, ExecutionView),
    Route("PATCH", S + "/{id}/execution", select_execution, SessionView, bodies.SelectExecution),
    Route("POST", S + "/{id}/start", start, SessionView, bodies.Start),
    Route("POST", S + "/{id}/snapshots", stage_snapshot, SessionView, bodies.StageSnapshot),
    Route("POST", S + "/{id}/messages", send_message, SessionView, bodies.SendMessage),
    Route("POST", S + "/{id}/receipts", record_receipt, SessionView, bodies.RecordReceipt),
    Route("POST", S + "/{id}/lookups", answer_lookup, SessionView, bodies.AnswerLookup),
    Route("POST", S + "/{id}/stop", stop, SessionView, bodies.Stop, urgent=True),
    Route("POST", S + "/{id}/end", end, SessionView, bodies.End, urgent=True),
]
