from datetime import datetime
from zoneinfo import ZoneInfo

from support.api import new_id, refusal

FORM = "/api/forms/task-create"


def body(due_date, **more):
    return {"requestId": new_id(), "values": {"title": "Report", "due_date": due_date}, **more}


async def test_a_submit_is_read_in_the_locale_that_it_names(shared):
    api = shared.api(new_id("user"))
    record = await api.post(f"{FORM}/records", body("4/3/27", locale="en-US", timeZone="Etc/Unknown"))
    assert record["values"]["due_date"] == "2027-04-03"
    assert (await refusal(api.post(f"{FORM}/records", body("4/3/27")))).code == "invalid_values"


async def test_today_is_that_of_the_zone(shared):
    api = shared.api(new_id("user"))
    # At any hour, one of these is on another day than UTC.
    for zone in ("Pacific/Kiritimati", "Pacific/Pago_Pago"):
        record = await api.post(f"{FORM}/records", body("today", timeZone=zone))
        assert record["values"]["due_date"] == str(
            datetime.fromisoformat(record["at"]).astimezone(ZoneInfo(zone)).date()
        )


async def test_a_proposal_is_read_in_the_locale_of_its_accept(shared):
    api = shared.api(new_id("user"))
    accept = f"{FORM}/proposals/{(await api.post(f'{FORM}/proposals', body('4/3/27')))['id']}/accept"
    failed = await api.post(accept, {"requestId": "a"})
    assert "4 March 2027 or 3 April 2027" in failed["errorsByField"]["due_date"]
    assert (await api.post(accept, {"requestId": "b", "locale": "en-GB"}))["values"]["due_date"] == "2027-03-04"


async def test_a_check_reads_and_refuses_as_a_submit_does_and_stores_nothing(shared):
    api = shared.api(new_id("user"))
    values = {"title": "Report", "due_date": "4/3/27"}
    assert (await api.post(f"{FORM}/check", {"values": values, "locale": "en-US"}))["values"][
        "due_date"
    ] == "2027-04-03"
    assert list((await refusal(api.post(f"{FORM}/check", {"values": values}))).body["errors_by_field"]) == ["due_date"]
    assert (await api.get(f"{FORM}/records"))["records"] == []
