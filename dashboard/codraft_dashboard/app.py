"""Puts the routes together. Whatever goes wrong in one, the caller gets a refusal in the one shape."""

import structlog
from aiohttp import hdrs, web
from aiohttp.typedefs import Handler

from codraft_broker.log.chain import BrokenLog
from codraft_broker.log.journal import StoreFull
from codraft_contracts import limits
from codraft_contracts.connection import Outage
from codraft_contracts.refusals import LOG_BROKEN, STORE_FULL, UNAVAILABLE, Refusal, too_large
from codraft_dashboard import pages
from codraft_dashboard.api import respond
from codraft_dashboard.dashboard import DASHBOARD, Dashboard
from codraft_dashboard.guards import PREFLIGHT_HEADERS
from codraft_dashboard.routes import forms, sessions, settings

ROUTES = [*settings.ROUTES, *sessions.ROUTES, *forms.ROUTES]

NO_SUCH_ROUTE = Refusal("not_found", "There is no such route.")
UNREADABLE = Refusal("invalid_request", "The request could not be read.")

log = structlog.get_logger()


def make_app(dashboard: Dashboard) -> web.Application:
    app = web.Application(middlewares=[guarded], client_max_size=limits.BODY_BYTES + 1)
    app[DASHBOARD] = dashboard
    app.on_response_prepare.append(dashboard.guards.add_headers)
    app.on_shutdown.append(dashboard.tabs.close_all)
    for route in ROUTES:
        app.router.add_route(route.method, route.path, route.serve)
    app.router.add_get("/api/events", events)
    app.router.add_get("/healthz", healthz)
    app.router.add_get("/login", pages.login)
    app.router.add_get("/{path:.*}", pages.page)
    return app


@web.middleware
async def guarded(request: web.Request, handler: Handler) -> web.StreamResponse:
    if refusal := request.app[DASHBOARD].guards.check_source(request):
        return respond(refusal)
    if request.method == hdrs.METH_OPTIONS:
        return web.Response(status=204, headers=PREFLIGHT_HEADERS)
    try:
        return await handler(request)
    except web.HTTPRequestEntityTooLarge:
        return respond(too_large("The request", limits.BODY_BYTES))
    except (web.HTTPNotFound, web.HTTPMethodNotAllowed):
        return respond(NO_SUCH_ROUTE)
    except (web.HTTPBadRequest, web.RequestPayloadError, ConnectionError):
        return respond(UNREADABLE)
    except StoreFull:
        return respond(STORE_FULL)
    except Outage as error:
        log.warning("outage", error=str(error))
        return respond(UNAVAILABLE)
    except BrokenLog as error:
        log.error("log_broken", error=str(error))
        return respond(LOG_BROKEN)


async def events(request: web.Request) -> web.StreamResponse:
    dashboard = request.app[DASHBOARD]
    credential = dashboard.guards.sign_in(request)
    return respond(credential) if isinstance(credential, Refusal) else await dashboard.tabs.serve(request, credential)


async def healthz(_: web.Request) -> web.Response:
    return respond({"ok": True})
