"""What a browser stored beside format 2 opens whole, on the backup of that time."""

import json

import pytest
from playwright.async_api import expect

from browser.dock import Dock
from browser.locators import field
from browser.stored_drafts import STORE_ALL
from browser.test_dock_rows import column
from operations import format_2
from support.processes import codraft


@pytest.fixture
async def server(tmp_path):
    await codraft("restore", format_2.BACKUP, "--data", tmp_path / "data")
    server = await format_2.server_in(tmp_path).start()
    yield server
    await server.close()


async def test_a_draft_opens_with_its_rows_conversation_untick_suggestion_and_undo(server, page, open_page):
    await server.cli("fence", "lift")
    await page.goto(f"{server.dashboard_url}/favicon.svg")
    await page.evaluate(STORE_ALL, json.loads(format_2.BROWSER.read_text()))
    dock = Dock(server, page, agent=None)
    await open_page("/forms/family")

    await expect(field(page, "City")).to_have_value("Leeds")
    await expect(field(page, "Remarks")).to_have_value("Not for the agent")
    assert (await column(page, "Name"), await column(page, "SSN")) == (["Robert", "Cy"], ["222", "333"])
    await expect(dock.panel.get_by_role("log")).to_contain_text("I guessed the doctor.")
    await expect(dock.suggestion("Doctor")).to_contain_text("Dr Okafor")

    await dock.button("Undo").click()
    await expect(field(page, "City")).to_have_value("")
    assert (await column(page, "Name"), await column(page, "SSN")) == (["Bob", "Cy"], ["222", "333"])
    await dock.button("Launch").click()
    await expect(dock.message).to_have_value("Not sent yet")
    await dock.button("Review").click()
    await expect(dock.field("Share Remarks")).not_to_be_checked()
