"""The Tasks page: a submit makes one record whatever happens to it, and a refusal loses nothing."""

import re

from playwright.async_api import expect

from browser.locators import button, field, listed, widget

RECORDS = "/api/forms/task-create/records"


async def stored(server):
    return [record["values"] for record in (await server.api().get(RECORDS))["records"]]


async def test_a_task_is_stored_as_typed_and_listed_in_every_tab(server, context, page, open_page):
    other = await open_page("/tasks", await context.new_page())
    await open_page("/forms/task-create")
    await field(page, "Urgency").select_option("high")
    await field(page, "Due date").fill("2027-01-15")
    await field(page, "Namespaces").fill("work/reports\n\n home \n")
    await field(page, "Private notes").fill("Mine")
    await field(page, "Title").fill("  <b>Send</b> the report ")
    await field(page, "Title").press("Enter")

    for tab in (page, other):
        await expect(listed(tab, "Your tasks")).to_have_text(["<b>Send</b> the report"])
    assert await stored(server) == [
        {
            "title": "<b>Send</b> the report",
            "attention_state": "inbox",
            "urgency": "high",
            "due_date": "2027-01-15",
            "namespaces": ["work/reports", "home"],
            "private_notes": "Mine",
        }
    ]
    await expect(field(page, "Title")).to_have_value("")
    await expect(field(page, "Title")).to_be_focused()
    await expect(field(page, "Urgency")).to_have_value("medium")
    await expect(page.get_by_text("Task added.")).to_be_visible()


async def test_a_half_typed_date_stops_the_submit_and_hides_no_other_error(page, open_page):
    await open_page("/tasks")
    await field(page, "Due date").press_sequentially("15")
    await button(page, "Add task").click()
    await expect(field(page, "Due date")).to_have_accessible_description(re.compile("Finish this date"))
    await expect(field(page, "Title")).to_have_accessible_description(re.compile("This is required"))


async def test_every_error_stays_on_its_field_until_that_field_is_edited(server, page, open_page):
    await open_page("/tasks")
    await field(page, "Project").fill("p" * 241)
    await field(page, "Namespaces").fill("fine\n" + "n" * 241)
    await button(page, "Add task").click()
    invalid = page.locator("[aria-invalid=true]")
    await expect(invalid).to_have_count(3)
    await expect(field(page, "Title")).to_be_focused()
    await expect(page.get_by_role("alert")).to_contain_text("not submitted")

    await field(page, "Title").fill("Now it has one")
    await field(page, "Summary").fill("Another field")
    await expect(invalid).to_have_count(2)
    for label in ("Project", "Namespaces"):
        await expect(field(page, label)).to_have_accessible_description(re.compile("240"))
        await field(page, label).fill("short")
    await expect(invalid).to_have_count(0)
    await expect(page.get_by_role("alert")).to_have_count(0)
    assert await stored(server) == []


async def test_a_lost_answer_then_a_reload_then_a_double_click_make_one_task(server, page, open_page):
    async def lose_the_answer(route):
        if route.request.method == "POST":
            await route.fetch()
            await route.abort()
        else:
            await route.fallback()

    await open_page("/tasks")
    await page.route(f"**{RECORDS}", lose_the_answer)
    await field(page, "Title").fill("Only once")
    await button(page, "Add task").click()
    await expect(page.get_by_role("alert")).to_contain_text("did not confirm")
    await page.unroute(f"**{RECORDS}")

    await page.reload()
    await expect(field(page, "Title")).to_have_value("Only once")
    await button(page, "Add task").dblclick()
    await expect(field(page, "Title")).to_have_value("")
    assert len(await stored(server)) == 1

    await field(page, "Title").fill("Only once")
    await button(page, "Add task").click()
    await expect(listed(page, "Your tasks")).to_have_text(["Only once", "Only once"])


async def test_what_is_typed_while_a_submit_is_under_way_is_kept(page, open_page):
    async def type_meanwhile(route):
        if route.request.method == "POST":
            await field(page, "Summary").fill("An afterthought")
        await route.fallback()

    await open_page("/tasks")
    await page.route(f"**{RECORDS}", type_meanwhile)
    await field(page, "Title").fill("Slow")
    await button(page, "Add task").click()
    await expect(page.get_by_text("so it was not cleared")).to_be_visible()
    await expect(field(page, "Summary")).to_have_value("An afterthought")


async def test_batch_lines_that_were_added_leave_the_form(server, page, open_page):
    await open_page("/tasks")
    await field(page, "Title").fill("First")
    await field(page, "Project").fill("Move")
    await field(page, "Batch lines").fill("Second\n\n" + "x" * 1001)
    await button(page, "Add task").click()
    await expect(page.get_by_role("alert")).to_contain_text("2 tasks added. The rest is still here. Batch line 1")
    await expect(page.locator("[aria-invalid=true]")).to_have_count(0)

    await expect(field(page, "Batch lines")).to_have_value("x" * 1001)
    await field(page, "Batch lines").fill(" Third ")
    await field(page, "Project").fill("Stay")
    await button(page, "Add task").click()
    await expect(field(page, "Batch lines")).to_have_value("")
    assert [(task["title"], task["project"]) for task in await stored(server)] == [
        ("First", "Move"),
        ("Second", "Move"),
        ("Third", "Stay"),
    ]


async def test_a_double_click_dismisses_one_proposal_and_accept_takes_the_edited_values(page, open_page):
    await open_page("/tasks")
    rows = widget(page, "Proposals").get_by_role("listitem")
    await field(page, "Batch lines").fill("Keep\nDrop")
    await button(page, "Save as proposal").click()
    await expect(listed(page, "Proposals")).to_have_text(["Drop", "Keep"])
    await button(rows.filter(has_text="Drop"), "Dismiss proposal").click()
    await expect(listed(page, "Proposals")).to_have_text(["Keep"])
    await page.mouse.down(click_count=2)
    await page.mouse.up(click_count=2)

    await button(rows, "Edit proposal").click()
    await field(page, "Title").fill("Keep, edited")
    await button(rows, "Accept proposal").click()
    await expect(listed(page, "Your tasks")).to_have_text(["Keep, edited"])
    await expect(rows).to_have_count(0)
    await expect(field(page, "Title")).to_have_value("")


async def test_a_refused_proposal_is_retried_or_mended_in_the_form(page, open_page):
    await open_page("/tasks")
    rows = widget(page, "Proposals").get_by_role("listitem")
    await field(page, "Summary").fill("No title yet")
    await button(page, "Save as proposal").click()
    await button(rows, "Accept proposal").click()
    await expect(rows).to_contain_text("Not added. Title:")
    async with page.expect_response("**/accept") as retried:
        await button(rows, "Retry proposal").click()
    assert (await (await retried.value).json())["status"] == "failed"

    await field(page, "Title").fill("A draft in the way")
    await button(rows, "Edit proposal").click()
    await button(page.get_by_role("dialog"), "Replace it").click()
    await expect(field(page, "Summary")).to_have_value("No title yet")
    await button(page, "Add task").click()
    await expect(field(page, "Title")).to_have_attribute("aria-invalid", "true")
    await field(page, "Title").fill("Mended")
    await button(page, "Add task").click()
    await expect(listed(page, "Your tasks")).to_have_text(["Mended"])
    await expect(rows).to_have_count(0)


async def test_a_task_is_changed_whole_over_a_reload_and_a_rival_change_and_then_removed(server, page, open_page):
    values = {"title": "Mistake", "private_notes": "Mine"}
    task = await server.api().post(RECORDS, {"requestId": "one", "values": values})
    await open_page("/tasks")
    await button(page, "Edit task").click()
    await field(page, "Title").fill("Mended")
    await page.reload()
    await expect(field(page, "Private notes")).to_have_value("Mine")

    await server.api().request("PUT", f"{RECORDS}/{task['id']}", {"values": {"title": "Rival"}})
    await button(page, "Save changes").click()
    await expect(page.get_by_role("alert")).to_contain_text("changed elsewhere")
    assert await stored(server) == [{"title": "Rival"}]
    await button(page, "Save changes").click()
    await expect(button(page, "Add task")).to_be_visible()
    assert await stored(server) == [values | {"title": "Mended"}]

    await button(page, "Remove task").click()
    await button(page.get_by_role("dialog"), "Remove it").click()
    await expect(page.get_by_text("No tasks yet")).to_be_visible()
    await expect(page.get_by_role("heading", name="Your tasks")).to_be_focused()


async def test_a_second_tab_and_a_reload_say_that_they_lack_a_secret_that_was_typed(context, page, open_page):
    lacks_notes = "What you typed in Private notes is not here"
    other = await open_page("/tasks", await context.new_page())
    await open_page("/tasks")
    await field(page, "Private notes").fill("Mine")
    await expect(other.get_by_text(lacks_notes)).to_be_in_viewport()
    await expect(page.get_by_text(lacks_notes)).to_have_count(0)
    await page.reload()
    await expect(page.get_by_text(lacks_notes)).to_be_in_viewport()
    await field(page, "Private notes").fill("Mine again")
    await expect(page.get_by_text(lacks_notes)).to_have_count(0)


async def test_half_a_date_outlasts_a_submit_under_way_and_edit_asks_before_it_goes(page, open_page):
    await open_page("/tasks")

    async def type_meanwhile(route):
        if route.request.method == "POST":
            await field(page, "Due date").press_sequentially("15")
        await route.continue_()

    await page.route(f"**{RECORDS}", type_meanwhile)
    await field(page, "Title").fill("Report")
    await button(page, "Add task").click()
    await expect(page.get_by_text("so it was not cleared")).to_be_visible()
    await field(page, "Title").fill("")
    await page.get_by_role("button", name="Edit").click()
    await expect(page.get_by_text("Replace your draft?")).to_be_visible()


async def test_a_long_list_is_read_a_page_at_a_time_and_stays_current(server, page, open_page):
    def add(number):
        return server.api().post(RECORDS, {"requestId": f"task-{number}", "values": {"title": f"Task {number}"}})

    for number in range(12):
        await add(number)
    asked = []
    page.on("request", lambda request: "/records" in request.url and asked.append(request.url.partition("?")[2]))
    await open_page("/tasks")
    await expect(listed(page, "Your tasks")).to_have_text([f"Task {number}" for number in range(11, 1, -1)])
    await expect(widget(page, "Your tasks").locator(".widget-header .tag")).to_have_text("12")

    await button(page, "Show more").click()
    await expect(listed(page, "Your tasks")).to_have_count(12)
    await expect(widget(page, "Your tasks").locator(".rows > li").nth(10)).to_be_focused()
    await add(12)
    await expect(listed(page, "Your tasks")).to_have_text([f"Task {number}" for number in range(12, -1, -1)])
    await expect(button(page, "Show more")).to_have_count(0)
    assert set(asked) == {"limit=10", "limit=60"}
