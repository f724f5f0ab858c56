"""What a site's token is good for, from where, and for how long."""

import json
import time

import aiohttp
import jwt
import pytest

from embedding.host import SECRET, sign
from support.api import refusal
from support.waiting import PATIENCE_SECONDS


async def answer(host, method, path, **options):
    url = host.codraft.dashboard_url + path
    async with host.codraft.http.request(method, url, allow_redirects=False, **options) as response:
        await response.read()
        return response


def without(claim):
    claims = {"sub": "ann", "forms": ["trip"], "exp": time.time() + 60}
    return jwt.encode({name: value for name, value in claims.items() if name != claim}, SECRET)


BAD = {
    "expired": (lambda: sign("ann", seconds=-1), "has expired"),
    "another secret": (lambda: sign("ann", secret=SECRET[::-1]), "embed secret"),
    "unsigned": (lambda: jwt.encode({"sub": "ann", "forms": [], "exp": time.time() + 60}, None, "none"), "HS256"),
    "no user": (lambda: without("sub"), "field `sub`"),
    "blank user": (lambda: sign(""), "length >= 1"),
    "no forms": (lambda: without("forms"), "field `forms`"),
    "null for all forms": (lambda: sign("ann", None), "$.forms"),
    "one form as text": (lambda: sign("ann", "trip"), "$.forms"),
    "no expiry": (lambda: without("exp"), "field `exp`"),
    "expiry in milliseconds": (lambda: sign("ann", exp=time.time() * 1000), "in seconds"),
    "expiry that is no number": (lambda: sign("ann", exp=float("nan")), "at most"),
    "the owner": (lambda: sign("owner"), "Codraft's own"),
}


@pytest.mark.parametrize("case", BAD)
async def test_a_bad_token_is_refused_with_its_cause(host, case):
    make, cause = BAD[case]
    refused = await refusal(host.api(make()).get("/api/me"))
    assert (refused.status, refused.code) == (401, "unauthorized")
    assert cause in refused.body["error"]


async def test_a_numeric_user_and_a_clock_that_is_ahead_are_taken(host):
    soon = int(time.time()) + 20
    me = await host.api(sign(42, iat=soon, nbf=soon, aud="my-app", iss="me")).get("/api/me")
    assert me["user"] == "42"


async def test_no_claim_makes_an_operator_and_the_token_signs_no_browser_in(host):
    for use in ("api", "login", "cookie"):
        token = sign("ann", operator=True, aud=use)
        assert (await host.api(token).get("/api/me"))["operator"] is False
        assert (await answer(host, "GET", f"/login?token={token}")).status == 401
        (name,) = (await answer(host, "GET", "/login?" + host.codraft.login_url.partition("?")[2])).cookies
        assert (await answer(host, "GET", "/api/me", headers={"Cookie": f"{name}={token}"})).status == 401
    assert (await answer(host, "GET", f"/api/me?token={token}&access_token={token}")).status == 401


async def test_a_server_without_the_secret_takes_no_sites_token(shared):
    async with shared.http.get(f"{shared.dashboard_url}/api/me", headers={"Authorization": f"Bearer {sign('a')}"}) as r:
        assert r.status == 401


async def test_only_a_listed_origin_is_answered_and_never_by_cookie(host):
    bearer, allow = host.api(sign("ann")).headers, "Access-Control-Allow-Origin"
    for method, status in (("OPTIONS", 204), ("GET", 200)):
        listed = await answer(host, method, "/api/me", headers=bearer | {"Origin": host.url})
        assert (listed.status, listed.headers[allow]) == (status, host.url)
        assert "Access-Control-Allow-Credentials" not in listed.headers
        for origin in (host.url + "0", host.url.replace("http", "https"), "null"):
            other = await answer(host, method, "/api/me", headers=bearer | {"Origin": origin})
            assert (other.status, allow in other.headers) == (403, False)

    (cookie,) = (await answer(host, "GET", "/login?" + host.codraft.login_url.partition("?")[2])).cookies.values()
    for path in ("/api/me", "/api/events"):
        refused = await answer(
            host, "GET", path, headers={"Cookie": f"{cookie.key}={cookie.value}", "Origin": host.url}
        )
        assert (refused.status, refused.headers[allow]) == (401, host.url)


async def test_a_socket_ends_with_its_token_and_the_next_token_resumes_it(host):
    session = await host.api(sign(host.user)).prepare("trip")
    url, http = f"{host.codraft.dashboard_url}/api/events", host.codraft.http

    def connect(token):
        return http.ws_connect(url, protocols=["codraft", f"bearer.{token}"], origin=host.url)

    async with connect(short := sign(host.user, seconds=2)) as socket:
        assert socket.protocol == "codraft"
        await socket.send_json({"type": "follow", "sessionId": session.id, "version": 0})
        frames = [json.loads(message.data) async for message in socket]
        assert ([frame["type"] for frame in frames], socket.close_code) == (["settings", "session"], 4401)
    with pytest.raises(aiohttp.WSServerHandshakeError, match="401"):
        await connect(short)

    await session.end()
    async with connect(fresh := sign(host.user)) as socket:
        await socket.send_json({"type": "follow", "sessionId": session.id, "version": frames[1]["session"]["version"]})
        frames = [json.loads((await socket.receive(PATIENCE_SECONDS)).data) for _ in range(2)]
        assert frames[1]["session"]["phase"] == "ended"

    with pytest.raises(aiohttp.WSServerHandshakeError, match="401"):
        await http.ws_connect(url, protocols=[f"bearer.{fresh}"])
    assert not any(token.rpartition(".")[2] in host.codraft.output for token in (short, fresh))


async def test_the_script_is_sent_gzipped_within_its_limit(host):
    response = await answer(host, "GET", "/embed.js")
    assert response.headers["Content-Encoding"] == "gzip"
    assert 10_000 < response.content_length <= 60_000
