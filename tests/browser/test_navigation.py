"""The frame around every page: signing in, addresses, links and the theme."""

import pytest
from playwright.async_api import expect

from browser.locators import field


@pytest.fixture
def server(shared):
    return shared


def heading(page):
    return page.get_by_role("heading", level=1)


async def test_a_browser_that_never_followed_the_link_is_signed_out(server, page):
    await page.goto(server.dashboard_url)
    await expect(heading(page)).to_have_text("You are signed out")


async def test_a_tab_stops_when_another_user_signs_in_beside_it_and_keeps_its_draft(server, page, open_page):
    await open_page("/tasks")
    await field(page, "Title").fill("The owner's")
    second = await page.context.new_page()
    await second.goto((await server.cli("token", "--user", "zoe", "--link")).out.strip())
    await expect(field(second, "Title")).to_have_value("")
    await expect(heading(page)).to_have_text("Somebody else has signed in")
    await second.close()
    await open_page("/tasks")
    await expect(field(page, "Title")).to_have_value("The owner's")


@pytest.mark.parametrize(
    ("path", "title"),
    [
        ("/", "Tasks"),
        ("/forms/nothing", "There is no such form"),
        ("/nowhere", "There is no such page"),
        ("/audit/%E0%A4%A", "There is no such page"),
    ],
)
async def test_every_address_shows_a_page(page, open_page, path, title):
    await open_page(path)
    await expect(heading(page)).to_have_text(title)


async def test_a_link_takes_the_focus_and_the_title_to_its_page(page, open_page):
    await open_page("/tasks")
    await page.get_by_role("link", name="Forms").press("Enter")
    await expect(page.get_by_role("main")).to_be_focused()
    await expect(page).to_have_title("Forms · Codraft")


async def test_back_returns_to_the_form_and_its_draft(page, open_page):
    await open_page("/tasks")
    await field(page, "Title").fill("Still here")
    await page.get_by_role("link", name="Forms").click()
    await expect(heading(page)).to_have_text("Forms")
    await page.go_back()
    await expect(field(page, "Title")).to_have_value("Still here")


async def test_the_theme_survives_a_reload(page, open_page):
    await open_page("/settings")
    await page.get_by_role("radio", name="Dark").check()
    await page.reload()
    await expect(page.locator("html")).to_have_css("color-scheme", "dark")
