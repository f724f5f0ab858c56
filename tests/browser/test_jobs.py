"""The Jobs page: a schedule in words, a registry name in any of its spellings, and errors on their fields."""

import re

from playwright.async_api import expect

from browser.locators import button, field, listed, widget


async def stored(server):
    return [record["values"] for record in (await server.api().get("/api/forms/job-create/records"))["records"]]


async def fill_workflow_job(page, name, workflow):
    await field(page, "Name").fill(name)
    await field(page, "Schedule").fill("0 9 * * MON")
    await field(page, "Job type").select_option("workflow")
    await field(page, "Workflow").fill(workflow)


async def test_any_spelling_of_a_name_finds_one_card_and_is_submitted_as_the_name(server, page, open_page):
    await open_page("/forms/jobs-add-job")
    await expect(page.get_by_text("stores job definitions and does not run them")).to_be_visible()
    cards = page.get_by_role("listbox").get_by_role("option")
    spellings = ["/wb-morning", " WB-Morning ", "morning", "morning-routine "]
    for number, spelling in enumerate(spellings):
        await fill_workflow_job(page, f"job-{number}", spelling)
        await expect(cards.filter(has_text="morning-routine")).to_have_count(1)
        await field(page, "Workflow").press("Enter")
        await expect(field(page, "Name")).to_have_value("")
    assert [job["workflow"] for job in await stored(server)] == ["morning-routine"] * len(spellings)
    await expect(listed(page, "Your jobs")).to_have_text(["job-3", "job-2", "job-1", "job-0"])


async def test_the_second_click_of_a_slow_double_click_does_not_submit_the_emptied_form(server, page, open_page):
    await open_page("/forms/jobs-add-job")
    await page.evaluate("() => { const now = performance.now(); performance.now = () => now; }")
    await fill_workflow_job(page, "once", "morning")
    await button(page, "Create job").click()
    await expect(field(page, "Name")).to_have_value("")
    await button(page, "Create job").hover()
    await page.mouse.down(click_count=2)
    await page.mouse.up(click_count=2)
    # A submit would have taken this notice away at once.
    await expect(page.locator("form .notice.success")).to_be_visible()
    assert len(await stored(server)) == 1


async def test_a_field_that_the_job_type_leaves_out_says_so(page, open_page):
    await open_page("/jobs")
    await field(page, "Job type").select_option("workflow")
    unused = page.locator(".field-label", has_text="Not used with this “Job type”").locator("label")
    await expect(unused).to_have_text(["Capability", "Prompt"])


async def test_a_schedule_is_shown_in_words_with_its_next_runs(page, open_page):
    await open_page("/forms/job-create")
    await field(page, "Schedule").fill("30 9 * * MON")
    await expect(page.get_by_text("At 09:30, on Monday")).to_be_visible()
    await expect(page.locator("form time")).to_have_text([re.compile("^Mon.* 09:30$")] * 5)

    await field(page, "Schedule").fill("0 0 30 2 *")
    await expect(page.locator(".schedule.muted")).to_be_visible()
    await expect(page.locator("form time")).to_have_count(0)


async def test_a_refused_job_marks_every_bad_field_and_can_be_mended(server, page, open_page):
    await open_page("/jobs")
    await fill_workflow_job(page, "two words", "morning-rutine")
    await field(page, "Prompt").fill("Left over from another type")
    await field(page, "Params").fill('{"focus": ')
    await field(page, "Jitter seconds").fill("301")
    await button(page, "Create job").click()
    await expect(page.locator("[aria-invalid=true]")).to_have_count(4)
    await expect(field(page, "Workflow")).to_have_accessible_description(re.compile("morning-routine"))

    await fill_workflow_job(page, "mended", "morning-routine")
    await field(page, "Params").fill('{"focus": "mail"}')
    await field(page, "Jitter seconds").fill("30")
    await button(page, "Create job").click()
    await expect(listed(page, "Your jobs")).to_have_text(["mended"])
    assert await stored(server) == [
        {
            "name": "mended",
            "schedule": "0 9 * * MON",
            "job_type": "workflow",
            "workflow": "morning-routine",
            "params": {"focus": "mail"},
            "jitter_seconds": 30,
        }
    ]


async def test_a_job_is_edited_in_its_own_time_zone_and_cannot_take_anothers_name(server, page, open_page):
    for name in ("other", "tokyo"):
        job = {"name": name, "schedule": "0 9 * * SAT-SUN", "job_type": "prompt", "prompt": "Tidy up"}
        body = {"requestId": name, "values": job, "timeZone": "Asia/Tokyo"}
        await server.api().post("/api/forms/job-create/records", body)
    await open_page("/forms")
    await page.get_by_role("link", name="New job").click()
    row = widget(page, "Your jobs").get_by_role("listitem").first
    await expect(row).to_contain_text("At 09:00, on Saturday and Sunday (Asia/Tokyo)")

    await button(row, "Edit job").click()
    await field(page, "Schedule").fill("0 7 * * MON")
    await expect(page.locator("form time")).to_have_text([re.compile("^Mon.* 07:00$")] * 5)
    await expect(page.get_by_text("Next runs, in Asia/Tokyo")).to_be_visible()
    await field(page, "Name").fill("Other")
    await button(page, "Save changes").click()
    await expect(field(page, "Name")).to_have_accessible_description(re.compile("used this already"))
    await field(page, "Name").fill("weekly")
    await button(page, "Save changes").click()
    await expect(listed(page, "Your jobs")).to_have_text(["weekly", "other"])
    await expect(row).to_contain_text("At 07:00, on Monday (Asia/Tokyo)")
