"""The five actions, against a tab that is a plain socket."""

import json

from bridge.tab import JOBS, B, Driver, Tab
from codraft_contracts import limits
from codraft_contracts.canonical import canonical, sha256
from support.api import new_id, refusal


def events(stored, kind):
    return [event for envelope in stored for event in envelope["events"] if event["type"] == kind]


async def test_a_set_is_checked_and_typed_and_reaches_the_page_in_order_without_waiting_for_it(bridged):
    driver = Driver(await bridged.pair(bridge="booking"), "booking")
    sets = [
        ("guest", "02134", "02134"),
        ("seats", "8", 8),
        ("outside", "true", True),
        ("repeats", "0 9 * * MON", "0 9 * * MON"),
        ("meal", "lunch", "lunch"),
        ("address", {"city": "Leeds"}, {"city": "Leeds"}),
        (" address.zip ", "LS1", "LS1"),
        ("extras", '{"cake": 1}', {"cake": 1}),
    ]
    bad = [("seats", 13), ("outside", "maybe"), ("repeats", "61 * * * *"), ("password", "x"), ("extras", {"apiKey": 1})]
    async with Tab.open(bridged.api()) as tab:
        for field, value in bad:
            assert list((await refusal(driver.set(**{field: value}))).body["errors_by_field"]) == [field]
        assert (await refusal(driver.set(gest="Ada"))).body["suggestions"] == ["guest"]
        assert (await refusal(driver.set(meal="diner"))).body["suggestions"] == ["dinner"]
        assert (await refusal(driver.do("form_field_set", field="guest"))).code == "invalid_request"
        await driver.do("form_open")
        for field, value, _ in sets:
            await driver.set(**{field: value})
        for _ in range(2):
            await driver.do("form_field_set", field="guest", value=None, request_id="clear")
        assert (await refusal(driver.do("form_open", request_id="clear"))).code == "id_conflict"
        await driver.do("form_cancel")

        assert (await tab.next())["type"] == "dashboard.form.open"
        for field, _, typed in sets:
            assert (await tab.next())["operation"] == {"op": "set", "path": field.strip().split("."), "value": typed}
        assert (await tab.next())["operation"] == {"op": "remove", "path": ["guest"]}
        assert (await tab.next())["type"] == "dashboard.form.cancel"


async def test_the_most_recently_focused_tab_that_offers_the_form_acts_and_with_none_nothing_is_stored(bridged):
    driver = Driver(api := bridged.api(new_id("user")))
    before = len(await bridged.stored())
    for action in ("form_open", "form_field_set", "form_get_state", "form_submit", "form_cancel"):
        assert (await refusal(driver.do(action, field="name", value="a", timeout_seconds=50))).code == "no_tab"
    assert events((await bridged.stored())[before:], "BridgeRequested") == []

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


async def test_a_read_is_recorded_with_what_it_released_and_shows_the_receipts(bridged):
    driver = Driver(agent := await bridged.pair(bridge="booking"), "booking")
    async with Tab.open(bridged.api()) as tab:
        await driver.set(guest="Ada", seats=2)
        await tab.receipt(first := await tab.next(), "pending")
        reading = driver.start("form_get_state", timeout_seconds=45)
        await tab.answer("get_state", fields=(fields := {"guest": "Ad", "seats": "half-typed"}))
        state = await reading
        assert state["fields"] == fields
        assert [(r["field"], r["status"]) for r in state["receipts"]] == [("guest", "pending"), ("seats", "proposed")]
        await driver.set(guest="Ada")
        assert first["base"] is None
        assert (await tab.next())["base"].startswith(tab.attachment["id"])

        for hidden in ({"password": "hunter2"}, {"ssn": "hunter2"}, {"x": "hunter2"}, {"extras": {"auth": "hunter2"}}):
            reading = driver.start("form_get_state", timeout_seconds=45)
            assert (await refusal(tab.post_back(await tab.next(), fields=hidden))).code == "invalid_snapshot"
            assert "hunter2" not in json.dumps((await refusal(reading)).body)

    stored = await bridged.stored(f"bridge.{tab.attachment['id']}")
    (attached,) = events(stored[:1], "BridgeAttached")
    assert (attached["user"], attached["formId"], attached["recipient"]["model"]) == ("owner", "booking", agent.name)
    assert {"ssn", "password"}.isdisjoint(attached["shared"])
    (release,) = (event for event in events(stored, "Released") if event["kind"] == "bridge_state")
    assert (release["fields"], release["hash"]) == (["guest", "seats"], sha256(canonical(fields)))
    assert "hunter2" not in json.dumps(stored) + bridged.output


async def test_a_state_that_is_too_large_for_one_result_is_read_a_field_at_a_time(bridged):
    driver = Driver(api := bridged.api(new_id("user")), "booking")
    fields = {"guest": "g" * 20_000, "seats": 2, "notes": "n" * 21_000}
    async with Tab.open(api) as tab:
        reading = driver.start("form_get_state", timeout_seconds=45)
        await tab.answer("get_state", fields=fields)
        assert (list((state := await reading)["fields"]), state["omitted"]) == (["guest", "seats"], ["notes"])
        assert len(json.dumps(state)) < limits.TOOL_RESULT_BYTES
        await driver.set(notes="It has not seen these.")
        assert (await tab.next())["base"] is None
        reading = driver.start("form_get_state", field="notes", timeout_seconds=45)
        await tab.answer("get_state", fields=fields)
        assert (await reading)["fields"] == {"notes": fields["notes"]}


async def test_a_postback_that_nothing_waits_for_is_not_found(bridged):
    driver = Driver(api := bridged.api(new_id("user")))
    async with Tab.open(api) as tab:
        for request_id in ("never-asked", "a.*.>"):
            assert (await refusal(api.post(f"{B}/result/{request_id}", {"ok": True}))).status == 404
        assert (await refusal(driver.do("form_get_state", timeout_seconds=0.05))).code == "timeout"
        assert (await refusal(tab.post_back(await tab.next(), fields={"name": "late"}))).status == 404
        submitting = driver.start("form_submit", timeout_seconds=45)
        await tab.post_back(request := await tab.next())
        assert await submitting == {"ok": True}
        assert (await refusal(tab.post_back(request, ok=False))).status == 404
    assert [e["kind"] for e in events(await bridged.stored(f"bridge.{tab.attachment['id']}"), "Released")] == [
        "bridge_outcome"
    ]


async def test_a_submit_is_sent_once_and_a_retry_gets_its_stored_outcome_even_with_no_tab(bridged):
    driver, once = Driver(await bridged.pair(bridge=JOBS)), new_id("submit")
    told = {"error": "Two are wrong.", "errors_by_field": {"name": "No.", "workflow": "Nor."}, "suggestions": ["this"]}
    async with Tab.open(bridged.api()) as tab:
        for _ in range(2):
            unknown = await refusal(driver.submit(request_id=once, timeout_seconds=0.05))
            assert (unknown.code, "unknown" in unknown.body["error"], once in unknown.body["error"]) == (
                "timeout",
                1,
                1,
            )
        await driver.do("form_open")
        request = await tab.next()
        assert (await tab.next())["type"] == "dashboard.form.open"
        await tab.post_back(request, ok=False, **told)
    assert (await refusal(driver.submit(request_id=once))).body == {"ok": False, "code": "invalid_values"} | told
    assert (await refusal(Driver(bridged.api()).submit(request_id=once))).code == "id_conflict"


async def test_an_error_on_a_field_that_is_not_shared_tells_nothing_of_its_value(bridged):
    driver = Driver(api := bridged.api(new_id("user")), "booking")
    errors = {"ssn": "Did you mean 078-05-1120?", "meal": "Did you mean lunch?"}
    async with Tab.open(api) as tab:
        submitting = driver.start("form_submit", timeout_seconds=45)
        told = {"error": errors["ssn"], "errors_by_field": errors, "suggestions": ["078-05-1120", "lunch"]}
        await tab.answer("submit", ok=False, **told)
        body = (await refusal(submitting)).body
    assert (list(body["errors_by_field"]), body["suggestions"]) == (["ssn", "meal"], ["lunch"])
    assert "1120" not in json.dumps(body)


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
