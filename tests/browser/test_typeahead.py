"""The typeahead of an operator's own reference scope. It only offers: nothing but a pick changes what was typed."""

import asyncio

import pytest
import pytest_asyncio
from playwright.async_api import expect

from browser.locators import button, field, listed
from support.booking import write_booking
from support.server import Server


@pytest_asyncio.fixture(scope="module", loop_scope="session")
async def server(tmp_path_factory):
    forms = write_booking(tmp_path_factory.mktemp("forms"))
    server = await Server(tmp_path_factory.mktemp("data"), "--forms", forms).start()
    yield server
    await server.close()


@pytest.fixture
def options(page):
    return page.get_by_role("listbox").get_by_role("option")


@pytest_asyncio.fixture(loop_scope="session")
async def room(page, open_page, options):
    """The Room input, with "at" typed and both of its entries on offer."""
    await open_page("/forms/booking")
    await field(page, "Room").fill("at")
    await expect(options).to_contain_text(["Atrium", "Attic"])
    return field(page, "Room")


async def test_an_entry_is_picked_by_keyboard_without_a_submit(page, room):
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        await room.press(key)
    await expect(room).to_have_value("Attic")
    await expect(room).to_have_attribute("aria-expanded", "false")
    await expect(page.locator("form [aria-live] .notice")).to_have_count(0)


async def test_an_entry_is_picked_by_a_click(room, options):
    await options.last.click()
    await expect(room).to_have_value("Attic")
    await expect(room).to_be_focused()


async def test_keys_that_outrun_the_server_pick_from_its_answer(page, room):
    answer = asyncio.Event()

    async def hold(route):
        await answer.wait()
        await route.fallback()

    await page.route("**/references?*", hold)
    await room.fill("bar")
    await room.press("ArrowDown")
    await room.press("Enter")
    answer.set()
    await expect(room).to_have_value("Café & bar")


async def test_no_other_key_and_no_resting_pointer_changes_the_text(page, room, options):
    await options.first.hover()
    for key in ("Home", "c", "End", "s", "Enter"):
        await room.press(key)
    await expect(room).to_have_attribute("aria-invalid", "true")
    for key in ("ArrowDown", "Escape", "Escape", "ArrowDown", "Tab"):
        await room.press(key)
    await expect(options).to_have_count(0)
    await expect(room).to_have_value("cats")


async def test_an_alias_in_a_row_is_submitted_as_its_name(server, page, open_page):
    await open_page("/forms/booking")
    await button(page, "Add to Fallbacks").click()
    await field(page, "Fallbacks 1").fill("the big one")
    await field(page, "Fallbacks 1").press("Enter")
    await expect(listed(page, "Your submissions")).to_have_count(1)
    [record] = (await server.api().get("/api/forms/booking/records"))["records"]
    assert record["values"] == {"fallbacks": ["Atrium"]}
