"""The dock as a person uses it, on a page of a real server, with a paired agent at the other end."""

import asyncio
import json
import re

from playwright.async_api import expect

from browser.locators import button, field, open_help
from support.api import S
from support.waiting import until


class Dock:
    def __init__(self, server, page, agent):
        self.server, self.page, self.agent = server, page, agent
        self.panel = page.get_by_role("complementary", name="AI help")
        self.message = field(self.panel, "Message")
        page.on("request", self._note_session)

    def _note_session(self, request):
        if named := re.search(rf"{S}/([^/]+)", request.url):
            self.id = named[1]

    @classmethod
    async def open_page(cls, server, page, form="task-create"):
        """Signs in and shows the form. The dock stays closed."""
        await server.api().patch("/api/settings", {"assistance": True})
        dock = cls(server, page, await server.pair())
        await page.context.request.get(server.login_url, max_redirects=0)
        await page.goto(f"{server.dashboard_url.rstrip('/')}/forms/{form}")
        await expect(button(page, "AI help")).to_be_visible()
        return dock

    @classmethod
    async def launched(cls, server, page, form="task-create"):
        dock = await cls.open_page(server, page, form)
        await dock.open()
        await dock.launch()
        return dock

    def button(self, name):
        return button(self.panel, name)

    def field(self, label):
        return field(self.page, label)

    def suggestion(self, label):
        return self.panel.get_by_role("group", name=f"Suggestion for {label}", exact=True)

    async def open(self):
        await open_help(self.page, self.agent)
        await expect(self.panel.get_by_text("Launch shares")).to_contain_text(self.agent.name)

    async def launch(self, greeting="Hello."):
        await self.button("Launch").click()
        context = await self.agent.launch(greeting)
        await expect(self.button("Send")).to_be_visible()
        return context

    async def send(self, text="Please help."):
        """Returns the turn as the agent gets it."""
        await self.message.fill(text)
        await self.button("Send").click()
        return await self.agent.turn()

    async def session(self, holds=lambda _: True):
        """The server's view, once `holds` is true of it."""

        async def check():
            view = await self.server.api().get(f"{S}/{self.id}")
            return holds(view) and view

        return await until(check)

    async def statuses(self, *expected):
        """Waits until the server holds these receipts, one for each patch, and returns them."""
        view = await self.session(lambda v: tuple((p["receipt"] or {}).get("status") for p in v["patches"]) == expected)
        return [patch["receipt"] for patch in view["patches"]]

    async def intercept(self, command):
        """From now on a command's requests wait in the queue returned, until the test lets them go or fails them."""
        held = asyncio.Queue()
        await self.page.route(f"**{S}/*/{command}", held.put)
        return held


class Wire:
    """A page's socket. While `cut` is set, session frames from the server are lost."""

    cut = False

    @classmethod
    async def tap(cls, page):
        wire = cls()
        await page.route_web_socket("**/api/events", wire.connect)
        return wire

    def connect(self, tab):
        def forward(frame):
            if not (self.cut and json.loads(frame)["type"] == "session"):
                tab.send(frame)

        tab.connect_to_server().on_message(forward)
