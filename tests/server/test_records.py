"""A record is changed or removed once, by its owner, and never over a change that the caller has not seen."""

import asyncio
import json

import pytest

from codraft_contracts.forms.form import FormError, compile_form
from support.api import Refused, new_id, refusal

TASKS, JOBS = "/api/forms/task-create", "/api/forms/job-create"


@pytest.fixture
def api(shared):
    return shared.api(new_id("user"))


def job(name, **more):
    return {"name": name, "schedule": "0 9 * * MON", "job_type": "prompt", "prompt": "Tidy up"} | more


def add(api, form, values, kind="records", **more):
    return api.post(f"{form}/{kind}", {"requestId": new_id(), "values": values} | more)


def change(api, form, record, values, **more):
    body = {"values": values, "expectedVersion": record["version"]} | more
    return api.request("PUT", f"{form}/records/{record['id']}", body)


def remove(api, form, record):
    return api.delete(f"{form}/records/{record['id']}?expectedVersion={record['version']}")


def accept(api, form, proposal, values=None):
    return api.post(f"{form}/proposals/{proposal['id']}/accept", {"requestId": new_id(), "values": values})


async def listed(api, form, key):
    return [record["values"][key] for record in (await api.get(f"{form}/records"))["records"]]


async def codes_of(*calls):
    outcomes = await asyncio.gather(*calls, return_exceptions=True)
    return sorted(outcome.code if isinstance(outcome, Refused) else outcome["id"] and "ok" for outcome in outcomes)


async def test_a_change_is_checked_keeps_its_place_and_is_made_once(api):
    first, _ = [await add(api, TASKS, {"title": title, "project": "Move"}) for title in ("One", "Two")]
    assert list((await refusal(change(api, TASKS, first, {"title": " "}))).body["errors_by_field"]) == ["title"]
    answers = await asyncio.gather(*(change(api, TASKS, first, {"title": " Uno "}) for _ in range(2)))
    assert answers == [first | {"values": {"title": "Uno"}, "version": 2}] * 2
    assert await listed(api, TASKS, "title") == ["Uno", "Two"]


async def test_of_two_tabs_that_read_one_version_only_one_changes_or_removes_it(api):
    task = await add(api, TASKS, {"title": "One"})
    racing = (change(api, TASKS, task, {"title": title}) for title in ("Left", "Right"))
    assert await codes_of(*racing) == ["ok", "stale_revision"]
    assert (await refusal(remove(api, TASKS, task))).code == "stale_revision"
    assert (await refusal(remove(api, TASKS, task | {"version": "two"}))).code == "invalid_request"


async def test_no_retry_brings_back_a_removed_record(api):
    submit = {"requestId": "once", "values": {"title": "A mistake"}}
    task = await api.post(f"{TASKS}/records", submit)
    assert [await remove(api, TASKS, task) for _ in range(2)] == [{"id": task["id"]}] * 2
    assert (await refusal(api.post(f"{TASKS}/records", submit))).code == "id_conflict"
    assert (await refusal(change(api, TASKS, task, {"title": "Back"}))).code == "not_found"
    assert await listed(api, TASKS, "title") == []


async def test_only_ones_own_records_are_there_to_change(shared, api):
    task, proposal = [await add(api, TASKS, {"title": "Mine"}, kind) for kind in ("records", "proposals")]
    strangers = [(shared.api(), task), (api, proposal | {"version": 1}), (api, task | {"id": "*"})]
    for caller, record in strangers:
        codes = await codes_of(change(caller, TASKS, record, {"title": "Theirs"}), remove(caller, TASKS, record))
        assert codes == ["not_found"] * 2


async def test_other_values_for_a_settled_proposal_are_a_conflict(api):
    proposal = await add(api, TASKS, {"title": "Old"}, "proposals")
    accepted = await accept(api, TASKS, proposal, {"title": "New"})
    assert (await refusal(accept(api, TASKS, proposal, {"title": "Old"}))).code == "id_conflict"
    for same in (None, {"title": "New"}, {"title": " New ", "project": ""}):
        assert await accept(api, TASKS, proposal, same) == accepted

    await remove(api, TASKS, accepted | {"version": 1})
    assert (await refusal(accept(api, TASKS, proposal))).code == "id_conflict"


async def test_a_name_is_one_jobs_however_it_is_asked_for(shared, api):
    nightly, other = [await add(api, JOBS, job(name)) for name in ("nightly", "other")]
    refused = await refusal(add(api, JOBS, job(" Nightly ", schedule="never")))
    assert set(refused.body["errors_by_field"]) == {"name", "schedule"}
    assert (await refusal(change(api, JOBS, other, job("nightly")))).code == "invalid_values"
    assert (await accept(api, JOBS, await add(api, JOBS, job("nightly"), "proposals")))["status"] == "failed"
    await add(shared.api(new_id("user")), JOBS, job("nightly"))

    await change(api, JOBS, nightly, job("renamed"))
    await remove(api, JOBS, other)
    for freed in ("nightly", "other"):
        await add(api, JOBS, job(freed))
    assert await listed(api, JOBS, "name") == ["renamed", "nightly", "other"]


async def test_of_racing_requests_for_one_name_one_wins(api):
    old = await add(api, JOBS, job("old"))
    racing = [change(api, JOBS, old, job("same")), *(add(api, JOBS, job("same")) for _ in range(4))]
    assert await codes_of(*racing) == ["invalid_values"] * 4 + ["ok"]


async def test_a_job_keeps_its_time_zone(api):
    made = await add(api, JOBS, job("paris"), timeZone="Europe/Paris")
    changed = await change(api, JOBS, made, job("paris", schedule="0 7 * * *"), timeZone="Asia/Tokyo")
    assert (made["timeZone"], changed["timeZone"]) == ("Europe/Paris",) * 2


async def test_an_operators_form_chooses_what_is_editable_and_unique_and_may_change_its_mind(serve, tmp_path):
    def define(*, editable, unique):
        code = {"type": "string", "x-codraft": {"unique": unique}}
        schema = {"x-codraft": {"editable": editable}, "properties": {"code": code, "note": {"type": "string"}}}
        (tmp_path / "forms" / "asset.json").write_text(json.dumps(schema))

    (tmp_path / "forms").mkdir()
    define(editable=False, unique=False)
    server, assets = await serve("--forms", tmp_path / "forms"), "/api/forms/asset"
    api = server.api()
    first, _ = [await add(api, assets, {"code": "A"}) for _ in range(2)]
    assert await codes_of(change(api, assets, first, {}), remove(api, assets, first)) == ["forbidden"] * 2

    define(editable=True, unique=True)
    await server.restart()
    assert (await refusal(add(api, assets, {"code": "a"}))).code == "invalid_values"
    first = await change(api, assets, first, {"code": "A", "note": "It may keep the code that it had"})

    define(editable=True, unique=False)
    await server.restart()
    assert (await change(api, assets, first, {"code": "B"}))["version"] == 3
    assert [row["values"]["code"] for row in (await server.cli("records", "asset", "--json")).rows] == ["B", "A"]

    await api.patch("/api/settings", {"readOnly": True})
    assert await codes_of(change(api, assets, first, {}), remove(api, assets, first)) == ["read_only"] * 2


def test_unique_is_refused_where_it_has_no_one_value_to_compare():
    rows = {"type": "array", "items": {"type": "string", "x-codraft": {"unique": True}}}
    with pytest.raises(FormError, match="not inside a list"):
        compile_form({"properties": {"rows": rows}}, "form")
