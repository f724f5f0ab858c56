"""The HTTP API as a script uses it. A refusal is raised as `Refused`."""

from secrets import token_hex

import pytest

from codraft_contracts.canonical import canonical, sha256
from support.waiting import until

S = "/api/assistance/sessions"
IDENTITY = {
    "profile": "default",
    "workspace": "main",
    "app": "tests",
    "view": "tasks",
    "widgetType": "form",
    "widgetInstance": "one",
    "draftName": "task",
    "scopeKey": "",
}


class Refused(Exception):
    def __init__(self, body, status=None):
        super().__init__(body)
        assert body["ok"] is False
        self.body, self.code, self.status = body, body["code"], status


async def refusal(call):
    """The `Refused` that awaiting `call` raises."""
    with pytest.raises(Refused) as raised:
        await call
    return raised.value


def new_id(kind="id"):
    return f"{kind}-{token_hex(6)}"


def snapshot(fields, revision=0):
    return {"draftRevision": revision, "fields": fields, "hash": sha256(canonical(fields))}


class Api:
    def __init__(self, http, url, token):
        self.http, self.url, self.headers = http, url, {"Authorization": f"Bearer {token}"}

    async def request(self, method, path, json=None, **options):
        async with self.http.request(method, self.url + path, json=json, headers=self.headers, **options) as response:
            body = await response.json()
        if not response.ok:
            raise Refused(body, response.status)
        return body

    async def get(self, path):
        return await self.request("GET", path)

    async def post(self, path, json):
        return await self.request("POST", path, json)

    async def patch(self, path, json):
        return await self.request("PATCH", path, json)

    async def delete(self, path):
        return await self.request("DELETE", path)

    def socket(self):
        return self.http.ws_connect(f"{self.url}/api/events", headers=self.headers)

    async def prepare(self, form="task-create"):
        return Session(self, await self.post(S, {"requestId": new_id(), "formId": form, "identity": IDENTITY}))

    async def launch(self, agent=None, fields=None, *, form="task-create", **start):
        """A new session, launched to a paired `Agent`, to a `(provider, model)`, or to the default."""
        session = await self.prepare(form)
        if agent:
            await session.select(*(agent if isinstance(agent, tuple) else ("paired", agent.name)))
        await session.start(fields, **start)
        return session


class Session:
    """A person's side of one session. `view` is the last answer."""

    def __init__(self, api, view):
        self.api, self.view, self.id, self.path = api, view, view["sessionId"], f"{S}/{view['sessionId']}"

    async def command(self, name, body, method="POST"):
        self.view = await self.api.request(method, f"{self.path}/{name}", body)
        return self.view

    async def read(self):
        self.view = await self.api.get(self.path)
        return self.view

    async def until(self, holds):
        async def check():
            return holds(await self.read())

        await until(check)
        return self.view

    def control(self, **more):
        return {"requestId": new_id(), "expectedControlRevision": self.view["controlRevision"]} | more

    def start_body(self, fields=None, **more):
        return self.control(**self.view["execution"], initialSnapshot=snapshot(fields or {})) | more

    async def select(self, provider, model):
        return await self.command("execution", self.control(provider=provider, model=model), "PATCH")

    async def start(self, fields=None, **more):
        return await self.command("start", self.start_body(fields, **more))

    async def say(self, text, fields=None, *, revision=1, **more):
        """Stages a snapshot, sends the message, and returns its id."""
        message_id = new_id("message")
        await self.command("snapshots", {"messageId": message_id, **snapshot(fields or {}, revision)})
        await self.command("messages", {"messageId": message_id, "text": text, **more})
        return message_id

    async def attach(self, name, data):
        return await self.api.request("POST", f"{self.path}/files", params={"name": name}, data=data)

    async def answered(self):
        """Waits until the agent has replied, or has failed."""
        return await self.until(lambda view: not view["awaitingAgent"])

    async def receipt(self, patch_id, status="applied", applied=(), pending=()):
        body = {"patchId": patch_id, "status": status, "appliedFields": applied, "pendingFields": pending}
        return await self.command("receipts", {"requestId": new_id(), "draftRevision": 2, **body})

    async def stop(self, **more):
        return await self.command("stop", self.control(**more))

    async def end(self):
        return await self.command("end", {"requestId": new_id()})
