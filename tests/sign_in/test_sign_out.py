"""Signing out of one browser, revoking one user everywhere, and what each kind of user is then told."""

import asyncio
import signal
import time
from datetime import timedelta
from types import SimpleNamespace

import jwt
import msgspec
import pytest
from aiohttp import WSMsgType
from aiohttp.test_utils import make_mocked_request

from codraft.data_folder import DataFolder
from codraft_broker.read_model import ReadModel
from codraft_broker.sign_ins.notes import note_on
from codraft_contracts import bodies
from codraft_contracts.bus import Bus
from codraft_contracts.connection import connect
from codraft_contracts.users import User
from codraft_contracts.values import Person
from codraft_dashboard.api import Call
from codraft_dashboard.config import DashboardConfig
from codraft_dashboard.guards import Guards
from codraft_dashboard.routes.sessions import start
from codraft_dashboard.tabs import TOKEN_EXPIRED
from codraft_dashboard.tokens import OWNER, Tokens
from support.api import Api, Refused, new_id, refusal
from support.dashboard import second_dashboard
from support.processes import codraft
from support.server import Server
from support.sites import SECRETS, default_site_with, running_sites, sign
from support.waiting import PATIENCE_SECONDS

REVOKE = "/api/users/sign-out"
DAY = 24 * 3600


@pytest.fixture(scope="module")
async def sites(tmp_path_factory):
    async with running_sites(tmp_path_factory.mktemp("sign-out")) as server:
        yield server


def secret_of(server):
    return DataFolder(server.data).secrets().token_secret


def link_for(server, user, lifetime=timedelta(hours=1)):
    person = OWNER if user == OWNER.name else Person(name=user)
    return f"/login?token={Tokens(secret_of(server)).sign(person, 'login', lifetime)}"


def first_release_token(server, user, use, seconds):
    """As commit 1010bc4 signed it, with no `iat`."""
    return jwt.encode(
        {"sub": user, "operator": False, "aud": use, "exp": int(time.time()) + seconds}, secret_of(server)
    )


def with_token(server, token):
    return Api(server.http, server.dashboard_url, token)


def with_cookie(server, cookie):
    api = with_token(server, "")
    api.headers = {"Cookie": f"codraft-{Tokens(secret_of(server)).install_id()}={cookie}"}
    return api


async def signed_in(jar, link):
    assert (await jar.get(link)).status == 303
    return await jar.api()


async def works(api, url=None):
    async with api.http.get(f"{url or api.url}/api/me", headers=api.headers) as response:
        assert response.status in (200, 401)
        return response.ok


async def close_code(socket):
    """The server's own. `socket.close_code` is 1006 if the server hung up before this client came to answer it."""
    while (message := await socket.receive(PATIENCE_SECONDS)).type == WSMsgType.TEXT:
        pass
    assert message.type == WSMsgType.CLOSE
    return message.data


async def test_signing_out_ends_that_cookie_on_the_server_with_its_sockets_and_the_users_launches(sites, new_jar):
    user, jar, agent = new_id("zoe"), new_jar(sites), await sites.pair()
    link = link_for(sites, user)
    here, other_browser = await signed_in(jar, link), await signed_in(new_jar(sites), link)
    script = sites.api(user)
    session, anothers = await here.launch(), await sites.api(new_id()).launch(agent)
    async with here.socket() as socket, other_browser.socket() as other_socket:
        assert await here.post("/api/sign-out", None) == {"user": user, "site": "", "stopped": 1, "note": None}
        assert await close_code(socket) == TOKEN_EXPIRED
        await other_socket.send_json({"type": "follow", "sessionId": session.id, "version": 0})
        while (frame := await other_socket.receive_json(timeout=PATIENCE_SECONDS))["type"] != "session":
            pass
    assert (frame["session"]["phase"], frame["session"]["failure"]["code"]) == ("stopped", "signed_out")
    assert (await anothers.read())["phase"] == "active"
    assert len(jar.http.cookie_jar) == 0
    assert [await works(api) for api in (here, other_browser, script)] == [False, True, True]
    assert await works(await signed_in(jar, link))
    assert (await refusal(script.post("/api/sign-out", None))).code == "invalid_request"


async def test_a_cookie_of_the_first_release_can_be_signed_out(sites):
    api = with_cookie(sites, first_release_token(sites, new_id(), "cookie", 20 * DAY))
    assert (await refusal(api.post("/api/sign-out", None))).code == "forbidden"
    api.headers["X-CSRF-Token"] = (await api.get("/api/me"))["csrfToken"]
    await api.post("/api/sign-out", None)
    assert not await works(api)


async def test_a_revocation_voids_all_that_was_signed_so_far_on_every_dashboard_and_after_a_restart(serve, new_jar):
    embedding = "--embed-secret", SECRETS[""]
    server = await serve(*embedding)
    await server.api().patch("/api/settings", {"assistance": True})
    links = [link_for(server, "zoe"), f"/login?token={first_release_token(server, 'zoe', 'login', 3600)}"]
    undated = jwt.encode({"sub": "zoe", "forms": ["*"], "exp": int(time.time()) + 3600}, SECRETS[""])
    old = [
        await signed_in(new_jar(server), links[0]),
        server.api("zoe"),
        with_token(server, first_release_token(server, "zoe", "api", 3000 * DAY)),
        with_cookie(server, first_release_token(server, "zoe", "cookie", 30 * DAY)),
        *(with_token(server, sign("", "zoe", iat=iat)) for iat in (int(time.time()), time.time() * 1000, "now")),
        with_token(server, undated),
    ]
    others = [server.api(name) for name in (" zoe", "Zoe", "zoe ")]
    async with second_dashboard(server, *embedding) as second:
        urls = server.dashboard_url, second.url
        assert all([await works(api, url) for api in old for url in urls])
        session = await old[1].launch()
        async with Api(server.http, second.url, undated).socket() as socket:
            assert (await server.api().post(REVOKE, {"user": "zoe"}))["stopped"] == 1
            new = [server.api("zoe"), with_token(server, sign("", "zoe", iat=int(time.time())))]
            new.append(await signed_in(new_jar(server), link_for(server, "zoe")))
            assert not any([await works(api, url) for api in old for url in urls])
            assert all([await works(api, url) for api in new + others for url in urls])
            assert await close_code(socket) == TOKEN_EXPIRED
    assert (await new[0].get(session.path))["failure"]["code"] == "signed_out"

    await server.restart()
    assert [await works(api) for api in old + new + others] == [False] * len(old) + [True] * len(new + others)
    assert [(await new_jar(server).get(link)).status for link in links] == [401, 401]
    assert "`iat`" in (await refusal(old[-1].get("/api/me"))).body["error"]


async def test_a_dashboard_that_was_frozen_through_a_revocation_refuses_the_first_request_after_it(sites):
    user = new_id()
    async with second_dashboard(sites) as second:
        api = Api(sites.http, second.url, sites.token(user))
        assert await works(api)
        second.send_signal(signal.SIGSTOP)
        await sites.api().post(REVOKE, {"user": user})
        asking = asyncio.create_task(works(api))
        await works(sites.api())
        second.send_signal(signal.SIGCONT)
        assert not await asking


async def test_a_request_whose_body_comes_after_a_revocation_is_refused(sites):
    user, may_go_on = new_id(), asyncio.Event()
    api = with_token(sites, Tokens(secret_of(sites)).sign(Person(name=user, operator=True), "api", timedelta(days=1)))

    async def slow_body():
        yield b"{"
        await may_go_on.wait()
        yield b'"name": "left-behind"}'

    pairing = asyncio.create_task(api.request("POST", "/api/agents", data=slow_body()))
    assert await works(api)
    await sites.api().post(REVOKE, {"user": user})
    may_go_on.set()
    assert (await refusal(pairing)).status == 401


async def test_a_file_that_ends_after_a_revocation_does_not_join_the_users_next_launch(sites):
    user, may_go_on = new_id(), asyncio.Event()
    session = await sites.api(user).launch()

    async def slow_file():
        yield b"Sent with "
        await may_go_on.wait()
        yield b"a token that was revoked meanwhile."

    attaching = asyncio.create_task(session.attach("note.txt", slow_file()))
    assert await works(session.api)
    await sites.api().post(REVOKE, {"user": user})
    session.api = sites.api(user)
    await session.read()
    await session.start()
    may_go_on.set()
    assert (await refusal(attaching)).status == 401


async def test_a_launch_that_was_let_in_before_a_revocation_and_stored_after_it_is_stopped(sites):
    """The route's handler is called here as if its sign-in had been checked a while ago."""
    user, tokens = new_id(), Tokens(secret_of(sites))
    session, credential = await sites.api(user).prepare(), tokens.read(sites.token(user), "api")
    assert (await sites.api().post(REVOKE, {"user": user}))["stopped"] == 0
    config = DashboardConfig(default_site_with({}), tokens, sites.dashboard_url, "", "", unattended_seconds=0)
    request = make_mocked_request("POST", "/", {"Prefer": "return=minimal"}, match_info={"id": session.id})
    async with connect(sites.nats, "dashboard") as client:
        guards = Guards(config, ReadModel(client, config.sites))
        app = SimpleNamespace(bus=Bus(client, "dashboard"), guards=guards, config=config)
        body = msgspec.convert(session.start_body(), bodies.Start)
        assert (await start(Call(app, request, credential.person, body, credential))).code == "unauthorized"
    view = await sites.api(user).get(session.path)
    assert (view["phase"], view["controlRevision"]) == ("stopped", 2)


@pytest.mark.parametrize(
    ("site", "name", "words"),
    [
        ("", "zoe@example.com", None),
        ("", "claims/zoe", "of the site 'claims'"),
        ("clams", "zoe", "spelling"),
        ("claims", "shop/zoe", None),
    ],
)
def test_a_name_that_is_likely_a_mistake_gets_a_note(site, name, words):
    note = note_on(User(site, name), ["claims"])
    assert words in note if words else note is None


async def test_the_command_takes_a_site_and_an_exact_name_and_the_log_holds_no_token(sites):
    user = new_id("zoe")
    apis = [sites.as_user(site, name) for site, name in [("claims", f" {user}"), ("claims", user), ("", f" {user}")]]
    sessions = [await api.launch(form="note") for api in apis]
    (row,) = (await sites.cli("sign-out", "--user", f" {user}", "--site", "claims", "--json")).rows
    assert row == {"user": f" {user}", "site": "claims", "stopped": 1, "note": None}
    assert [await works(api) for api in apis] == [False, True, True]
    assert [(await session.read())["phase"] for session in sessions[1:]] == ["active", "active"]
    assert "the site that you came from" in (await refusal(apis[0].get("/api/me"))).body["error"]

    (stored,) = [each for each in await sites.stored("user.*") if each["events"][0]["user"] == f" {user}"]
    assert (stored["actor"]["name"], list(stored["events"][0]["ended"])) == ("owner", ["revokedBefore"])
    await sites.cli("audit", "verify")
    assert "signed out" in (await sites.cli("audit", "show", sessions[0].id)).out
    assert (await refusal(sites.api().post(REVOKE, {"user": user, "site": "clams"}))).code == "not_found"
    assert (await sites.cli("sign-out", "--user", "", check=False)).status == 1


async def test_revoking_the_owner_voids_the_printed_link_and_leaves_a_way_back(server, new_jar):
    assert "codraft token --link" in (await server.cli("sign-out", "--user", "owner")).out
    stale = await new_jar(server).get(server.login_url)
    assert (stale.status, "codraft token --link" in stale.page) == (401, True)
    assert await works(await signed_in(new_jar(server), (await server.cli("token", "--link")).out.strip()))


async def test_a_revocation_is_stored_in_a_full_store_and_comes_back_from_a_backup(serve, tmp_path, new_jar):
    server = await serve("--store-limit", "1KB")
    zoe, sam = server.api("zoe"), await signed_in(new_jar(server), link_for(server, "sam"))
    with pytest.raises(Refused, match="store_full"):  # noqa: PT012
        for _ in range(100):
            await server.api().post("/api/agents", {"name": new_id(), "bridge": None})
    await asyncio.gather(server.api().post(REVOKE, {"user": "zoe"}), sam.post("/api/sign-out", None))
    await server.cli("backup", tmp_path / "backup.gz")

    restored = Server(tmp_path / "restored", env={"CODRAFT_TOKEN_SECRET": secret_of(server)})
    await codraft("restore", tmp_path / "backup.gz", "--data", restored.data)
    try:
        url = (await restored.start()).dashboard_url
        assert [await works(api, url) for api in (zoe, sam, server.api("zoe"))] == [False, False, True]
        assert "codraft sign-out" in (await restored.cli("fence", "status")).out
        await restored.cli("sign-out", "--user", "kim")
        await restored.cli("audit", "verify")
    finally:
        await restored.close()


async def test_only_the_owner_is_ever_sent_to_the_owners_link(sites, new_jar):
    async def api_says(api):
        return (await refusal(api.get("/api/me"))).body["error"]

    async def page_says(link):
        response = await new_jar(sites).get(link)
        assert (response.status, response.content_type) == (401, "text/html")
        return response.page

    past = timedelta(seconds=-1)
    tokens, zoe = Tokens(secret_of(sites)), Person(name="zoe")
    to_others = {
        await page_says(link_for(sites, "zoe", past)): "Ask an operator",
        await page_says(link_for(sites, "zoe")[:-5]): "Ask an operator",
        await api_says(with_cookie(sites, "")): "an operator",
        await api_says(with_cookie(sites, tokens.sign(zoe, "cookie", past))): "Ask an operator",
        await api_says(with_token(sites, tokens.sign(zoe, "api", past))): "Ask an operator",
        await api_says(with_token(sites, sign("claims", "zoe", exp=1))): "the site that you came from",
        await api_says(with_token(sites, sign("", "zoe", secret="wrong" * 8))): "embed secret",
    }
    assert [said for said, advice in to_others.items() if advice not in said or "codraft serve" in said] == []
    assert "codraft serve" in await page_says("/login?token=" + "x" * 43)
    assert "codraft serve" in await api_says(with_cookie(sites, tokens.sign(OWNER, "cookie", past)))
    assert "codraft token --link" in await page_says(link_for(sites, "owner", past))
