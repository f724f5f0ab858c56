"""What a person sees at the end of their share, and when an operator ends their conversation."""

from playwright.async_api import expect

from browser.dock import Dock
from browser.locators import button


async def test_an_operator_ends_a_session_after_being_asked_and_its_person_is_told_and_keeps_their_words(
    server, page, open_page
):
    dock = await Dock.launched(server, page)
    await dock.message.fill("Half a thought")
    audit = await open_page(f"/audit/{dock.id}", await page.context.new_page())

    await button(audit, "End session").click()
    await button(audit, "Cancel").click()
    assert (await server.api().get(f"/api/assistance/sessions/{dock.id}"))["phase"] == "active"
    await button(audit, "End session").click()
    await button(audit, "End it").click()

    await expect(audit.get_by_role("region", name="Timeline")).to_contain_text("Ended by an operator")
    await expect(button(audit, "End session")).to_have_count(0)
    await expect(dock.panel).to_contain_text("An operator ended this conversation.")
    await expect(dock.message).to_have_value("Half a thought")


async def test_a_tab_past_the_share_is_told_the_cause_and_goes_on_once_there_is_room(serve, page):
    server = await serve("--sockets-per-user", 1)
    async with server.api().socket():
        dock = await Dock.open_page(server, page)
        await button(page, "AI help").click()
        await expect(dock.panel.get_by_role("alert")).to_contain_text("Your own share of connected tabs")
        await expect(page.get_by_text("Reconnecting")).to_have_count(0)
    await page.evaluate("dispatchEvent(new Event('focus'))")
    await expect(dock.button("Launch")).to_be_enabled()


async def test_a_launch_past_the_share_is_told_the_cause_and_takes_the_place_of_a_closed_tabs(serve, page):
    server = await serve("--launches-per-user", 1)
    first = await Dock.open_page(server, await page.context.new_page(), "job-create")
    await button(first.page, "AI help").click()
    await first.button("Launch").click()
    await first.session(lambda view: view["phase"] == "active" and not view["awaitingAgent"])

    dock = await Dock.open_page(server, page)
    await button(page, "AI help").click()
    await dock.message.fill("Title: Report")
    await dock.button("Launch").click()
    await expect(dock.panel.get_by_role("alert")).to_contain_text("Your own share of running assistants")
    await first.page.close()
    await dock.button("Launch").click()
    await expect(dock.button("Send")).to_be_visible()
    await expect(dock.message).to_have_value("Title: Report")
