"""The two pages of a sign-in by OpenID Connect: the one that leaves for the provider, and the one that it returns to.

An attempt's nonce and PKCE verifier are in a signed cookie that is named by its state. So the server keeps nothing,
any dashboard can finish it, each tab has its own, and only the browser that began it can finish it.
"""

import re
from collections.abc import Mapping
from secrets import token_hex, token_urlsafe
from typing import TYPE_CHECKING, Any, Final
from urllib.parse import unquote

import msgspec
import structlog
from aiohttp import hdrs, web

from codraft_contracts import limits
from codraft_contracts.values import Person
from codraft_dashboard.dashboard import DASHBOARD, Dashboard
from codraft_dashboard.sign_in import cookies, pages
from codraft_dashboard.sign_in.oidc_errors import SignInFailed, error_code
from codraft_dashboard.sign_in.oidc_settings import OidcSettings, address_in
from codraft_dashboard.sign_in.pages import OIDC_CALLBACK, OIDC_START
from codraft_dashboard.tokens import Vouched

if TYPE_CHECKING:
    from codraft_dashboard.sign_in.oidc_provider import OidcProvider

FAILED: Final = "The sign-in did not work"
NOT_SET_UP: Final = "This server has no single sign-on."
REFUSED: Final = "The sign-in was cancelled at the provider, or the provider does not let you use Codraft."
OVER: Final = (
    f"This sign-in has been used already, is over {limits.OIDC_ATTEMPT_SECONDS // 60} minutes old, or began in another "
    "browser. That happens after Back or a reload, and where cookies are blocked."
)
LABEL_CHARACTERS: Final = 120
# All attempts' cookies must fit in one header.
PATH_CHARACTERS: Final = 512
_STATE: Final = re.compile(r"[0-9a-f]{32}")
_PATH: Final = re.compile(r"/(?![/\\])[!-\[\]-~]*")

log = structlog.get_logger()


class Attempt(msgspec.Struct, frozen=True):
    """`path` is the page to come back to, under the dashboard's address."""

    state: str
    nonce: str
    verifier: str
    path: str


async def start(request: web.Request) -> web.Response:
    app, path = request.app[DASHBOARD], own_path(request.query.get("next", "/"))
    attempt = Attempt(token_hex(16), token_urlsafe(16), token_urlsafe(48), path)
    try:
        _, provider = _set_up(app)
        again = await cookies.was_signed_out(request)
        url = await provider.authorization_url(
            app.config.url + OIDC_CALLBACK, attempt.state, attempt.nonce, attempt.verifier, again=again
        )
    except SignInFailed as failure:
        return await _failed(request, failure, path)
    response = web.Response(status=303, headers={hdrs.LOCATION: url})
    # A browser sends the cookies of one path oldest first.
    earlier = [name for name in request.cookies if name.startswith(_cookie_name(app, ""))]
    for name in earlier[: -(limits.OIDC_ATTEMPTS - 1)]:
        cookies.remove(app.config, response, name, OIDC_START)
    sealed = app.config.tokens.seal(attempt, limits.OIDC_ATTEMPT_SECONDS)
    cookies.put(app.config, response, _cookie_name(app, attempt.state), sealed, limits.OIDC_ATTEMPT_SECONDS, OIDC_START)
    return response


async def callback(request: web.Request) -> web.Response:
    app, attempt = request.app[DASHBOARD], _attempt_of(request)
    try:
        response = await _finish(request, attempt)
    except SignInFailed as failure:
        response = await _failed(request, failure, attempt.path if attempt else "/")
    if attempt:
        cookies.remove(app.config, response, _cookie_name(app, attempt.state), OIDC_START)
    return response


def own_path(wanted: str) -> str:
    """`wanted`, if it is a page under the dashboard's address. A `..` could leave a path prefix for another program."""
    if len(wanted) > PATH_CHARACTERS or not _PATH.fullmatch(wanted):
        return "/"
    steps = re.split(r"[/\\]", unquote(re.split("[?#]", wanted)[0]))
    return "/" if ".." in steps or "." in steps or steps[1] in ("login", "api") else wanted


async def _finish(request: web.Request, attempt: Attempt | None) -> web.Response:
    app, query = request.app[DASHBOARD], request.query
    settings, provider = _set_up(app)
    if query.get("error") == "access_denied":
        raise SignInFailed(REFUSED, 403)
    if "error" in query:
        raise SignInFailed(f"The provider would not sign you in. Its error is `{error_code(query['error'])}`.")
    if attempt is None or not query.get("code"):
        raise SignInFailed(OVER, 400)
    if query.get("iss", settings.issuer).rstrip("/") != settings.issuer.rstrip("/"):
        raise SignInFailed("The answer is from another issuer than --oidc-issuer.", 400)
    claims = await provider.claims_for(query["code"], app.config.url + OIDC_CALLBACK, attempt.nonce, attempt.verifier)
    rules = settings.rules_met_by(claims)
    person = Person(name=settings.name_of(claims["sub"]), operator=bool(rules), address=address_in(claims))
    vouched = Vouched(label=_label(claims), operator_rules=rules[: limits.OIDC_RULES_KEPT])
    response = await cookies.sign_in(request, person, attempt.path, vouched=vouched)
    if response.status == web.HTTPSeeOther.status_code:
        address = str(person.address) if person.address else None
        log.info("signed_in", user=person.name, address=address, operator=person.operator)
    return response


def _set_up(app: Dashboard) -> "tuple[OidcSettings, OidcProvider]":
    if app.config.oidc is None or app.oidc is None:
        raise SignInFailed(NOT_SET_UP, 404)
    return app.config.oidc, app.oidc


def _attempt_of(request: web.Request) -> Attempt | None:
    app, state = request.app[DASHBOARD], request.query.get("state", "")
    if not _STATE.fullmatch(state):
        return None
    attempt = app.config.tokens.unseal(request.cookies.get(_cookie_name(app, state), ""), Attempt)
    return attempt if attempt and attempt.state == state else None


def _cookie_name(app: Dashboard, state: str) -> str:
    return f"{app.guards.cookie_name}-oidc-{state}"


def _label(claims: Mapping[str, Any]) -> str:
    """What the person's own pages call them. It is shown to nobody else, so it need not be verified."""
    texts = (_printable(claims.get(name)) for name in ("email", "preferred_username", "name", "sub"))
    return next(filter(None, texts), "")


def _printable(claim: object) -> str | None:
    return "".join(filter(str.isprintable, claim[:LABEL_CHARACTERS])) if isinstance(claim, str) else None


async def _failed(request: web.Request, failure: SignInFailed, path: str) -> web.Response:
    log.warning("sign_in_failed", cause=str(failure))
    return await pages.not_signed_in(request, FAILED, str(failure), status=failure.status, path=path)
