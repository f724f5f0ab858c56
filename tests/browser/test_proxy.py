"""Chromium behind a real nginx: everything under a path prefix, and why no socket opens."""

import json
import re
import shutil
from contextlib import asynccontextmanager
from types import SimpleNamespace

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from playwright.async_api import expect

from bridge.tab import JOBS, Driver
from browser.dock import Dock
from browser.embedded import NOTE, Embedded
from browser.firefox import also_in_firefox
from browser.locators import button, field, heading
from browser.test_bridge import reachable
from browser.test_sign_in import sign_in
from embedding import host as hosting
from support import nginx
from support.oidc import ENV, running_provider
from support.server import Server

PREFIX = "/tools/Codraft"
EXAMPLE = hosting.ROOT / "examples/react-hook-form/dist"


@pytest.fixture(scope="module")
async def rig(tmp_path_factory):
    """Codraft under the prefix and a site around it, at one origin. The site also has an origin of its own."""
    folder, (port, dashboard, gateway) = tmp_path_factory.mktemp("proxy"), nginx.free_ports(3)
    (folder / "forms").mkdir()
    (folder / "forms/note.json").write_text(json.dumps(hosting.NOTE))
    shutil.copy(hosting.ROOT / "examples/forms/room-booking.json", folder / "forms")
    origin, host, app = f"https://localhost:{port}", hosting.Host().reset(), web.Application()
    app.router.add_route("*", "/{path:.*}", host.answer)
    async with TestServer(app) as site:
        other_origin = f"http://localhost:{site.port}"
        options = ["--port", dashboard, "--mcp-port", gateway, "--forms", folder / "forms"]
        options += ["--public-url", origin + PREFIX, "--mcp-url", f"{origin}{PREFIX}/mcp"]
        options += ["--allowed-origins", other_origin, "--embed-secret", hosting.SECRET]
        host.codraft = server = await Server(folder / "data", *options).start()
        await server.http.close()
        server.http = nginx.trusting_client()

        def block(**more):
            ports = {"port": port, "dashboard": dashboard, "gateway": gateway, "site": site.port}
            return nginx.documented(prefix=PREFIX, **ports | more)

        yield SimpleNamespace(
            server=server, host=host, origin=origin, other_origin=other_origin, block=block, port=dashboard
        )
        await server.close()


@pytest.fixture
async def context(new_context):
    return await new_context(ignore_https_errors=True)


@pytest.fixture
def behind(rig, tmp_path):
    @asynccontextmanager
    async def start(block):
        async with nginx.running_nginx(tmp_path, block):
            await rig.server.api().patch("/api/settings", {"assistance": True})
            rig.host.reset()
            yield

    return start


def strays(page, url):
    """The requests that go outside `url`, or fail."""
    found = []
    page.on("request", lambda request: request.url.startswith(url) or found.append(request.url))
    page.on("response", lambda response: response.status >= 400 and found.append(response.url))
    return found


async def test_the_dashboard_stays_under_its_prefix(rig, behind, page):
    """A browser cannot tell whether the proxy strips the prefix. This one does, and those of the other tests do not."""
    server, url = rig.server, rig.server.dashboard_url
    async with behind(rig.block(strips=True)):
        astray = strays(page, url)
        await page.goto(server.login_url)
        await expect(heading(page)).to_have_text("Tasks")
        await expect(page.get_by_role("link", name="Forms")).to_have_attribute("href", f"{PREFIX}/forms")
        await page.get_by_role("link", name="Audit").click()
        await page.get_by_role("radio", name="Sessions").check()
        await expect(page).to_have_url(f"{url}/audit?view=sessions")
        await page.go_back()
        await page.go_back()
        await expect(heading(page)).to_have_text("Tasks")

        dock = Dock(server, page, await server.pair())
        await page.goto(f"{url}/forms/note")
        await dock.open()
        await dock.launch()
        await dock.send()
        await dock.agent.propose({"text": "Plumber"})
        await expect(dock.field("Text")).to_have_value("Plumber")
        note = {"name": "note.txt", "mimeType": "text/plain", "buffer": b"Call the plumber"}
        await dock.panel.locator("input[type=file]").set_input_files(note)
        await expect(dock.panel.get_by_role("option", name="Call the plumber")).to_be_visible()
        await page.reload()
        await expect(dock.field("Text")).to_have_value("Plumber")

        await reachable(Driver(await server.pair(bridge=JOBS)))
        await expect(heading(page)).to_have_text("Jobs")
        await expect(page).to_have_url(f"{url}/forms/{JOBS}")
        assert astray == []


@pytest.mark.filterwarnings("ignore:get_jwt_config")
async def test_single_sign_on_and_signing_out_stay_under_the_prefix(rig, serve, tmp_path, page):
    port, dashboard = nginx.free_ports(2)
    url = f"https://localhost:{port}{PREFIX}"
    with running_provider() as provider:
        await serve("--port", dashboard, "--public-url", url, *provider.options(), env=ENV)
        async with nginx.running_nginx(tmp_path, rig.block(port=port, dashboard=dashboard)):
            await page.goto(f"{url}/login?token=stale")
            await page.get_by_role("link", name="Go to the dashboard").click()
            await expect(page).to_have_url(f"{url}/")
            await page.goto(f"{url}/jobs?from=mail")
            await sign_in(page, "zoe")
            await expect(heading(page)).to_have_text("Jobs")
            await expect(page).to_have_url(f"{url}/jobs?from=mail")
            assert [cookie["path"] for cookie in await page.context.cookies(f"{url}/login/oidc/callback")] == [PREFIX]
            # The page may show it sooner, since the server closes the socket first.
            async with page.expect_response(f"{url}/api/sign-out"):
                await button(page, "Sign out").click()
            await expect(heading(page)).to_have_text("You are signed out")
            # Only the mark of having signed out is left.
            assert [(cookie["value"], cookie["path"]) for cookie in await page.context.cookies(url)] == [("1", PREFIX)]
    assert "code=" not in (tmp_path / "access.log").read_text()


async def test_on_its_own_port_a_page_moves_under_the_prefix(rig, page):
    own = f"http://127.0.0.1:{rig.port}"
    await page.goto(rig.server.login_url.replace(rig.server.dashboard_url, own))
    await page.goto(f"{own}/audit?view=usage")
    await expect(heading(page)).to_have_text("Audit")
    await expect(page).to_have_url(f"{own}{PREFIX}/audit?view=usage")
    await page.goto(own + PREFIX)
    await expect(heading(page)).to_have_text("Tasks")


async def test_two_codrafts_of_one_origin_share_no_sign_in_and_no_draft(rig, behind, serve, page):
    (port,) = nginx.free_ports(1)
    at_root = await serve("--port", port, "--public-url", rig.origin)
    servers = {"At the root": at_root, "Under the prefix": rig.server}
    async with behind(rig.block(site=port)):
        for title, server in servers.items():
            await page.goto(server.login_url)
            await expect(field(page, "Title")).to_have_value("")
            await field(page, "Title").fill(title)
        for title, server in servers.items():
            await page.goto(f"{server.dashboard_url}/tasks")
            await expect(field(page, "Title")).to_have_value(title)
        names = await page.evaluate("async () => (await indexedDB.databases()).map(({name}) => name)")
        assert sorted(names) == [f"{PREFIX}:codraft", "codraft"]


def site_page(rig, origin, body=NOTE, *, may_open_sockets=True):
    """A policy's source with a path needs its last slash."""
    source = f"{rig.server.dashboard_url}/"
    connect = f"{source} {source.replace('http', 'ws')}" if may_open_sockets else source
    rig.host.url = origin
    rig.host.headers = {"Content-Security-Policy": f"script-src {source}; connect-src {origin} {connect}"}
    return rig.host.page(body, "/shop/notes")


@pytest.mark.parametrize("where", ["origin", "other_origin"])
async def test_a_site_loads_the_scripts_from_the_prefix(rig, behind, page, where):
    async with behind(rig.block()):
        bridge = f'<script src="{rig.server.dashboard_url}/bridge.js"></script>'
        url = site_page(rig, getattr(rig, where), NOTE + bridge)
        dock = await Embedded.launched(rig.host, page, url)
        await dock.send()
        await dock.agent.propose({"text": "Filled"})
        await dock.shows(Text="Filled")

        async with page.expect_websocket() as opening:
            await page.evaluate("(token) => wbFormBridge.connect({token: () => token})", rig.host.tokens[-1])
        assert (await opening.value).url == f"{rig.server.dashboard_url.replace('http', 'ws')}/api/events"


async def test_an_app_on_the_npm_package_takes_the_prefix_as_its_base_url(rig, behind, page, tmp_path):
    assert EXAMPLE.is_dir(), "Run `make examples` first."
    async with behind(rig.block()):
        rig.host.folder, rig.host.forms = shutil.copytree(EXAMPLE, tmp_path / "app"), ("*",)
        for script in rig.host.folder.glob("assets/*.js"):
            script.write_text(script.read_text().replace("http://127.0.0.1:8470", f"{PREFIX}/"))
        await Embedded.launched(rig.host, page, f"{rig.origin}/index.html")


async def test_behind_nginxs_default_the_dock_names_the_proxy_until_that_is_mended(rig, behind, page):
    embedded = await page.context.new_page()
    alerts = [tab.get_by_role("complementary", name="AI help").get_by_role("alert") for tab in (page, embedded)]
    async with behind(nginx.with_default_headers(rig.block())):
        await page.goto(rig.server.login_url)
        await embedded.goto(site_page(rig, rig.other_origin))
        for tab, alert in zip((page, embedded), alerts, strict=True):
            await button(tab, "AI help").click()
            await expect(alert).to_contain_text("A proxy in front of Codraft does not pass WebSockets")
        await expect(page.get_by_role("main")).to_contain_text("codraft doctor")
    async with behind(rig.block()):
        for tab in (page, embedded):
            await expect(tab.get_by_text(re.compile("WebSocket|Reconnecting"))).to_have_count(0)


@also_in_firefox
async def test_a_pages_policy_is_named_and_not_the_proxy(rig, behind, browser):
    # The usual context fails a test at any violation of a policy.
    async with behind(rig.block()), await browser.new_context(ignore_https_errors=True) as context:
        page = await context.new_page()
        await page.goto(site_page(rig, rig.other_origin, may_open_sockets=False))
        await button(page, "AI help").click()
        await expect(page.get_by_role("alert")).to_contain_text("Content-Security-Policy forbids")
