"""A real OpenID Connect provider on loopback, oidc-provider-mock, and a browser that is only a jar of cookies."""

import base64
import hashlib
import logging
import threading
from contextlib import contextmanager
from urllib.parse import unquote_plus, urlencode, urljoin

import aiohttp
import flask
import oidc_provider_mock
import pytest
from werkzeug.serving import make_server
from yarl import URL

from support.api import Api

CLIENT_ID = "codraft"
CLIENT_SECRET = "the+client/secret%20of:the-tests="
ENV = {"CODRAFT_OIDC_CLIENT_SECRET": CLIENT_SECRET}


class Provider:
    """It also checks PKCE and the client's secret, which the mock leaves out.

    `rewrites` has, by path, a function that changes that path's JSON. While `is_down`, every answer is a 503.
    With no `secret` the client is a public one.
    """

    def __init__(self):
        self.reset()
        self._challenges = {}
        app = flask.Flask(oidc_provider_mock.__name__)
        oidc_provider_mock.init_app(app, require_nonce=True)
        # Without Werkzeug's debugger, which `init_app` puts around it.
        app.debug, app.wsgi_app = False, app.wsgi_app.app
        app.before_request(self._check)
        app.after_request(self._note_and_rewrite)
        self._app, self.server = app, make_server("127.0.0.1", 0, app, threaded=True)
        self.url = f"http://127.0.0.1:{self.server.server_port}"

    def reset(self):
        self.rewrites, self.is_down, self.secret, self.asked = {}, False, CLIENT_SECRET, []
        return self

    def options(self, operators=""):
        return "--oidc-issuer", self.url, "--oidc-client-id", CLIENT_ID, "--oidc-operators", operators

    def set_user(self, subject, **claims):
        assert self._app.test_client().put(f"/users/{subject}", json=claims).status_code == 204

    def _check(self):
        request = flask.request
        if self.is_down:
            return "Down.", 503
        if request.path == "/oauth2/authorize":
            self.asked.append(request.args.to_dict())
        if request.path != "/oauth2/token":
            return None
        if _client_of(request) != (CLIENT_ID, self.secret):
            return {"error": "invalid_client"}, 401
        if self.secret is None:
            # The mock knows no public clients, and takes any secret.
            request.environ["HTTP_AUTHORIZATION"] = aiohttp.encode_basic_auth(CLIENT_ID, "none")
        digest = hashlib.sha256(request.form.get("code_verifier", "").encode()).digest()
        challenge = "S256", base64.urlsafe_b64encode(digest).rstrip(b"=").decode()
        return None if self._challenges.get(request.form["code"]) == challenge else ({"error": "invalid_grant"}, 400)

    def _note_and_rewrite(self, response):
        request = flask.request
        if code := URL(response.location or "").query.get("code"):
            self._challenges[code] = request.args.get("code_challenge_method"), request.args.get("code_challenge")
        if rewrite := self.rewrites.get(request.path):
            response.data = flask.json.dumps(rewrite(response.json))
        # Its pages link a style sheet on another host.
        response.headers["Content-Security-Policy"] = "style-src 'unsafe-inline'"
        if response.mimetype == "text/html":
            response.data = response.data.replace(b'rel="stylesheet"', b"")
        return response


def _client_of(request):
    """Its id and secret, read as RFC 6749 says."""
    if basic := request.authorization:
        return unquote_plus(basic.username), unquote_plus(basic.password)
    return request.form.get("client_id"), request.form.get("client_secret")


@contextmanager
def running_provider():
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
        provider = Provider()
        thread = threading.Thread(target=provider.server.serve_forever, args=[0.05])
        thread.start()
        try:
            yield provider
        finally:
            provider.server.shutdown()
            provider.server.server_close()
            thread.join()


class Jar:
    """A browser with no pages. It follows no redirect by itself."""

    def __init__(self, url):
        self.url = url
        self.http = aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True))

    async def get(self, url, **options):
        url = URL(url if "://" in url else self.url + url, encoded=True)
        async with self.http.get(url, allow_redirects=False, **options) as response:
            response.page = await response.text()
            return response

    async def begin(self, path="/"):
        """The provider's address that a sign-in sends the browser to."""
        response = await self.get(f"/login/oidc?{urlencode({'next': path})}")
        assert response.status == 303, response.page
        return response.headers["Location"]

    async def answer(self, at_provider, **form):
        """The callback that the provider sends the browser back to."""
        async with self.http.post(URL(at_provider, encoded=True), data=form, allow_redirects=False) as response:
            return urljoin(at_provider, response.headers["Location"])

    async def sign_in_as(self, subject, path="/"):
        return await self.get(await self.answer(await self.begin(path), sub=subject))

    async def me(self):
        response = await self.get("/api/me")
        return await response.json() if response.ok else None

    async def api(self):
        """With the cookie as it is now, which this keeps whatever becomes of the jar."""
        cookies = self.http.cookie_jar.filter_cookies(URL(f"{self.url}/api/me")).values()
        api = Api(self.http, self.url, "")
        api.headers = {"Cookie": "; ".join(f"{cookie.key}={cookie.value}" for cookie in cookies)}
        api.headers["X-CSRF-Token"] = (await self.me())["csrfToken"]
        return api
