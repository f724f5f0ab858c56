"""A receipt says what the page holds: behind masks, dependent choices, added rows and widgets that nobody knows."""

from playwright.async_api import expect

from browser.embedded import MARK, Embedded
from embedding.host import ROOT
from support.api import new_id
from support.waiting import until

PAGES = ROOT / "tests/embedding/pages"
SENT = "Object.fromEntries(new FormData(document.forms[0]))"


async def launched(host, page, name):
    dock = await Embedded.launched(host, page, host.real_page((PAGES / name).read_text()))
    return dock, (await dock.send())["snapshot"]


async def comes_to_send(page, values):
    async def check():
        return await page.evaluate(SENT) == values

    try:
        await until(check)
    finally:
        assert await page.evaluate(SENT) == values


async def test_a_mask_that_reformats_has_taken_a_value_and_one_that_mangles_has_not(host, page):
    dock, snapshot = await launched(host, page, "masks.html")
    before = await page.evaluate(SENT)
    assert sorted(snapshot) == ["cleave_phone", "imask_phone", "inputmask_phone", "maska_phone"]

    await dock.agent.propose(dict.fromkeys(snapshot, "+44 20 7946 0958"))
    await dock.statuses("pending")
    assert await page.evaluate(SENT) == before

    values = {"phone": "202-555-0143", "mobile": "2025550143", "amount": "1500.5", "date": "2027-03-04"}
    await dock.agent.propose({name: values[name.split("_")[1]] for name in before})
    _, receipt = await dock.statuses("pending", "partial")
    filled = await page.evaluate(SENT)
    assert filled == {
        **dict.fromkeys(("imask_phone", "inputmask_phone", "maska_phone"), "(202) 555-0143"),
        "imask_mobile": "+1 (202) 555-0143",
        "imask_amount": "1.500,50",
        "imask_date": "04.03.2027",
        "inputmask_mobile": "2025550143",
        "inputmask_amount": "$ 1,500.50",
        "inputmask_date": "03/04/2027",
        "cleave_phone": "202.555.0143",
        "cleave_amount": "1,500.5",
        "cleave_date": "04/03/2027",
        "maska_amount": "1.500,5",
        "maska_date": "04/03/2027",
        "either_date": "",
    }
    assert receipt["pendingFields"] == ["either_date"]

    await page.reload()
    await comes_to_send(page, filled)
    await dock.button("Undo").click()
    await comes_to_send(page, before)


async def test_dependent_choices_and_rows_are_filled_come_back_after_a_reload_and_are_undone(host, page):
    host.pages["/models"] = (
        '<label>Car model <select name="model"><option></option><option>V70</option></select></label>'
    )
    dock, _ = await launched(host, page, "dependent.html")
    before = await page.evaluate(SENT)
    items = [{"what": "Taxi", "cost": 18.5}, {"what": "Hotel", "cost": 90}]
    await dock.message.focus()
    await dock.agent.propose({"region": "Yukon", "model": "V70", "items": items, "country": "Canada", "make": "Volvo"})
    await dock.statuses("applied")
    filled = {"country": "ca", "region": "yt", "make": "Volvo", "model": "V70", "items-TOTAL_FORMS": "2"}
    filled |= {"items-0-what": "Taxi", "items-0-cost": "18.5", "items-1-what": "Hotel", "items-1-cost": "90"}
    assert await page.evaluate(SENT) == filled
    await expect(dock.message).to_be_focused()
    assert "#" not in page.url

    await page.reload()
    await comes_to_send(page, filled)
    await dock.button("Undo").click()
    await dock.statuses("undone")
    await comes_to_send(page, before)


async def test_hidden_controls_count_only_where_they_are_seen_and_undo_reaches_vues_state(host, page):
    dock, _ = await launched(host, page, "home-made.html")
    hidden = {"notes": "One", ("address", "city"): "One", "insured": True, "name": "Ada"}
    await dock.agent.propose(hidden | {("address", "zip"): "Large", "phone": "Left"})
    [receipt] = await dock.statuses("partial")
    assert receipt["pendingFields"] == ["notes"]
    filled = {"notes": "", "address.city": "One", "insured": "on", "name": "Ada", "address.zip": "l", "phone": "l"}
    assert await page.evaluate(SENT) == filled

    await dock.button("Undo").click()
    await dock.statuses("undone")
    await expect(page.locator("samp")).to_have_text("[] [l]")
    assert await page.evaluate(SENT) == {"notes": "", "address.city": "", "name": "", "phone": "l"}
    await expect(dock.panel).to_contain_text("Could not be restored: Phone")


async def test_a_sites_own_field_takes_neither_keystrokes_nor_focus_and_is_emptied_for_the_next_user(host, page):
    dock, _ = await launched(host, page, "own-field.html")
    stars, note = page.locator("#stars"), dock.field("Note")
    await page.evaluate("() => { window.held = new Promise((resolve) => { window.release = resolve; }); }")
    await note.press_sequentially("ac")
    await note.press("ArrowLeft")
    await dock.agent.propose({"rating": 4})
    await expect(dock.field("Search")).to_be_focused()
    await page.keyboard.type("b")
    await page.evaluate("release()")
    await dock.statuses("applied")
    await expect(stars).to_have_attribute(MARK, "applied")
    await expect(stars).to_have_text("4 stars")
    await expect(note).to_be_focused()
    await dock.shows(Note="abc", Search="")
    assert await page.evaluate("scrollY") == 0

    await dock.field("Search").focus()
    await dock.agent.propose({"rating": 5})
    await dock.statuses("applied", "pending")

    host.user = new_id("bob")
    await page.evaluate("Codraft.refresh()")
    await expect(stars).to_have_text("0 stars")
