"""A plain form under the one script: every kind of control, and the person's typing always wins."""

import json

from playwright.async_api import expect

from browser.embedded import EVERYTHING, MARK, STORED, TRIP, Embedded
from browser.locators import button
from embedding.host import ROOT
from embedding.host import TRIP as SCHEMA
from support.processes import codraft

ENTRIES = "[...new FormData(document.forms[0])]"
# Notes each read of a secret control's value by any script on the page.
WATCH_READS = """
window.reads = [];
const value = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value");
Object.defineProperty(HTMLInputElement.prototype, "value", {...value, get() {
  if (/password|locker|diary|csrf|stray/.test(this.name)) reads.push(this.name);
  return value.get.call(this);
}});
"""


async def test_every_kind_of_control_is_filled_read_back_kept_through_a_reload_and_undone(host, page, tmp_path):
    (form := tmp_path / "trip.json").write_text(json.dumps(SCHEMA))
    await codraft("forms", "check", form, "--html", ROOT / "tests/embedding/trip.html")
    dock = await Embedded.launched(host, page, host.page(TRIP))
    untouched = await page.evaluate(ENTRIES)
    assert (await dock.send())["snapshot"] == {"insured": False, "meals": ["breakfast"]}
    await dock.agent.propose(EVERYTHING)
    await dock.statuses("applied")
    filled = await page.evaluate(ENTRIES)
    assert [f"{name}={value}" for name, value in filled if value] == [
        *("csrf=undeclared-csrf", "name=Ada", "notes=One\nTwo", "nights=3", "start=2027-03-04", "cabin=7"),
        *("stops[]=oslo", "stops[]=riga", "insured=0", "insured=1", "meals=lunch", "meals=dinner", "floor=2"),
        *("address.city=Oslo", "address[zip]=0150", "guests[1][name]=Bo", "guests[2][name]=Cy"),
        *("tags[]=red", "tags[]=blue", "tel=555 0100"),
    ]
    await expect(dock.field("Zip")).to_have_attribute(MARK, "applied")

    await dock.message.fill("Not sent yet")
    await page.reload()
    await expect(dock.message).to_have_value("Not sent yet")
    assert await page.evaluate(ENTRIES) == filled
    await expect(page.locator(f"[{MARK}]")).to_have_count(0)
    await dock.button("Undo").click()
    await dock.statuses("undone")
    assert await page.evaluate(ENTRIES) == untouched

    # On another page, so that what is read is the controls and no memory of the patch.
    await page.goto(host.page(TRIP, "/another"))
    await page.evaluate(
        """(filled) => {
      const left = [...filled];
      for (const one of document.forms[0].querySelectorAll("input, textarea, option")) {
        const has = filled.some(([n, v]) => n === (one.closest("select") ?? one).name && v === one.value);
        if (one.localName === "option") one.selected = has;
        else if (/checkbox|radio/.test(one.type)) one.checked = has;
        else one.value = left.splice(left.findIndex(([n]) => n === one.name), 1)[0][1];
      }
    }""",
        filled,
    )
    await dock.open()
    assert (await dock.launch())["snapshot"] == EVERYTHING


async def test_typing_focus_and_composition_win_and_undo_leaves_later_typing_alone(host, page):
    dock = await Embedded.launched(host, page, host.page(TRIP))
    await dock.send()
    await dock.field("Name").fill("Mine")
    await dock.field("Start").press_sequentially("04")
    await page.evaluate("document.forms[0].nights.value = 9")
    await dock.field("City").dispatch_event("compositionstart")
    await dock.field("Notes").focus()
    wanted = {name: EVERYTHING[name] for name in ("name", "notes", "nights", "start", "address", "phone", "tags")}
    await dock.agent.propose(wanted)
    [receipt] = await dock.statuses("partial")
    assert receipt["pendingFields"] == ["name", "notes", "nights", "start", "address.city"]
    await expect(dock.field("Notes")).to_be_focused()
    await expect(dock.field("Notes")).to_have_attribute(MARK, "pending")
    await expect(dock.field("Name")).to_have_css("outline-style", "dashed")
    await expect(page.locator("[aria-live]", has_text="filled in")).to_contain_text("suggestion for Name")
    await dock.shows(Name="Mine", Notes="", Nights="9", City="", Zip="0150")

    await button(dock.suggestion("Name"), "Apply").click()
    await dock.shows(Name="Ada")
    await dock.field("Zip").fill("9999")
    await expect(dock.field("Zip")).not_to_have_attribute(MARK, "applied")
    await dock.button("Undo").click()
    await dock.shows(Name="Mine", Phone="", Tag_1="", Zip="9999")
    await expect(dock.panel.get_by_text("Left alone, as changed since")).to_be_visible()


async def test_what_a_control_cannot_take_stays_a_suggestion_and_changes_nothing(host, page):
    locked = TRIP.replace('name="name"', 'name="name" readonly').replace('name="notes"', 'name="other"')
    dock = await Embedded.launched(host, page, host.page(locked.replace('value="dinner"', 'value="dinner" disabled')))
    before = await page.evaluate(ENTRIES)
    await dock.send()
    unfit = {"name": "Ada", "notes": "No control", "cabin": "first", "meals": ["lunch", "dinner"]}
    unfit |= {"tags": ["one", "too", "many"], "phone": "longer than its box"}
    await dock.agent.propose(unfit)
    [receipt] = await dock.statuses("pending")
    assert receipt["pendingFields"] == list(unfit)
    await button(dock.suggestion("Cabin"), "Apply").click()
    await expect(dock.suggestion("Cabin")).to_contain_text("The page did not take this value")
    assert await page.evaluate(ENTRIES) == before

    # A one-line box and a list of options each have a spelling of their own, which must not get in the way of Undo.
    await dock.agent.propose({("address", "city"): "New\nYork", "stops": ["riga", "oslo"]})
    await dock.shows(City="New York")
    await dock.button("Undo").click()
    await dock.statuses("pending", "undone")
    assert await page.evaluate(ENTRIES) == before


async def test_secrets_and_undeclared_controls_are_never_read_kept_sent_or_moved(host, page):
    await page.add_init_script(WATCH_READS)
    sent = []
    page.on("request", lambda request: sent.append(request.post_data or ""))
    form = TRIP.replace("<p><button>", '<label>Stray <input name="stray"></label><p><button>')
    dock = await Embedded.at(host, page, host.page(form) + "?code=hush-address")
    await expect(button(page, "AI help")).to_be_visible()
    await dock.field("Locker").evaluate("box => box.type = 'text'")
    for label in ("Key 1", "Key 2", "Locker", "Diary", "Stray"):
        await dock.field(label).press_sequentially("hush")
    for label in ("Guest 1", "Guest 2"):
        await dock.field(label).fill(label)
    await dock.open()
    await dock.launch()
    assert (await dock.send())["snapshot"]["guests"] == [{"name": "Guest 1"}, {"name": "Guest 2"}]

    await dock.agent.propose({("guests", 1, "name"): "Cy", "locker": "Overwritten"})
    await dock.agent.propose([{"op": "remove", "path": ["guests", 0]}])
    await button(dock.suggestion("Guests"), "Apply").click()
    await expect(dock.suggestion("Guests")).to_contain_text("did not take")
    await dock.statuses("partial", "pending")
    assert await page.evaluate("reads") == []
    await dock.shows(Guest_1="Guest 1", Guest_2="Cy", Key_1="hush", Locker="hush")
    for text in (await page.evaluate(STORED), "".join(sent)):
        assert "Guest 1" in text
        assert "hush" not in text
        assert "undeclared-csrf" not in text
    assert await page.evaluate("indexedDB.databases()") == []
