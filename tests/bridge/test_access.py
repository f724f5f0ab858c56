"""Who reaches the bridge, which form and whose tabs, and what closes it."""

import pytest

from bridge.tab import JOBS, B, Driver, Tab
from codraft_contracts import subjects
from codraft_contracts.bridge import INTERACT
from codraft_contracts.connection import connect
from support.api import Api, new_id, refusal
from support.fence import raise_fence


async def test_a_bridge_key_has_one_tool(bridged):
    agent = await bridged.pair(bridge=JOBS)
    (tool,) = await agent.tools()
    assert (tool.name, tool.input_schema["required"]) == ("dashboard_interact", ["action", "form_id"])
    assert all("type" in argument or "anyOf" in argument for argument in tool.input_schema["properties"].values())
    assert (await refusal(agent.context())).code == "forbidden"


@pytest.mark.parametrize("form", ["task-create", "no-such-form"])
async def test_a_bridge_key_reaches_no_other_form(bridged, form):
    driver = Driver(await bridged.pair(bridge=JOBS), form)
    assert (await refusal(driver.do("form_open"))).body["error"] == "This key is for another form."


async def test_the_bridge_takes_no_selector(bridged):
    driver = Driver(await bridged.pair(bridge=JOBS))
    assert (await refusal(driver.do("click", selector="#go"))).code == "invalid_request"


async def test_over_http_a_bridge_key_makes_its_call_and_reaches_no_other_route(bridged):
    api = Api(bridged.http, bridged.dashboard_url, (await bridged.pair(bridge=JOBS)).key)
    async with Tab.open(bridged.api()) as tab:
        assert await Driver(api).do("form_cancel") == {"ok": True}
        assert (await tab.next())["type"] == "dashboard.form.cancel"
    assert (await refusal(api.get("/api/forms"))).status == 401
    assert (await refusal(api.post(f"{B}/result/any", {"ok": True}))).status == 401


async def test_an_assistance_key_has_no_bridge_even_on_a_form_that_an_agent_may_submit(bridged):
    helper = await bridged.pair()
    await bridged.api().launch(helper, form=JOBS)
    assert "dashboard_interact" not in {tool.name for tool in await helper.tools()}
    async with Tab.open(bridged.api()):
        for caller in (helper, Api(bridged.http, bridged.dashboard_url, helper.key)):
            assert (await refusal(Driver(caller).do("form_open"))).code == "forbidden"


async def test_a_user_only_form_is_never_submitted(bridged):
    agent = await bridged.pair(bridge="task-create")
    async with Tab.open(bridged.api()) as tab:
        for caller in (agent, bridged.api()):
            assert (await refusal(Driver(caller, "task-create").submit())).code == "forbidden"
        await Driver(agent, "task-create").set(title="Filled, though")
        assert (await tab.next())["type"] == "dashboard.form.field_set"


async def test_one_users_agent_reaches_no_tab_of_another(bridged):
    async with Tab.open(bridged.api(new_id("ann"))):
        for caller in (bridged.api(new_id("bob")), await bridged.pair(bridge=JOBS)):
            assert (await refusal(Driver(caller).do("form_open"))).code == "no_tab"


@pytest.mark.parametrize("action", ["form_get_state", "form_submit"])
async def test_one_user_cannot_answer_a_request_to_another(bridged, action):
    ann, bob = bridged.api(new_id("ann")), bridged.api(new_id("bob"))
    async with Tab.open(ann) as tab:
        call = Driver(ann).start(action, timeout_seconds=45)
        request = await tab.next()
        forged = bob.post(f"{B}/result/{request['requestId']}", {"ok": True, "fields": {"name": "forged"}})
        assert (await refusal(forged)).status == 404
        await tab.post_back(request, ok=False, error="Ann's own answer.")
        assert (await refusal(call)).body["error"] == "Ann's own answer."


async def test_one_user_neither_disconnects_nor_hears_the_attachment_of_another(bridged):
    ann, bob = bridged.api(new_id("ann")), bridged.api(new_id("bob"))
    async with Tab.open(ann) as tab, Tab.open(bob) as other:
        await Driver(ann).do("form_open")
        await tab.next()
        assert (await refusal(bob.patch(f"{B}/attachments/{tab.attachment['id']}", {"connected": False}))).status == 404
        frame = {"type": "tab", "tab": tab.id, "forms": None, "focusedSecondsAgo": 0}
        await other.socket.send_json(frame | {"following": {tab.attachment["id"]: 0}})
        await Driver(ann).set(name="private")
        await Driver(bob).do("form_cancel")
        assert (await other.next())["type"] == "dashboard.form.cancel"


@pytest.mark.parametrize(
    ("setting", "closed", "code"), [("readOnly", True, "read_only"), ("assistance", False, "assistance_off")]
)
async def test_settings_refuse_every_action_and_a_read_that_is_under_way(bridged, setting, closed, code):
    driver = Driver(await bridged.pair(bridge=JOBS))
    async with Tab.open(bridged.api()) as tab:
        reading = driver.start("form_get_state", timeout_seconds=45)
        request = await tab.next()
        await bridged.api().patch("/api/settings", {setting: closed})
        try:
            assert (await refusal(tab.post_back(request, fields={"name": "late"}))).code == code
            assert (await refusal(reading)).code == code
            for action in ("form_open", "form_field_set", "form_get_state", "form_submit", "form_cancel"):
                assert (await refusal(driver.do(action, field="name", value="a"))).code == code
            assert await tab.connect_agent(False) == {"ok": True}
        finally:
            await bridged.api().patch("/api/settings", {setting: not closed})
        assert "late" not in str(await bridged.stored(f"bridge.{tab.attachment['id']}"))


async def test_disconnect_holds_in_every_tab_until_the_person_allows_it(bridged):
    driver = Driver(await bridged.pair(bridge=JOBS))
    async with Tab.open(bridged.api()) as first:
        reading = driver.start("form_get_state", timeout_seconds=45)
        request = await first.next()
        await first.connect_agent(False)
        assert (await refusal(first.post_back(request, fields={}))).code == "disconnected"
        assert (await refusal(reading)).code == "disconnected"
    async with Tab.open(bridged.api()) as second:
        for action in ("form_open", "form_submit"):
            assert (await refusal(driver.do(action))).code == "disconnected"
        await second.until_status("disconnected")
        await second.connect_agent(True)
        assert await driver.do("form_open") == {"ok": True}


async def test_revoking_a_key_refuses_a_read_that_is_under_way_and_tells_the_tab(bridged):
    agent = await bridged.pair(bridge=JOBS)
    async with Tab.open(bridged.api()) as tab:
        reading = Driver(agent).start("form_get_state", timeout_seconds=45)
        request = await tab.next()
        await bridged.api().delete(f"/api/agents/{agent.name}")
        await refusal(tab.post_back(request, fields={}))
        refused = await refusal(reading)
        assert (refused.code, refused.status) == ("unauthorized", None)
        await tab.until_status("over")


async def test_revoking_a_key_ends_a_submit_that_is_under_way_with_a_result_and_not_a_401(bridged):
    agent = await bridged.pair(bridge=JOBS)
    async with Tab.open(bridged.api()) as tab:
        submitting = Driver(agent).start("form_submit", timeout_seconds=45)
        request = await tab.next()
        await bridged.api().delete(f"/api/agents/{agent.name}")
        await tab.post_back(request, ok=False, error="Too late.")
        refused = await refusal(submitting)
        assert (refused.code, refused.status) == ("unauthorized", None)


async def test_a_gateway_cannot_have_the_dashboard_write_its_answer_among_the_records(bridged):
    async with connect(bridged.nats, "operator") as operator, connect(bridged.nats, "gateway") as gateway:
        records = await operator.subscribe(f"{subjects.RECORDS}.>")
        await operator.flush()
        call = b'{"key": "none", "call": {"action": "form_open", "form_id": "jobs-add-job"}}'
        await gateway.publish(INTERACT, call, reply=f"{subjects.RECORDS}.a.b.c")
        assert b"unauthorized" in (await gateway.request(INTERACT, call, 30)).data
        await operator.flush()
        assert records.pending_msgs == 0
    assert "reply_subject_refused" in bridged.output


async def test_the_restore_fence_closes_the_bridge_until_it_is_lifted(bridged):
    async with Tab.open(bridged.api()) as tab:
        await raise_fence(bridged)
        fenced = await refusal(Driver(bridged.api()).do("form_open"))
        await bridged.cli("fence", "lift")
        assert fenced.code == "restore_fence"
        await Driver(bridged.api()).do("form_cancel")
        assert (await tab.next())["type"] == "dashboard.form.cancel"
