"""People who hold one whole conversation after another, and an operator who opts out now and then."""

import asyncio
from contextlib import suppress
from datetime import timedelta

import aiohttp

from chaos.agents import PairedAgent
from chaos.ledger import PATIENCE_SECONDS, RETRY_SECONDS
from chaos.program import MODEL
from chaos.tab import GoneError, Tab
from codraft_contracts import values
from codraft_dashboard.tokens import Tokens
from support.api import IDENTITY, S, new_id, snapshot

HOSTED = {"offline": ("offline", "rules"), "program": ("claude-code", MODEL)}
THINK_SECONDS = 0.3
FILE_SHARE = 0.15
# A dashboard's first file starts its worker, and hanging up would end that.
UPLOAD_SECONDS = 20
# Refusals that pass by themselves.
WAITED_OUT = ("assistance_off", "provider_unavailable")


class InterruptedError(Exception):
    """The Launch ended before the person meant it to, as after an erasure, or a fault that stopped its hosted agent."""


class Client:
    def __init__(self, name, deployment, http, ledger, random, *, operator=False):
        self.name, self.deployment, self.http, self.ledger, self.random = name, deployment, http, ledger, random
        person = values.Person(name=name, operator=operator)
        token = Tokens(deployment.env["CODRAFT_TOKEN_SECRET"]).sign(person, "api", timedelta(days=1))
        self.headers = {"Authorization": f"Bearer {token}"}

    async def ask(self, what, about, method, path, body):
        """The body of an upload is its `text`."""
        content = {"data": body["text"].encode()} if what == "files" else {"json": body}
        patience_seconds = UPLOAD_SECONDS if what == "files" else PATIENCE_SECONDS

        async def send():
            with suppress(aiohttp.ClientError, OSError):
                url = self.deployment.http_url + path
                async with self.http.request(method, url, **content, headers=self.headers) as response:
                    return await response.json()

        while True:
            told = await self.ledger.ask(what, self.name, about, body, send, patience_seconds)
            if told.refusal not in WAITED_OUT:
                return told
            await asyncio.sleep(RETRY_SECONDS)


class Operator(Client):
    """`agents` are all that it has paired."""

    def __init__(self, *client):
        super().__init__(*client, operator=True)
        self.agents, self._version = [], None

    async def settings(self):
        return (await self.ask("read settings", None, "GET", "/api/settings", None)).answer

    async def allow(self, assistance):
        if self._version is None:
            self._version = (await self.settings())["version"]
        change = {"assistance": assistance, "expectedVersion": self._version}
        told = await self.ask("settings", None, "PATCH", "/api/settings", change)
        self._version = told.answer.get("version", self._version)

    async def opt_out_now_and_then(self, done):
        while not done.is_set():
            await self.allow(False)
            await asyncio.sleep(self.random.uniform(0.1, 0.6))
            await self.allow(True)
            with suppress(TimeoutError):
                await asyncio.wait_for(done.wait(), self.random.choice([0.5, 4, 8, 12]))

    async def pair(self, kind=PairedAgent, **access):
        """A key is shown once. If that answer is lost the name is taken, and the operator picks another."""
        while True:
            name = new_id("agent")
            if not (told := await self.ask("pair", name, "POST", "/api/agents", {"name": name, **access})).refusal:
                self.agents.append(kind(self.ledger, self.deployment.mcp_url, name, told.answer["key"]))
                return self.agents[-1]

    async def revoke(self, agent):
        await self.ask("revoke", agent.name, "DELETE", f"/api/agents/{agent.name}", {})


class Person(Client):
    """`helper` is `paired`, `offline` or `program`. `finished` says of each conversation whether it ran its course."""

    def __init__(self, *client, operator, eraser, helper, padding=0):
        super().__init__(*client)
        self._operator, self._eraser, self._helper, self._padding = operator, eraser, helper, padding
        self.tab = Tab(self.http, self.deployment.socket_urls, self.headers, self.random)
        self.finished, self._agent = [], None
        # So that even a short run has files, a paired agent's first message has one.
        self._owes_a_file = helper == "paired"

    async def run(self, calm):
        """Until a conversation that began after the faults has run its course."""
        async with asyncio.TaskGroup() as self._group:
            listening = self._group.create_task(self.tab.run())
            while True:
                was_calm = calm.is_set()
                self.finished.append(await self._converse())
                if was_calm and self.finished[-1]:
                    break
            listening.cancel()

    async def _converse(self):
        opening = {"requestId": new_id(), "formId": "task-create", "identity": IDENTITY}
        if (told := await self.ask("prepare", None, "POST", S, opening)).refusal:
            return False
        self._view, self._id, whole = told.answer, told.answer["sessionId"], False
        self._marker, subject = new_id("marker"), f"codraft.log.session.{self._id}"
        await self.tab.follow(self._id)
        is_doomed = self._eraser.may_take(self, subject, self._marker, is_live=True)
        with suppress(InterruptedError):
            for _ in range(self.random.choice([1, 1, 2])):
                await self._launch()
            whole = True
        submission = {"requestId": new_id(), "values": {"title": new_id("task")}}
        await self.ask("submit", None, "POST", "/api/forms/task-create/records", submission)
        with suppress(InterruptedError):
            await self._command("end", {"requestId": new_id()})
            self.ledger.tabs.append(await self._see(lambda view: view["phase"] == "ended"))
        await self.tab.unfollow(self._id)
        if not is_doomed:
            self._eraser.may_take(self, subject, self._marker)
        return whole

    async def _launch(self):
        if self._helper == "paired" and not self._agent:
            self._agent = await self._operator.pair()
        provider, model = HOSTED.get(self._helper) or ("paired", self._agent.name)
        chosen = {"provider": provider, "model": model}
        await self._command("execution", self._control(**chosen), "PATCH")
        await self._command("start", self._control(**chosen, initialSnapshot=snapshot({"title": self._content()})))
        if self._agent:
            self._group.create_task(self._agent.help())
        await self._await_agent()
        for _ in range(self.random.randint(1, 3)):
            await self._say()
            for patch in (await self._await_agent())["patches"]:
                if patch["receipt"] is None:
                    applied = {"status": "applied", "appliedFields": ["title"], "pendingFields": [], "draftRevision": 2}
                    await self._command("receipts", {"requestId": new_id(), "patchId": patch["patchId"], **applied})
        # The fence comes while the agent is at work on this one.
        await self._say()
        await asyncio.sleep(self.random.uniform(0, 0.05))
        if self._agent and self.random.random() < 0.4:
            await self._operator.revoke(self._agent)
            self._agent = None
        else:
            await self._command("stop", self._control())
        self._view = await self._see(lambda view: view["phase"] != "active")

    async def _say(self):
        await asyncio.sleep(self.random.uniform(0, 2 * THINK_SECONDS))
        turn, files = self._content(), {}
        if self._owes_a_file or self.random.random() < FILE_SHARE:
            files, self._owes_a_file = await self._attach(), False
        await self._command("snapshots", {"messageId": turn, **snapshot({"title": self._content()}, 1)})
        text = f"Title: {turn}\n{'.' * self._padding}".strip()
        await self._command("messages", {"messageId": turn, "text": text, **files})

    async def _attach(self):
        """What a message needs to send the file without its second line."""
        text = f"These are my notes on the task {self._content()}.\nThe code for the door is {self._content()}."
        path = f"{S}/{self._id}/files?name={self._content()}.txt"
        if (told := await self.ask("files", self._id, "POST", path, {"text": text})).refusal:
            raise InterruptedError
        return {"files": [told.answer["fileId"]], "struckLines": {told.answer["fileId"]: [2]}}

    def _content(self):
        return new_id(self._marker)

    async def _await_agent(self):
        """With no time limit: an agent has to answer, or be stopped."""
        view = await self._see(lambda view: not view["awaitingAgent"])
        if view["phase"] != "active":
            raise InterruptedError
        return view

    async def _see(self, holds):
        try:
            return await self.tab.until(self._id, self._view["version"], holds)
        except GoneError:
            raise InterruptedError from None

    def _control(self, **more):
        return {"requestId": new_id(), "expectedControlRevision": self._view["controlRevision"], **more}

    async def _command(self, name, body, method="POST"):
        if (told := await self.ask(name, self._id, method, f"{S}/{self._id}/{name}", body)).refusal:
            raise InterruptedError
        self._view = told.answer
