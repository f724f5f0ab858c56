"""The person's own typing always wins, and only what they agreed to leaves the page."""

import json

from playwright.async_api import expect

from browser.dock import Dock
from browser.locators import button, set_mode

MARK = "data-codraft-mark"
HOUSEHOLD = {
    "title": "Household",
    "type": "object",
    "properties": {
        "name": {"type": "string", "title": "Name"},
        "size": {"enum": ["small", "large"], "title": "Size"},
        "insured": {"type": "boolean", "title": "Insured"},
        "address": {"type": "object", "title": "Address", "properties": {"city": {"type": "string", "title": "City"}}},
    },
}


async def test_a_field_being_typed_in_gets_a_suggestion_and_keeps_its_caret(shared, page):
    dock = await Dock.launched(shared, page)
    title, summary = dock.field("Title"), dock.field("Summary")
    await dock.send()
    await summary.press_sequentially("My words")
    await summary.press("ArrowLeft")
    await dock.agent.propose({"title": "Report", "summary": "Its words"}, reason="You asked for it.")
    await dock.agent.say("Done.")

    await expect(title).to_have_value("Report")
    await expect(title).to_have_attribute(MARK, "applied")
    await expect(summary).to_have_attribute(MARK, "pending")
    await expect(page.locator("[aria-live]", has_text="filled in Title")).to_contain_text("suggestion for Summary")
    await expect(dock.panel.get_by_text("Done.")).to_be_visible()
    await page.keyboard.type("!")
    await expect(summary).to_have_value("My word!s")
    shown = dock.suggestion("Summary").get_by_role("definition")
    await expect(shown).to_have_text(["My word!s", "Its words", "You asked for it."])
    [receipt] = await dock.statuses("partial")
    assert (receipt["appliedFields"], receipt["pendingFields"]) == (["title"], ["summary"])

    await expect(title).not_to_have_attribute(MARK, "applied")
    await expect(summary).to_have_attribute(MARK, "pending")
    await dock.button("Apply").click()
    await expect(summary).to_have_value("Its words")
    await dock.statuses("applied")


async def test_undo_restores_only_what_still_holds_the_assistants_value(shared, page):
    dock = await Dock.launched(shared, page)
    await dock.send()
    await dock.agent.propose({"title": "First", "project": "Second"})
    await expect(dock.field("Project")).to_have_value("Second")
    await dock.field("Project").fill("Mine")
    await dock.field("Summary").dispatch_event("compositionstart")
    await dock.agent.propose({"next_action": "Third", "summary": "Mid-composition"})
    await expect(dock.button("Undo")).to_have_count(2)
    await expect(dock.suggestion("Summary")).to_contain_text("You were in this field")

    await dock.button("Undo").first.click()
    await expect(dock.field("Title")).to_have_value("")
    await expect(dock.field("Project")).to_have_value("Mine")
    await expect(dock.field("Next action")).to_have_value("Third")
    await expect(dock.panel.get_by_text("Left alone, as changed since: Project")).to_be_visible()
    await dock.statuses("undone", "partial")


async def test_a_turn_holds_what_was_typed_before_send_and_nothing_after(shared, page):
    dock = await Dock.launched(shared, page)
    staging = await dock.intercept("snapshots")
    await dock.message.fill("Look.")
    await dock.field("Title").press_sequentially("Before")
    await dock.button("Send").click()
    first = await staging.get()
    await dock.field("Project").fill("After")
    await first.abort()
    await dock.button("Try again").click()
    second = await staging.get()
    assert second.request.post_data == first.request.post_data
    await second.continue_()

    snapshot = (await dock.agent.turn())["snapshot"]
    assert snapshot["title"] == "Before"
    assert "After" not in json.dumps(snapshot)


async def test_patched_controls_are_what_the_persons_submit_sends(serve, page, tmp_path):
    (tmp_path / "forms").mkdir()
    (tmp_path / "forms" / "household.json").write_text(json.dumps(HOUSEHOLD))
    server = await serve("--forms", tmp_path / "forms")
    dock = await Dock.launched(server, page, "household")
    await dock.agent.propose({"name": "Ada", "size": "large", "insured": True, ("address", "city"): "Leeds"})
    await expect(page.get_by_role("checkbox", name="Insured", exact=True)).to_be_checked()
    async with page.expect_response("**/records"):
        await page.locator("form button[type=submit]").click()
    [record] = (await server.api().get("/api/forms/household/records"))["records"]
    assert record["values"] == {"name": "Ada", "size": "large", "insured": True, "address": {"city": "Leeds"}}


async def test_unticked_private_and_credential_fields_stay_on_the_page(shared, page):
    dock = await Dock.open_page(shared, page, "job-create")
    sent = []
    page.on("request", lambda request: sent.append(request.post_data or ""))
    await dock.field("Name").fill("nightly")
    await dock.field("Schedule").fill("1 2 3 4 5")
    await dock.field("Params").fill('{"deep": [{"apiKey": "hunter2"}]}')
    await dock.open()
    await expect(dock.panel.get_by_text("Params is not shared")).to_contain_text("apiKey")
    await dock.field("Share Schedule").uncheck()
    assert "nightly" not in "".join(sent)

    assert (await dock.launch())["snapshot"]["name"] == "nightly"
    await dock.agent.propose({"schedule": "0 9 * * MON", "params": {"limit": 3}, "jitter_seconds": 30})
    await expect(dock.field("Jitter seconds")).to_have_value("30")
    await expect(dock.suggestion("Schedule")).to_contain_text("did not share")
    await dock.button("Apply all").click()
    await expect(dock.field("Schedule")).to_have_value("0 9 * * MON")
    assert json.loads(await dock.field("Params").input_value()) == {"limit": 3}
    snapshot = (await dock.send())["snapshot"]
    assert (snapshot["params"], "schedule" in snapshot) == ({"limit": 3}, False)
    assert not any("hunter2" in body or "1 2 3 4 5" in body for body in sent)


async def test_only_operate_applies_patches_and_preview_edits_a_fork(shared, page):
    dock = await Dock.launched(shared, page)
    await dock.field("Project").fill("Real")
    await dock.send()
    await set_mode(page, "Preview")
    await dock.field("Project").fill("Play")
    await dock.message.fill("Not now.")
    await expect(dock.button("Send")).to_be_disabled()
    await dock.agent.propose({"title": "Waits"})
    await expect(dock.panel.get_by_text("A change is waiting.")).to_be_visible()
    await expect(dock.field("Title")).to_have_value("")

    await set_mode(page, "Operate")
    await expect(dock.field("Title")).to_have_value("Waits")
    await expect(dock.field("Project")).to_have_value("Real")
    await dock.statuses("applied")


async def test_a_late_patch_leaves_a_reset_draft_empty(shared, page):
    dock = await Dock.launched(shared, page)
    await dock.field("Title").fill("Submitted")
    await dock.send()
    ends = await dock.intercept("end")
    await button(page, "Add task").click()
    end = await ends.get()
    await expect(dock.panel).to_be_hidden()
    await dock.agent.propose({"title": "Late", "project": "Late"})

    await end.abort()
    await expect(page.get_by_role("alert")).to_contain_text("has not been ended")
    await page.unroute_all()
    await page.reload()
    view = await dock.session(lambda view: view["phase"] == "ended")
    assert view["patches"][0]["receipt"] is None
    await expect(dock.field("Title")).to_have_value("")
    await expect(dock.field("Project")).to_have_value("")
