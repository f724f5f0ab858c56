"""Puts the routes together. Whatever goes wrong in one, the caller gets a refusal in the one shape."""

from functools import cache

import structlog
from aiohttp import hdrs, web
from aiohttp.typedefs import Handler

from codraft_broker.read_model import BrokenLog
from codraft_contracts import limits, probes
from codraft_contracts.connection import Outage
from codraft_contracts.refusals import Refusal
from codraft_dashboard import openapi, static_pages
from codraft_dashboard.api import refusal_for, respond
from codraft_dashboard.dashboard import DASHBOARD, Dashboard
from codraft_dashboard.dropped_upgrades import UPGRADE_DROPPED
from codraft_dashboard.guards import PREFLIGHT_HEADERS
from codraft_dashboard.routes import (
    audit,
    bridge,
    erasing,
    files,
    forms,
    records,
    sessions,
    settings,
    sign_out,
    sockets,
)
from codraft_dashboard.sign_in import links, oidc_routes
from codraft_dashboard.sign_in.pages import OIDC_CALLBACK, OIDC_START

ROUTES = [
    *settings.ROUTES,
    *sign_out.ROUTES,
    *sessions.ROUTES,
    *files.ROUTES,
    *forms.ROUTES,
    *records.ROUTES,
    *bridge.ROUTES,
    *audit.ROUTES,
    *erasing.ROUTES,
    *sockets.ROUTES,
]
# The paths that are not rows of `ROUTES`.
OTHER_PATHS = ("/api/events", "/api/openapi.json", "/api/sign-in", "/assets", OIDC_CALLBACK, *probes.PATHS)

log = structlog.get_logger()


def make_app(dashboard: Dashboard) -> web.Application:
    app = web.Application(middlewares=[guarded], client_max_size=limits.BODY_BYTES + 1)
    app[DASHBOARD] = dashboard
    app.on_response_prepare.append(dashboard.guards.add_headers)
    app.on_shutdown.append(dashboard.tabs.close_all)
    for route in ROUTES:
        app.router.add_route(route.method, route.path, route.serve)
    app.router.add_get("/api/events", events)
    app.router.add_get("/api/openapi.json", describe)
    app.add_routes(web.get(path, probe) for path in probes.PATHS)
    app.router.add_get("/api/sign-in", sign_out.ways)
    app.router.add_get("/login", links.login)
    app.router.add_get(OIDC_START, oidc_routes.start)
    app.router.add_get(OIDC_CALLBACK, oidc_routes.callback)
    app.router.add_get("/{path:.*}", static_pages.page)
    return app


def hides_a_route(prefix: str) -> bool:
    """Behind a proxy that has stripped such a prefix, a route's own path would lose its beginning too."""
    beginnings = [*(route.path.partition("/{")[0] for route in ROUTES), *OTHER_PATHS]
    return bool(prefix) and any(f"{beginning}/".startswith(f"{prefix}/") for beginning in beginnings)


@web.middleware
async def guarded(request: web.Request, handler: Handler) -> web.StreamResponse:
    if request.path not in probes.PATHS and (refusal := request.app[DASHBOARD].guards.check_source(request)):
        return respond(refusal)
    if request.method == hdrs.METH_OPTIONS:
        return web.Response(status=204, headers=PREFLIGHT_HEADERS)
    try:
        return await handler(request)
    except Exception as error:
        if isinstance(error, Outage):
            log.warning("outage", error=str(error))
        elif isinstance(error, BrokenLog):
            log.error("log_broken", error=str(error))
        if refusal := refusal_for(error):
            return respond(refusal)
        raise


async def events(request: web.Request) -> web.StreamResponse:
    dashboard = request.app[DASHBOARD]
    if dashboard.dropped_upgrades.note(request):
        return respond(UPGRADE_DROPPED)
    credential = await dashboard.guards.sign_in(request)
    return respond(credential) if isinstance(credential, Refusal) else await dashboard.tabs.serve(request, credential)


async def describe(request: web.Request) -> web.Response:
    return respond(_openapi_document(request.app[DASHBOARD].config.prefix))


@cache
def _openapi_document(prefix: str) -> object:
    return openapi.document(ROUTES, prefix)


async def probe(request: web.Request) -> web.Response:
    app, host = request.app[DASHBOARD], request.headers.get(hdrs.HOST, "")
    page = await probes.answer(request.path, host, app.config.allowed_hosts, app.log.last_sequence, app.bus.ping)
    return web.Response(body=page.body, status=page.status, headers={hdrs.CONTENT_TYPE: page.content_type})
