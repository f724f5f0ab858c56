"""A reply that is being written, as only a browser shows it: where it stands, the focus, and the scrolling."""

from playwright.async_api import expect

from browser.dock import Dock

LONG = "\n\n".join(f"Paragraph {number}." for number in range(30))
REPLY = "I have set the title. Your submission is now in the system."


async def test_a_reply_appears_as_it_is_written_and_moves_nothing_that_the_person_holds(shared, new_context):
    page = await (await new_context(reduced_motion="reduce")).new_page()
    dock = await Dock.open_page(shared, page)
    await dock.open()
    await dock.launch(LONG)
    await dock.send()
    chat, written = dock.panel.get_by_role("region", name="Chat"), dock.panel.locator("[data-partial]")

    async def write(text, reply_id="r1", **more):
        await dock.agent.call("conversation_send", reply_id=reply_id, text=text, partial=True, **more)

    async def once_painted(expression):
        frames = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
        return await chat.evaluate(f"async (chat) => {{ await {frames}; return {expression}; }}")

    await dock.field("Summary").focus()
    await write("", field="due_date")
    await expect(chat).to_contain_text("Working on Due date, ")
    await write(REPLY)
    await expect(written).to_have_text(REPLY)
    await dock.agent.propose({"title": "Report"})
    await expect(dock.button("Undo")).to_be_in_viewport()
    last_bubble = "[...chat.querySelectorAll('.codraft-bubble')].at(-1).getBoundingClientRect().toJSON()"
    place = await once_painted(last_bubble)

    await dock.agent.say(REPLY, reply_id="r1")
    await expect(chat.get_by_text("Nothing was submitted.", exact=True)).to_be_in_viewport()
    assert await once_painted(last_bubble) == place
    await expect(dock.field("Summary")).to_be_focused()

    await once_painted("chat.scrollTo({ top: 40 })")
    await write(LONG, "r2")
    await expect(written).to_contain_text("Paragraph 29.")
    assert await once_painted("chat.scrollTop") == 40
    await dock.button("Stop").click()
    await expect(written).to_have_count(0)
