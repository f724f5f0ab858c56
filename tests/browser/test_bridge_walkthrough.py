"""Help me fill this out, with the offline helper."""

import pytest
from playwright.async_api import expect

from browser.locators import button, field, listed


@pytest.fixture
async def dock(server, page, open_page):
    """The dock on the Jobs page, before Launch."""
    await server.api().patch("/api/settings", {"assistance": True})
    await open_page("/jobs")
    await button(page, "Help me fill this out").click()
    return page.get_by_role("complementary", name="AI help")


async def launch(dock):
    await button(dock, "Launch").click()
    await expect(dock).to_contain_text("I will ask before I submit.")


async def say(dock, text, reply):
    await field(dock, "Message").fill(text)
    await button(dock, "Send").click()
    await expect(dock.get_by_text(reply).last).to_be_visible()


async def test_the_helper_reads_and_fills_only_as_the_person_agreed(server, page, dock):
    await field(page, "Prompt").fill("UNTICKED")
    await expect(dock).to_contain_text("submit the form for you (“Create job”)")
    await field(dock, "Share Prompt").uncheck()
    await launch(dock)
    await expect(page.get_by_text("The assistant is connected")).to_be_visible()

    await field(page, "Name").fill("typed-before-sending")
    await say(dock, "Name: briefing\nSchedule: 99 7 * * *", "Still needed: Schedule and Job type.")
    await expect(field(page, "Name")).to_have_value("briefing")
    await button(dock, "Undo").click()
    await expect(field(page, "Name")).to_have_value("typed-before-sending")

    await button(dock, "Stop").click()
    await expect(page.get_by_text("The assistant is connected")).to_have_count(0)
    assert "UNTICKED" not in str(await server.stored())
    assert "bridge_state" in {row["kind"] for row in (await server.cli("audit", "disclosures", "--json")).rows}


async def test_the_dock_says_what_is_so_after_disconnect_and_allow_again(server, page, dock):
    await launch(dock)
    await button(page, "Disconnect").click()
    await field(dock, "Message").fill("Name: briefing")
    await expect(dock).to_contain_text("Sharing nothing")
    await expect(button(dock, "Send")).to_be_disabled()
    await button(page, "Allow again").click()
    await button(dock, "Send").click()
    await expect(field(page, "Name")).to_have_value("briefing")
    await expect(dock).not_to_contain_text("disconnected")


async def test_the_helper_submits_only_after_yes_and_relays_a_refusal(server, page, dock):
    await launch(dock)
    job = "Name: briefing\nSchedule: 0 7 * * *\nJob type: workflow\nWorkflow: morning-rutine"
    await say(dock, job, "Shall I submit")
    await say(dock, "no, not yet", "I have not submitted it.")
    await say(dock, "Submit", "Shall I submit")
    await button(dock, "Yes").click()
    await expect(dock).to_contain_text("Did you mean morning-routine?")
    await expect(page.get_by_text("No jobs yet")).to_be_visible()

    await say(dock, "workflow: morning-routine", "I proposed Workflow.")
    await expect(button(dock, "Yes")).to_be_visible()
    await say(dock, "yes please", "Done: the form was submitted.")
    await expect(listed(page, "Your jobs")).to_have_text(["briefing"])
    await expect(field(page, "Name")).to_have_value("")
    await expect(dock.get_by_role("alert")).to_have_count(0)
    assert (await server.cli("audit", "verify")).status == 0
