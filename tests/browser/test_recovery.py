"""Reloads, restarts, lost answers and broken storage lose nothing, and repeat nothing."""

import json
import re

import pytest
from playwright.async_api import expect

from browser.dock import Dock, Wire
from browser.locators import button, field, listed

STORAGE_FAULTS = {
    "full": """for (const [type, method] of [[IDBObjectStore, "put"], [Storage, "setItem"]])
        type.prototype[method] = () => { throw new DOMException("Full", "QuotaExceededError"); };""",
    "denied": """for (const name of ["indexedDB", "sessionStorage", "localStorage"])
        Object.defineProperty(window, name, { get() { throw new DOMException("Denied", "SecurityError"); } });""",
}


async def test_a_patch_settles_once_through_a_reload_before_it_and_one_before_its_acknowledgement(shared, page):
    wire = await Wire.tap(page)
    dock = await Dock.launched(shared, page)
    await dock.send()
    receipts = await dock.intercept("receipts")
    wire.cut = True
    await dock.agent.propose({"title": "Once"})
    await dock.message.fill("Unsent")
    await dock.field("Project").press_sequentially("Just typed")
    await page.reload()
    wire.cut = False
    await expect(dock.field("Title")).to_have_value("Once")
    await expect(dock.field("Project")).to_have_value("Just typed")
    await expect(dock.message).to_have_value("Unsent")
    lost = await receipts.get()

    # Back to the value that the agent saw, where a second application would succeed.
    await dock.field("Title").fill("")
    await page.reload()
    again = await receipts.get()
    assert again.request.post_data == lost.request.post_data
    await again.continue_()
    await dock.statuses("applied")
    await expect(dock.field("Title")).to_have_value("")
    await expect(page.locator("[data-codraft-mark]")).to_have_count(0)
    await expect(dock.button("Send")).to_be_enabled()


async def test_a_tab_outlasts_a_restart_with_transcript_suggestions_and_undo(server, page):
    dock = await Dock.launched(server, page)
    await dock.send("Before the restart")
    await dock.field("Summary").fill("Mine")
    await dock.agent.propose({"title": "Report", "summary": "Theirs"})
    await dock.statuses("partial")
    await server.stop()
    await expect(dock.panel.get_by_text("Reconnecting")).to_be_visible()
    await dock.button("Undo").click()
    await expect(dock.field("Title")).to_have_value("")

    await server.start()
    await dock.agent.say("After the restart")
    await expect(dock.panel.get_by_role("log")).to_contain_text("After the restart")
    await expect(dock.panel.get_by_text("Before the restart")).to_have_count(1)
    await dock.statuses("undone")
    await dock.button("Apply").click()
    await expect(dock.field("Summary")).to_have_value("Theirs")


async def test_an_agent_that_dies_mid_turn_gives_one_error_and_the_form_still_submits(server, page):
    dock = await Dock.open_page(server, page)
    await dock.field("Title").fill("Still mine")
    await button(page, "AI help").click()
    await dock.button("Launch").click()
    await expect(dock.panel.get_by_role("log")).not_to_be_empty()
    messages = await dock.intercept("messages")
    await dock.message.fill("Urgency: high")
    await dock.message.press("Enter")
    in_flight = await messages.get()
    # The offline helper runs inside the server, and dies with it.
    await server.restart()
    await in_flight.abort()

    await expect(dock.panel.get_by_role("alert")).to_have_text(re.compile("^The assistant stopped"))
    await expect(dock.message).to_have_value("Urgency: high")
    await page.reload()
    await expect(dock.button("Launch")).to_be_enabled()
    view = await dock.session()
    assert (view["phase"], view["controlRevision"]) == ("stopped", 2)
    await button(page, "Add task").click()
    await expect(listed(page, "Your tasks")).to_have_text(["Still mine"])


async def test_leaving_stops_the_agent_and_cancels_a_launch_in_flight(shared, page):
    dock = await Dock.launched(shared, page)

    async def leave_and_return():
        async with page.expect_response("**/stop"):
            await page.get_by_role("link", name="Jobs").click()
        await page.get_by_role("link", name="Tasks").click()
        await button(page, "AI help").click()
        await expect(dock.button("Launch")).to_be_enabled()

    await dock.message.fill("Kept")
    await leave_and_return()
    await expect(dock.message).to_have_value("Kept")
    await expect(dock.panel.get_by_role("log")).to_contain_text("Hello.")

    starts = await dock.intercept("start")
    await dock.button("Launch").click()
    delayed = await starts.get()
    async with page.expect_response("**/stop"):
        await page.get_by_role("link", name="Jobs").click()
    assert (await delayed.fetch()).status == 409
    assert (await dock.session())["phase"] == "stopped"


async def test_a_patch_first_seen_after_stop_is_only_a_suggestion(shared, page):
    wire = await Wire.tap(page)
    dock = await Dock.launched(shared, page)
    wire.cut = True
    await dock.agent.propose({"title": "Too late", "project": "This too"})
    await dock.button("Stop").click()
    await expect(dock.suggestion("Title")).to_contain_text("after the assistant stopped")
    await dock.button("Dismiss all").click()
    await dock.statuses("rejected")
    await expect(dock.field("Title")).to_have_value("")


async def test_two_tabs_keep_each_others_edits(shared, page):
    dock = await Dock.launched(shared, page)
    await dock.send()
    other = await page.context.new_page()
    await other.goto(page.url)
    await field(other, "Summary").fill("From the other tab")
    await expect(dock.field("Summary")).to_have_value("From the other tab")
    await dock.agent.propose({"title": "Report", "summary": "Theirs"})
    await expect(field(other, "Title")).to_have_value("Report")
    await expect(dock.suggestion("Summary")).to_contain_text("You changed this field")

    await button(other, "Add task").click()
    await expect(dock.panel).to_be_hidden()
    await dock.session(lambda view: view["phase"] == "ended")


@pytest.mark.parametrize("fault", STORAGE_FAULTS)
async def test_the_form_works_without_storage_and_says_so(shared, page, fault):
    await page.add_init_script(STORAGE_FAULTS[fault])
    dock = await Dock.open_page(shared, page)
    await dock.field("Project").fill("Typed")
    await expect(page.get_by_text("not being saved")).to_be_visible()
    await dock.open()
    assert "Typed" in json.dumps((await dock.launch())["snapshot"])
    await dock.agent.propose({"title": f"Storage {fault}"})
    await expect(dock.button("Undo")).to_be_visible()
    await button(page, "Add task").click()
    await expect(listed(page, "Your tasks").first).to_have_text(f"Storage {fault}")


async def test_undo_and_suggestions_outlast_a_new_conversation_and_the_tab(shared, page):
    dock = await Dock.launched(shared, page)
    await dock.send()
    await dock.field("Summary").fill("Mine")
    await dock.agent.propose({"title": "Report", "summary": "Theirs"})
    await dock.statuses("partial")
    await dock.button("End").click()
    await dock.button("New conversation").click()
    await expect(dock.button("Launch")).to_be_visible()
    await expect(dock.suggestion("Summary")).to_be_visible()

    other = await page.context.new_page()
    await other.goto(page.url)
    await expect(field(other, "Summary")).to_have_attribute("data-codraft-mark", "pending")
    await button(other, "AI help").click()
    await button(other, "Dismiss").click()
    await expect(dock.suggestion("Summary")).to_be_hidden()
    await page.close()
    await button(other, "Undo").click()
    await expect(field(other, "Title")).to_have_value("")
