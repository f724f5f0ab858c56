"""Settings, signing in, and finding one's way."""

import json

from playwright.async_api import expect

from browser.locators import button, field


async def test_settings_reach_the_server_and_other_tabs(server, context, page, visit):
    tasks = await visit("/tasks", await context.new_page())
    await expect(tasks.get_by_text("AI help is off")).to_be_visible()
    await visit("/settings")
    await field(page, "AI help").check()
    await expect(tasks.get_by_text("AI help is off")).to_have_count(0)

    await field(tasks, "Title").fill("Kept through the lock")
    await field(page, "Read-only mode").check()
    await expect(field(tasks, "Title")).to_be_disabled()
    await expect(button(tasks, "Add task")).to_be_disabled()
    settings = await server.api().get("/api/settings")
    assert (settings["assistance"], settings["readOnly"]) == (True, True)
    await field(page, "Read-only mode").uncheck()
    await expect(field(tasks, "Title")).to_be_editable()
    await expect(field(tasks, "Title")).to_have_value("Kept through the lock")

    await page.route("**/api/settings", lambda route: route.abort())
    await field(page, "AI help").click()
    await expect(page.get_by_role("alert")).to_contain_text("could not be reached")
    await expect(field(page, "AI help")).to_be_checked()

    await page.get_by_role("radio", name="Dark").check()
    await page.reload()
    await expect(page.locator("html")).to_have_css("color-scheme", "dark")


async def test_an_agent_is_paired_chosen_and_revoked_and_its_key_is_shown_once(server, page, visit):
    await visit("/settings")
    await field(page, "Agent name").fill("two words")
    await button(page, "Pair agent").click()
    await expect(field(page, "Agent name")).to_have_attribute("aria-invalid", "true")

    await field(page, "Agent name").fill(" desk ")
    await button(page, "Pair agent").click()
    key = await page.get_by_role("figure", name="Key").locator("pre").inner_text()
    configuration = await page.get_by_role("figure", name="MCP client").locator("pre").inner_text()
    assert json.loads(configuration)["mcpServers"]["codraft"] == {
        "type": "http",
        "url": server.mcp_url,
        "headers": {"Authorization": f"Bearer {key}"},
    }
    await expect(page.get_by_role("option", name="desk")).to_have_count(1)
    async with page.expect_response("**/api/settings"):
        await field(page, "Default model").select_option("paired/desk")
    assert (await server.api().get("/api/settings"))["chatExecutionDefault"] == {"provider": "paired", "model": "desk"}

    await page.reload()
    await button(page, "Revoke desk").click()
    assert key not in await page.content()
    await button(page.get_by_role("dialog"), "Revoke key").click()
    await expect(button(page, "Revoke desk")).to_have_count(0)
    await expect(page.get_by_text("Unavailable:")).to_contain_text("desk")


async def test_the_default_model_shows_progress_and_says_what_holds_until_one_is_chosen(server, page, visit):
    (rules,) = (await server.api().get("/api/providers"))["options"]
    other = rules | {"provider": "other", "label": "Other", "unavailable": "Fetched 40 of 100 MB.", "progress": 0.4}
    await page.route("**/api/providers", lambda route: route.fulfill(json={"options": [rules, other]}))
    await visit("/settings")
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


async def test_finding_ones_way(server, page, visit):
    heading = page.get_by_role("heading", level=1)
    await page.goto(server.dashboard_url)
    await expect(heading).to_have_text("You are signed out")

    for path, title in {
        "/nowhere": "There is no such page",
        "/forms/nothing": "There is no such form",
        "/forms/job-create": "Jobs",
        "/": "Tasks",
    }.items():
        await visit(path)
        await expect(heading).to_have_text(title)

    await field(page, "Title").fill("Still here")
    await page.get_by_role("link", name="Forms").press("Enter")
    await expect(page.get_by_role("main")).to_be_focused()
    await expect(page).to_have_title("Forms · Codraft")
    await page.get_by_role("link", name="New task").click()
    await expect(field(page, "Title")).to_have_value("Still here")
    await page.go_back()
    await expect(heading).to_have_text("Forms")


async def test_the_form_can_be_typed_in_when_no_request_is_answered(page, visit):
    await visit("/tasks")
    await field(page, "Title").fill("Before")
    await page.route("**/api/**", lambda route: route.abort())
    await page.reload()
    await expect(field(page, "Title")).to_have_value("Before")
    await field(page, "Title").fill("After")
    await page.unroute("**/api/**")
    await button(page, "Add task").click()
    await expect(page.get_by_role("heading", name="After")).to_be_visible()
