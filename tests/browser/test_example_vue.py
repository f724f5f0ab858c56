"""The Vue 3 and Element Plus example as it is shipped, started by the launcher that `make example-vue` runs."""

import json

import pytest
from playwright.async_api import expect

from browser.embedded import Embedded
from browser.launcher import Launcher
from browser.locators import button
from browser.widget_watch import NOTICED, WATCH, choices_in
from embedding.host import ROOT

BUILT = ROOT / "examples/vue-element-plus/dist"
TRIP = {
    "purpose": "Audit",
    "destination": "Oslo",
    "travelling_with": ["Jonas Weber", "Mei Tanaka"],
    "departure": "2027-03-04",
    "nights": 3,
    "transport": "Train",
    "cash_advance": True,
    "please_book": ["Hotel", "Meeting room"],
}
MODEL = {
    "purpose": "Audit",
    "office": "13",
    "colleagues": ["202", "203"],
    "departure": "2027-03-04",
    "nights": 3,
    "transport": "rail",
    "advance": True,
    "bookings": ["hotel", "room"],
    "notes": "",
}


@pytest.fixture
async def dock(tmp_path, page):
    assert BUILT.is_dir(), "Run `make examples` first."
    launcher = Launcher(tmp_path / "data", ROOT / "examples/server.py", BUILT)
    try:
        await launcher.start()
        dock = Embedded(launcher, page, await launcher.pair())
        dock.user = "ada"
        await page.goto(launcher.site_url)
        yield dock
    finally:
        await launcher.close()
    assert launcher.process.returncode == 0
    assert not (launcher.data / "runtime.json").exists(), "Codraft has outlived its launcher."


async def test_a_travel_request_is_filled_in_undone_filled_in_around_the_persons_choices_and_sent(dock, page):
    await page.evaluate(WATCH)
    # On a phone the dock and the form take turns, and working a widget must not put the dock away.
    await page.set_viewport_size({"width": 390, "height": 844})
    await dock.open()
    await dock.launch()
    assert choices_in(await dock.send()) == {
        "destination": ["Berlin", "Lisbon", "Oslo", "Singapore", "Toronto"],
        "travelling_with": ["Amara Okafor", "Jonas Weber", "Mei Tanaka", "Sofia Rossi"],
        "transport": ["Train", "Plane", "Own car"],
        "please_book": ["Hotel", "Hire car", "Meeting room"],
    }
    await dock.agent.propose(TRIP)
    await dock.statuses("applied")
    await expect(dock.message).to_be_visible()
    await page.set_viewport_size({"width": 1280, "height": 900})
    await expect(page.locator(".el-select")).to_have_text(["Oslo", "Jonas WeberMei Tanaka"])
    await expect(page.locator("label.is-checked")).to_have_text(["Train", "Hotel", "Meeting room"])
    await dock.shows(Departure="04/03/2027", Nights="3")
    assert await dock.next_snapshot() == TRIP

    await dock.button("Undo").click()
    await dock.statuses("undone")
    await expect(page.locator(".el-select")).to_have_text(["Choose an office", "Nobody"])
    await dock.shows(Purpose="", Departure="", Nights="")
    await expect(page.locator(".is-checked")).to_have_count(0)
    assert await page.evaluate(NOTICED) == []

    await dock.next_snapshot()
    await page.get_by_text("Choose an office", exact=True).click()
    await page.get_by_role("option", name="Lisbon").click()
    await page.get_by_text("Hire car").click()
    await dock.agent.propose(TRIP)
    await expect(dock.suggestion("Destination")).to_be_visible()
    await expect(dock.suggestion("Please book")).to_be_visible()
    async with page.expect_request("**/bookings") as sending:
        await button(page, "Send request").click()
    assert json.loads((await sending.value).post_data) == MODEL | {"office": "12", "bookings": ["car"]}
