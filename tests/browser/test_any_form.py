"""Forms that the dashboard has never seen: drawn from their manifests, filled by hand or by patches, and submitted."""

import json
import re
import shutil

import pytest
from playwright.async_api import expect

from browser.axe import violations_everywhere
from browser.contract import breaches
from browser.locators import button, field, listed, open_help
from browser.stored_drafts import READ_DRAFTS, STORE_DRAFTS
from support.waiting import until

ORDER = {
    "title": "Order <lunch>",
    "type": "object",
    "required": ["name", "agreed"],
    "$defs": {
        "address": {
            "type": "object",
            "required": ["city", "upstairs"],
            "properties": {"city": {"type": "string"}, "upstairs": {"type": "boolean"}},
        }
    },
    "properties": {
        "name": {"type": "string", "description": "Who eats."},
        "a.b*c": {"type": "string", "title": "Odd key", "maxLength": 3},
        "agreed": {"type": "boolean"},
        "password": {"type": "string"},
        "email": {"type": "string", "format": "email"},
        "tip": {"anyOf": [{"type": "number"}, {"type": "null"}], "default": None},
        "size": {"enum": [1, 2, 3], "default": 2},
        "delivery": {"$ref": "#/$defs/address"},
        "dishes": {
            "type": "array",
            "maxItems": 3,
            "items": {
                "type": "object",
                "required": ["dish"],
                "properties": {"dish": {"type": "string"}, "count": {"type": "integer", "minimum": 1}},
            },
        },
        "days": {"type": "array", "items": {"type": "string", "format": "date"}},
        "extra": {"type": "object"},
    },
}
REFUSED_BY_THE_SERVER = ("10-7959F-2-schema.json", "21P-534EZ-schema.json")


@pytest.fixture
async def server(serve, tmp_path, request):
    folder = tmp_path / "forms"
    folder.mkdir()
    (folder / "lunch order.json").write_text(json.dumps(ORDER))
    if "corpus" in request.fixturenames:
        for file in request.getfixturevalue("corpus").glob("va-forms/*-schema.json"):
            if file.name not in REFUSED_BY_THE_SERVER:
                shutil.copy(file, folder)
    server = await serve("--forms", folder)
    await server.api().patch("/api/settings", {"assistance": True})
    return server


def declared(node, value):
    """Some examples hold properties that their schemas do not declare, and no patch may set those."""
    if node["item"]:
        return [declared(node["item"], each) for each in value]
    children = {child["key"]: child for child in node["children"]}
    return {key: declared(children[key], value[key]) for key in value if key in children} if children else value


async def stored(server, form_id):
    return [record["values"] for record in (await server.api().get(f"/api/forms/{form_id}/records"))["records"]]


async def test_every_kind_of_field_is_filled_by_hand(server, page, open_page):
    await open_page("/forms")
    await page.get_by_role("link", name="Order <lunch>").click()
    await field(page, "Name").fill("Ada")
    await field(page, "Odd key").fill("ok")
    await field(page, "Password").fill(" secret ")
    await field(page, "Email").fill("ada@example.com")
    await field(page, "Tip").press_sequentially("1.50")
    await field(page, "Size").select_option("3")
    await field(page, "Extra").fill('{"spicy": true}')
    await button(page, "Add to Days").click()
    await field(page, "Days 1").fill("2027-01-15")
    for dish in ("Soup", "Salad", "Pie"):
        await button(page, "Add to Dishes").press("Enter")
        await page.keyboard.type(dish)
    await expect(button(page, "Add to Dishes")).to_be_disabled()
    await button(page, "Remove Dishes 2").click()
    await field(page.get_by_role("group", name="Dishes 2"), "Count").fill("2")
    await button(page, "Submit").click()
    await expect(listed(page, "Your submissions")).to_have_count(1)
    assert await stored(server, "lunch order") == [
        {
            "name": "Ada",
            "a.b*c": "ok",
            "agreed": False,
            "password": " secret ",
            "email": "ada@example.com",
            "tip": 1.5,
            "size": 3,
            "dishes": [{"dish": "Soup"}, {"dish": "Pie", "count": 2}],
            "days": ["2027-01-15"],
            "extra": {"spicy": True},
        }
    ]


async def test_a_refusal_marks_fields_in_sections_and_rows_until_each_is_mended(page, open_page):
    await open_page("/forms/lunch%20order")
    await field(page, "Name").fill("Ada")
    await field(page, "Odd key").fill("long")
    await field(page, "Upstairs").check()
    await button(page, "Add to Dishes").click()
    await field(page, "Dish").fill("Soup")
    await field(page, "Count").fill("0")
    await button(page, "Submit").click()
    await expect(page.locator("[aria-invalid=true]")).to_have_count(3)
    await expect(field(page, "Odd key")).to_be_focused()
    await expect(field(page, "Count")).to_have_accessible_description(re.compile("1"))
    assert await violations_everywhere(page) == []

    await field(page, "Odd key").fill("ok")
    await field(page, "Count").fill("2")
    await page.get_by_role("button", name="Empty this section").click()
    await expect(page.locator("[aria-invalid=true]")).to_have_count(0)
    await button(page, "Submit").click()
    await expect(listed(page, "Your submissions")).to_have_count(1)


async def test_a_password_is_shown_neither_in_its_control_nor_in_the_details(server, page, open_page):
    values = {"name": "Ada", "agreed": True, "password": "secret", "dishes": [{"dish": "Pie"}]}
    await server.api().post("/api/forms/lunch order/records", {"requestId": "one", "values": values})
    await open_page("/forms/lunch%20order")
    await expect(field(page, "Password")).to_have_attribute("type", "password")
    await page.get_by_text("Details").click()
    await expect(page.locator("details")).to_contain_text("Pie")
    await expect(page.locator("details")).not_to_contain_text("secret")


async def test_every_valid_public_form_has_a_control_for_each_field(corpus, server, page, open_page):
    schemas = [file for file in corpus.glob("va-forms/*-schema.json") if file.name not in REFUSED_BY_THE_SERVER]
    assert len(schemas) == 18
    for file in schemas:
        manifest = (await server.api().get(f"/api/forms/{file.stem}"))["manifest"]
        await open_page(f"/forms/{file.stem}")
        assert await breaches(page, manifest) == [], file.name


async def test_each_public_example_is_entered_by_patches_and_submitted(corpus, server, page, open_page):
    agent = await server.pair()
    examples = sorted(corpus.glob("va-forms/*-example.json"))
    assert len(examples) == 4
    for file in examples:
        form_id, example = file.stem.replace("-example", "-schema"), json.loads(file.read_bytes())
        manifest = (await server.api().get(f"/api/forms/{form_id}"))["manifest"]
        example = declared({"children": manifest["fields"], "item": None}, example)
        await open_page(f"/forms/{form_id}")
        await open_help(page, agent)
        await expect(button(page, "Launch")).to_be_enabled()
        unticked = page.get_by_role("complementary").locator("[type=checkbox]:not(:checked)")
        for _ in range(await unticked.count()):
            await unticked.first.click()
        await button(page, "Launch").click()
        await agent.launch()
        await agent.propose(example)
        await expect(button(page, "Undo")).to_be_visible()
        await page.locator("form [type=submit]").first.click()
        await expect(listed(page, "Your submissions")).to_have_count(1)
        assert await stored(server, form_id) == [example], file.name


async def test_no_password_is_stored_and_one_in_anybodys_old_draft_is_taken_out(server, page, open_page):
    identity = ["zoe", "default", "dashboard", "lunch order", "lunch order", "main", "form", ""]
    old = {"fields": {"name": "Zoe", "password": "hunter2"}, "extras": {}, "epoch": "", "landed": [], "revision": 2}
    await page.goto(f"{server.dashboard_url}/favicon.svg")
    await page.evaluate(STORE_DRAFTS, {f"codraft:draft:{json.dumps(identity)}": old})
    await open_page("/forms/lunch order")
    await field(page, "Password").fill("hunter3")
    await field(page, "Name").fill("Ada")

    async def only_the_rest_is_stored():
        return await page.evaluate(READ_DRAFTS) == [{"name": "Ada", "size": 2}, {"name": "Zoe"}]

    await until(only_the_rest_is_stored)
    await expect(field(page, "Password")).to_have_value("hunter3")
