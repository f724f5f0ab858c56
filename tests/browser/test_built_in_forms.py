"""Tasks and Jobs are drawn from the server's manifests. They open without its API, and on an older page's drafts."""

import json
from pathlib import Path

from playwright.async_api import expect

from browser.locators import button, field, listed
from browser.stored_drafts import STORE_DRAFTS

# What the dashboard of stored format 1 wrote to IndexedDB, by key.
DRAFTS = json.loads(Path(__file__).with_name("format-1-drafts.json").read_text())


async def test_drafts_of_format_1_open_whole(server, page, open_page):
    await page.goto(f"{server.dashboard_url}/favicon.svg")
    await page.evaluate(STORE_DRAFTS, DRAFTS)
    task = {"Title": "Send the report", "Urgency": "high", "Namespaces": "work\nhome", "Batch lines": "File it"}
    job = {"Job type": "workflow", "Workflow": "/wb-morning", "Params": '{"length": ', "Jitter seconds": "30"}
    for path, values in (("/tasks", task), ("/jobs", job)):
        await open_page(path)
        for label, value in values.items():
            await expect(field(page, label)).to_have_value(value)


async def test_a_task_is_typed_and_added_though_its_manifest_never_loads(page, open_page):
    await page.route("**/api/forms/task-create", lambda route: route.abort())
    await open_page("/tasks")
    await field(page, "Title").fill("Still here")
    await button(page, "Add task").click()
    await expect(listed(page, "Your tasks")).to_have_text(["Still here"])


async def test_a_newer_manifest_redraws_the_form_and_keeps_what_was_typed(server, page, open_page):
    held = []
    await page.route("**/api/forms/task-create", lambda route: held.append(route))
    async with page.expect_request("**/api/forms/task-create"):
        await open_page("/tasks")
    await field(page, "Title").fill("Typed early")
    newer = await server.api().get("/api/forms/task-create")
    newer["manifest"]["fields"][0]["label"] = "Headline"
    await page.route("**/api/forms/task-create", lambda route: route.fulfill(json=newer))
    for route in held:
        await route.fulfill(json=newer)
    await expect(field(page, "Headline")).to_have_value("Typed early")
