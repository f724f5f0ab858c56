"""What only a browser shows of consent: a real second tab, a saved proposal, and the words that the person is asked."""

from playwright.async_api import expect

from browser.dock import Dock
from browser.locators import button, field

MARKER = "Merger with Acme"


async def test_an_untick_holds_at_once_in_messages_history_and_other_tabs(server, page):
    dock = await Dock.open_page(server, page)
    await dock.field("Title").fill("Report")
    await dock.field("Summary").fill(MARKER)
    await dock.open()
    await dock.launch(f"I see {MARKER}.")

    await dock.button("Review").click()
    await dock.field("Share Summary").uncheck()
    await dock.button("Back").click()
    await dock.message.fill("Is the MERGER  with acme due?")
    await dock.button("Send").click()
    await expect(dock.panel.get_by_role("alert")).to_contain_text("what is in Summary, which is not shared")
    await dock.button("Remove it").click()
    await dock.button("Send").click()
    turn = await dock.agent.turn()
    assert (turn["text"], "summary" in turn["snapshot"]) == ("Is the  due?", False)

    await dock.button("Stop").click()
    wider_history = field(dock.panel, "Share the conversation so far, which may carry Summary")
    await expect(wider_history).not_to_be_checked()
    assert (await dock.launch())["history"] == []
    await dock.button("Review").click()
    await field(dock.panel, "Also share the part that may carry Summary").check()
    assert MARKER in str((await dock.launch())["history"])

    second = await page.context.new_page()
    await second.goto(f"{server.dashboard_url.rstrip('/')}/forms/task-create")
    await button(second, "AI help").click()
    await expect(field(second, "Share Summary")).not_to_be_checked()
    await dock.button("Review").click()
    await field(second, "Share Project").uncheck()
    await expect(dock.field("Share Project")).not_to_be_checked()


async def test_a_proposal_comes_back_with_its_unticks_in_every_tab_and_the_next_draft_has_none(server, page, open_page):
    await server.api().patch("/api/settings", {"assistance": True})
    await open_page("/tasks")
    second = await page.context.new_page()
    await second.goto(page.url)
    await expect(field(second, "Title")).to_be_visible()
    await field(page, "Title").fill("Report")
    await button(page, "AI help").click()
    await field(page, "Share Summary").uncheck()
    await button(page, "Save as proposal").click()
    await expect(field(page, "Title")).to_have_value("")
    await button(page, "AI help").click()
    await expect(field(page, "Share Summary")).to_be_checked()

    await button(page, "Edit proposal").click()
    await button(page, "AI help").click()
    await expect(field(page, "Share Summary")).not_to_be_checked()
    await expect(field(second, "Title")).to_have_value("Report")
    await button(second, "AI help").click()
    await expect(field(second, "Share Summary")).not_to_be_checked()

    await field(page, "Share Project").uncheck()
    await button(page, "Clear").click()
    await button(page, "Clear it").click()
    await button(page, "Edit proposal").click()
    await button(page, "AI help").click()
    await expect(field(page, "Share Project")).not_to_be_checked()
