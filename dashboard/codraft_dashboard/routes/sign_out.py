"""Signing out of one browser, and an operator's signing a user out everywhere."""

from aiohttp import web
from msgspec.structs import replace

from codraft_contracts import commands as c
from codraft_contracts.bodies import RevokeSignIns
from codraft_contracts.refusals import OPERATORS_ONLY, Refusal
from codraft_contracts.users import site_named
from codraft_contracts.views import SignedOutView, SignInWays
from codraft_dashboard.api import Call, Route, Streamed, respond
from codraft_dashboard.dashboard import DASHBOARD
from codraft_dashboard.sign_in import cookies
from codraft_dashboard.sign_in.pages import OIDC_START

NO_COOKIE = Refusal(
    "invalid_request", "This ends a browser's cookie. To end tokens, an operator runs `codraft sign-out --user NAME`."
)


async def ways(request: web.Request) -> web.Response:
    """For the page that a browser sees while it is signed out, so it needs no sign-in."""
    config = request.app[DASHBOARD].config
    return respond(SignInWays(oidc_url=config.url + OIDC_START if config.oidc else None))


async def sign_out(call: Call[None]) -> Streamed | Refusal:
    """End the cookie that signs this request in, and stop its user's live Launches."""
    if not call.credential.is_cookie:
        return NO_COOKIE
    outcome = await call.app.bus.send(c.SignOut(call.person, call.credential.signed), SignedOutView)
    if isinstance(outcome, Refusal):
        return outcome
    response = respond(outcome)
    cookies.sign_out(call.request, response)
    return Streamed(response, outcome)


async def revoke(call: Call[RevokeSignIns]) -> SignedOutView | Refusal:
    """End all of one user's cookies, links and tokens, and stop their live Launches. Operators only."""
    if not call.person.operator:
        return OPERATORS_ONLY
    sites, body = call.app.config.sites, replace(call.body, site=site_named(call.body.site))
    if body.site not in sites:
        return Refusal("not_found", "There is no site of that name.", suggestions=list(sites.names))
    return await call.app.bus.send(c.RevokeSignIns(call.person, body), SignedOutView)


ROUTES = [
    Route("POST", "/api/sign-out", sign_out, SignedOutView, urgent=True),
    Route("POST", "/api/users/sign-out", revoke, SignedOutView, RevokeSignIns, urgent=True),
]
