"""A newcomer's first ten minutes, from the sign-in link to the audit trail."""

from playwright.async_api import expect

from browser.firefox import also_in_firefox
from browser.locators import button, field, listed, open_help, paste

pytestmark = also_in_firefox

PASTED = "Title: Send the Q3 report\nDue date: 15 January 2027\nurgency: HIGH"


async def begin(server, page):
    await page.goto(server.login_url)
    await button(page, "Turn it on").click()
    await paste(field(page, "Private notes"), "Not for any agent")
    await paste(field(page, "Project"), "Finance")
    await paste(field(page, "Batch lines"), "Nor is this")


async def expect_filled(page):
    await expect(field(page, "Title")).to_have_value("Send the Q3 report")
    await expect(field(page, "Due date")).to_have_value("2027-01-15")
    await expect(field(page, "Urgency")).to_have_value("high")


async def test_the_offline_helper_fills_a_task_and_undo_takes_it_back(server, page):
    await begin(server, page)
    await open_help(page)
    await expect(page.get_by_role("complementary")).to_contain_text("Offline helper (rules, no model)")
    assert (await server.cli("audit", "disclosures", "--json")).rows == []
    await button(page, "Launch").click()

    await paste(field(page, "Message"), PASTED)
    await button(page, "Send").click()
    await expect_filled(page)
    await expect(field(page, "Title")).to_have_attribute("data-codraft-mark", "applied")
    await button(page, "Undo").click()
    await expect(field(page, "Title")).to_have_value("")
    await expect(field(page, "Urgency")).to_have_value("medium")

    await paste(field(page, "Message"), PASTED)
    await button(page, "Send").click()
    await expect_filled(page)
    await button(page, "Add task").click()
    await expect(listed(page, "Your tasks")).to_have_text(["Nor is this", "Send the Q3 report"])
    recipients = {(row["provider"], row["model"]) for row in (await server.cli("audit", "disclosures", "--json")).rows}
    assert recipients == {("offline", "rules")}


async def test_a_paired_agent_fills_a_task_that_outlasts_a_restart_and_is_on_record(server, page):
    agent = await server.pair("desk")
    await begin(server, page)
    await open_help(page, agent)
    await button(page, "Launch").click()
    snapshot = (await agent.launch("What is the task?"))["snapshot"]
    assert snapshot == {"attention_state": "inbox", "urgency": "medium", "project": "Finance"}

    await paste(field(page, "Message"), PASTED)
    await button(page, "Send").click()
    assert (await agent.turn())["text"] == PASTED
    await field(page, "Summary").press_sequentially("My own words")
    await agent.propose(
        {"title": "Send the Q3 report", "due_date": "2027-01-15", "urgency": "high", "summary": "The agent's words"}
    )
    await agent.say("I filled in what I could.")
    await agent.ack()
    await expect_filled(page)
    await expect(field(page, "Summary")).to_have_value("My own words")
    await expect(field(page, "Summary")).to_be_focused()
    await expect(page.get_by_text("The agent's words")).to_be_visible()

    await server.restart()
    await page.reload()
    await expect_filled(page)
    await expect(page.get_by_text("I filled in what I could.")).to_be_visible()
    await expect(button(page, "Undo")).to_be_visible()
    await field(page, "Batch lines").clear()
    await button(page, "Add task").click()
    await expect(listed(page, "Your tasks")).to_have_text(["Send the Q3 report"])

    await server.restart()
    await page.reload()
    await expect(listed(page, "Your tasks")).to_have_text(["Send the Q3 report"])
    disclosures = (await server.cli("audit", "disclosures", "--json")).rows
    assert {(row["provider"], row["model"]) for row in disclosures} == {("paired", "desk")}
    assert {name for row in disclosures for name in row["fields"]} == set(snapshot)
    conversation = await server.api().get(f"/api/assistance/sessions/{disclosures[0]['session']}")
    assert [message["text"] for message in conversation["messages"]] == [
        "What is the task?",
        PASTED,
        "I filled in what I could.",
    ]
    assert "Not for any agent" not in str(await server.stored())
    assert "Nor is this" not in str(await server.stored())
