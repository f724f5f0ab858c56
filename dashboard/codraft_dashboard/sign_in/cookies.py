"""The cookie that signs a browser in, and the one which notes that it was signed out on purpose."""

from datetime import UTC, datetime

from aiohttp import hdrs, web

from codraft_broker.read_model import BrokenLog
from codraft_contracts import limits
from codraft_contracts.connection import Outage
from codraft_contracts.sign_ins import SECOND, microseconds_now
from codraft_contracts.values import Person
from codraft_dashboard.config import DashboardConfig
from codraft_dashboard.dashboard import DASHBOARD
from codraft_dashboard.sign_in import pages, way_back
from codraft_dashboard.tokens import Credential, Vouched

NOT_NOW = "You cannot be signed in just now"
NO_STORE = "Codraft cannot reach its store, so it cannot tell whether you have been signed out. Try again in a moment."


async def sign_in(
    request: web.Request, person: Person, path: str, *, link_signed: int | None = None, vouched: Vouched | None = None
) -> web.Response:
    """Sends the browser to `path` with a new cookie, or else says why not."""
    app = request.app[DASHBOARD]
    # The cookie is dated before the read. So a revocation that the read misses ends the cookie too.
    signed = microseconds_now()
    try:
        ended = await app.log.sign_ins.at_head(person.user)
    except (Outage, BrokenLog) as error:
        cause = error.refusal.error if isinstance(error, BrokenLog) else NO_STORE
        return await pages.not_signed_in(request, NOT_NOW, cause, status=503, path=path)
    if link_signed is not None and ended.revokes(link_signed):
        cause = f"An operator has signed you out since it was made. {way_back.for_link(person)}"
        return await pages.not_signed_in(request, pages.STALE_LINK, cause, status=401)
    if ended.revokes(signed):
        cause = "An operator is signing you out at this very moment. Try again."
        return await pages.not_signed_in(request, NOT_NOW, cause, status=409, path=path)
    if ended.ends_cookie(signed):
        until = datetime.fromtimestamp(ended.cookies_before // SECOND + 60, UTC)
        cause = f"You have signed out over {limits.SIGN_OUTS_REMEMBERED} times in an hour. Try at {until:%H:%M} UTC."
        return await pages.not_signed_in(request, NOT_NOW, cause, status=429, path=path)

    # A link is followed on the host that it names, and a provider sends the browser to the public one.
    base = app.config.url if vouched else app.config.prefix
    response = web.Response(status=303, headers={hdrs.LOCATION: base + path})
    seconds = limits.OIDC_COOKIE_SECONDS if vouched else limits.COOKIE_SECONDS
    cookie = app.config.tokens.sign_cookie(person, signed, seconds, vouched)
    put(app.config, response, app.guards.cookie_name, cookie, seconds)
    if _signed_out_name(request) in request.cookies:
        remove(app.config, response, _signed_out_name(request))
    return response


def sign_out(request: web.Request, response: web.StreamResponse) -> None:
    app = request.app[DASHBOARD]
    remove(app.config, response, app.guards.cookie_name)
    if app.config.oidc:
        put(app.config, response, _signed_out_name(request), "1", limits.COOKIE_SECONDS)


async def was_signed_out(request: web.Request) -> bool:
    """Whether this browser's last sign-in was ended by its user or by an operator, and did not merely expire."""
    app = request.app[DASHBOARD]
    if _signed_out_name(request) in request.cookies:
        return True
    credential = app.config.tokens.read_own(request.cookies.get(app.guards.cookie_name, ""), "cookie")
    try:
        return isinstance(credential, Credential) and await app.guards.check_not_ended(credential) is not None
    except (Outage, BrokenLog):
        return True


def put(
    config: DashboardConfig, response: web.StreamResponse, name: str, value: str, age: int, under: str = ""
) -> None:
    path, secure = (config.prefix + under) or "/", config.url.startswith("https:")
    response.set_cookie(name, value, max_age=age, path=path, httponly=True, samesite="Lax", secure=secure)


def remove(config: DashboardConfig, response: web.StreamResponse, name: str, under: str = "") -> None:
    put(config, response, name, "", 0, under)


def _signed_out_name(request: web.Request) -> str:
    return f"{request.app[DASHBOARD].guards.cookie_name}-signed-out"
