"""A tab that is a plain socket and does as a test says, and an agent's calls in few words."""

import asyncio
import json
from contextlib import asynccontextmanager

from support.api import new_id
from support.waiting import PATIENCE_SECONDS

B = "/api/dashboard/interact"
JOBS = "jobs-add-job"


class Driver:
    """Calls `dashboard_interact`: over MCP for an `Agent`, over HTTP for an `Api`."""

    def __init__(self, caller, form=JOBS):
        self.caller, self.form = caller, form

    async def do(self, action, **more):
        call = {"action": action, "form_id": self.form} | more
        if hasattr(self.caller, "call"):
            return await self.caller.call("dashboard_interact", **call)
        return await self.caller.post(B, call)

    async def set(self, **values):
        for field, value in values.items():
            assert await self.do("form_field_set", field=field, value=value) == {"ok": True}

    def start(self, action, **more):
        return asyncio.create_task(self.do(action, **more))

    async def state(self, **more):
        return await self.do("form_get_state", timeout_seconds=PATIENCE_SECONDS, **more)

    async def submit(self, **more):
        return await self.do("form_submit", **{"timeout_seconds": PATIENCE_SECONDS} | more)


class Tab:
    def __init__(self, api, socket):
        self.api, self.socket, self.id = api, socket, new_id("tab")
        self.attachment, self._actions = None, []

    @classmethod
    @asynccontextmanager
    async def open(cls, api, *, forms=None, focused_seconds_ago=0, session=None):
        async with api.socket() as socket:
            tab = cls(api, socket)
            if session:
                await socket.send_json({"type": "follow", "sessionId": session.id, "version": 0})
            await tab.offer(forms, focused_seconds_ago)
            await tab._frame("bridge")
            yield tab

    async def offer(self, forms=None, focused_seconds_ago=0):
        frame = {"type": "tab", "tab": self.id, "forms": forms, "focusedSecondsAgo": focused_seconds_ago}
        await self.socket.send_json(frame | {"following": {}})

    async def focus(self):
        """The refusal of a frame that is not one shows that the server has read the frame before it."""
        await self.offer()
        await self.socket.send_json({})
        await self._frame("refused")

    async def next(self):
        while not self._actions:
            await self._frame("bridge")
        return self._actions.pop(0)

    async def until_status(self, status):
        while not self.attachment or self.attachment["status"] != status:
            await self._frame("bridge")

    async def post_back(self, action, **body):
        return await self.api.post(f"{B}/result/{action['requestId']}", {"ok": True} | body)

    async def answer(self, event, **body):
        """Skips to the next action of this kind, and answers it."""
        while (action := await self.next())["type"] != f"dashboard.form.{event}":
            pass
        await self.post_back(action, **body)

    async def receipt(self, action, status="applied"):
        names = {"appliedFields": [], "pendingFields": []} | {f"{status}Fields": action["operation"]["path"][:1]}
        body = {"requestId": new_id(), "patchId": action["requestId"], "status": status, "draftRevision": 1} | names
        return await self.api.post(f"{B}/attachments/{self.attachment['id']}/receipts", body)

    async def connect_agent(self, connected):
        return await self.api.patch(f"{B}/attachments/{self.attachment['id']}", {"connected": connected})

    async def _frame(self, kind):
        while True:
            frame = json.loads((await self.socket.receive(PATIENCE_SECONDS)).data)
            if frame["type"] == "bridge":
                self.attachment = frame["attachment"] or self.attachment
                self._actions += frame["actions"]
            if frame["type"] == kind:
                return frame
