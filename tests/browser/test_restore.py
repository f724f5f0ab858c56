"""A backup is restored under an open tab."""

from playwright.async_api import expect

from browser.locators import button, field


async def test_the_tab_is_signed_out_and_then_shows_what_the_backup_has(server, page, open_page, tmp_path):
    await server.api().patch("/api/settings", {"assistance": True})
    await open_page("/tasks")
    await button(page, "AI help").click()
    dock = page.get_by_role("complementary", name="AI help")
    await button(dock, "Launch").click()
    await expect(dock.get_by_role("log")).to_contain_text("Assistant:")
    await server.cli("backup", tmp_path / "backup")
    await field(dock, "Message").fill("Title: After the backup")
    await button(dock, "Send").click()
    await expect(field(page, "Title")).to_have_value("After the backup")

    await server.stop()
    server.data.rename(tmp_path / "lost")
    await server.cli("restore", tmp_path / "backup")
    await server.start()
    await expect(page.get_by_role("heading", level=1)).to_have_text("You are signed out")

    await open_page("/tasks")
    await button(page, "AI help").click()
    await expect(field(page, "Title")).to_have_value("After the backup")
    await expect(dock.get_by_role("log")).to_contain_text("Assistant:")
    await expect(dock.get_by_role("log")).not_to_contain_text("You:")
