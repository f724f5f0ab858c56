"""A long form by keyboard: the focus stays in sight, errors are listed, and what is shown is what is stored."""

import json

import pytest
from playwright.async_api import expect

from browser.axe import violations
from browser.locators import button, field, listed

TEXT = {"type": "string"}
CLAIM = {
    "required": ["ssn"],
    "properties": {
        "married": {"type": "boolean"},
        "notes": {"properties": {f"note_{number}": TEXT for number in range(20)}},
        "born": {**TEXT, "pattern": r"^\d{4}-\d\d-\d\d$"},
        "ssn": {**TEXT, "title": "SSN", "pattern": "^[0-9]{9}$"},
        "address": {"required": ["city"], "properties": {"city": TEXT, "country": {**TEXT, "default": "USA"}}},
        "doctors": {"items": {"properties": {"doctor": TEXT, "fee": {"type": "integer", "default": 5}}}},
    },
    "if": {"properties": {"married": {"const": True}}},
    "then": {"properties": {"spouse": TEXT}},
}
IS_FIELD_IN_SIGHT = """() => {
  const field = document.activeElement.closest(".field");
  const { left, top, bottom } = field.getBoundingClientRect();
  return [top + 2, bottom - 2].every((y) => field.contains(document.elementFromPoint(left + 8, y)));
}"""


@pytest.fixture
async def server(serve, tmp_path):
    (tmp_path / "forms").mkdir()
    (tmp_path / "forms" / "claim.json").write_text(json.dumps(CLAIM))
    return await serve("--forms", tmp_path / "forms")


async def test_tab_never_leaves_a_field_or_its_label_out_of_sight(page, open_page):
    await open_page("/forms/claim")
    for width in (1280, 390):
        await page.set_viewport_size({"width": width, "height": 800})
        await field(page, "Married").focus()
        for key in ["Tab"] * 22 + ["Shift+Tab"] * 21:
            await page.keyboard.press(key)
            assert await page.evaluate(IS_FIELD_IN_SIGHT), (width, key)


async def test_the_lists_of_errors_and_sections_lead_to_their_fields(page, open_page):
    await open_page("/forms/claim")
    await field(page, "Born").fill("soon")
    await page.keyboard.press("Enter")
    problems = page.get_by_role("region", name="There is a problem")
    await expect(problems).to_be_focused()
    expected = ["Born: Must be a real date with its year, such as 1990-03-27.", "SSN: This is required."]
    await expect(problems.get_by_role("link")).to_have_text(expected)
    assert await violations(page) == []

    for key in ("Tab", "Enter"):
        await page.keyboard.press(key)
    await expect(field(page, "Born")).to_be_focused()
    assert await page.evaluate(IS_FIELD_IN_SIGHT)
    await field(page, "Born").fill("2 May 1950")
    await expect(problems.get_by_role("link")).to_have_text(expected[1:])

    await page.get_by_text("Go to a section").press("Enter")
    await page.get_by_role("link", name="Address").press("Enter")
    await page.keyboard.press("Tab")
    await expect(field(page, "City")).to_be_focused()


async def test_what_is_shown_is_what_is_stored(server, page, open_page):
    await open_page("/forms/claim")
    await expect(field(page, "Spouse")).to_be_hidden()
    await field(page, "Married").check()
    await field(page, "Spouse").fill("Al")
    await field(page, "Married").uncheck()
    await expect(field(page, "Spouse")).to_be_hidden()
    await expect(page.get_by_text("“Spouse” does not apply")).to_be_visible()

    await expect(field(page, "Country")).to_have_value("")
    await field(page, "City").press_sequentially("Ulm")
    await expect(field(page, "Country")).to_have_value("USA")
    await field(page, "SSN").fill("123-45-6789")
    await button(page, "Submit").click()
    await expect(listed(page, "Your submissions")).to_have_count(1)
    [record] = (await server.api().get("/api/forms/claim/records"))["records"]
    assert record["values"] == {"married": False, "ssn": "123456789", "address": {"city": "Ulm", "country": "USA"}}


async def test_a_row_gets_its_defaults_once_typed_in_and_is_dropped_if_left_alone(server, page, open_page):
    await open_page("/forms/claim")
    await field(page, "SSN").fill("123456789")
    for _ in range(2):
        await button(page, "Add to Doctors").click()
    await page.keyboard.type("Kim")
    await page.keyboard.press("Enter")
    await expect(listed(page, "Your submissions")).to_have_count(1)
    [record] = (await server.api().get("/api/forms/claim/records"))["records"]
    assert record["values"]["doctors"] == [{"doctor": "Kim", "fee": 5}]


async def test_a_second_enter_does_not_submit_the_emptied_form(page, open_page):
    await open_page("/forms/claim")
    await page.evaluate("() => { const now = performance.now(); performance.now = () => now; }")
    sent = []
    page.on("request", lambda request: request.method == "POST" and sent.append(request.post_data_json["values"]))
    for count, ssn in enumerate(("111111111", "222222222"), 1):
        await field(page, "SSN").fill(ssn)
        await page.keyboard.press("Enter")
        await expect(listed(page, "Your submissions")).to_have_count(count)
        await expect(field(page, "SSN")).to_have_value("")
        await page.keyboard.press("Enter")
    assert [values.get("ssn") for values in sent] == ["111111111", "222222222"]


async def test_on_a_phone_nothing_in_a_form_is_too_small_to_press(page, open_page):
    await page.set_viewport_size({"width": 390, "height": 800})
    await open_page("/forms/claim")
    await button(page, "Add to Doctors").click()
    await page.get_by_text("Go to a section").click()
    await button(page, "Submit").click()
    await expect(page.get_by_role("region", name="There is a problem")).to_be_visible()
    targets = (
        page.locator("form").locator("a, button, summary, .control, [data-kind=boolean] label").filter(visible=True)
    )
    assert (
        await targets.evaluate_all("all => all.filter((one) => one.offsetHeight < 44).map((one) => one.outerHTML)")
        == []
    )
