"""A model that fails, as a person on a phone meets it. The browser cannot name its time zone."""

from playwright.async_api import expect

from browser.locators import button, field
from providers.conftest import machine, mock_model, model  # noqa: F401  (fixtures)
from providers.machine import CHAT

UNDER_44_PX = """(controls) => controls
  .filter((control) => control.offsetHeight < 44 || control.offsetWidth < 44)
  .map((control) => control.ariaLabel ?? control.textContent)"""


async def test_a_message_that_the_model_failed_on_is_retried_after_a_reload(machine, model, new_context):  # noqa: F811
    server = await machine.serve("openai-compatible")
    await server.api().patch("/api/settings", {"chatExecutionDefault": {"provider": CHAT[0], "model": CHAT[1]}})
    context = await new_context(viewport={"width": 375, "height": 740}, timezone_id="GMT+02:00")
    page = await context.new_page()
    await page.goto(server.login_url)
    await button(page, "AI help").click()
    dock = page.get_by_role("complementary", name="AI help")
    await button(dock, "Launch").click()
    await expect(dock).to_contain_text("Hello.")
    await field(dock, "Message").fill("Call it Report")
    await button(dock, "Send").click()
    await model.refuse(401)
    await expect(dock).to_contain_text("Unanswered")
    await expect(dock.get_by_text("Your last message has no answer.")).to_be_in_viewport()

    await page.reload()
    await expect(button(dock, "Retry")).to_be_disabled()
    assert await dock.locator("button, select, label:has(input)").evaluate_all(UNDER_44_PX) == []
    await button(dock, "Launch").click()
    await button(dock, "Retry").click()
    request = await model.say({"set": {"title": "Report"}, "reply": "Proposed."})
    assert request.body["messages"][-1]["content"].endswith("Message: Call it Report")
    assert "time zone Etc/GMT-2" in request.body["messages"][0]["content"]
    await expect(field(page, "Title")).to_have_value("Report")
    await expect(button(dock, "Retry")).to_have_count(0)
    assert await dock.get_by_role("button").evaluate_all(UNDER_44_PX) == []
