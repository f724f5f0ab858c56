"""A session's files. Reading one may take a minute, so the answer can show progress, and hanging up cancels it."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from functools import partial
from typing import Any

import msgspec
from aiohttp import hdrs, web

from codraft_contracts.refusals import Refusal
from codraft_contracts.views import FileProgress, FileView
from codraft_dashboard import uploads
from codraft_dashboard.api import Call, Route, Streamed, refusal_for
from codraft_dashboard.routes.sessions import S, session_id_of

JSON_LINES = "application/x-ndjson"
# aiohttp does not tell a handler that its client has gone, so the handler looks.
LOOK_SECONDS = 0.1

Report = Callable[[FileProgress], None]
Work = Callable[[Report], Coroutine[Any, Any, FileView | Refusal]]


async def attach(call: Call[None]) -> FileView | Refusal | Streamed:
    """Attach the file that is the request's body, and get its text. It needs a live Launch, and releases nothing.

    Only its name, size, hash and text are kept. With `Accept: application/x-ndjson`, the answer is lines of progress,
    and the last has `file` or `refusal`. Closing the connection cancels the reading.
    """
    app, request, person, session_id = call.app, call.request, call.person, session_id_of(call)
    if refusal := await app.log.check_may_attach(person, session_id, is_new=False) or uploads.check_headers(request):
        return refusal
    name = uploads.name_of(request)
    if isinstance(name, Refusal):
        return name
    async with app.uploads.places.body(person.user, request.content) as data:
        if isinstance(data, Refusal):
            return data
        # A caller can hold the end of its file back until after it has been signed out.
        if refusal := await app.guards.check_not_ended(call.credential):
            return refusal
        work = partial(app.uploads.attach, person, session_id, name, data)
        if JSON_LINES in request.headers.get(hdrs.ACCEPT, ""):
            return await _with_progress(request, work)
        return await _while_connected(request, work, show=None)


async def read(call: Call[None]) -> FileView | Refusal:
    """Read the text of a file that was attached to a session."""
    return await call.app.log.file(call.person, session_id_of(call), call.request.match_info["fileId"])


async def _with_progress(request: web.Request, work: Work) -> Streamed:
    # nginx would otherwise hold the lines back until the last.
    response = web.StreamResponse(headers={hdrs.CONTENT_TYPE: JSON_LINES, "X-Accel-Buffering": "no"})
    await response.prepare(request)

    async def show(progress: FileProgress) -> None:
        await response.write(msgspec.json.encode(progress) + b"\n")

    try:
        outcome = await _while_connected(request, work, show)
    except Exception as error:
        # The status has been sent, so the refusal goes in the last line.
        if (refusal := refusal_for(error)) is None:
            raise
        outcome = refusal
    with suppress(ConnectionError):
        await show(FileProgress(refusal=outcome) if isinstance(outcome, Refusal) else FileProgress(file=outcome))
    return Streamed(response, outcome)


async def _while_connected(
    request: web.Request, work: Work, show: Callable[[FileProgress], Awaitable[None]] | None
) -> FileView | Refusal:
    """Shows the latest progress now and then. If the client hangs up, it ends the work and raises `ConnectionError`."""
    unshown: list[FileProgress] = []
    task = asyncio.create_task(work(unshown.append))
    try:
        while not task.done():
            await asyncio.wait([task], timeout=LOOK_SECONDS)
            if request.transport is None or request.transport.is_closing():
                raise ConnectionResetError
            if show and unshown:
                latest = unshown[-1]
                unshown.clear()
                await show(latest)
        return task.result()
    finally:
        task.cancel()
        await asyncio.wait([task])


ROUTES = [
    Route("POST", S + "/{id}/files", attach, FileView, query=("name",), takes_a_file=True),
    Route("GET", S + "/{id}/files/{fileId}", read, FileView),
]
