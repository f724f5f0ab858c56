"""Signing in by OpenID Connect, against a real provider on loopback."""

import re
import time
from html import unescape

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from yarl import URL

from codraft_contracts import limits
from codraft_dashboard.sign_in.oidc_provider import OidcProvider
from codraft_dashboard.sign_in.oidc_routes import own_path
from codraft_dashboard.sign_in.oidc_settings import OidcSettings, is_oidc_name, operator_rules
from codraft_dashboard.tabs import TOKEN_EXPIRED
from sign_in.test_sign_out import close_code
from support.api import Api, new_id, refusal
from support.dashboard import second_dashboard
from support.oidc import CLIENT_ID, CLIENT_SECRET, ENV, running_provider
from support.processes import codraft
from support.server import Server
from support.sites import SECRETS, sign

# The mock provider uses parts of Authlib that are going away.
pytestmark = pytest.mark.filterwarnings("ignore:get_jwt_config")

OPERATORS = "admins, Ada@Example.com, group:staff@example.com"
KEY, OTHER_KEY = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))


@pytest.fixture(scope="module")
def running():
    with running_provider() as provider:
        yield provider


@pytest.fixture
def provider(running):
    return running.reset()


@pytest.fixture(scope="module")
async def server(running, tmp_path_factory):
    options = *running.options(OPERATORS), "--embed-secret", SECRETS[""]
    server = await Server(tmp_path_factory.mktemp("oidc") / "data", *options, env=ENV).start()
    yield server
    await server.close()


@pytest.fixture
async def jar(server, provider, new_jar):
    return new_jar(server)


def says(response, status, words):
    assert (response.status, response.content_type) == (status, "text/html")
    assert words in unescape(response.page)


async def test_a_person_comes_back_to_their_page_under_a_name_that_no_change_of_address_moves(server, provider, jar):
    provider.set_user("u-1", email="zoe@example.com", email_verified=True)
    back = await jar.sign_in_as("u-1", "/audit?user=a%20b#end")
    assert (back.status, back.headers["Location"]) == (303, f"{server.dashboard_url}/audit?user=a%20b#end")
    me = await jar.me()
    name = OidcSettings(provider.url, CLIENT_ID).name_of("u-1")
    assert (me["user"], me["label"], me["operator"]) == (name, "zoe@example.com", False)
    (cookie,) = jar.http.cookie_jar
    assert (cookie["httponly"], int(cookie["max-age"])) == (True, 12 * 3600)
    assert jwt.decode(cookie.value, options={"verify_signature": False})["exp"] <= time.time() + 12 * 3600

    provider.set_user("u-1", email="zoe@elsewhere.example")
    provider.set_user("owner", email="zoe@example.com", email_verified=True)
    await jar.sign_in_as("u-1")
    assert (await jar.me())["user"] == name
    await jar.sign_in_as("owner")
    assert (await jar.me())["user"] not in (name, "owner")
    assert any(name in line and "zoe@example.com" in line for line in server.output.splitlines())
    assert CLIENT_SECRET not in server.output


@pytest.mark.parametrize(
    ("claims", "is_operator"),
    [
        ({"groups": ["people", "admins"]}, True),
        ({"groups": "admins"}, True),
        ({"groups": ["staff@example.com"]}, True),
        ({"email": "ADA@example.com", "email_verified": True}, True),
        ({"email": "ada@example.com", "email_verified": "true"}, True),
        ({"email": "ada@example.com"}, False),
        ({"email": "ada@example.com", "email_verified": "false"}, False),
        ({"email": "staff@example.com", "email_verified": True}, False),
        ({"groups": ["ada@example.com", "Admins", "admins-2", {"a": 1}], "operator": True}, False),
    ],
)
async def test_an_operator_is_in_a_named_group_or_has_a_named_address_that_is_verified(
    provider, jar, claims, is_operator
):
    provider.set_user("somebody", **claims)
    await jar.sign_in_as("somebody")
    assert (await jar.me())["operator"] is is_operator


async def test_claims_that_the_id_token_lacks_come_from_the_user_info_of_the_same_person(provider, jar):
    provider.set_user("brief", email="ada@example.com")
    verified_other = {"email": "other@example.com", "email_verified": True}
    for more, is_operator in [({"groups": ["admins"]}, True), (verified_other, False)]:
        provider.rewrites["/userinfo"] = lambda info, more=more: info | more
        await jar.sign_in_as("brief")
        assert (await jar.me())["operator"] is is_operator
    provider.rewrites["/userinfo"] = lambda info: info | {"sub": "another"}
    says(await jar.sign_in_as("brief"), 502, "about another person")


async def test_two_tabs_sign_in_at_once_and_each_step_may_reach_another_dashboard(server, provider, jar):
    options = *provider.options("other-admins"), "--public-url", server.dashboard_url
    provider.set_user("grace", groups=["admins"])
    async with second_dashboard(server, *options, env=ENV) as second:
        first_tab = await jar.begin("/jobs")
        second_tab = (await jar.get(f"{second.url}/login/oidc?next=/forms")).headers["Location"]
        callbacks = [await jar.answer(tab, sub="grace") for tab in (first_tab, second_tab)]
        backs = [await jar.get(callbacks[0].replace(server.dashboard_url, second.url)), await jar.get(callbacks[1])]
        assert [URL(back.headers["Location"]).path for back in backs] == ["/jobs", "/forms"]
        for name in ("state", "nonce", "code_challenge"):
            assert len({asked[name] for asked in provider.asked}) == 2

        # A dashboard whose --oidc-operators no longer has the group takes the right away at once.
        there = await (await jar.get(f"{second.url}/api/me")).json()
        assert ((await jar.me())["operator"], there["operator"]) == (True, False)
    async with second_dashboard(server) as without_oidc:
        assert (await jar.get(f"{without_oidc.url}/api/me")).status == 401


async def test_under_a_path_prefix_every_address_and_cookie_stays_inside_it(server, provider, jar):
    public = "https://forms.example/codraft"
    async with second_dashboard(server, *provider.options(), "--public-url", public, env=ENV) as second:
        assert await (await jar.get(f"{second.url}/api/sign-in")).json() == {"oidcUrl": f"{public}/login/oidc"}
        begun = await jar.get(f"{second.url}/codraft/login/oidc?next=/jobs")
        callback = await jar.answer(begun.headers["Location"], sub="zoe")
        assert callback.startswith(f"{public}/login/oidc/callback?")
        (attempt,) = begun.cookies.values()
        # As a proxy that strips the prefix passes it on.
        back = await jar.get(callback.replace(public, second.url), headers={"Cookie": f"{attempt.key}={attempt.value}"})
        again = await jar.get(callback.replace(public, second.url))
    assert back.headers["Location"] == f"{public}/jobs"
    cookies = [(cookie["path"], cookie["secure"]) for cookie in (attempt, *back.cookies.values())]
    assert cookies == [("/codraft/login/oidc", True), ("/codraft", True), ("/codraft/login/oidc", True)]
    assert all(link.startswith(("/codraft/", public)) for link in re.findall('href="(.*?)"', again.page))


async def test_abandoned_attempts_do_not_pile_up_in_the_browser(jar):
    for _ in range(3 * limits.OIDC_ATTEMPTS):
        latest = await jar.begin("/" + "x" * 500)
    assert len(jar.http.cookie_jar) == limits.OIDC_ATTEMPTS
    assert (await jar.get(await jar.answer(latest, sub="patient"))).status == 303


async def test_a_callback_works_once_and_only_in_the_browser_that_began_it(server, jar, new_jar):
    at_provider = await jar.begin()
    callback, stranger = await jar.answer(at_provider, sub="zoe"), new_jar(server)
    await stranger.begin()
    says(await stranger.get(callback), 400, "began in another browser")
    assert await stranger.me() is None

    # The stranger's own state, with a code that was made for another challenge.
    state = URL(await stranger.begin()).query["state"]
    says(await stranger.get(str(URL(callback).update_query(state=state))), 400, "has been used already")

    assert (await jar.get(callback)).status == 303
    says(await jar.get(callback), 400, "after Back or a reload")
    says(await jar.get(await jar.answer(at_provider, sub="zoe")), 400, "after Back or a reload")
    assert await jar.me()


async def test_each_failure_is_a_page_with_its_cause_and_signs_nobody_in(provider, jar):
    says(await jar.get(await jar.answer(await jar.begin(), action="deny")), 403, "was cancelled at the provider")
    odd = await jar.get("/login/oidc/callback?error=%3Cb%3ECall+us&error_description=Call+us&state=%ff")
    says(odd, 502, "would not sign you in")
    assert "Call" not in odd.page
    callback = await jar.answer(await jar.begin(), sub="zoe")
    says(await jar.get(f"{callback}&iss=https://other.example"), 400, "another issuer")

    provider.secret = "another"
    says(await jar.sign_in_as("zoe"), 502, "CODRAFT_OIDC_CLIENT_SECRET")
    provider.reset()

    callback = await jar.answer(await jar.begin("/jobs"), sub="zoe")
    provider.is_down = True
    says(down := await jar.get(callback), 502, "HTTP 503")
    assert "/login/oidc?next=%2Fjobs" in down.page
    provider.reset()

    discovery = "/.well-known/openid-configuration"
    for change, words in [
        ({"issuer": "https://other.example"}, "calls itself https://other.example"),
        ({"authorization_endpoint": "javascript:alert(1)"}, "not https"),
        ({"jwks_uri": 7}, "sent something else"),
    ]:
        provider.rewrites[discovery] = lambda document, change=change: document | change
        says(await jar.get("/login/oidc"), 502, words)
    assert await jar.me() is None


@pytest.mark.parametrize(
    ("change", "key", "algorithm", "words"),
    [
        ({}, KEY, "ES256", None),
        ({"iss": "https://other.example"}, KEY, "ES256", "another issuer"),
        ({"aud": "another", "azp": CLIENT_ID}, KEY, "ES256", "another client"),
        ({"nonce": "another"}, KEY, "ES256", "another sign-in"),
        ({"exp": 1000}, KEY, "ES256", "has expired"),
        ({"sub": ""}, KEY, "ES256", "<code>sub</code>"),
        ({}, OTHER_KEY, "ES256", "not signed with one of its published keys"),
        ({}, CLIENT_SECRET * 2, "HS256", "not signed with one of its published keys"),
        ({}, None, "none", "not signed with one of its published keys"),
    ],
    ids=["good", "iss", "aud", "nonce", "exp", "sub", "key", "HS256", "none"],
)
async def test_an_id_token_is_checked_in_every_part(provider, jar, change, key, algorithm, words):
    def sign_anew(answer):
        claims = jwt.decode(answer["id_token"], options={"verify_signature": False}) | change
        return answer | {"id_token": jwt.encode(claims, key, algorithm, {"kid": "new"})}

    published = jwt.algorithms.ECAlgorithm.to_jwk(KEY.public_key(), as_dict=True) | {"kid": "new"}
    provider.rewrites = {"/oauth2/token": sign_anew, "/jwks": lambda _: {"keys": [published]}}
    back = await jar.sign_in_as("zoe")
    if words:
        says(back, 502, words)
    assert bool(await jar.me()) is (words is None)


async def test_after_a_sign_out_or_a_revocation_the_provider_is_told_to_ask_again(server, provider, jar):
    subject = new_id()
    await jar.sign_in_as(subject)
    await (await jar.api()).post("/api/sign-out", None)
    await jar.sign_in_as(subject)
    await jar.sign_in_as(subject)
    api = await jar.api()
    await server.api().post("/api/users/sign-out", {"user": (await jar.me())["user"]})
    assert "single sign-on" in (await refusal(api.get("/api/me"))).body["error"]
    await jar.sign_in_as(subject)
    assert [asked.get("prompt") for asked in provider.asked] == [None, "login", None, "login"]
    assert await jar.me()


async def test_a_leaver_is_revoked_and_found_in_the_audit_by_their_address_alone(server, provider, jar, new_jar):
    await server.api().patch("/api/settings", {"assistance": True})
    colleagues = new_jar(server)
    provider.set_user("u-7", email="Kim.Lee@example.com")
    provider.set_user("u-8", email="kim.lee@example.org", email_verified=True)
    await jar.sign_in_as("u-7")
    await colleagues.sign_in_as("u-8")
    leaver, colleague = await jar.api(), await colleagues.api()
    _, goes_on = await leaver.launch(), await colleague.launch()
    async with leaver.socket() as socket:
        said = (await server.cli("sign-out", "--user", "kim.lee@Example.com")).out
        assert await close_code(socket) == TOKEN_EXPIRED
    assert "stopped 1 live Launch" in said
    assert "An operator has signed you out" in (await refusal(leaver.get("/api/me"))).body["error"]
    assert (await goes_on.read())["phase"] == "active"
    await jar.sign_in_as("u-7")
    assert (provider.asked[-1]["prompt"], bool(await jar.me())) == ("login", True)

    name, operator = (await jar.me())["user"], server.api()
    (note,) = (await operator.get("/api/audit/disclosures?user=kim.lee@example.com"))["notes"]
    assert f"Kim.Lee@example.com (unverified) is the address of the user {name}," in note
    sessions = (await operator.get("/api/audit/sessions"))["sessions"]
    assert [each["address"] for each in sessions] == ["kim.lee@example.org", "Kim.Lee@example.com (unverified)"]
    for command in (["erase", "--records"], ["audit", "person"]):
        mistaken = await server.cli(*command, "--user", "kim.lee@example.com", check=False)
        assert (mistaken.status, mistaken.out, note in " ".join(mistaken.err.split())) == (1, "", True)
    assert (await server.cli("audit", "person", "--user", name)).rows[-1]["messages"]["sign_out"] == 1
    await goes_on.stop()
    await server.cli("erase", "--session", goes_on.id, "--yes")
    assert "example.org" not in str([await operator.get("/api/audit/sessions"), await server.stored()])
    await server.cli("audit", "verify")


async def test_a_secret_goes_in_the_body_if_the_provider_takes_no_other_and_a_public_client_sends_none(provider, jar):
    only_post = {"token_endpoint_auth_methods_supported": ["client_secret_post"]}
    provider.rewrites["/.well-known/openid-configuration"] = lambda document: document | only_post
    for secret in (CLIENT_SECRET, None):
        provider.secret = secret
        client, verifier = OidcProvider(OidcSettings(provider.url, CLIENT_ID, secret)), "v" * 43
        at_provider = await client.authorization_url(jar.url, "state", "nonce", verifier, again=False)
        code = URL(await jar.answer(at_provider, sub="zoe")).query["code"]
        assert (await client.claims_for(code, jar.url, "nonce", verifier))["sub"] == "zoe"


async def test_neither_a_sites_token_nor_codraft_token_can_take_such_a_name(server, jar):
    await jar.sign_in_as("zoe")
    name = (await jar.me())["user"]
    assert (await refusal(Api(server.http, server.dashboard_url, sign("", name)).get("/api/me"))).status == 401
    for link in ((), ("--link",)):
        assert "OpenID Connect" in (await server.cli("token", "--user", name, *link, check=False)).err
    assert (await Api(server.http, server.dashboard_url, sign("", "oidc:42")).get("/api/me"))["user"] == "oidc:42"


async def test_a_server_starts_while_its_provider_is_down_and_doctor_says_so(serve, provider, new_jar):
    with running_provider() as gone:
        options = gone.options()
    server = await serve(*options)
    jar = new_jar(server)
    says(await jar.get("/login/oidc"), 502, "could not be reached")
    await jar.get(server.login_url)
    assert (await jar.me())["user"] == "owner"

    async def row(*given):
        finished = await server.cli("doctor", "--providers", "none", "--json", *given, check=False)
        return next((row["status"], row["detail"]) for row in finished.rows if row["check"] == "sign-in")

    down, up = await row(*options), await row(*provider.options("admins"))
    assert (down[0], up[0], (await row("--oidc-operators", "admins"))[0]) == ("warning", "ok", "failed")
    assert ("could not be reached" in down[1], "group:admins" in up[1]) == (True, True)


@pytest.mark.parametrize(
    "issuer", ["http://id.example.com", "id.example.com", "https://id.example.com/?a", "https://["]
)
async def test_an_issuer_that_is_not_https_is_refused_at_the_start(tmp_path, issuer):
    options = "--providers", "none", "--port", 0, "--mcp-port", 0, "--oidc-issuer", issuer, "--oidc-client-id", "a"
    finished = await codraft("serve", "--no-browser", "--data", tmp_path / "data", *options, check=False)
    assert (finished.status, "--oidc-issuer takes an https address" in finished.err) == (1, True)


def test_only_a_page_of_the_dashboard_is_returned_to():
    elsewhere = ["//other.example", "https://other.example", "/\\other.example", "@other.example", ".other.example", ""]
    escaping = ["/../other", "/a/%2E%2e/..", "/a\\..\\b", "/\tx", "/a\r\nb", "/é", "/login?token=x", "/" + "x" * 600]
    assert {own_path(path) for path in elsewhere + escaping} == {"/"}
    kept = ["/", "/forms/a%2Fb", "/audit?since=../x#y"]
    assert [own_path(path) for path in kept] == kept


def test_names_differ_for_every_subject_and_issuer_and_fit_the_log():
    subjects = ["zoe", "Zoe", " zoe", "zoë", "x" * 255, "x" * 254, "\ud800", "owner"]
    first, second = OidcSettings("https://a.example", "id"), OidcSettings("https://b.example", "id")
    subjects.append(first.name_of("zoë").removeprefix(first.name_prefix))
    names = [settings.name_of(subject) for subject in subjects for settings in (first, second)]
    assert len(set(names)) == len(names)
    assert all(is_oidc_name(name) and name.isascii() and len(name) <= 240 for name in names)


def test_a_letter_that_only_unicode_would_fold_makes_another_address():
    settings = OidcSettings("https://a.example", "id", operators=operator_rules(["kim@example.com"]))
    assert settings.rules_met_by({"email": "\N{KELVIN SIGN}im@example.com", "email_verified": True}) == []
