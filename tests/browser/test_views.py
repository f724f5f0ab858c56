"""Operate, Arrange and Preview, and the contract between a form's fields and a page's controls."""

from playwright.async_api import expect

from browser.contract import BOUND, breaches
from browser.locators import button, field, listed, set_mode, widget


async def order(page):
    return await page.locator("[data-widget]").evaluate_all("cells => cells.map((cell) => cell.dataset.widget)")


async def test_a_view_is_arranged_by_keyboard_or_by_drag_and_remembered(page, open_page):
    await open_page("/tasks")
    await field(page, "Title").fill("Not lost")
    await set_mode(page, "Arrange")
    await expect(field(page, "Title")).to_be_disabled()
    form = widget(page, "New task")
    before = await form.bounding_box()

    for tool in ("Narrower", "Shorter", "Move later"):
        await button(form, tool).press("Enter")
    await expect(button(form, "Move later")).to_be_focused()
    await page.keyboard.press("Enter")
    assert await order(page) == ["list", "proposals", "form"]
    await page.get_by_role("group", name="Arrange Proposals").locator(".grip").drag_to(widget(page, "Your tasks"))

    await page.reload()
    await expect(field(page, "Title")).to_have_value("Not lost")
    await expect(field(page, "Title")).to_be_editable()
    assert await order(page) == ["proposals", "list", "form"]
    after = await form.bounding_box()
    assert after["width"] < before["width"]
    assert after["height"] < before["height"]


async def test_a_layout_is_reset(page, open_page):
    await open_page("/tasks")
    await set_mode(page, "Arrange")
    await button(widget(page, "New task"), "Move later").click()
    assert await order(page) == ["list", "form", "proposals"]
    await button(page, "Reset layout").click()
    assert await order(page) == ["form", "list", "proposals"]


async def test_a_widget_is_resized_by_its_corner(page, open_page):
    await open_page("/tasks")
    await set_mode(page, "Arrange")
    await widget(page, "Your tasks").locator(".resize-corner").hover()
    await page.mouse.down()
    await page.mouse.move(1100, 700)
    await page.mouse.up()
    assert (await widget(page, "Your tasks").bounding_box())["height"] > 450


async def test_preview_edits_a_copy_and_sends_nothing(server, page, open_page):
    await server.api().post("/api/forms/task-create/proposals", {"requestId": "one", "values": {"title": "Maybe"}})
    await open_page("/tasks")
    await field(page, "Title").fill("The real one")
    posts = []
    page.on("request", lambda request: request.method != "GET" and posts.append(request.url))

    await set_mode(page, "Preview")
    await field(page, "Title").fill("Only trying")
    await field(page, "Batch lines").fill("And this")
    for name in ("Add task", "Save as proposal"):
        await button(page, name).click()
        await expect(page.get_by_text("Nothing is sent from Preview")).to_be_visible()
    for mode in ("Preview", "Arrange"):
        await set_mode(page, mode)
        for name in ("Accept proposal", "Edit proposal", "Dismiss proposal"):
            await expect(button(page, name)).to_be_disabled()

    await set_mode(page, "Operate")
    await expect(field(page, "Title")).to_have_value("The real one")
    await expect(field(page, "Batch lines")).to_have_value("")
    await button(page, "Add task").click()
    await expect(listed(page, "Your tasks")).to_have_text(["The real one"])
    assert len(posts) == 1


async def test_lists_catch_up_after_a_restart(server, page, open_page):
    await open_page("/tasks")
    await expect(page.get_by_text("No tasks yet")).to_be_visible()
    await server.restart()
    await server.api().post("/api/forms/task-create/records", {"requestId": "one", "values": {"title": "From afar"}})
    await expect(listed(page, "Your tasks")).to_have_text(["From afar"])
    await expect(page.get_by_text("Reconnecting")).to_have_count(0)


async def test_every_declared_field_has_a_control_and_every_bound_control_a_field(server, page, open_page):
    for form in (await server.api().get("/api/forms"))["forms"]:
        manifest = (await server.api().get(f"/api/forms/{form['id']}"))["manifest"]
        await open_page(f"/forms/{form['id']}")
        assert await breaches(page, manifest) == [], form["id"]


async def test_the_contract_is_broken_by_a_missing_control_and_by_a_stray_one(server, page, open_page):
    manifest = (await server.api().get("/api/forms/jobs-add-job"))["manifest"]
    await open_page("/forms/jobs-add-job")
    await field(page, "Schedule").evaluate("control => control.remove()")
    await field(page, "Name").evaluate(
        """(control, attribute) => {
          const stray = control.cloneNode();
          stray.id = "";
          stray.setAttribute(attribute, "owner");
          control.after(stray);
        }""",
        BOUND,
    )
    assert await breaches(page, manifest) == ["schedule has no control", "owner is not a field"]
