"""The main job, without a browser: launch, a patch, a receipt, a record, a restart, and the audit trail."""

from support.api import new_id

PASTED = "Title: Send the Q3 report\r\nDue date: 15 January 2027\r\n  urgency: HIGH "


async def test_the_offline_helper_fills_a_task_and_all_of_it_outlives_a_restart(server):
    api = server.api()
    await api.patch("/api/settings", {"assistance": True})
    session = await api.launch(fields={"project": "Finance"})
    assert [message["role"] for message in (await session.answered())["messages"]] == ["assistant"]

    await session.say(PASTED, {"project": "Finance", "summary": "Half typed"})
    (patch,) = (await session.answered())["patches"]
    values = {operation["path"][0]: operation["value"] for operation in patch["operations"]}
    assert values == {"title": "Send the Q3 report", "due_date": "2027-01-15", "urgency": "high"}
    assert patch["receipt"] is None
    await session.receipt(patch["patchId"], applied=list(values))
    await api.post("/api/forms/task-create/records", {"requestId": new_id(), "values": values})
    before = await session.read()

    assert await server.stop() == 0
    assert not (server.data / "runtime.json").exists()
    disclosures = (await server.cli("audit", "disclosures", "--json")).rows
    assert [(row["kind"], sorted(row["fields"])) for row in disclosures] == [
        ("context", ["project"]),
        ("message", []),
        ("context", ["project", "summary"]),
        ("history", []),
    ]
    assert {(row["user"], row["provider"], row["model"]) for row in disclosures} == {("owner", "offline", "rules")}

    await server.start()
    after = await session.read()
    assert (after["messages"], after["patches"]) == (before["messages"], before["patches"])
    assert (after["phase"], after["failure"]["code"]) == ("stopped", "interrupted")
    (record,) = (await server.cli("records", "task-create", "--json")).rows
    assert values.items() <= record["values"].items()
    assert "Q3" not in server.output_without_links
    assert '"level": "error"' not in server.output
