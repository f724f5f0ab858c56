"""axe-core finds nothing on any page, on a desktop or a phone, light or dark. Nor does any page scroll sideways."""

from playwright.async_api import expect

from browser.axe import violations_everywhere
from browser.locators import button, field, listed, set_mode

SIDEWAYS = """[...document.querySelectorAll("html, main, main div")]
  .filter((box) => box.scrollWidth > box.clientWidth + 1)
  .filter((box) => box.matches("html") || /auto|scroll/.test(getComputedStyle(box).overflowX))
  .map((box) => box.className || box.tagName)"""


async def check(page):
    assert await violations_everywhere(page) == []
    size = page.viewport_size
    await page.set_viewport_size(size | {"width": 390})
    assert await page.evaluate(SIDEWAYS) == []
    await page.set_viewport_size(size)


async def test_tasks_in_each_mode(page, open_page):
    await open_page("/tasks")
    await field(page, "Title").fill("A" * 200)
    await field(page, "Urgency").select_option("high")
    await field(page, "Due date").fill("2027-01-15")
    await button(page, "Add task").click()
    await page.get_by_text("Details", exact=True).click()
    await button(page, "Save as proposal").click()
    await button(page, "Accept proposal").click()
    await expect(button(page, "Retry proposal")).to_be_visible()
    await button(page, "Add task").click()
    await expect(page.get_by_role("alert")).to_be_visible()
    await check(page)
    for mode in ("Arrange", "Preview"):
        await set_mode(page, mode)
        await check(page)


async def test_jobs(server, page, open_page):
    job = {"name": "daily", "schedule": "0 9 * * *", "job_type": "workflow", "workflow": "morning-routine"}
    await server.api().post("/api/forms/job-create/records", {"requestId": "one", "values": job})
    await open_page("/jobs")
    await expect(listed(page, "Your jobs")).to_have_count(1)
    await field(page, "Schedule").fill("0 9 * * MON")
    await expect(page.get_by_text("Next runs")).to_be_visible()
    await field(page, "Workflow").press("ArrowDown")
    await expect(page.get_by_role("listbox")).to_be_visible()
    await check(page)


async def test_the_other_pages(server, page, open_page):
    await page.goto(server.dashboard_url)
    await expect(page.get_by_text("You are signed out")).to_be_visible()
    await check(page)
    await open_page("/forms")
    await expect(page.get_by_role("link", name="New task")).to_be_visible()
    await check(page)
    await open_page("/settings")
    await field(page, "Agent name").fill("desk")
    await button(page, "Pair agent").click()
    await expect(button(page, "Revoke desk")).to_be_visible()
    await check(page)
    await button(page, "Revoke desk").click()
    await check(page)
