"""The dock on a site of another origin."""

from playwright.async_api import expect

from browser.dock import Dock
from embedding.host import ROOT
from support.api import S, new_id
from support.waiting import until

TRIP = (ROOT / "tests/embedding/trip.html").read_text()
NOTE = '<form data-codraft="note" action="/notes" method="post"><label>Text <input name="text"></label><button>Save</button></form>'  # noqa: E501
MARK = "data-codraft-mark"
STORED = "JSON.stringify([{...sessionStorage}, {...localStorage}])"
EVERYTHING = {
    "name": "Ada",
    "notes": "One\nTwo",
    "nights": 3,
    "start": "2027-03-04",
    "cabin": "business",
    "stops": ["oslo", "riga"],
    "insured": True,
    "meals": ["lunch", "dinner"],
    "floor": 2,
    "address": {"city": "Oslo", "zip": "0150"},
    "guests": [{"name": "Bo"}, {"name": "Cy"}],
    "tags": ["red", "blue"],
    "phone": "555 0100",
}


class Embedded(Dock):
    @classmethod
    async def at(cls, host, page, url):
        dock = cls(host.codraft, page, await host.codraft.pair())
        dock.user = host.user
        await page.goto(url)
        return dock

    @classmethod
    async def launched(cls, host, page, url):
        dock = await cls.at(host, page, url)
        await dock.open()
        await dock.launch()
        return dock

    async def session(self, holds=lambda _: True):
        async def check():
            view = await self.server.api(self.user).get(f"{S}/{self.id}")
            return holds(view) and view

        return await until(check)

    async def phase(self, phase):
        await self.session(lambda view: view["phase"] == phase)

    async def next_snapshot(self):
        await self.agent.ack()
        return (await self.send())["snapshot"]

    async def shows(self, **values):
        for label, value in values.items():
            await expect(self.field(label.replace("_", " "))).to_have_value(value)


async def change_user_and_undo(host, box):
    """One user types in the box and another signs in, for whom neither Undo nor Redo brings anything back."""
    await box.press_sequentially("4711")
    host.user = new_id("bob")
    await box.evaluate("() => Codraft.refresh()")
    await expect(box).to_have_value("")
    await expect(box).to_be_focused()
    for keys in ("Control+z", "Control+Shift+z"):
        await box.press(keys)
        assert await box.input_value() == ""
