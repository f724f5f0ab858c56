"""A person whose form is worked by one bridge agent after another, and the page that carries out their actions."""

import asyncio
from datetime import UTC, datetime

from chaos.agents import BRIDGED_FORM, PROBES, BridgeAgent
from chaos.ledger import RETRY_SECONDS
from chaos.people import THINK_SECONDS, Client
from chaos.tab import Tab
from support.api import new_id

B = "/api/dashboard/interact"
FIELD = "name"


class BridgeTab(Tab):
    """As the real page does, it passes on each action once, however often the socket brings it.

    `attachments` has each agent's.
    """

    def __init__(self, *tab, on_action):
        super().__init__(*tab)
        self._id, self._seen, self._on_action = new_id("tab"), {}, on_action
        self.attachments = {}

    async def _resume(self):
        following = dict(list(self._seen.items())[-2:])
        await self._send(type="tab", tab=self._id, forms=[BRIDGED_FORM], focusedSecondsAgo=0, following=following)

    def _hear(self, frame):
        if frame["type"] == "bridge" and (attachment := frame["attachment"]):
            seen = self._seen.get(attachment["id"], 0)
            self._seen[attachment["id"]] = max(seen, attachment["version"])
            self.attachments[agent := attachment["recipient"]["model"]] = attachment["id"]
            for action in frame["actions"]:
                if action["version"] > seen:
                    self._on_action(agent, action)


class BridgePerson(Client):
    def __init__(self, *client, operator, eraser):
        super().__init__(*client)
        self._operator, self._eraser, self._forms = operator, eraser, {}
        self._is_last, self._has_left = False, asyncio.Event()
        self.tab = BridgeTab(self.http, self.deployment.socket_urls, self.headers, self.random, on_action=self._act)

    async def run(self, calm):
        """Until an agent that was paired after the faults has done its work."""
        async with asyncio.TaskGroup() as self._group:
            listening = self._group.create_task(self.tab.run())
            was_calm = False
            while not was_calm:
                was_calm = calm.is_set()
                await self._be_helped()
            listening.cancel()

    async def disconnect_for_good(self):
        """Returns once an agent with a valid key has been disconnected. The person then does nothing more."""
        self._is_last = True
        await self._has_left.wait()

    async def _be_helped(self):
        agent = await self._operator.pair(BridgeAgent, bridge=BRIDGED_FORM, **{"for": self.name})
        marker = new_id("marker")
        await agent.do("form_open")
        await self._fill(agent, marker)
        while agent.name not in self.tab.attachments:
            await self._fill(agent, marker)
        # The Disconnect comes while the agent is at work.
        working = self._group.create_task(self._fill(agent, marker))
        await asyncio.sleep(self.random.uniform(0, THINK_SECONDS))
        await self._connect("disconnect", agent)
        if self._is_last:
            self._has_left.set()
            await asyncio.Future()
        await working
        for _ in range(PROBES):
            await agent.do("form_get_state")
            await asyncio.sleep(RETRY_SECONDS)
        # No Disconnect follows, because a late copy of this would undo it.
        if self.random.random() < 0.5:
            await self._connect("allow", agent)
            await self._fill(agent, marker)
        await self._operator.revoke(agent)
        self._eraser.may_take(self, f"codraft.log.bridge.{self.tab.attachments[agent.name]}", marker)

    async def _fill(self, agent, marker):
        """The submit is sent twice, as by an agent that did not get the first answer."""
        submit = ("form_submit", {"request_id": new_id("submit")})
        setting = ("form_field_set", {"field": FIELD, "value": new_id(marker)})
        for action, arguments in (setting, ("form_get_state", {}), submit, submit):
            await asyncio.sleep(self.random.uniform(0, THINK_SECONDS / 2))
            if (await agent.do(action, **arguments)).refusal == "disconnected":
                return

    async def _connect(self, what, agent):
        path = f"{B}/attachments/{self.tab.attachments[agent.name]}"
        await self.ask(what, agent.name, "PATCH", path, {"connected": what == "allow"})

    def _act(self, agent, action):
        """Each agent has a draft of its own, so that no attachment holds another's marker."""
        form, request_id = self._forms.setdefault(agent, {}), action["requestId"]
        kind, result = action["type"].rpartition(".")[2], f"{B}/result/{request_id}"
        if kind == "field_set":
            form[FIELD] = action["operation"]["value"]
            receipt = {"requestId": new_id(), "patchId": request_id, "status": "applied", "draftRevision": 1}
            path = f"{B}/attachments/{self.tab.attachments[agent]}/receipts"
            self._post("set receipt", agent, path, receipt | {"appliedFields": [FIELD], "pendingFields": []})
        elif kind == "get_state":
            self._post("state", agent, result, {"ok": True, "fields": dict(form)})
        elif kind == "submit" and datetime.fromisoformat(action["expiresAt"]) < datetime.now(UTC):
            self._post("outcome", agent, result, {"ok": False, "code": "request_expired"})
        elif kind == "submit":
            self.ledger.submits.append(request_id)
            self._post("outcome", agent, result, {"ok": True})

    def _post(self, what, agent, path, body):
        self._group.create_task(self.ask(what, agent, "POST", path, body))
