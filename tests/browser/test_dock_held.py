"""The dock when the server holds it back: read-only mode, the restore fence, expiry, and a user who is no operator."""

from playwright.async_api import expect

from browser.axe import violations_everywhere
from browser.dock import Dock
from browser.locators import button
from support.fence import raise_fence


async def test_read_only_mode_and_the_fence_pause_a_conversation_that_then_goes_on(server, page):
    dock = await Dock.launched(server, page)
    await dock.message.fill("Kept for later")

    async def is_paused(reason):
        await expect(dock.panel.get_by_text(reason)).to_be_visible()
        await expect(dock.button("Send")).to_be_disabled()
        await expect(dock.button("Stop")).to_be_enabled()
        assert await violations_everywhere(page) == []

    await server.api().patch("/api/settings", {"readOnly": True})
    await is_paused("read-only mode")
    await server.api().patch("/api/settings", {"readOnly": False})
    await raise_fence(server)
    await is_paused("checked the server's data")
    await expect(page.get_by_text("codraft fence lift")).to_be_visible()
    await server.cli("fence", "lift")
    await dock.button("Send").click()
    assert (await dock.agent.call("conversation_receive"))["text"] == "Kept for later"


async def test_an_expired_conversation_keeps_its_transcript_and_undo(serve, page):
    dock = await Dock.launched(await serve("--idle-hours", 12 / 3600), page)
    await dock.agent.propose({"title": "Send the Q3 report"})
    await expect(dock.field("Title")).to_have_value("Send the Q3 report")
    await dock.session(lambda view: view["phase"] == "expired")
    await expect(dock.button("New conversation")).to_be_visible()
    await expect(dock.panel.get_by_text("Hello.")).to_be_visible()
    assert await violations_everywhere(page) == []
    await dock.button("Undo").click()
    await expect(dock.field("Title")).to_have_value("")


async def test_a_plain_user_is_offered_nothing_that_only_an_operator_may_do(server, page):
    await page.goto((await server.cli("token", "--user", "zoe", "--link")).out.strip())
    await button(page, "AI help").click()
    await expect(page.get_by_role("complementary", name="AI help")).to_contain_text("operator")
    await expect(page.get_by_role("button", name="Turn")).to_have_count(0)
    await expect(page.get_by_role("link", name="Audit")).to_have_count(0)
    await page.get_by_role("link", name="Settings").click()
    await expect(page.get_by_role("checkbox", name="AI help")).to_be_disabled()
