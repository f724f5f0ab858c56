"""What a walkthrough's key may do. The test is the provider, so that it holds the key."""

import asyncio
from contextlib import asynccontextmanager, suppress

import pytest

from audit.logs import Forgery, Memory
from bridge.tab import JOBS, Driver, Tab
from codraft_broker.audit.export import ExportSource
from codraft_broker.audit.verify import verify
from codraft_broker.broker import BrokerConfig
from codraft_broker.role import run_broker
from codraft_contracts.forms.catalog import load_forms
from codraft_contracts.tools import ASSISTANCE_TOOLS
from codraft_contracts.views import ModelOption
from support.api import Refused, new_id, refusal
from support.sites import default_site_with
from support.waiting import until

HELD = ("held", "by-the-test")


class Held:
    name, capacity, costs_tokens = HELD[0], 10, False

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
        config = BrokerConfig(default_site_with(load_forms(None)), [provider], checkpoints=bridged.data / "checkpoints")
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


@pytest.fixture
async def walkthrough(bridged, launch):
    """A session, its agent and its tab. Another of the user's tabs was focused later, and has no dock."""
    api = bridged.api(new_id("user"))
    session = await api.prepare(JOBS)
    agent = await launch(session, sharedFields=["name"])
    async with Tab.open(api, session=session, focused_seconds_ago=60) as tab, Tab.open(api):
        yield session, agent, tab
    with suppress(Refused):
        await session.end()


async def submit(session, agent, tab, **outcome):
    await say_yes(session, agent)
    submitting = Driver(agent).start("form_submit", request_id="submit-1", timeout_seconds=45)
    await tab.answer("submit", **outcome)
    return await submitting


async def test_a_walkthroughs_key_has_the_bridge_in_place_of_patches(walkthrough):
    _, agent, _ = walkthrough
    names = {tool.name for tool in await agent.tools()}
    assert names == {*ASSISTANCE_TOOLS, "dashboard_interact"} - {"assisted_draft_propose_patch"}


async def test_a_walkthroughs_key_reaches_no_other_form(walkthrough):
    _, agent, _ = walkthrough
    assert (await refusal(Driver(agent, "task-create").do("form_open"))).code == "forbidden"


async def test_a_hosted_key_for_patches_has_no_bridge(bridged, launch):
    session = await bridged.api().prepare("job-create")
    assert (await refusal(Driver(await launch(session), "job-create").do("form_open"))).code == "forbidden"
    await session.end()


async def test_the_tab_with_the_dock_acts_and_is_told_the_ticked_fields(walkthrough):
    _, agent, tab = walkthrough
    await Driver(agent).do("form_open")
    assert ((await tab.next())["type"], tab.attachment["shared"]) == ("dashboard.form.open", ["name"])


async def test_a_stop_refuses_a_read_that_is_under_way_and_tells_the_tab(walkthrough):
    session, agent, tab = walkthrough
    reading = Driver(agent).start("form_get_state", timeout_seconds=45)
    request = await tab.next()
    await session.stop()
    await refusal(tab.post_back(request, fields={"name": "late"}))
    assert (await refusal(reading)).code == "stale_binding"
    await tab.until_status("over")


async def test_the_next_generation_may_use_the_same_request_id(walkthrough, launch):
    session, agent, tab = walkthrough
    assert await submit(session, agent, tab) == {"ok": True}
    refused = await refusal(submit(session, await launch(session), tab, ok=False, error="Another outcome."))
    assert refused.body["error"] == "Another outcome."


async def test_retiring_a_walkthrough_drops_its_actions_and_the_claim_of_its_submit(bridged, walkthrough):
    session, agent, tab = walkthrough
    await Driver(agent).set(name="to-be-retired")
    await submit(session, agent, tab)
    user = (await session.api.get("/api/me"))["user"]
    await bridged.cli("retire", "--session", session.id)
    stored = str(await bridged.stored())
    assert ("to-be-retired" in stored, user in stored) == (False, False)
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
