"""What every request passes: the Host and Origin checks, and sign-in with CSRF. And what every answer carries."""

import hmac
from dataclasses import replace
from urllib.parse import unquote

import msgspec
from aiohttp import hdrs, web

from codraft_broker.read_model import ReadModel
from codraft_contracts import hosts
from codraft_contracts.refusals import Refusal
from codraft_contracts.users import DEFAULT_SITE
from codraft_dashboard.config import DashboardConfig
from codraft_dashboard.site_tokens import SiteTokens
from codraft_dashboard.tokens import SIGN_IN, Credential

WRONG_CSRF_TOKEN = Refusal("forbidden", "A request that a cookie signs in needs X-CSRF-Token, from GET /api/me.")
USER_CHANGED = Refusal("user_changed", "Somebody else has signed in. Reload the page.")
NO_SUCH_SITE = Refusal("unauthorized", "The token is for a site that this server does not have.")
OTHER_SITES_ORIGIN = Refusal("forbidden", "This page's origin is not one of those of the site that its token names.")
NEEDS_IAT = (
    "An operator has signed this user out, and without `iat` (the time of signing, in seconds) "
    "a token cannot be told from an earlier one for up to an hour."
)

# A browser's tabs share one cookie, which any of them can replace. So a tab names, percent-encoded, whom it shows.
EXPECTED_USER = "X-Codraft-User"

# A browser cannot put a header on a socket, and a URL would be logged, so there the token rides as a subprotocol.
SOCKET_TOKEN_PREFIX = "bearer."
SOCKET_USER_PREFIX = "user."
SOCKET_PROTOCOL = "codraft"

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}
PREFLIGHT_HEADERS = {
    "Access-Control-Allow-Methods": "GET, POST, PUT, PATCH, DELETE",
    "Access-Control-Allow-Headers": "Authorization, Content-Type, Prefer",
    "Access-Control-Max-Age": "600",
}


class Guards:
    def __init__(self, config: DashboardConfig, log: ReadModel) -> None:
        self._log = log
        self._config = config
        self._tokens = config.tokens
        self._site_tokens = SiteTokens(config.sites)
        # After a move to another prefix a browser still sends the old cookie, which must not hide the new one.
        self.cookie_name = f"codraft-{config.tokens.install_id()}{config.prefix.replace('/', '.')}"

    def check_source(self, request: web.Request) -> Refusal | None:
        if not hosts.is_allowed(request.headers.get(hdrs.HOST, ""), self._config.allowed_hosts):
            return hosts.WRONG_HOST
        return None if self._is_own_page(request) or self._is_host_page(request) else hosts.WRONG_ORIGIN

    async def sign_in(self, request: web.Request) -> Credential | Refusal:
        if (token := bearer(request)) is not None:
            signed = await self._read_bearer(token)
            if isinstance(signed, Refusal):
                return signed
            return self._check_site(request, signed.person.site) or await self.check_not_ended(signed) or signed
        cookie = request.cookies.get(self.cookie_name, "") if self._is_own_page(request) else ""
        credential = self._read_cookie(cookie)
        if isinstance(credential, Refusal):
            return credential
        if refusal := await self.check_not_ended(credential):
            return refusal
        if _expected_user(request) not in (None, credential.person.name):
            return USER_CHANGED
        if request.method in (hdrs.METH_GET, hdrs.METH_HEAD):
            return credential
        return credential if same(request.headers.get("X-CSRF-Token", ""), self.csrf(request)) else WRONG_CSRF_TOKEN

    async def check_not_ended(self, credential: Credential) -> Refusal | None:
        for user in credential.revocable_as:
            ended = await self._log.sign_ins.of(user)
            if ended.revokes(credential.signed):
                return credential.refused(NEEDS_IAT if credential.lacks_iat else "An operator has signed you out.")
            if credential.is_among(ended):
                return credential.refused("You have signed out.")
        return None

    def csrf(self, request: web.Request) -> str:
        return self._tokens.csrf(request.cookies[self.cookie_name]) if bearer(request) is None else ""

    async def add_headers(self, request: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(HEADERS)
        response.headers.setdefault(hdrs.CACHE_CONTROL, "no-store")
        if self._config.sites.origins:
            response.headers.add(hdrs.VARY, "Origin")
        if self._is_host_page(request):
            response.headers[hdrs.ACCESS_CONTROL_ALLOW_ORIGIN] = request.headers[hdrs.ORIGIN]

    def _read_cookie(self, cookie: str) -> Credential | Refusal:
        """A provider's word counts only while it is the provider, and makes an operator only by a rule that stands."""
        credential, oidc = self._tokens.read(cookie, "cookie"), self._config.oidc
        if isinstance(credential, Refusal) or credential.vouched is None:
            return credential
        if oidc is None or not credential.person.name.startswith(oidc.name_prefix):
            return SIGN_IN
        if credential.person.operator and oidc.operators.isdisjoint(credential.vouched.operator_rules):
            return replace(credential, person=msgspec.structs.replace(credential.person, operator=False))
        return credential

    async def _read_bearer(self, token: str) -> Credential | Refusal:
        own = SIGN_IN if self._site_tokens.has_seen(token) else self._tokens.read(token, "api")
        return await self._site_tokens.read(token) if own is SIGN_IN else own

    def _check_site(self, request: web.Request, site: str) -> Refusal | None:
        """A page may call only as a user of a site that lists its origin. A script sends no origin."""
        sites, origin = self._config.sites, request.headers.get(hdrs.ORIGIN)
        if site not in sites:
            return NO_SUCH_SITE
        if origin is None or origin in sites.of(site).origins:
            return None
        return None if site == DEFAULT_SITE and self._is_own_page(request) else OTHER_SITES_ORIGIN

    def _is_own_page(self, request: web.Request) -> bool:
        origin, host = request.headers.get(hdrs.ORIGIN), request.headers.get(hdrs.HOST)
        return origin is None or origin == self._config.origin or origin.partition("://")[2] == host

    def _is_host_page(self, request: web.Request) -> bool:
        return request.headers.get(hdrs.ORIGIN) in self._config.sites.origins


def bearer(request: web.Request) -> str | None:
    scheme, _, token = request.headers.get(hdrs.AUTHORIZATION, "").strip().partition(" ")
    if scheme.lower() == "bearer":
        return token.strip()
    return _in_subprotocol(request, SOCKET_TOKEN_PREFIX)


def _expected_user(request: web.Request) -> str | None:
    encoded = request.headers.get(EXPECTED_USER) or _in_subprotocol(request, SOCKET_USER_PREFIX)
    return None if encoded is None else unquote(encoded)


def _in_subprotocol(request: web.Request, prefix: str) -> str | None:
    offered = [protocol.strip() for protocol in request.headers.get(hdrs.SEC_WEBSOCKET_PROTOCOL, "").split(",")]
    if SOCKET_PROTOCOL not in offered:
        # aiohttp would log an offer that it cannot agree to, token and all.
        return None
    return next((p.removeprefix(prefix) for p in offered if p.startswith(prefix)), None)


def same(given: str, secret: str) -> bool:
    return given.isascii() and hmac.compare_digest(given, secret)
