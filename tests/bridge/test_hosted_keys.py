"""What a walkthrough's key may do. The test is the provider, so that it holds the key."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from audit.logs import Forgery, Memory
from bridge.tab import JOBS, Driver, Tab
from codraft_broker.audit.export import ExportSource
from codraft_broker.audit.verify import verify
from codraft_broker.broker import BrokerConfig
from codraft_broker.role import run_broker
from codraft_contracts.forms.catalog import load_forms
from codraft_contracts.registry import load_registry
from codraft_contracts.views import ModelOption
from support.api import Refused, new_id, refusal
from support.waiting import until

HELD = ("held", "by-the-test")


class Held:
    name, capacity = HELD[0], 10

    def __init__(self):
        self.assignments = asyncio.Queue()

    async def options(self):
        return [ModelOption(provider=HELD[0], model=HELD[1], label="Held")]

    @asynccontextmanager
    async def open(self, assignment):
        self.assignments.put_nowait(assignment)
        yield self

    async def greet(self):
        await asyncio.Future()


@pytest.fixture
async def launch(bridged):
    """A second broker joins the server's. A command reaches either, so one that needs the provider is repeated."""
    provider, ready, done = Held(), asyncio.Event(), asyncio.Event()

    async def run():
        config = BrokerConfig(load_forms(None), load_registry(None), [provider])
        async with run_broker(bridged.nats, config):
            ready.set()
            await done.wait()

    async def insist(command):
        try:
            return await command()
        except Refused as refused:
            assert refused.code == "provider_unavailable"  # noqa: PT017

    async def start(session, **more):
        await until(lambda: insist(lambda: session.select(*HELD)))
        await until(lambda: insist(lambda: session.start(**more)))
        agent = bridged.agent((await provider.assignments.get()).key)
        await agent.context()
        return agent

    running = asyncio.create_task(run())
    await ready.wait()
    yield start
    done.set()
    await running


async def say_yes(session, agent):
    await agent.call(
        "conversation_ask", question_id=new_id(), question="", response_type="boolean", confirm_submit=True
    )
    await session.say("Yes", in_reply_to=(await session.read())["messages"][-1]["messageId"])


async def test_a_walkthroughs_key_has_the_bridge_under_its_launchs_consent_until_stop(bridged, launch):
    api = bridged.api(new_id("user"))
    patcher = await launch(other := await api.prepare("job-create"))
    assert (await refusal(Driver(patcher, "job-create").do("form_open"))).code == "forbidden"
    await other.end()

    driver = Driver(agent := await launch(session := await api.prepare(JOBS), sharedFields=["name"]))
    names = {tool.name for tool in await agent.tools()}
    assert (len(names), "dashboard_interact" in names, "assisted_draft_propose_patch" in names) == (8, True, False)
    assert (await refusal(agent.propose({"name": "patched"}))).code == "forbidden"
    assert (await refusal(Driver(agent, "task-create").do("form_open"))).code == "forbidden"

    async with Tab.open(api, session=session, focused_seconds_ago=60) as tab, Tab.open(api):
        reading = driver.start("form_get_state", timeout_seconds=45)
        request = await tab.next()
        assert tab.attachment["shared"] == ["name"]
        await refusal(tab.post_back(request, fields={"prompt": "unticked"}))
        assert (await refusal(reading)).code == "invalid_snapshot"

        await say_yes(session, agent)
        submitting = driver.start("form_submit", request_id="submit-1", timeout_seconds=45)
        await tab.answer("submit")
        await submitting

        reading = driver.start("form_get_state", timeout_seconds=45)
        request = await tab.next()
        await session.stop()
        await refusal(tab.post_back(request, fields={"name": "after-stop"}))
        assert (await refusal(reading)).code == "stale_binding"
        assert (await refusal(driver.set(name="late"))).code == "stale_binding"
        await tab.until_status("over")

        # The next generation's agent counts from one again, and that is no retry.
        await say_yes(session, agent := await launch(session))
        submitting = Driver(agent).start("form_submit", request_id="submit-1", timeout_seconds=45)
        await tab.answer("submit", ok=False, error="Another outcome.")
        assert (await refusal(submitting)).body["error"] == "Another outcome."
    await session.end()
    assert "after-stop" not in str(await bridged.stored())
    assert (await bridged.cli("audit", "verify")).status == 0


async def test_a_walkthroughs_set_may_quote_only_a_message_that_it_was_given(bridged, launch, tmp_path):
    api = bridged.api(new_id("user"))
    driver = Driver(agent := await launch(session := await api.prepare(JOBS)))
    quoting = {"field": "name", "value": "nightly", "source": {"quote": "call it NIGHTLY"}, "suggest": True}
    async with Tab.open(api, session=session) as tab:
        await session.say("Please call it nightly")
        assert list((await refusal(driver.do("form_field_set", **quoting))).body["errors_by_field"]) == ["name"]
        await agent.turn()
        await driver.do("form_field_set", **quoting)
        operation = (await tab.next())["operation"]
        assert (operation["source"], operation["suggest"]) == (quoting["source"], True)
    await session.end()

    await bridged.cli("audit", "export", export := tmp_path / "log.jsonl", "--user", (await api.get("/api/me"))["user"])
    forgery = Forgery([stored async for batch in ExportSource(export).read() for stored in batch])
    assert (await verify(Memory(forgery.sealed()))).fault is None
    forgery.find("BridgeRequested")[0]["operation"]["source"]["quote"] = "call it weekly"
    assert "quotes words for 'name'" in (await verify(Memory(forgery.sealed()))).fault.error

    await bridged.cli("retire", "--session", session.id)
    assert (await bridged.cli("audit", "verify")).status == 0


async def test_a_paired_key_has_no_messages_to_quote_and_may_suggest(bridged):
    driver = Driver(await bridged.pair(bridge=JOBS))
    async with Tab.open(bridged.api()) as tab:
        refused = await refusal(driver.do("form_field_set", field="name", value="x", source={"quote": "nightly"}))
        assert (refused.code, list(refused.body["errors_by_field"])) == ("invalid_patch", ["name"])
        await driver.do("form_field_set", field="name", value="x", suggest=True, request_id="set-1")
        assert (await tab.next())["operation"] == {"op": "set", "path": ["name"], "value": "x", "suggest": True}
        again = await refusal(driver.do("form_field_set", field="name", value="x", request_id="set-1"))
        assert again.code == "id_conflict"
