"""Rows on the dashboard's own controls. The rules for rows are tested in `frontend/src/core/patches`."""

import json

import pytest
from playwright.async_api import expect

from browser.dock import Dock
from browser.locators import button, field

DEPENDANT = {
    "type": "object",
    "properties": {
        "name": {"type": "string"},
        "born": {"type": "string", "format": "date"},
        "ssn": {"type": "string", "title": "SSN"},
    },
}
FAMILY = {"title": "Family", "type": "object", "properties": {"dependants": {"type": "array", "items": DEPENDANT}}}

MARKS = """() => {
  const controls = [...document.querySelectorAll("[data-codraft-mark]")].map((control) => control.name);
  const words = [...document.querySelectorAll(".codraft-mark")].map((mark) => mark.textContent);
  return words.length > 0 && { controls, words };
}"""


@pytest.fixture
async def dock(serve, page, tmp_path):
    """Ann, Bob and Cy have been entered, and the agent has been shown all but their SSNs."""
    (tmp_path / "forms").mkdir()
    (tmp_path / "forms" / "family.json").write_text(json.dumps(FAMILY))
    dock = await Dock.launched(await serve("--forms", tmp_path / "forms"), page, "family")
    for name, ssn in {"Ann": "111", "Bob": "222", "Cy": "333"}.items():
        await button(page, "Add to Dependants").click()
        await field(page, "Name").last.fill(name)
        await field(page, "SSN").last.fill(ssn)
    assert "111" not in json.dumps((await dock.send())["snapshot"])
    return dock


async def column(page, label):
    return await field(page, label).evaluate_all("boxes => boxes.map((box) => box.value)")


async def test_only_the_field_that_was_filled_is_marked(dock, page):
    await dock.agent.propose({("dependants", 1, "name"): "Robert"})
    # Both are read at one moment, because the highlight soon fades.
    marks = await page.wait_for_function(MARKS)
    assert await marks.json_value() == {"controls": ["dependants.1.name"], "words": ["Filled by AI"]}


async def test_a_new_person_does_not_get_the_ssn_of_the_one_they_replace(dock, page):
    await dock.agent.propose({"dependants": [{"name": "Dora"}, {"name": "Bob"}, {"name": "Cy"}]})
    await button(dock.suggestion("Dependants"), "Apply").click()
    await dock.statuses("applied")
    assert (await column(page, "Name"), await column(page, "SSN")) == (["Dora", "Bob", "Cy"], ["", "222", "333"])


async def test_half_a_date_goes_with_its_row(dock, page):
    await field(page, "Born").nth(1).press_sequentially("12")
    await button(page, "Remove Dependants 2").click()
    await expect(field(page, "Born")).to_have_count(2)
    assert not await field(page, "Born").evaluate_all("boxes => boxes.some((box) => box.validity.badInput)")
