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
FIELDS = {"dependants": {"type": "array", "items": DEPENDANT}, "married_on": {"type": "string", "format": "date"}}
FAMILY = {"title": "Family", "type": "object", "properties": FIELDS}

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


async def test_the_focus_that_remove_leaves_on_add_holds_back_no_field_of_another_row(dock, page):
    await button(page, "Remove Dependants 2").click()
    await expect(button(page, "Add to Dependants")).to_be_focused()
    await dock.agent.propose({("dependants", 2, "born"): "2001-02-03"})
    await dock.statuses("applied")
    assert await column(page, "Born") == ["", "2001-02-03"]


async def test_half_a_date_goes_with_its_row(dock, page):
    await field(page, "Born").nth(1).press_sequentially("12")
    await button(page, "Remove Dependants 2").click()
    await expect(field(page, "Born")).to_have_count(2)
    assert not await field(page, "Born").evaluate_all("boxes => boxes.some((box) => box.validity.badInput)")


async def test_half_a_date_gets_a_suggestion_and_is_cleared_by_clear(dock, page):
    born = field(page, "Born").nth(1)
    await born.press_sequentially("12")
    await dock.message.focus()
    await dock.agent.propose({("dependants", 0, "born"): "2001-02-03", ("dependants", 1, "born"): "2004-05-06"})
    await dock.statuses("partial")
    assert await born.evaluate("box => box.validity.badInput")
    suggestion = dock.suggestion("Dependants 2 › Born")  # noqa: RUF001
    await expect(suggestion).to_contain_text("You have not finished typing here")
    await expect(suggestion).to_contain_text("Half typed")
    await button(suggestion, "Apply").click()
    await expect(born).to_have_value("2004-05-06")

    await field(page, "Married on").press_sequentially("12")
    await button(page, "Clear").click()
    await button(page, "Clear it").click()
    await expect(field(page, "Born")).to_have_count(0)
    assert not await field(page, "Married on").evaluate("box => box.validity.badInput")
