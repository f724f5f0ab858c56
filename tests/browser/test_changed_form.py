"""A form's file is edited while a person has it open, with a draft and a live Launch."""

import json

from playwright.async_api import expect

from browser.dock import Dock
from browser.locators import button
from support.waiting import until

TEXT = {"type": "string"}
NEVER = TEXT | {"x-codraft": {"disclosure": "never"}}


async def test_the_page_takes_the_new_form_says_so_and_loses_nothing(page, serve, tmp_path):
    def write(**fields):
        (tmp_path / "forms/memo.json").write_text(json.dumps({"required": list(fields), "properties": fields}))

    async def edit(**fields):
        reloads = server.output.count('"reloaded"')
        write(**fields)
        await until(lambda: server.output.count('"reloaded"') > reloads)

    (tmp_path / "forms").mkdir()
    write(topic=TEXT, place=TEXT, code=NEVER)
    server = await serve("--forms", tmp_path / "forms")
    dock = await Dock.launched(server, page, "memo")
    for label in ("Topic", "Place", "Code"):
        await dock.field(label).fill(f"My {label}")

    await edit(topic=TEXT, place=NEVER, code=NEVER, day=TEXT)
    await dock.message.fill("Please help.")
    await dock.button("Send").click()
    await expect(page.get_by_text("This form has changed since you opened it.")).to_be_visible()
    await expect(dock.panel.get_by_role("alert")).to_contain_text("has just been changed, so nothing was sent")
    await expect(dock.message).to_have_value("Please help.")
    assert (await dock.send())["snapshot"] == {"topic": "My Topic"}
    await expect(dock.panel.get_by_role("alert")).to_be_hidden()

    await dock.button("Stop").click()
    await dock.button("Launch").click()
    await expect(dock.panel.get_by_role("alert")).to_contain_text("cannot take the form's new fields")

    await dock.field("Day").fill("My Day")
    await edit(topic=TEXT, place=NEVER, code=NEVER, day=TEXT, hour=TEXT)
    await button(page, "Submit").click()
    await dock.field("Hour").fill("My Hour")
    await button(page, "Submit").click()

    async def records():
        return (await server.api().get("/api/forms/memo/records"))["records"]

    [record] = await until(records)
    assert record["values"] == {label.lower(): f"My {label}" for label in ("Topic", "Place", "Code", "Day", "Hour")}
