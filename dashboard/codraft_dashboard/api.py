"""A route is a row: method, path, body, result. Sign-in, the rate limit, decoding and refusals are done here, once."""

import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec
from aiohttp import hdrs, web

from codraft_broker.read_model import BrokenLog, StoreFull
from codraft_contracts import limits, metrics, wire
from codraft_contracts.connection import Outage
from codraft_contracts.forms.catalog import Catalog
from codraft_contracts.refusals import UNAVAILABLE, Refusal, http_status, too_large
from codraft_contracts.values import Person
from codraft_dashboard.dashboard import DASHBOARD, Dashboard
from codraft_dashboard.request_pace import URGENT_BODY_BYTES, wait_for_turn
from codraft_dashboard.tokens import Credential

B = TypeVar("B")

NO_SUCH_ROUTE = Refusal("not_found", "There is no such route.")
UNREADABLE = Refusal("invalid_request", "The request could not be read.")


@dataclass(frozen=True, slots=True)
class Call(Generic[B]):
    app: Dashboard
    request: web.Request
    person: Person
    body: B
    credential: Credential

    @property
    def catalog(self) -> Catalog:
        """The forms and reference sources of the caller's own site."""
        return self.app.config.sites.of(self.person.site).catalog


class Streamed(NamedTuple):
    """An answer that a handler has written itself. `outcome` is what it came to."""

    response: web.StreamResponse
    outcome: object


Handler = Callable[[Call[Any]], Awaitable[object]]


@dataclass(frozen=True)
class Route:
    """The handler's docstring is the route's summary. An `urgent` command does not count against the rate limit, and
    waits only behind its user's other urgent ones.

    A handler that `takes_a_file` reads the request's bytes itself.
    """

    method: str
    path: str
    handler: Handler
    result: type
    body: type | None = None
    urgent: bool = False
    query: tuple[str, ...] = ()
    takes_a_file: bool = False

    async def serve(self, request: web.Request) -> web.StreamResponse:
        began, outcome = time.perf_counter(), object()
        try:
            outcome = await self._answer(request)
            if isinstance(outcome, Streamed):
                response, outcome = outcome
                return response
            return respond(outcome)
        except Exception as error:
            outcome = refusal_for(error) or UNAVAILABLE
            raise
        finally:
            metrics.REQUESTS.record(f"{self.method} {self.path}", outcome, time.perf_counter() - began)

    async def _answer(self, request: web.Request) -> object:
        app = request.app[DASHBOARD]
        credential = await app.guards.sign_in(request)
        if isinstance(credential, Refusal):
            return credential
        counts = self.method != hdrs.METH_GET and not self.urgent
        if counts and (refusal := app.rate.take(credential.person.user.key, time.monotonic())):
            return refusal
        if not app.config.rate_limit:
            return await self._handle(app, request, credential)
        user = credential.person.user
        if await self._is_small_and_urgent(request):
            pacer, body_bytes = app.urgent_pacer, 0
        else:
            pacer, body_bytes = app.log.pacer, self._body_bytes(request)
        if refusal := await wait_for_turn(pacer, user, body_bytes):
            return refusal
        return await pacer.timed(user, self._handle(app, request, credential))

    async def _is_small_and_urgent(self, request: web.Request) -> bool:
        """No rate limits an urgent route, so a large body on one must wait its turn like any other."""
        return self.urgent and (not self.body or len(await request.read()) <= URGENT_BODY_BYTES)

    def _body_bytes(self, request: web.Request) -> int:
        """A body that does not say how large it is counts as the largest. A file has shares of its own."""
        if not self.body:
            return 0
        is_known = request.content_length is not None and hdrs.CONTENT_ENCODING not in request.headers
        return min(request.content_length or 0, limits.BODY_BYTES) if is_known else limits.BODY_BYTES

    async def _handle(self, app: Dashboard, request: web.Request, credential: Credential) -> object:
        body: object = wire.decode(await request.read(), self.body) if self.body else None
        if isinstance(body, Refusal):
            return body
        # A caller can hold its body back until after it has been signed out.
        if self.body and (refusal := await app.guards.check_not_ended(credential)):
            return refusal
        return await self.handler(Call(app, request, credential.person, body, credential))


def page_limit(given: str, most: int) -> int | Refusal:
    """Reads a list's `limit`."""
    if re.fullmatch("[0-9]{1,18}", given) and 1 <= int(given) <= most:
        return int(given)
    return Refusal("invalid_request", f"`limit` is a whole number from 1 to {most}.")


def refusal_for(error: Exception) -> Refusal | None:
    """None for a bug."""
    match error:
        case web.HTTPRequestEntityTooLarge():
            return too_large("The request", limits.BODY_BYTES)
        case web.HTTPNotFound() | web.HTTPMethodNotAllowed():
            return NO_SUCH_ROUTE
        case web.HTTPBadRequest() | web.RequestPayloadError() | ConnectionError():
            return UNREADABLE
        case StoreFull():
            return error.refusal
        case Outage():
            return UNAVAILABLE
    return error.refusal if isinstance(error, BrokenLog) else None


def respond(outcome: object) -> web.Response:
    status = http_status(outcome) if isinstance(outcome, Refusal) else 200
    return web.Response(body=msgspec.json.encode(outcome), status=status, content_type="application/json")
