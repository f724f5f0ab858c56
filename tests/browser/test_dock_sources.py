"""A pasted letter: each value's source, the values that the agent is unsure of, and what stays in view."""

import json

import pytest
from playwright.async_api import expect

from bridge.tab import JOBS, Driver
from browser.axe import violations_everywhere
from browser.dock import Dock
from browser.embedded import STORED, TRIP, Embedded
from browser.locators import button, field
from browser.test_bridge import reachable, statuses
from codraft_contracts.limits import MESSAGE_BYTES

ITEMS = range(1, 21)
CLAIM = {
    "title": "Claim",
    "properties": {
        "name": {"type": "string", "title": "Name"},
        "city": {"type": "string", "title": "City"},
        "agree": {"type": "boolean", "title": "I agree"},
        **{f"item{number}": {"type": "string", "title": f"Item {number}"} for number in ITEMS},
    },
}
LETTER = (
    "Dear Sir,\n\nThank you for your note. My name is <b>Ada</b>  Okafor, as you know. I moved to Leeds in May. "
    "I accept the terms.\n\n" + " ".join(f"I also lost parcel {number} on the way." for number in ITEMS)
)


def read(name, value, quote, **more):
    return {"op": "set", "path": [name], "value": value, "source": {"quote": quote}, **more}


@pytest.fixture
async def dock(serve, page, tmp_path):
    (tmp_path / "forms").mkdir()
    (tmp_path / "forms" / "claim.json").write_text(json.dumps(CLAIM))
    return await Dock.launched(await serve("--forms", tmp_path / "forms"), page, "claim")


async def test_values_show_their_source_and_unsure_ones_wait(dock, page):
    await dock.send(LETTER)
    await dock.agent.propose(
        [
            read("name", "Ada Okafor", "<b>ada</b> okafor"),
            read("city", "Leeds", "Leeds", suggest=True),
            read("agree", True, "I accept the terms", suggest=True),
        ]
    )
    await dock.agent.say("I read three values.")
    await dock.statuses("partial")
    await page.reload()

    await expect(dock.panel.get_by_text("Suggested below: City, I agree")).to_be_visible()
    await expect(dock.button("Source")).to_have_count(3)
    await dock.button("Source").first.press("Enter")
    excerpt = dock.panel.get_by_role("blockquote")
    await expect(excerpt).to_have_text("My name is <b>Ada</b> Okafor, as you know.")
    await expect(excerpt.locator("mark")).to_have_text("<b>Ada</b> Okafor")
    await expect(dock.suggestion("City")).to_contain_text("The assistant leaves this one to you")
    await button(dock.suggestion("City"), "Source").click()
    await expect(excerpt.last).to_have_text("I moved to Leeds in May.")
    await expect(dock.field("City")).to_have_value("")
    assert "accept the terms" not in await page.evaluate(STORED)
    assert await violations_everywhere(page) == []

    await dock.button("Apply all").click()
    await expect(dock.field("City")).to_have_value("Leeds")
    await expect(dock.field("I agree")).not_to_be_checked()
    await button(dock.suggestion("I agree"), "Apply").click()
    await expect(dock.field("I agree")).to_be_checked()
    await expect(dock.button("Source")).to_have_count(3)


async def test_a_long_letter_is_folded_and_the_reply_stays_in_view_above_twenty_values(dock, page):
    await page.set_viewport_size({"width": 1280, "height": 800})
    await dock.send(LETTER)
    await dock.agent.propose([read(f"item{number}", f"parcel {number}", f"parcel {number}") for number in ITEMS])
    await expect(dock.button("Source")).to_have_count(20)
    await dock.agent.say("I read twenty values.")
    await dock.agent.ask("Is that all?")
    await expect(dock.button("Yes")).to_be_in_viewport(ratio=1)
    await expect(dock.panel.get_by_text("I read twenty values.")).to_be_in_viewport(ratio=1)
    await expect(dock.panel.get_by_text("Filled in: 20 fields")).to_be_in_viewport(ratio=1)

    letter = dock.panel.get_by_text("Dear Sir")
    is_cut = "(text) => text.scrollHeight > text.clientHeight"
    assert await letter.evaluate(is_cut)
    await dock.button("Show whole message").click()
    await expect(dock.button("Show less")).to_be_attached()
    assert not await letter.evaluate(is_cut)


async def test_a_paste_over_the_limit_is_kept_whole_and_says_so(shared, page):
    dock = await Dock.launched(shared, page)
    paste = "é" * (MESSAGE_BYTES // 2 + 1)
    await dock.message.fill(paste)
    await expect(dock.panel.get_by_role("alert")).to_contain_text("over the limit")
    await dock.message.press("Enter")
    await page.reload()
    await expect(dock.message).to_have_value(paste)
    await expect(dock.panel.get_by_role("alert")).to_contain_text("Nothing was cut")

    await dock.message.fill(paste[1:])
    await expect(dock.panel.get_by_role("alert")).to_have_count(0)
    await dock.button("Send").click()
    assert (await dock.agent.turn())["text"] == paste[1:]


async def test_the_embedded_dock_shows_a_source_from_an_earlier_message(host, page):
    dock = await Embedded.launched(host, page, host.page(TRIP))
    await dock.send("Hello. They call me Ada here. Goodbye.")
    await dock.agent.ack()
    await dock.send("Fill it in.")
    await dock.agent.propose([read("name", "Ada", "call me Ada")])
    await dock.button("Source").click()
    await expect(dock.panel.get_by_role("blockquote")).to_have_text("They call me Ada here.")


async def test_a_walkthroughs_source_outlasts_a_reload_and_is_not_stored(server, page, open_page):
    await server.api().patch("/api/settings", {"assistance": True})
    await open_page("/jobs")
    panel = page.get_by_role("complementary", name="AI help")
    await button(page, "Help me fill this out").click()
    await button(panel, "Launch").click()
    await expect(panel).to_contain_text("I will ask before I submit.")
    await field(panel, "Message").fill("Hello there\nName: briefing")
    await button(panel, "Send").click()
    await expect(panel).to_contain_text("Still needed")
    await expect(field(page, "Name")).to_have_value("briefing")

    await page.reload()
    await button(panel, "Source").click()
    await expect(panel.get_by_role("blockquote")).to_have_text("Name: briefing")
    assert "quote" not in await page.evaluate(STORED)


async def test_an_unsure_set_on_the_bridge_is_only_suggested(server, page, open_page):
    await server.api().patch("/api/settings", {"assistance": True})
    driver = Driver(await server.pair("planner", bridge=JOBS))
    await open_page("/jobs")
    await reachable(driver)
    await driver.do("form_field_set", field="name", value="briefing", suggest=True)
    await driver.do("form_field_set", field="schedule", value="0 7 * * *", suggest=True)
    assert await statuses(driver) == [("name", "pending"), ("schedule", "pending")]
    await expect(page.get_by_role("group", name="Suggestion for Name")).to_contain_text("leaves this one to you")
    await button(page, "Apply all").click()
    await expect(field(page, "Name")).to_have_value("briefing")
