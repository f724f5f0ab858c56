"""A file's way from a drop, a paste or the picker into the form."""

import json

from playwright.async_api import expect

from browser.axe import violations
from browser.dock import Dock
from browser.embedded import STORED, TRIP, Embedded
from browser.locators import button, open_help
from embedding.host import ROOT

EXAMPLES = ROOT / "examples"
RECEIPT = EXAMPLES / "receipt.pdf"
PASTE = """(box, [name, content, text]) => {
  const clipboardData = new DataTransfer();
  clipboardData.items.add(new File([content], name));
  if (text) clipboardData.setData("text/plain", text);
  return box.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true, cancelable: true}));
}"""


async def drag(target, *paths):
    """Holds files from the desktop over an element, by the browser's own dragging. The function returned drops them."""
    box, devtools = await target.bounding_box(), await target.page.context.new_cdp_session(target.page)
    place = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}

    async def send(kind="drop"):
        await devtools.send("Input.dispatchDragEvent", {"type": kind, "data": data, **place})

    await send("dragEnter")
    await send("dragOver")
    return send


def card(dock, name):
    return dock.panel.get_by_role("region", name="Attached files").get_by_role("listitem").filter(has_text=name)


def quoting(path, value, quote):
    return {"op": "set", "path": path, "value": value, "source": {"quote": quote}}


async def test_a_pdf_that_is_dropped_on_the_form_fills_it_and_is_the_source(serve, page):
    dock = await Dock.open_page(await serve("--forms", EXAMPLES / "forms"), page, "expense-claim")
    await dock.open()
    drop = await drag(dock.field("Merchant"), RECEIPT, EXAMPLES / "forms")
    await expect(dock.panel.get_by_text("Drop to attach")).to_be_visible()
    await drop()
    receipt = card(dock, "receipt.pdf")
    await expect(receipt).to_contain_text("It will be read after Launch.")
    await expect(card(dock, "forms")).to_contain_text("This is a folder.")

    await dock.launch()
    await expect(receipt).to_contain_text(f"Send shares this text with {dock.agent.name}")
    await receipt.get_by_role("option", name="Cash").dblclick()
    await page.reload()
    await expect(receipt.get_by_role("option", selected=True)).to_have_text("Cash £70.00")
    assert await violations(page) == []

    [file] = (await dock.send(""))["files"]
    assert ("£62.40" in file["text"], "Cash" in file["text"]) == (True, False)
    await dock.agent.propose(
        [
            quoting(["total"], 62.4, "Total £62.40"),
            quoting(["items", 0], {"description": "Name badges", "amount": 8.4}, "Name badges 1 £8.40 £8.40"),
        ]
    )
    await expect(dock.field("Total")).to_have_value("62.4")
    await expect(dock.field("Description")).to_have_value("Name badges")

    await page.reload()
    await expect(dock.panel.get_by_role("log")).to_contain_text("1 page · 1 line struck out")
    for source in await dock.button("Source").all():
        await source.click()
    total = dock.panel.get_by_role("figure", name="receipt.pdf, page 1").filter(has_text="£62.40")
    await expect(total.locator(".codraft-line")).to_have_text(["VAT 20% £10.40", "Total £62.40", "Change £7.60"])
    await expect(dock.panel.locator("mark", has_text="Name badges")).to_be_visible()
    assert await violations(page) == []


async def test_an_embedded_dock_on_a_phone_keeps_the_rest_when_a_file_is_refused(host, page):
    await page.set_viewport_size({"width": 390, "height": 700})
    dock = await Embedded.at(host, page, host.page(TRIP))
    await open_help(page)
    await dock.button("Launch").click()
    await dock.message.fill("Nights: 3")
    assert await dock.message.evaluate(PASTE, ["image.png", "A picture of cells", "Cells"])
    assert not await dock.message.evaluate(PASTE, ["booking.txt", "Name: Ada\nCity: Oslo\nRef 4711\n", ""])
    async with page.expect_file_chooser() as chooser:
        await dock.button("Attach a file").click()
    picked = {"long.txt": b"Lorem ipsum dolor sit amet\n" * 7000, "damaged.pdf": RECEIPT.read_bytes()[:500]}
    files = [{"name": name, "mimeType": "text/plain", "buffer": content} for name, content in picked.items()]
    await (await chooser.value).set_files(files)

    await expect(card(dock, "damaged.pdf")).to_contain_text("This file is damaged")
    await expect(card(dock, "long.txt")).to_contain_text("Lines 1 to 200 of 7000")
    await expect(card(dock, "image.png")).to_have_count(0)
    await expect(dock.button("Send")).to_be_in_viewport(ratio=1)
    await button(card(dock, "long.txt"), "Remove").click()
    for key in ("ArrowDown", "Space"):
        await card(dock, "booking.txt").get_by_role("listbox").press(key)
    stored = json.dumps(await page.evaluate(STORED))
    assert ("booking.txt" in stored, "Ref 4711" in stored) == (True, False)

    await dock.button("Send").click()
    await dock.shows(Name="Ada", Nights="3", City="")
