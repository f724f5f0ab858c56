"""The Form Bridge over HTTP. Only the call itself takes a bridge key: a page's answers are its signed-in user's."""

import time

from aiohttp import web

from codraft_broker.read_model import is_agent_key
from codraft_contracts import bodies, wire
from codraft_contracts import commands as c
from codraft_contracts.bridge import Done, InteractBody, Interacted, Postback, SetConnection
from codraft_contracts.refusals import NO_SUCH_ATTACHMENT, NOT_AWAITED, Refusal
from codraft_contracts.values import Id
from codraft_dashboard.api import Call, Route
from codraft_dashboard.dashboard import DASHBOARD
from codraft_dashboard.guards import bearer

B = "/api/dashboard/interact"


class KeyedRoute(Route):
    async def _answer(self, request: web.Request) -> object:
        key = bearer(request) or ""
        if not is_agent_key(key):
            return await super()._answer(request)
        app = request.app[DASHBOARD]
        if refusal := app.rate.take(key, time.monotonic()):
            return refusal
        call = wire.decode(await request.read(), InteractBody)
        return call if isinstance(call, Refusal) else await app.bridge.interact(key, call)


async def interact(call: Call[InteractBody]) -> object:
    """Open, set, read, submit or cancel a form in your most recently focused tab. It also takes a bridge key."""
    return await call.app.bridge.interact(call.person, call.body)


async def post_back(call: Call[Postback]) -> Done | Refusal:
    """A page's answer to a submit or a read. One that nothing waits for is 404."""
    request_id = _id(call.request, "request_id")
    if isinstance(request_id, Refusal):
        return NOT_AWAITED
    return _done(await call.app.bridge.post_back(call.person, request_id, call.body))


async def record_receipt(call: Call[bodies.RecordReceipt]) -> Done | Refusal:
    """Say what became of a set. `patchId` is its request id."""
    name = _id(call.request, "id")
    if isinstance(name, Refusal):
        return NO_SUCH_ATTACHMENT
    return _done(await call.app.bus.send(c.RecordSetReceipt(call.person, name, call.body), bool))


async def set_connection(call: Call[SetConnection]) -> Done | Refusal:
    """Disconnect an agent from a form, in every tab, or allow it again."""
    name = _id(call.request, "id")
    if isinstance(name, Refusal):
        return NO_SUCH_ATTACHMENT
    placed = await call.app.bus.send(c.ConnectAgent(call.person, name, call.body.connected), c.Placed)
    if not isinstance(placed, Refusal):
        news = await call.app.log.bridge_news(call.person, name, stored=placed.version)
        if news and news.attachment:
            await call.app.bridge.announce(call.person.user, news.attachment.form_id, placed)
    return _done(placed)


def _id(request: web.Request, name: str) -> str | Refusal:
    return wire.convert(request.match_info[name], Id)


def _done(outcome: object) -> Done | Refusal:
    return outcome if isinstance(outcome, Refusal) else Done()


ROUTES = [
    KeyedRoute("POST", B, interact, Interacted, InteractBody),
    # A page's answers are bounded by the agent's calls, which were counted.
    Route("POST", B + "/result/{request_id}", post_back, Done, Postback, urgent=True),
    Route("POST", B + "/attachments/{id}/receipts", record_receipt, Done, bodies.RecordReceipt, urgent=True),
    Route("PATCH", B + "/attachments/{id}", set_connection, Done, SetConnection, urgent=True),
]
