"""The example in docs/bridge.md, as it is printed there."""

import re
from pathlib import Path

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from playwright.async_api import expect

from bridge.tab import Driver
from browser.locators import button, field
from browser.test_bridge import reachable
from support.api import refusal
from support.processes import codraft

EXAMPLE = (Path(__file__).parents[2] / "docs/bridge.md").read_text().partition("## Adding a form")[2]
SCHEMA, PAGE = re.findall(r"```(?:json|html)\n(.*?)```", EXAMPLE, re.DOTALL)


@pytest.fixture
async def site(serve, tmp_path):
    """The reader's own site, beside a Codraft that has the example's form."""
    (tmp_path / "forms").mkdir()
    (tmp_path / "forms/room-booking.json").write_text(SCHEMA)
    bookings = []

    async def answer(request):
        if request.path == "/codraft-token":
            return web.Response(text=server.token())
        if request.path != "/bookings":
            return web.Response(text=re.sub(r"http://127[^/]*", server.dashboard_url, PAGE), content_type="text/html")
        if (values := await request.json())["purpose"]:
            bookings.append(values)
            return web.json_response({"ok": True})
        return web.json_response({"ok": False, "error": "Say why.", "errors_by_field": {"purpose": "Needed."}})

    app = web.Application()
    app.router.add_route("*", "/{path:.*}", answer)
    async with TestServer(app) as own:
        server = await serve("--forms", tmp_path / "forms", "--allowed-origins", own.make_url(""))
        await server.api().patch("/api/settings", {"assistance": True})
        yield server, str(own.make_url("/")), bookings


async def test_the_example_adds_a_form_to_the_dashboard_and_to_a_page_of_ones_own(site, page):
    server, url, bookings = site
    assert len((SCHEMA + PAGE).splitlines()) < 50
    (paired,) = (
        await server.cli("agents", "add", "booker", "--for", "owner", "--bridge", "room-booking", "--json")
    ).rows
    driver = Driver(server.agent(paired["key"]), "room-booking")

    await page.goto(server.login_url)
    await reachable(driver)
    await driver.set(purpose="Planning", seats=4)
    assert await driver.submit() == {"ok": True}
    assert [row["values"] for row in (await server.cli("records", "room-booking", "--json")).rows] == [
        {"purpose": "Planning", "seats": 4}
    ]

    await page.goto(url)
    await reachable(driver)
    assert (await refusal(driver.submit())).body["errors_by_field"] == {"purpose": "Needed."}
    await expect(field(page, "Purpose")).to_have_attribute("aria-invalid", "true")
    await page.locator("[name=purpose]").fill("Retro")
    await driver.set(purpose="Overruled", seats=5)
    await driver.set(seats=6)
    await expect(page.get_by_role("group", name="Suggestion for Purpose")).to_contain_text("Overruled")
    await expect(page.locator("[name=seats]")).to_have_value("6")
    # A value shows before its receipt does. Until then, Undo is that of the set before.
    assert (await driver.state())["receipts"][-1]["status"] == "applied"
    await button(page, "Undo").click()
    await expect(page.locator("[name=seats]")).to_have_value("5")
    assert (await driver.state())["fields"] == {"purpose": "Retro", "seats": 5}
    assert await driver.submit() == {"ok": True}
    assert bookings == [{"purpose": "Retro", "seats": "5"}]
    async with page.expect_response(lambda response: response.request.method == "PATCH"):
        await button(page, "Disconnect").click()
    assert (await refusal(driver.state())).code == "disconnected"


async def test_the_examples_page_matches_its_form_until_a_control_is_removed(tmp_path):
    (form := tmp_path / "room-booking.json").write_text(SCHEMA)
    (html := tmp_path / "page.html").write_text(PAGE)
    await codraft("forms", "check", form, "--html", html)
    html.write_text(PAGE.replace('<input name="seats" type="number">', ""))
    broken = await codraft("forms", "check", form, "--html", html, check=False)
    assert (broken.status, "fields with no control: seats" in broken.out) == (1, True)
