"""Who reaches the bridge, which form and whose tabs, and what closes it."""

import pytest

from bridge.tab import JOBS, B, Driver, Tab
from codraft_contracts import subjects
from codraft_contracts.bridge import INTERACT
from codraft_contracts.connection import connect
from support.api import Api, new_id, refusal
from support.fence import raise_fence


async def test_a_bridge_key_has_one_tool_on_one_form_and_an_assistance_key_has_no_bridge(bridged):
    agent, helper = await bridged.pair(bridge=JOBS), await bridged.pair()
    (tool,) = await agent.tools()
    assert (tool.name, tool.input_schema["required"]) == ("dashboard_interact", ["action", "form_id"])
    assert all("type" in argument for argument in tool.input_schema["properties"].values())
    await bridged.api().launch(helper, form=JOBS)
    assert len(names := {tool.name for tool in await helper.tools()}) == 8
    assert "dashboard_interact" not in names

    async with Tab.open(bridged.api()) as tab:
        over_http = Api(bridged.http, bridged.dashboard_url, agent.key)
        for caller in (helper, Api(bridged.http, bridged.dashboard_url, helper.key)):
            assert (await refusal(Driver(caller).do("form_open"))).code == "forbidden"
        for form in ("task-create", "no-such-form"):
            assert (await refusal(Driver(agent, form).do("form_open"))).body["error"] == "This key is for another form."
        assert (await refusal(agent.context())).code == "forbidden"
        assert (await refusal(over_http.get("/api/forms"))).status == 401
        assert (await refusal(over_http.post(f"{B}/result/any", {"ok": True}))).status == 401
        assert (await refusal(Driver(agent).do("click", selector="#go"))).code == "invalid_request"
        assert await Driver(over_http).do("form_cancel") == {"ok": True}
        assert (await tab.next())["type"] == "dashboard.form.cancel"


async def test_a_user_only_form_is_never_submitted(bridged):
    agent = await bridged.pair(bridge="task-create")
    async with Tab.open(bridged.api()) as tab:
        for caller in (agent, bridged.api()):
            assert (await refusal(Driver(caller, "task-create").submit())).code == "forbidden"
        await Driver(agent, "task-create").set(title="Filled, though")
        assert (await tab.next())["type"] == "dashboard.form.field_set"


async def test_one_user_reaches_no_tab_request_or_attachment_of_another(bridged):
    ann, bob = bridged.api(new_id("ann")), bridged.api(new_id("bob"))
    async with Tab.open(ann) as tab:
        assert (await refusal(Driver(bob).do("form_open"))).code == "no_tab"
        assert (await refusal(Driver(await bridged.pair(bridge=JOBS)).do("form_open"))).code == "no_tab"
        for action in ("form_get_state", "form_submit"):
            call = Driver(ann).start(action, timeout_seconds=45)
            request = await tab.next()
            forged = bob.post(f"{B}/result/{request['requestId']}", {"ok": True, "fields": {"name": "forged"}})
            assert (await refusal(forged)).status == 404
            await tab.post_back(request, ok=False, error="Ann's own answer.")
            assert (await refusal(call)).body["error"] == "Ann's own answer."
        assert (await refusal(bob.patch(f"{B}/attachments/{tab.attachment['id']}", {"connected": False}))).status == 404

        async with Tab.open(bob) as spy:
            frame = {"type": "tab", "tab": tab.id, "forms": None, "focusedSecondsAgo": 0}
            await spy.socket.send_json(frame | {"following": {tab.attachment["id"]: 0}})
            await Driver(ann).set(name="private")
            await Driver(bob).do("form_open")
            assert (await spy.next())["type"] == "dashboard.form.open"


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


async def test_disconnect_holds_in_every_tab_until_the_person_allows_it_and_revocation_for_good(bridged):
    driver = Driver(agent := await bridged.pair(bridge=JOBS))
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
        reading = driver.start("form_get_state", timeout_seconds=45)
        request = await second.next()
        await bridged.api().delete(f"/api/agents/{agent.name}")
        await refusal(second.post_back(request, fields={}))
        assert (await refusal(reading)).code == "unauthorized"
        await second.until_status("over")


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
