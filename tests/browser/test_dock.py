"""The panel itself: its size, focus, words and accessibility."""

import os

from playwright.async_api import expect

from browser.axe import violations_everywhere
from browser.dock import Dock
from browser.locators import button


async def width(dock):
    return (await dock.panel.bounding_box())["width"]


async def test_the_divider_moves_by_key_and_by_drag_is_remembered_and_resets(shared, page):
    dock = await Dock.open_page(shared, page)
    await dock.open()
    divider, usual = page.get_by_role("separator", name="Panel width"), await width(dock)
    await divider.press("ArrowLeft")
    assert await width(dock) == usual + 24
    await divider.hover()
    await page.mouse.down()
    await page.mouse.move((await divider.bounding_box())["x"] - 94, 400)
    await page.mouse.up()
    await expect(divider).to_have_attribute("aria-valuenow", "524")
    await page.reload()
    await expect(divider).to_have_attribute("aria-valuenow", "524")
    await divider.dblclick()
    assert await width(dock) == usual


async def test_a_small_window_switches_between_the_form_and_the_dock_and_remounts_neither(shared, page):
    dock = await Dock.open_page(shared, page)
    await dock.open()
    title, message = await dock.field("Title").element_handle(), await dock.message.element_handle()
    for size in ({"width": 1280, "height": 480}, {"width": 390, "height": 800}):
        await page.set_viewport_size(size)
        await page.get_by_role("tab", name="AI help").click()
        await expect(dock.field("Title")).to_be_hidden()
        await dock.message.click()
        await expect(dock.message).to_be_in_viewport()
        await page.get_by_role("tab", name="Form").click()
        await expect(dock.panel).to_be_hidden()
    assert await title.is_visible()
    await button(page, "AI help").click()
    await expect(dock.panel).to_be_focused()
    assert await message.is_visible()


async def test_closing_returns_the_focus_and_loses_nothing(shared, page):
    dock = await Dock.launched(shared, page)
    await dock.message.fill("Unsent")
    await dock.button("Close").click()
    await expect(button(page, "AI help")).to_be_focused()
    await dock.agent.propose({"title": "While closed"})
    await expect(dock.field("Title")).to_have_value("While closed")
    await page.keyboard.press("Enter")
    await expect(dock.message).to_have_value("Unsent")
    await expect(dock.button("Undo")).to_be_visible()


async def test_a_question_takes_no_focus_and_its_answer_reaches_the_agent(shared, page):
    dock = await Dock.launched(shared, page)
    await dock.message.focus()
    await dock.agent.ask("How urgent?", ["Soon", "Later"])
    await expect(dock.button("Later")).to_be_visible()
    await expect(dock.message).to_be_focused()
    await dock.button("Later").click()
    await expect(dock.button("Soon")).to_be_hidden()
    await dock.session(lambda view: view["messages"][-1]["text"] == "Later")
    assert (await dock.agent.call("conversation_poll", question_id="question-1"))["answer"] == "Later"


async def test_hover_help_explains_each_control(shared, page):
    dock = await Dock.open_page(shared, page)
    await dock.open()
    tooltip = page.get_by_role("tooltip")
    await dock.button("Close").hover()
    await expect(tooltip).to_be_hidden()
    await dock.button("Hover Help").click()
    for control, words in [
        (dock.panel.get_by_role("heading", name="AI help"), "typing always wins"),
        (dock.button("Copy"), "plain text"),
        (dock.button("Close"), "Hides"),
        (dock.field("Model"), "Who receives"),
        (dock.field("Share Title"), "ticked fields"),
        (dock.button("Launch"), "starts it"),
        (page.get_by_role("separator", name="Panel width"), "resize"),
    ]:
        await control.hover()
        await expect(tooltip).to_contain_text(words)
    await page.keyboard.press("Escape")
    await expect(tooltip).to_be_hidden()


async def test_every_state_passes_axe(server, page):
    """With CODRAFT_SCREENSHOTS naming a folder, each state is also pictured there."""
    found = {}

    async def check(state, sign):
        await expect(sign).to_be_visible()
        if folder := os.environ.get("CODRAFT_SCREENSHOTS"):
            await page.screenshot(path=f"{folder}/dock-{len(found)}-{state}.png")
        found[state] = await violations_everywhere(page)

    dock = await Dock.open_page(server, page)
    await server.api().patch("/api/settings", {"assistance": False})
    await expect(button(page, "Turn it on")).to_be_visible()
    await button(page, "AI help").click()
    await check("off", dock.button("Turn on"))
    await dock.button("Turn on").click()
    await dock.open()
    await check("consent", dock.button("Launch"))

    await page.route("**/start", lambda route: route.abort(), times=1)
    await dock.button("Launch").click()
    await check("unconfirmed", dock.button("Retry Launch"))
    await dock.button("Retry Launch").click()
    await dock.agent.launch("Hello. What needs doing?")
    await dock.send("I have to send the Q3 report to finance by mid January.")
    await check("waiting", dock.panel.locator(".codraft-waiting"))

    await dock.field("Project").fill("Finance")
    await dock.field("Summary").fill("Numbers from Dana")
    patch = {"title": "Send the Q3 report", "project": "Reporting", "summary": "Send the Q3 report to finance."}
    await dock.agent.propose(patch, reason="Taken from your message.")
    await dock.agent.ask("I filled in the **title**. Is 15 January a hard deadline?")
    await check("suggestions", dock.button("Yes"))
    await dock.button("Stop").click()
    await check("stopped", dock.panel.get_by_text("is stopped"))
    await dock.button("End").click()
    await check("ended", dock.button("New conversation"))
    assert found == {state: [] for state in found}
