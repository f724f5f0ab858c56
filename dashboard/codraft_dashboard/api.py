"""A route is a row: method, path, body, result. Sign-in, the rate limit, decoding and refusals are done here, once."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import msgspec
from aiohttp import hdrs, web

from codraft_contracts import wire
from codraft_contracts.refusals import Refusal, http_status
from codraft_contracts.values import Person
from codraft_dashboard.dashboard import DASHBOARD, Dashboard

B = TypeVar("B")


@dataclass(frozen=True, slots=True)
class Call(Generic[B]):
    app: Dashboard
    request: web.Request
    person: Person
    body: B


Handler = Callable[[Call[Any]], Awaitable[object]]


@dataclass(frozen=True)
class Route:
    """The handler's docstring is the route's summary. An `urgent` command is never held back by the rate limit."""

    method: str
    path: str
    handler: Handler
    result: type
    body: type | None = None
    urgent: bool = False

    async def serve(self, request: web.Request) -> web.Response:
        return respond(await self._answer(request))

    async def _answer(self, request: web.Request) -> object:
        app = request.app[DASHBOARD]
        if isinstance(credential := app.guards.sign_in(request), Refusal):
            return credential
        counts = self.method != hdrs.METH_GET and not self.urgent
        if counts and (refusal := app.rate.take(credential.person.name, time.monotonic())):
            return refusal
        body: object = wire.decode(await request.read(), self.body) if self.body else None
        return body if isinstance(body, Refusal) else await self.handler(Call(app, request, credential.person, body))


def respond(outcome: object) -> web.Response:
    status = http_status(outcome) if isinstance(outcome, Refusal) else 200
    return web.Response(body=msgspec.json.encode(outcome), status=status, content_type="application/json")
