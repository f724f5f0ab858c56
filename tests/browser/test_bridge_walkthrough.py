"""Help me fill this out, with the offline helper."""

from playwright.async_api import expect

from browser.locators import button, field, listed


async def test_the_offline_helper_fills_asks_relays_a_refusal_and_creates_the_job(server, page, visit):
    await server.api().patch("/api/settings", {"assistance": True})
    await visit("/jobs")
    dock = page.get_by_role("complementary", name="AI help")

    async def say(text, reply):
        await field(dock, "Message").fill(text)
        await button(dock, "Send").click()
        await expect(dock.get_by_text(reply).last).to_be_visible()

    await field(page, "Prompt").fill("UNTICKED")
    await button(page, "Help me fill this out").click()
    await expect(dock).to_contain_text("submit the form for you (“Create job”)")
    await field(dock, "Share Prompt").uncheck()
    await button(dock, "Launch").click()
    await expect(dock).to_contain_text("I will ask before I submit.")
    await expect(page.get_by_text("The assistant is connected")).to_be_visible()

    await field(page, "Name").fill("typed-before-sending")
    await say("Name: briefing\nSchedule: 99 7 * * *", "Still needed: Schedule and Job type.")
    await expect(field(page, "Name")).to_have_value("briefing")
    await button(dock, "Undo").click()
    await expect(field(page, "Name")).to_have_value("typed-before-sending")
    await say("Schedule: 0 7 * * *\nJob type: workflow\nWorkflow: morning-rutine", "Shall I submit")
    await button(dock, "No").click()
    await expect(dock).to_contain_text("I have not submitted it.")
    await say("Submit", "Shall I submit")
    await button(dock, "Yes").click()
    await expect(dock).to_contain_text("Did you mean morning-routine?")
    await expect(field(page, "Workflow")).to_have_attribute("aria-invalid", "true")
    await expect(page.get_by_text("No jobs yet")).to_be_visible()

    await say("workflow: morning-routine", "I proposed Workflow.")
    await button(dock, "Yes").click()
    await expect(dock).to_contain_text("Done: the form was submitted.")
    await expect(listed(page, "Your jobs")).to_have_text(["typed-before-sending"])
    await expect(field(page, "Name")).to_have_value("")
    await expect(dock.get_by_role("alert")).to_have_count(0)

    await button(dock, "Stop").click()
    await expect(page.get_by_text("The assistant is connected")).to_have_count(0)
    assert "UNTICKED" not in str(await server.stored())
    assert "bridge_state" in {row["kind"] for row in (await server.cli("audit", "disclosures", "--json")).rows}
    assert (await server.cli("audit", "verify")).status == 0
