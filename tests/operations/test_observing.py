"""Logs, metrics and the OpenAPI document."""

import json

import jsonschema_rs
from openapi_spec_validator import validate
from prometheus_client.parser import text_string_to_metric_families

from codraft_contracts.views import Me
from codraft_dashboard import openapi
from codraft_dashboard.api import Route
from codraft_dashboard.app import ROUTES
from operations.outside import status_of
from support.api import S, new_id, refusal, snapshot

MARK = "xylophone"


async def test_logs_and_metrics_name_sessions_and_commands_and_hold_nothing_that_anyone_said(serve):
    server = await serve("--log-level", "DEBUG")
    api, agent = server.api(), await server.pair("agent")
    await api.patch("/api/settings", {"assistance": True})
    session = await api.launch(agent, {"title": MARK}, requestId="launch-1")
    await agent.launch(MARK)
    await session.say(MARK, {"summary": MARK})
    await agent.turn()
    await agent.propose({"title": MARK}, patch_id=f"patch-{MARK}", reason=MARK)
    await agent.ask(MARK, [MARK, "other"], question_id=MARK)
    await api.post("/api/forms/task-create/records", {"requestId": new_id(), "values": {"title": MARK}})
    hosted = await api.launch(fields={"title": MARK})
    await hosted.say(f"Title: {MARK}")
    await hosted.answered()
    for refused in (
        agent.propose({"urgency": MARK, MARK: MARK}),
        agent.call(MARK),
        agent.call("conversation_send", binding=MARK, reply_id=MARK, text=MARK),
        agent.call("conversation_send", **{MARK: MARK}),
        server.agent(MARK).call("conversation_receive", binding=MARK),
        session.command("snapshots", {"messageId": new_id(), **snapshot({"private_notes": MARK})}),
        session.select(MARK, MARK),
        api.get(f"{S}/{MARK}?q={MARK}"),
        api.get(f"/api/{MARK}"),
        api.request("POST", S, data=f"{{{MARK}"),
    ):
        await refusal(refused)
    await session.stop(requestId="stop-1")

    async with server.http.get(f"{server.dashboard_url}/metrics") as response:
        metrics = await response.text()
    await server.stop()
    for secret in (MARK, agent.key, api.headers["Authorization"].split()[1]):
        assert secret not in server.output + metrics
    lines = [json.loads(line) for line in server.output.splitlines() if line.startswith("{")]
    own = [
        (line["command"], line.get("command_id"), line["outcome"])
        for line in lines
        if line.get("session") == session.id
    ]
    assert {("Start", "launch-1", "ok"), ("Stop", "stop-1", "ok")} <= set(own)
    assert [outcome for name, given, outcome in own if "patch" in name and given] == ["ok", "invalid_patch"]

    samples = [sample for family in text_string_to_metric_families(metrics) for sample in family.samples]
    values = {(sample.name, *sorted(sample.labels.values())): sample.value for sample in samples}
    assert values["codraft_commands_total", "Start", "ok"] == 2
    assert values["codraft_requests_total", f"GET {S}/{{id}}", "session_not_found"] == 1
    assert values["codraft_tool_calls_total", "forbidden", "unknown"] == 1
    assert values["codraft_commands_seconds_count", "Stop"] == 1
    assert session.id not in metrics


async def test_health_answers_under_any_host_name_and_metrics_only_under_an_allowed_one(shared):
    for base in (shared.dashboard_url, shared.mcp_url.removesuffix("/mcp")):
        paths, stranger = ("/healthz", "/readyz", "/metrics"), {"Host": "pod.example.test"}
        assert [await status_of(base + path) for path in paths] == [200, 200, 200]
        assert [await status_of(base + path, headers=stranger) for path in paths] == [200, 200, 403]


async def test_the_openapi_document_is_valid_has_every_route_and_describes_real_answers(shared):
    async with shared.http.get(f"{shared.dashboard_url}/api/openapi.json") as response:
        document = await response.json()
    validate(document)
    operations = {(method.upper(), path): item[method] for path, item in document["paths"].items() for method in item}
    assert set(operations) == {(route.method, route.path) for route in ROUTES}
    assert [name for name, operation in operations.items() if "summary" not in operation] == []

    def fits(value, part):
        schema = part["content"]["application/json"]["schema"] | {"components": document["components"]}
        return jsonschema_rs.is_valid(schema, value)

    session, start = await shared.api().prepare(), operations["POST", S + "/{id}/start"]
    body = session.start_body({"title": "A task"})
    assert fits(body, start["requestBody"])
    assert not fits(body | {"expectedControlRevision": "0"}, start["requestBody"])
    assert fits(await session.command("start", body), start["responses"]["200"])
    assert fits((await refusal(session.command("start", {}))).body, start["responses"]["default"])
    await session.end()


def test_a_new_route_describes_itself():
    async def greet(_):
        """Say hello."""

    operation = openapi.document([Route("GET", "/api/{name}", greet, Me, query=("loud",))])["paths"]["/api/{name}"][
        "get"
    ]
    assert operation["summary"] == "Say hello."
    assert [(p["name"], p["in"]) for p in operation["parameters"]] == [("name", "path"), ("loud", "query")]
