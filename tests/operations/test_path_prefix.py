"""A server under a path prefix, and doctor's check of the way to it, through a real nginx."""

import asyncio
import re
from datetime import timedelta
from types import SimpleNamespace

import pytest
from yarl import URL

from codraft.data_folder import DataFolder
from codraft.operations import proxy_check
from codraft.problem import Problem
from codraft.public_url import parse_public_url
from codraft_contracts.values import Person
from codraft_dashboard import dropped_upgrades
from codraft_dashboard.tokens import Tokens
from support import nginx
from support.processes import codraft
from support.server import Server

# Its first part is also the path of a page.
PREFIX = "/forms/AI-help"


@pytest.fixture(scope="module")
async def behind(tmp_path_factory):
    """One server, and `block` for an nginx at its public address."""
    folder, (port, dashboard, gateway) = tmp_path_factory.mktemp("prefix"), nginx.free_ports(3)
    url = f"https://localhost:{port}{PREFIX}"
    public = "--public-url", f"{url}/", "--mcp-url", f"{url}/mcp"
    server = await Server(folder / "data", "--port", dashboard, "--mcp-port", gateway, *public).start()

    def block(**options):
        return nginx.documented(
            **{"port": port, "dashboard": dashboard, "gateway": gateway, "prefix": PREFIX} | options
        )

    yield SimpleNamespace(server=server, url=url, own=f"http://127.0.0.1:{dashboard}", block=block)
    await server.close()


@pytest.mark.parametrize("strips", [False, True])
async def test_everything_is_served_whether_the_proxy_keeps_the_prefix_or_strips_it(behind, tmp_path, strips):
    server, url = behind.server, behind.url
    async with nginx.running_nginx(tmp_path, behind.block(strips=strips)), nginx.trusting_client() as browser:
        link = (await server.cli("token", "--user", "zoe", "--link")).out.strip()
        assert link.startswith(f"{url}/login?")
        assert server.login_url.startswith(f"{url}/login?")
        async with browser.get(link) as landed:
            assert (landed.status, str(landed.url)) == (200, f"{url}/")
        assert [(cookie["path"], cookie["secure"]) for cookie in browser.cookie_jar] == [(PREFIX, True)]

        for page in (url, f"{url}/forms/a%2Fb%26c?x=%26"):
            named = re.findall(r'(?:src|href)="([^"]+)"', await (await browser.get(page)).text())
            assert len(named) >= 3
            for path in named:
                async with browser.get(URL(url).with_path(path)) as file:
                    assert (path.startswith(f"{PREFIX}/"), file.status) == (True, 200)
                    assert file.content_type != "text/html"

        origin = {"Origin": str(URL(url).origin())}
        me = await (await browser.get(f"{url}/api/me")).json()
        record = {"requestId": f"one-{strips}", "values": {"title": "A task"}}
        headers = origin | {"X-CSRF-Token": me["csrfToken"]}
        async with browser.post(f"{url}/api/forms/task-create/records", json=record, headers=headers) as sent:
            assert (sent.status, "Content-Security-Policy" in sent.headers) == (200, True)
        schedule = await browser.get(f"{url}/api/schedule", params={"cron": "0 7 * * *", "timeZone": "Etc/GMT+1"})
        assert "07:00" in (await schedule.json())["words"]
        async with browser.ws_connect(f"{url}/api/events", headers=origin) as events:
            assert (await events.receive_json())["type"] == "settings"
        assert (await (await browser.get(f"{url}/api/openapi.json")).json())["servers"] == [{"url": PREFIX}]
        assert await (await browser.get(f"{url}/readyz")).json() == {"ok": True}
        for path in ("/metrics", f"{PREFIX}/metrics", f"{PREFIX}/%6Detrics"):
            assert "codraft_requests" not in await (await browser.get(URL(url + path, encoded=True))).text()

        (paired,) = (await server.cli("agents", "add", f"remote-{strips}".lower(), "--json")).rows
        assert (paired["mcp_url"], len(await server.agent(paired["key"]).tools())) == (f"{url}/mcp", 8)
    assert "token=" not in (tmp_path / "access.log").read_text()


async def test_its_own_port_answers_with_the_prefix_and_without(behind):
    server, headers = behind.server, {"Authorization": f"Bearer {behind.server.token()}"}
    for base in (behind.own, behind.own + PREFIX):
        assert (await (await server.http.get(f"{base}/api/me", headers=headers)).json())["user"] == "owner"
        async with server.http.get(server.login_url.replace(behind.url, base), allow_redirects=False) as response:
            assert response.headers["Location"] == f"{PREFIX}/"
    # Only whole parts of a path are the prefix.
    assert (await server.http.get(f"{behind.own}{PREFIX}api/me", headers=headers)).content_type == "text/html"
    assert "codraft_requests" in await (await server.http.get(f"{behind.own}/metrics")).text()


async def test_neither_an_older_cookie_nor_the_sites_own_hides_a_sign_in(behind):
    """After a move under a prefix, a browser still sends the cookie that it got at the root, and puts it last."""
    server = behind.server
    async with server.http.get(server.login_url.replace(behind.url, behind.own), allow_redirects=False) as response:
        (new,) = response.cookies.values()
    tokens = Tokens(DataFolder(server.data).secrets().token_secret)
    old = f"codraft-{tokens.install_id()}={tokens.sign(Person(name='zoe'), 'cookie', timedelta(days=1))}"
    me = await server.http.get(
        f"{behind.own}/api/me", headers={"Cookie": f'cart={{"a": 1}}; {new.key}={new.value}; {old}'}
    )
    assert (await me.json())["user"] == "owner"


async def test_doctor_passes_the_manuals_proxy_and_names_nginxs_default(behind, tmp_path):
    async def address(*options):
        arguments = "doctor", "--data", behind.server.data, "--providers", "none", "--json", *options
        finished = await codraft(*arguments, env={"SSL_CERT_FILE": tmp_path / "ca.pem"}, check=False)
        (row,) = (row for row in finished.rows if row["check"] == "address")
        return finished.status, row["status"], row["detail"]

    async with nginx.running_nginx(tmp_path, behind.block()):
        assert await address() == (0, "ok", f"Requests and WebSocket upgrades reach Codraft at {behind.url}.")
    async with nginx.running_nginx(tmp_path, default := nginx.with_default_headers(behind.block())):
        status, verdict, detail = await address("--public-url", f"{behind.url}/")
    assert (status, verdict, "drops the WebSocket upgrade" in detail) == (1, "failed", True)
    mended = default.replace("proxy_read_timeout", f"{detail.partition('add: ')[2]} proxy_read_timeout")
    async with nginx.running_nginx(tmp_path, mended):
        assert (await address())[:2] == (0, "ok")


def adding(lines):
    return lambda block: block.replace("proxy_read_timeout", f"{lines} proxy_read_timeout")


def replacing(old, new):
    return lambda block: block.replace(old, new, 1)


async def test_doctor_names_each_fault_of_a_proxy(behind, tmp_path):
    upstream, (nobody,) = f"proxy_pass {behind.own}", nginx.free_ports(1)
    cases = [
        (PREFIX, str, "ok", "reach Codraft"),
        (PREFIX, replacing("proxy_set_header Connection $http_connection;", ""), "failed", "drops the WebSocket"),
        (PREFIX, replacing("proxy_set_header Upgrade $http_upgrade;", ""), "failed", "drops the WebSocket"),
        (PREFIX, adding("if ($http_upgrade) { return 403; }"), "failed", "handshake itself, with 403"),
        (PREFIX, adding("if ($http_upgrade) { return 444; }"), "failed", "unanswered"),
        (PREFIX, replacing("Host $http_host", "Host backend"), "failed", "proxy_set_header Host $http_host;"),
        (PREFIX, replacing("Host $http_host", "Host $proxy_host"), "failed", "refuses pages from"),
        (PREFIX, replacing(upstream, f"{upstream}/elsewhere/"), "failed", "changes the path"),
        (PREFIX, lambda block: block.replace(PREFIX, "/elsewhere"), "failed", "answers 404"),
        (PREFIX, replacing(upstream, f"proxy_pass http://127.0.0.1:{nobody}"), "warning", "answers 502"),
        (PREFIX, adding(f"return 302 {behind.own}/api/openapi.json;"), "warning", "answers 302"),
        ("/other", str, "failed", f"links under {PREFIX}/"),
        ("/other", replacing(upstream, f"{upstream}/"), "failed", f"links under {PREFIX}/"),
        ("", str, "failed", f"links under {PREFIX}/"),
    ]
    blocks, urls = [], []
    for port, (prefix, change, *_) in zip(nginx.free_ports(len(cases)), cases, strict=True):
        blocks.append(change(nginx.without_tls(behind.block(port=port, prefix=prefix))))
        urls.append(f"http://127.0.0.1:{port}{prefix}")
    async with nginx.running_nginx(tmp_path, behind.block(), *blocks):
        findings = await asyncio.gather(*map(proxy_check.address, [*urls, behind.url, f"http://127.0.0.1:{nobody}"]))
    expected = [case[2:] for case in cases] + [("warning", "does not trust"), ("warning", "Nothing answers")]
    for finding, (status, words) in zip(findings, expected, strict=True):
        assert (finding.status, words in finding.detail) == (status, True), (words, finding)


async def test_a_server_says_of_an_attempt_only_whether_its_last_handshake_lost_the_upgrade(shared):
    url, api = f"{shared.dashboard_url}/api/events", shared.api()
    protocols = ["codraft", f"bearer.{shared.token()}", "attempt.one"]
    offer = {"Sec-WebSocket-Protocol": ", ".join(protocols)}

    async def dropped():
        return [(await api.get(f"/api/events/attempts/{name}"))["upgradeDropped"] for name in ("one", "two")]

    await shared.http.get(url, headers=offer)
    assert await dropped() == [False, False]
    refused = await shared.http.get(url, headers=offer | {"Sec-WebSocket-Key": "a" * 24})
    assert (await refused.json())["error"] == dropped_upgrades.UPGRADE_DROPPED.error
    assert await dropped() == [True, False]
    async with shared.http.ws_connect(url, protocols=protocols):
        assert await dropped() == [False, False]


def test_only_the_newest_attempts_are_remembered():
    dropped, count = dropped_upgrades.DroppedUpgrades(), dropped_upgrades.REMEMBERED_ATTEMPTS + 1
    for number in range(count):
        headers = {"Sec-WebSocket-Key": "key", "Sec-WebSocket-Protocol": f"codraft, attempt.{number}"}
        assert dropped.note(SimpleNamespace(headers=headers))
    assert [number for number in range(count) if str(number) not in dropped] == [0]


@pytest.mark.parametrize(
    ("given", "url"),
    [
        (" HTTPS://Example.com:443/ ", "https://example.com"),
        ("http://[::1]:8080/Codraft", "http://[::1]:8080/Codraft"),
        ("https://example.com/a/v1.2/~b_c//", "https://example.com/a/v1.2/~b_c"),
    ],
)
def test_a_public_url_is_an_origin_and_a_path_that_keeps_its_case(given, url):
    assert parse_public_url(given) == url


@pytest.mark.parametrize("given", ["example.com/a", "ftp://example.com", "https://*.example.com", "https://u:p@x.test"])
def test_a_public_url_needs_an_origin(given):
    with pytest.raises(Problem, match="takes an address"):
        parse_public_url(given)


@pytest.mark.parametrize("path", ["/a?b", "/a#b", "/a b", "//a", "/a/../b", "/.", '/a"b', "/a;b", "/%61", "/é", ":x/a"])
def test_a_path_that_would_need_escaping_is_refused(path):
    with pytest.raises(Problem, match="--public-url"):
        parse_public_url(f"https://example.com{path}")


async def test_a_prefix_that_begins_a_route_is_refused(tmp_path):
    options = "--data", tmp_path, "--providers", "none", "--port", 0, "--mcp-port", 0, "--no-browser"
    refused = await codraft("serve", *options, "--public-url", "http://127.0.0.1/api", check=False)
    assert (refused.status, "uses the path /api itself" in refused.err) == (1, True)
