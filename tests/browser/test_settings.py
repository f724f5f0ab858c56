"""Settings reach the server and every open tab, and no failed request stops the typing."""

import json

from playwright.async_api import expect

from bridge.tab import JOBS, Driver
from browser.locators import button, field
from browser.test_bridge import reachable
from support.api import Api, refusal
from support.sites import NOTE, running_sites


async def test_the_opt_in_reaches_the_server_and_other_tabs(server, context, page, open_page):
    tasks = await open_page("/tasks", await context.new_page())
    await expect(tasks.get_by_text("AI help is off")).to_be_visible()
    await open_page("/settings")
    await field(page, "AI help").check()
    await expect(tasks.get_by_text("AI help is off")).to_have_count(0)
    assert (await server.api().get("/api/settings"))["assistance"]


async def test_read_only_mode_locks_a_form_in_another_tab_and_keeps_its_draft(context, page, open_page):
    tasks = await open_page("/tasks", await context.new_page())
    await field(tasks, "Title").fill("Kept through the lock")
    await open_page("/settings")
    await field(page, "Read-only mode").check()
    await expect(field(tasks, "Title")).to_be_disabled()
    await expect(button(tasks, "Add task")).to_be_disabled()
    await field(page, "Read-only mode").uncheck()
    await expect(field(tasks, "Title")).to_be_editable()
    await expect(field(tasks, "Title")).to_have_value("Kept through the lock")


async def test_a_switch_goes_back_when_its_change_does_not_reach_the_server(server, page, open_page):
    await server.api().patch("/api/settings", {"assistance": True})
    await open_page("/settings")
    await expect(field(page, "AI help")).to_be_checked()
    await page.route("**/api/settings", lambda route: route.abort())
    await field(page, "AI help").click()
    await expect(page.get_by_role("alert")).to_contain_text("could not be reached")
    await expect(field(page, "AI help")).to_be_checked()


async def test_an_agent_is_paired_chosen_and_revoked_and_its_key_is_shown_once(server, page, open_page):
    await open_page("/settings")
    await field(page, "Agent name").fill("two words")
    await button(page, "Pair agent").click()
    await expect(field(page, "Agent name")).to_have_attribute("aria-invalid", "true")

    await field(page, "Agent name").fill(" scribe ")
    await button(page, "Pair agent").click()
    key = await page.get_by_role("figure", name="Key").locator("pre").inner_text()
    configuration = await page.get_by_role("figure", name="MCP client").locator("pre").inner_text()
    assert json.loads(configuration)["mcpServers"]["codraft"] == {
        "type": "http",
        "url": server.mcp_url,
        "headers": {"Authorization": f"Bearer {key}"},
    }
    await expect(page.get_by_role("option", name="scribe")).to_have_count(1)
    async with page.expect_response("**/api/settings"):
        await field(page, "Default model").select_option("paired/scribe")
    assert (await server.api().get("/api/settings"))["chatExecutionDefault"] == {
        "provider": "paired",
        "model": "scribe",
    }

    await page.reload()
    await button(page, "Revoke scribe").click()
    assert key not in await page.content()
    await expect(page.get_by_role("dialog")).to_contain_text("stops being the default")
    await button(page.get_by_role("dialog"), "Revoke key").click()
    await expect(button(page, "Revoke scribe")).to_have_count(0)
    await expect(field(page, "Default model")).to_have_value("")
    await expect(page.get_by_role("option", name="scribe")).to_have_count(0)


async def test_a_bridge_agent_is_paired_and_cannot_take_the_page_from_its_key(server, page, open_page):
    await server.api().patch("/api/settings", {"assistance": True})
    await open_page("/settings")
    await field(page, "Agent name").fill("planner")
    await field(page, "Access").select_option(JOBS)
    await button(page, "Pair agent").click()
    key = page.get_by_role("figure", name="Key").locator("pre")
    driver = Driver(Api(server.http, server.dashboard_url, await key.inner_text()))

    await reachable(driver)
    await driver.set(name="briefing")
    assert (await refusal(driver.state())).code == "page_refused"
    await expect(key).to_be_visible()

    await button(page, "Done").click()
    await driver.do("form_open")
    await expect(field(page, "Name")).to_have_value("briefing")


async def test_the_default_model_shows_progress_and_says_what_holds_until_one_is_chosen(server, page, open_page):
    (rules,) = (await server.api().get("/api/providers"))["options"]
    other = rules | {"provider": "other", "label": "Other", "unavailable": "Fetched 40 of 100 MB.", "progress": 0.4}
    await page.route("**/api/providers", lambda route: route.fulfill(json={"options": [rules, other]}))
    await open_page("/settings")
    default = field(page, "Default model")
    await expect(default).to_have_value("")
    await expect(page.get_by_text("Fetched 40 of 100 MB.")).to_be_visible()
    await expect(page.get_by_role("progressbar", name="Other")).to_have_attribute("value", "0.4")

    other |= {"unavailable": None, "progress": None, "preferred": True}
    await expect(page.get_by_text("Until you choose one, the dock selects Other")).to_be_visible()
    await expect(page.get_by_role("progressbar")).to_have_count(0)
    async with page.expect_response("**/api/settings"):
        await default.select_option("offline/rules")
    assert (await server.api().get("/api/settings"))["defaultChosen"]
    await expect(default).to_have_value("offline/rules")
    await expect(page.get_by_text("Until you choose one")).to_have_count(0)


async def test_the_form_can_be_typed_in_when_no_request_is_answered(page, open_page):
    await open_page("/tasks")
    await field(page, "Title").fill("Before")
    await page.route("**/api/**", lambda route: route.abort())
    await page.reload()
    await expect(field(page, "Title")).to_have_value("Before")
    await field(page, "Title").fill("After")
    await page.unroute("**/api/**")
    await button(page, "Add task").click()
    await expect(page.get_by_role("heading", name="After")).to_be_visible()


async def test_an_agent_is_for_only_me_unless_another_is_chosen_and_each_row_says_whom(tmp_path, page):
    async with running_sites(tmp_path) as server:
        server.write_form("claims", "claim", NOTE)
        await server.pair("earlier")
        await page.goto(server.login_url)
        await page.goto(f"{server.dashboard_url}/settings")

        def row(name):
            return page.get_by_role("listitem").filter(has=page.get_by_role("heading", name=name))

        async def pair(name):
            await field(page, "Agent name").fill(name)
            await button(page, "Pair agent").click()
            await button(page, "Done").click()

        await expect(row("earlier")).to_contain_text("Nobody said whom it is for")
        await pair("mine")
        await expect(row("mine")).to_contain_text("For you alone.")

        await field(page, "Who it is for").select_option(label="Every user of the site shop")
        await expect(field(page, "Access").get_by_role("option", name="Note")).to_be_disabled()
        await pair("shared")
        await expect(row("shared")).to_contain_text("For every user of the site shop.")
        await field(page, "Default model").select_option("paired/shared")
        await expect(page.get_by_text("so anyone else starts with another model")).to_be_visible()

        await field(page, "Who it is for").select_option(label="One other user")
        await button(page, "Pair agent").click()
        await expect(field(page, "User name")).to_have_attribute("aria-invalid", "true")
        await field(page, "User name").fill("a/b")
        await field(page, "That user's site").select_option("claims")
        await field(page, "Access").select_option("claim")
        await pair("driver")
        await expect(row("driver")).to_contain_text("For “a/b” of the site claims.")
        await expect(page.get_by_text("Nobody said whom it is for")).to_have_count(1)
