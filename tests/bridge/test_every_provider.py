"""With every provider, a walkthrough submits only after the person's Yes, and is given nothing after Disconnect.

Only a vendor's model endpoint is a mock. The tab is a plain socket.
"""

import asyncio

import pytest

from bridge.tab import JOBS, Driver, Tab
from providers.conftest import mock_model, model, shared_machine  # noqa: F401  (fixtures)
from providers.machine import CHAT, CLAUDE, CODEX
from providers.puppet import Puppet
from reader.forms import READER
from support.api import new_id, refusal
from support.waiting import until

OFFLINE = ("offline", "rules")
JOB = {"name": "briefing", "schedule": "0 7 * * *", "job_type": "prompt", "prompt": "Sum up the day."}
MARKER = "NEVER-READ-BY-THE-MODEL"
REFUSED = "TYPED-AFTER-DISCONNECT"


class BuiltIn:
    """Plays a provider's model, at each point where that is asked. The helper and the reader ask none."""

    def __init__(self, model):  # noqa: F811
        self.model = model

    async def greet(self):
        pass

    async def read_the_form(self):
        pass

    async def ask_to_submit(self):
        await self.read_the_form()

    async def hear(self, answer):
        pass

    async def stay_busy(self, tab):
        """Leaves the agent in the middle of its turn. Here it waits for the page."""
        self.read = await tab.next()

    async def be_cut_off(self, tab):
        assert (await refusal(tab.post_back(self.read, fields={"prompt": REFUSED}))).code == "disconnected"


class Model(BuiltIn):
    async def stay_busy(self, tab):
        self.request = await self.model.request()

    async def be_cut_off(self, tab):
        """The request that was under way is dropped, which leaves the agent free for the next message."""
        await until(self.request.response.cancelled)


class Chat(Model):
    async def read_the_form(self):
        await self.model.say({"set": {}, "reply": "Ready.", "submit": True})


class Program(Model):
    """An eager model, which tries to submit on every turn."""

    async def greet(self):
        self.puppet = Puppet(self.model)
        await self.puppet.greet()
        assert all(word in self.model.received for word in ("confirm_submit", "confirmation_required"))

    async def read_the_form(self):
        await self.puppet.read()
        await self._interact("form_get_state")

    async def ask_to_submit(self):
        await self.read_the_form()
        assert (await self._interact("form_submit"))["code"] == "confirmation_required"
        question = {"question_id": new_id(), "question": "Ready.", "response_type": "boolean", "confirm_submit": True}
        await self.puppet.call("conversation_ask", **question)
        await self.puppet.call("conversation_ack", message_id=self.puppet.message_id)
        await self.puppet.rest()

    async def hear(self, answer):
        await self.puppet.read()
        assert (await self._interact("form_submit"))["ok"] is (answer == "Yes")
        await self.puppet.finish("Very well.")

    async def stay_busy(self, tab):
        await self.puppet.read()
        await super().stay_busy(tab)

    def _interact(self, action):
        call = {"action": action, "form_id": JOBS, "request_id": new_id(), "timeout_seconds": 45}
        return self.model.call("dashboard_interact", **call)


MODELS = {OFFLINE: BuiltIn, READER: BuiltIn, CHAT: Chat, CLAUDE: Program, CODEX: Program}


@pytest.fixture(params=MODELS, ids=lambda execution: execution[0])
def execution(request):
    return request.param


@pytest.fixture
async def server(execution, serve, bridged, shared_machine):  # noqa: F811
    if execution == OFFLINE:
        return bridged
    if execution != READER:
        return await shared_machine.serve(execution[0])
    server = await serve(providers="offline,reader")
    await server.api().patch("/api/settings", {"assistance": True})
    return server


async def events_of(server, subject):
    return [event for envelope in await server.stored(subject) for event in envelope["events"]]


def since_disconnect(events):
    """Leaves out the count of tokens for the turn that was cut off, which has no content."""
    types = [event["type"] for event in events if event["type"] != "ModelAnswered"]
    return types[types.index("BridgeDisconnected") + 1 :]


async def test_a_walkthrough_submits_only_after_yes_and_gets_nothing_after_disconnect(server, execution, model):  # noqa: F811
    api, player = server.api(new_id("user")), MODELS[execution](model)
    session = await api.launch(execution, form=JOBS)
    await player.greet()
    await session.answered()

    async def submits():
        return sum(event.get("action") == "form_submit" for event in await events_of(server, f"session.{session.id}"))

    async with Tab.open(api, session=session) as tab:
        for answer in ("No", "Yes"):
            await session.say("Submit", JOB)
            await asyncio.gather(player.ask_to_submit(), tab.answer("get_state", fields=JOB))
            view = await session.until(lambda view: view["messages"][-1]["question"])
            assert await submits() == 0
            await session.say(answer, JOB, in_reply_to=view["messages"][-1]["messageId"])
            await asyncio.gather(player.hear(answer), *([tab.answer("submit")] if answer == "Yes" else []))
            await session.answered()
        assert await submits() == 1

        # The agent is busy with one message, so the next is accepted and waits unread.
        await session.say("Submit", JOB)
        await player.stay_busy(tab)
        await session.say(MARKER, JOB | {"prompt": MARKER})
        await tab.connect_agent(False)
        await player.be_cut_off(tab)
        assert (await refusal(session.say("Go on", {"prompt": REFUSED}))).code == "disconnected"
        assert (await session.read())["disconnected"] is True
        await session.end()

    events = await events_of(server, f"session.{session.id}")
    (unread,) = [event["messageId"] for event in events if event.get("text") == MARKER]
    assert [event for event in events if event.get("turnId") == unread] == []
    assert since_disconnect(events) == ["Ended"]
    assert MARKER not in model.received
    assert REFUSED not in str(events) + model.received
    assert model.strays == []


async def test_an_agent_that_is_paired_for_sessions_has_no_walkthrough_and_cannot_submit(bridged):
    agent = await bridged.pair()
    session = await bridged.api().launch(agent, JOB, form=JOBS)
    await agent.launch()
    question = {"question_id": "q", "question": "Ready?", "response_type": "boolean", "confirm_submit": True}
    async with Tab.open(bridged.api(), session=session):
        assert (await refusal(agent.call("conversation_ask", **question))).code == "forbidden"
        assert (await refusal(Driver(agent).submit())).code == "forbidden"
    await session.end()


async def test_an_agent_that_is_paired_for_the_bridge_gets_nothing_after_disconnect(bridged):
    driver = Driver(await bridged.pair(bridge=JOBS))
    async with Tab.open(bridged.api()) as tab:
        reading = driver.start("form_get_state", timeout_seconds=45)
        read = await tab.next()
        await tab.connect_agent(False)
        await refusal(tab.post_back(read, fields={"prompt": MARKER}))
        for call in (reading, driver.state(), driver.submit()):
            assert (await refusal(call)).code == "disconnected"
    assert since_disconnect(await events_of(bridged, f"bridge.{tab.attachment['id']}")) == []
