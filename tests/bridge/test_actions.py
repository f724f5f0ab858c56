"""The five actions, against a tab that is a plain socket."""

import json

import pytest

from bridge.tab import JOBS, B, Driver, Tab
from codraft_contracts import limits
from support.api import new_id, refusal


def events(stored, kind):
    return [event for envelope in stored for event in envelope["events"] if event["type"] == kind]


async def test_actions_reach_the_page_in_order_without_waiting_for_it(bridged):
    driver = Driver(await bridged.pair(bridge="booking"), "booking")
    async with Tab.open(bridged.api()) as tab:
        await driver.do("form_open")
        await driver.set(guest="Ada", seats=2, notes=None)
        await driver.do("form_cancel")
        actions = [await tab.next() for _ in range(5)]
    assert [action["type"].rpartition(".")[2] for action in actions] == ["open", *["field_set"] * 3, "cancel"]
    assert [action["operation"]["path"] for action in actions[1:4]] == [["guest"], ["seats"], ["notes"]]


async def test_over_mcp_a_value_is_read_by_its_fields_type(bridged):
    driver = Driver(await bridged.pair(bridge="booking"), "booking")
    sets = [("guest", "02134", "02134"), ("seats", "8", 8), ("outside", "true", True), ("extras", '{"a": 1}', {"a": 1})]
    async with Tab.open(bridged.api()) as tab:
        for field, value, typed in sets:
            await driver.set(**{field: value})
            assert (await tab.next())["operation"]["value"] == typed


async def test_with_no_tab_every_action_is_refused_at_once_and_none_is_stored(bridged):
    driver = Driver(bridged.api(new_id("user")))
    before = len(await bridged.stored())
    for action in ("form_open", "form_field_set", "form_get_state", "form_submit", "form_cancel"):
        assert (await refusal(driver.do(action, field="name", value="a", timeout_seconds=50))).code == "no_tab"
    stored = (await bridged.stored())[before:]
    assert events(stored, "BridgeRequested") == events(stored, "SubmitClaimed") == []


async def test_the_most_recently_focused_tab_that_offers_the_form_acts(bridged):
    driver = Driver(api := bridged.api(new_id("user")))
    async with (
        Tab.open(api, focused_seconds_ago=60) as recent,
        Tab.open(api, focused_seconds_ago=600) as older,
        Tab.open(api, focused_seconds_ago=None),
        Tab.open(api, forms=["booking"]),
    ):
        await driver.set(name="one")
        await older.focus()
        await driver.set(name="two")
        await recent.focus()
        await driver.set(name="three")
        assert [(await tab.next())["operation"]["value"] for tab in (recent, older, recent)] == ["one", "two", "three"]


async def test_a_read_gives_the_pages_fields_and_receipts(bridged):
    driver = Driver(await bridged.pair(bridge="booking"), "booking")
    async with Tab.open(bridged.api()) as tab:
        await driver.set(guest="Ada")
        await tab.receipt(await tab.next(), "pending")
        reading = driver.start("form_get_state", timeout_seconds=45)
        await tab.answer("get_state", fields={"guest": "Ad"})
        state = await reading
    assert (state["fields"], [receipt["status"] for receipt in state["receipts"]]) == ({"guest": "Ad"}, ["pending"])


async def test_a_refused_state_reaches_neither_the_agent_nor_the_log_nor_the_servers_output(bridged):
    driver = Driver(await bridged.pair(bridge="booking"), "booking")
    async with Tab.open(bridged.api()) as tab:
        reading = driver.start("form_get_state", timeout_seconds=45)
        assert (await refusal(tab.post_back(await tab.next(), fields={"ssn": "hunter2"}))).code == "invalid_snapshot"
        told = (await refusal(reading)).body
    assert "hunter2" not in json.dumps([told, await bridged.stored("bridge.*"), bridged.output])


@pytest.mark.parametrize("request_id", ["never-asked", "a.*.>"])
async def test_a_postback_that_nothing_waits_for_is_not_found(bridged, request_id):
    assert (await refusal(bridged.api().post(f"{B}/result/{request_id}", {"ok": True}))).status == 404


async def test_a_state_that_comes_after_its_read_has_timed_out_is_not_released(bridged):
    api = bridged.api(new_id("user"))
    async with Tab.open(api) as tab:
        assert (await refusal(Driver(api).do("form_get_state", timeout_seconds=0.05))).code == "timeout"
        assert (await refusal(tab.post_back(await tab.next(), fields={"name": "late"}))).status == 404
    assert events(await bridged.stored(f"bridge.{tab.attachment['id']}"), "Released") == []


async def test_a_submit_takes_only_its_first_outcome(bridged):
    api = bridged.api(new_id("user"))
    async with Tab.open(api) as tab:
        submitting = Driver(api).start("form_submit", timeout_seconds=45)
        request = await tab.next()
        await tab.post_back(request)
        assert await submitting == {"ok": True}
        assert (await refusal(tab.post_back(request, ok=False))).status == 404
    (released,) = events(await bridged.stored(f"bridge.{tab.attachment['id']}"), "Released")
    assert released["kind"] == "bridge_outcome"


async def test_a_submit_is_sent_once_and_a_retry_gets_its_stored_outcome_even_with_no_tab(bridged):
    driver, once = Driver(await bridged.pair(bridge=JOBS)), new_id("submit")
    told = {"error": "Two are wrong.", "errors_by_field": {"name": "No.", "workflow": "Nor."}, "suggestions": ["this"]}
    async with Tab.open(bridged.api()) as tab:
        for _ in range(2):
            unknown = await refusal(driver.submit(request_id=once, timeout_seconds=0.05))
            assert unknown.code == "timeout"
            assert "outcome is unknown" in unknown.body["error"]
            assert once in unknown.body["error"]
        await driver.do("form_open")
        request = await tab.next()
        assert (await tab.next())["type"] == "dashboard.form.open"
        await tab.post_back(request, ok=False, **told)
    assert (await refusal(driver.submit(request_id=once))).body == {"ok": False, "code": "invalid_values"} | told


async def test_another_agent_of_the_same_user_cannot_use_a_submits_request_id(bridged):
    once = new_id("submit")
    async with Tab.open(bridged.api()):
        await refusal(Driver(await bridged.pair(bridge=JOBS)).submit(request_id=once, timeout_seconds=0))
        assert (await refusal(Driver(bridged.api()).submit(request_id=once))).code == "id_conflict"


async def test_a_full_attachment_goes_on_in_another_and_forgets_no_submit_receipt_or_order(bridged):
    driver = Driver(api := bridged.api(new_id("user")), "booking")
    values = [f"{number} {'x' * 250_000}" for number in range(limits.ATTACHMENT_VALUE_BYTES // 250_000 + 2)]
    async with Tab.open(api) as tab:
        submitting = driver.start("form_submit", request_id="once", timeout_seconds=45)
        await tab.answer("submit")
        await submitting
        first = tab.attachment
        for value in values:
            await driver.set(notes=value)
            assert (await tab.next())["operation"]["value"] == value
        assert (tab.attachment["agent"], tab.attachment["id"]) == (first["agent"], f"{first['agent']}-1")
        assert await driver.submit(request_id="once") == {"ok": True}
        reading = driver.start("form_get_state", timeout_seconds=45)
        request = await tab.next()
        assert request["type"] == "dashboard.form.get_state"
        await tab.post_back(request, fields={})
        assert len((await reading)["receipts"]) == limits.HOST_RECEIPTS
        await api.patch(f"{B}/attachments/{first['id']}", {"connected": False})
        assert (await refusal(driver.do("form_open"))).code == "disconnected"
