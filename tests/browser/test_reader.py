"""A newcomer's first minute, and a walkthrough, with the real model."""

from playwright.async_api import expect

from browser.locators import button, field, listed
from reader.forms import EXAMPLES, LETTER


async def open_form(serve, page, path):
    """Gives the dock, and a function that sends a message and waits for these words in the reply."""
    server = await serve("--forms", EXAMPLES / "forms", providers="offline,reader")
    await page.goto(server.login_url)
    await button(page, "Turn it on").click()
    await expect(button(page, "AI help")).to_be_visible()
    await page.goto(server.dashboard_url.rstrip("/") + path)
    dock = page.get_by_role("complementary", name="AI help")

    async def say(text, reply):
        await field(dock, "Message").fill(text)
        await button(dock, "Send").click()
        await expect(dock.get_by_text(reply).last).to_be_visible(timeout=45_000)

    return dock, say


async def test_a_pasted_letter_fills_the_form_and_each_value_shows_its_source(serve, page):
    dock, say = await open_form(serve, page, "/forms/car-claim")
    await button(page, "AI help").click()
    await expect(dock.get_by_text("Launch shares")).to_contain_text("Reader (on this server, reads English)")
    await button(dock, "Launch").click()

    await say(LETTER, "Still needed: Policy number. What should it be?")
    await expect(field(page, "Your name")).to_have_value("Ines Duarte")
    await expect(field(page, "Time")).to_have_value("14:30")
    await expect(field(page, "Police report filed")).to_be_checked()
    await expect(field(page, "I certify that this is true and complete")).not_to_be_checked()
    await expect(field(page, "What happened?")).to_have_value("")

    await button(dock.get_by_role("listitem").filter(has_text="1850").last, "Source").click()
    await expect(dock.get_by_role("blockquote")).to_contain_text("the garage puts the repair at $1,850.00.")
    await expect(dock.locator("mark")).to_have_text("$1,850.00")
    await button(dock, "Apply").click()
    await expect(field(page, "What happened?")).to_have_value("A van reversed into my parked car outside the library.")

    await say("It's CA-31977-K", "I proposed Policy number.")
    await button(page, "Send claim").click()
    await expect(field(page, "Policy number")).to_have_value("")


async def test_the_reader_walks_through_a_form_and_submits_after_yes(serve, page):
    dock, say = await open_form(serve, page, "/jobs")
    await button(page, "Help me fill this out").click()
    await expect(dock.get_by_text("Launch shares")).to_contain_text("Reader")
    await button(dock, "Launch").click()

    await say("Set the schedule to 0 7 * * *\nThe job type is workflow", "Still needed: Name. What should it be?")
    await say("Workflow: morning-routine", "Still needed: Name.")
    await say("briefing", "Shall I submit")
    await button(dock, "Source").last.click()
    await expect(dock.locator("mark")).to_have_text("briefing")
    await expect(page.get_by_text("No jobs yet")).to_be_visible()
    await button(dock, "Yes").click()
    await expect(listed(page, "Your jobs")).to_have_text(["briefing"])
