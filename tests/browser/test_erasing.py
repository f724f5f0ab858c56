"""An operator erases and exports on the Audit page, and the person's open tab drops the conversation."""

import json

from playwright.async_api import expect

from browser.axe import violations_everywhere
from browser.embedded import NOTE, Embedded
from browser.test_audit import disclosures, launch_as_ann

STORED = "JSON.stringify([{...localStorage}, {...sessionStorage}])"


async def test_an_operator_exports_a_person_and_erases_them_only_after_a_yes(server, page, open_page):
    session, _ = await launch_as_ann(server)
    await open_page("/audit")
    card = page.get_by_role("region", name="One person's data")
    await card.get_by_label("Exact name").fill("Ann")
    await card.get_by_role("button", name="Erase").click()
    await expect(card).to_contain_text("is left to erase. Names are exact here. There are sessions of “ann”.")
    async with page.expect_download():
        await card.get_by_role("link", name="Export").click()
    await expect(card).to_contain_text("The export holds no session. Names are exact here.")
    await card.get_by_label("Exact name").fill("ann")
    async with page.expect_download() as download:
        await card.get_by_role("link", name="Export").click()
    header, *_, trailer = map(json.loads, (await (await download.value).path()).read_text().splitlines())
    assert (header["user"], list(trailer["messages"])) == ("ann", ["session"])

    await card.get_by_role("button", name="Erase").click()
    await page.get_by_role("dialog", name="Erase 1 session of “ann”?").get_by_role("button", name="Cancel").click()
    assert (await session.read())["phase"] == "active"
    await card.get_by_role("button", name="Erase").click()
    await expect(page.get_by_role("dialog")).to_be_visible()
    await page.get_by_role("button", name="Erase for good").click()
    await expect(card.get_by_text("Erased 1 session of “ann”.")).to_be_in_viewport(ratio=1)
    await expect(disclosures(page).first).to_contain_text("erased")
    assert await violations_everywhere(page) == []

    await server.stop()
    await card.get_by_role("link", name="Export").click()
    await expect(card).to_contain_text("The export may have failed. Codraft could not be reached.")


async def test_a_replay_drops_the_values_when_its_session_is_erased(server, page, open_page):
    session, _ = await launch_as_ann(server)
    await open_page(f"/audit/{session.id}")
    await page.get_by_label("Show values and messages").check()
    await expect(page.get_by_role("main")).to_contain_text("Secret")
    await page.get_by_role("button", name="Erase session").click()
    await page.get_by_role("button", name="Erase for good").click()
    await expect(page.get_by_text("Erased 1 session of “ann”.")).to_be_visible()
    await expect(page.get_by_text("Erased by owner on")).to_be_visible()
    await expect(page.get_by_text("no longer on record")).to_be_visible()
    await expect(page.get_by_role("main")).not_to_contain_text("Secret")


async def test_an_open_dock_drops_the_conversation_says_why_and_keeps_the_draft(server, page, open_page):
    await server.api().patch("/api/settings", {"assistance": True})
    await open_page("/tasks")
    await page.get_by_role("button", name="AI help").click()
    await page.get_by_role("button", name="Launch", exact=True).click()
    await page.get_by_role("textbox", name="Message").fill("Title: Still mine\nThink of a Zebra")
    await page.get_by_role("button", name="Send", exact=True).click()
    await expect(page.get_by_label("Title").first).to_have_value("Still mine")

    await server.cli("erase", "--user", "owner")
    await expect(page.get_by_text("Your earlier conversation was erased")).to_be_visible()
    await expect(page.get_by_label("Title").first).to_have_value("Still mine")
    assert "Zebra" not in await page.content() + await page.evaluate(STORED)
    assert '"after\\":\\"Still mine' not in await page.evaluate(STORED)


async def test_a_person_who_is_writing_a_message_goes_on_at_the_same_place(host, page):
    dock = await Embedded.launched(host, page, host.page(NOTE))
    await dock.message.fill("Half a word")
    await dock.message.press("Home")
    await host.codraft.cli("erase", "--user", host.user)
    await expect(dock.panel.get_by_text("Your earlier conversation was erased")).to_be_visible()
    await page.keyboard.type("Only ")
    await expect(dock.message).to_have_value("Only Half a word")
