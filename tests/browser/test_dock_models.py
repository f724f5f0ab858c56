"""A model that is being prepared: its progress, its failure, and its selection once it is ready."""

import json

import pytest
from playwright.async_api import expect

from browser import slow_provider
from browser.axe import violations_everywhere
from browser.dock import Dock
from browser.locators import open_help
from browser.slow_provider import LABEL


@pytest.fixture
def report(tmp_path):
    """Sets what the provider says of its model. With no arguments, it is ready."""

    def write(**state):
        (draft := tmp_path / "state.new").write_text(json.dumps(state))
        return draft.replace(tmp_path / "state.json")

    return write


@pytest.fixture
async def dock(serve, page, report):
    env = {"SLOW_PROVIDER_STATE": report(progress=0.25, unavailable="Fetching: 80 of 330 MB.")}
    server = await serve(providers="offline,slow", env=env, run=slow_provider.run)
    dock = await Dock.open_page(server, page)
    await open_help(page)
    await expect(dock.panel.get_by_text("A better model is on its way")).to_contain_text(LABEL)
    return dock


async def test_a_model_shows_its_progress_and_its_failure_and_is_selected_once_ready(dock, page, report):
    bar = dock.panel.get_by_role("progressbar", name=LABEL)
    await expect(bar).to_have_attribute("value", "0.25")
    await expect(dock.panel.get_by_text("80 of 330 MB")).to_be_visible()
    assert await violations_everywhere(page) == []

    report(unavailable="The download failed.")
    await expect(dock.panel.get_by_text("The download failed.")).to_be_visible()
    report(progress=0.5, unavailable="Fetching again.")
    await dock.button("Try again").click()
    await expect(bar).to_have_attribute("value", "0.5")

    # Leaving the form and coming back is neither a choice nor a Launch.
    await page.get_by_role("link", name="Jobs").click()
    await expect(dock.panel).to_be_hidden()
    await page.go_back()
    await open_help(page)
    await expect(bar).to_be_visible()
    report()
    await expect(dock.panel.get_by_text("Launch shares")).to_contain_text(LABEL)
    await dock.button("Launch").click()
    view = await dock.session(lambda view: view["phase"] == "active")
    assert view["execution"] == {"provider": "slow", "model": "qa"}


async def test_a_launched_helper_is_switched_only_by_the_person_and_their_way_back_stands(dock, page, report):
    await dock.button("Launch").click()
    await expect(dock.button("Send")).to_be_visible()
    report()
    await expect(dock.button("Switch")).to_be_visible()
    await expect(dock.panel.get_by_text("Sharing")).to_contain_text("Offline helper")

    await dock.button("Switch").click()
    await expect(dock.panel.get_by_text("Launch shares")).to_contain_text(LABEL)
    assert (await dock.session())["phase"] == "prepared"

    await dock.field("Model").select_option(label="Offline helper (rules, no model)")
    await dock.session(lambda view: view["execution"]["provider"] == "offline")
    await page.reload()
    await expect(dock.button("Switch")).to_be_visible()
    await expect(dock.panel.get_by_text("Launch shares")).to_contain_text("Offline helper")
