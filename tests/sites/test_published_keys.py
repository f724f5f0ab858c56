"""A site that signs with a private key, and publishes the public one."""

import asyncio
import time
from dataclasses import replace

import jwt
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

from codraft_contracts.sites import Signer, Sites
from codraft_dashboard.site_keys import (
    FRESH_SECONDS,
    RETRY_SECONDS,
    STALE_SECONDS,
    KeysUnavailable,
    PublishedKeys,
    fetch_keys,
)
from codraft_dashboard.site_tokens import SiteTokens
from support.api import Api, refusal
from support.processes import codraft
from support.sites import default_site_with

ISSUER = "https://login.claims.example/"
PRIVATE = {
    "RS256": rsa.generate_private_key(65537, 2048),
    "ES256": ec.generate_private_key(ec.SECP256R1()),
    "EdDSA": ed25519.Ed25519PrivateKey.generate(),
}


def published(algorithm, key=None):
    public = jwt.get_algorithm_by_name(algorithm).to_jwk(key or PRIVATE[algorithm].public_key(), as_dict=True)
    return public | {"kid": algorithm}


def sign(algorithm, key=None, kid="", **more):
    claims = {"iss": ISSUER, "aud": "codraft", "sub": "zoe", "forms": ["*"], "exp": time.time() + 300} | more
    headers = {} if kid is None else {"kid": kid or algorithm}
    return jwt.encode(claims, key or PRIVATE[algorithm], algorithm, headers)


class Site:
    """Its JWKS address. `now` is the clock of a `PublishedKeys` that a test makes."""

    def __init__(self):
        self.document, self.status, self.requests, self.now = {"keys": list(map(published, PRIVATE))}, 200, 0, 0
        self.is_answering = asyncio.Event()
        self.is_answering.set()

    async def answer(self, _):
        self.requests += 1
        await self.is_answering.wait()
        return web.json_response(self.document, status=self.status)

    def write_file(self, folder, more='audience = "codraft"'):
        file = folder / "sites.toml"
        file.write_text(f'[claims]\norigins = []\njwks_url = "{self.url}"\nissuer = "{ISSUER}"\n{more}')
        return file


@pytest.fixture
async def site():
    site, app = Site(), web.Application()
    app.router.add_get("/keys", site.answer)
    async with TestServer(app) as server:
        site.url = str(server.make_url("/keys"))
        yield site


async def test_only_a_token_that_a_published_key_vouches_for_is_taken(site, serve, tmp_path):
    shared_secret = "s" * 32
    site.document["keys"].append({"kty": "oct", "kid": "HS256", "k": jwt.utils.base64url_encode(b"s" * 32).decode()})
    server = await serve("--sites", site.write_file(tmp_path))

    def me(token):
        return Api(server.http, server.dashboard_url, token).get("/api/me")

    good = [*map(sign, PRIVATE), sign("ES256", kid=None)]
    assert [answer["site"] for answer in await asyncio.gather(*map(me, good))] == ["claims"] * 4
    public = PRIVATE["EdDSA"].public_key().public_bytes(serialization.Encoding.Raw, serialization.PublicFormat.Raw)
    bad = {
        sign("ES256", ec.generate_private_key(ec.SECP256R1())): "not signed with a key",
        sign("ES256", kid="unknown"): "not signed with a key",
        sign("ES256", kid="RS256"): "not signed with a key",
        sign("HS256", shared_secret): "not signed with a key",
        sign("HS256", public.hex(), kid="EdDSA"): "not signed with a key",
        jwt.encode({"iss": ISSUER, "sub": "zoe"}, None, "none"): "not signed with a key",
        sign("ES256", aud="another-service"): "`audience`",
        sign("ES256", aud=None): "`audience`",
        sign("ES256", exp=time.time() - 1): "expired",
        sign("ES256", exp=time.time() + 86_400): "at most",
        sign("ES256", iss="claims"): "names its site in `iss`",
    }
    for token, cause in bad.items():
        refused = await refusal(me(token))
        assert (refused.status, cause in refused.body["error"]) == (401, True), refused.body


async def test_an_address_that_fails_is_an_outage_and_no_sign_out_and_doctor_names_it(site, serve, tmp_path):
    async def doctor(file):
        found = await codraft(
            "doctor", "--data", tmp_path / "no", "--providers", "none", "--sites", file, "--json", check=False
        )
        return next((row["status"], row["detail"]) for row in found.rows if row["check"] == "site claims")

    assert (await doctor(site.write_file(tmp_path)))[0] == "ok"
    assert "`audience`" in (await doctor(site.write_file(tmp_path, more="")))[1]
    site.status = 500
    server = await serve("--sites", file := site.write_file(tmp_path))
    refused = await refusal(Api(server.http, server.dashboard_url, sign("ES256")).get("/api/me"))
    assert (refused.status, refused.code) == (503, "unavailable")
    assert (await server.api().get("/api/me"))["user"] == "owner"
    assert await doctor(file) == ("failed", f"Its users cannot sign in. {site.url}: it answered with status 500.")


async def test_a_new_key_is_fetched_early_and_unknown_ids_cause_no_flood(site):
    keys = PublishedKeys(site.url, lambda: site.now)
    site.document = {"keys": [published("ES256")]}
    found = await asyncio.gather(*(keys.matching(key_id) for key_id in ["ES256", *map(str, range(50))]))
    assert (sum(map(len, found)), site.requests) == (1, 1)

    site.document, site.now = {"keys": [published("EdDSA")]}, RETRY_SECONDS
    assert (len(await keys.matching("EdDSA")), await keys.matching("ES256"), site.requests) == (1, [], 2)


async def test_a_withdrawn_key_goes_within_minutes_and_known_keys_outlast_a_short_outage(site):
    keys = PublishedKeys(site.url, lambda: site.now)
    assert await keys.matching("RS256")
    site.document, site.now = {"keys": [published("ES256")]}, FRESH_SECONDS + 1
    assert await keys.matching("RS256") == []

    site.status, site.now = 503, site.now + STALE_SECONDS
    assert await keys.matching("ES256")
    site.now += 1
    with pytest.raises(KeysUnavailable):
        await keys.matching("ES256")
    site.status, site.now = 200, site.now + RETRY_SECONDS
    assert await keys.matching("ES256")


async def test_a_known_key_does_not_wait_for_an_address_that_has_failed(site):
    keys = PublishedKeys(site.url, lambda: site.now)
    site.document = {"keys": [published("ES256")]}
    await keys.matching("ES256")
    site.status, site.now = 503, FRESH_SECONDS + 1
    await keys.matching("ES256")
    site.status, site.now, site.document = 200, site.now + RETRY_SECONDS, {"keys": [published("EdDSA")]}
    site.is_answering.clear()
    assert await keys.matching("ES256")
    site.is_answering.set()
    # The fetch that it began was still under way, and did not time out.
    assert (len(await keys.matching("EdDSA")), site.requests) == (1, 3)


@pytest.mark.parametrize("kid", ["ES256", None])
async def test_a_new_key_under_the_old_id_or_under_none_is_fetched_early(site, kid, monkeypatch):
    monkeypatch.setattr("codraft_dashboard.site_keys.RETRY_SECONDS", 0)
    site.document["keys"] += [{"kty": "oct"}, published("RS256") | {"alg": "none"}]
    default = default_site_with({}).default
    tokens = SiteTokens(Sites(default, [replace(default, name="claims", signer=Signer(ISSUER, jwks_url=site.url))]))
    assert (await tokens.read(sign("ES256", kid=kid))).person.site == "claims"
    new_key = ec.generate_private_key(ec.SECP256R1())
    site.document = {"keys": [published("ES256", new_key.public_key())]}
    assert (await tokens.read(sign("ES256", new_key, kid=kid))).person.site == "claims"
    assert site.requests == 2


NO_KEY_SETS = [[], "keys", {}, {"keys": [1]}, {"keys": [{"kty": "RSA"}]}, {"keys": "x" * 300_000}]


@pytest.mark.parametrize("document", [*NO_KEY_SETS, {"keys": [published("ES256", PRIVATE["ES256"])]}], ids=range(7))
async def test_an_answer_that_is_no_key_set_is_named(site, document):
    site.document = document
    with pytest.raises(KeysUnavailable, match="its answer is"):
        await fetch_keys(site.url)
