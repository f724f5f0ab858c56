"""A form that its page defines, from end to end: a site's token, a real agent, a restart and the audit."""

import json

import pytest

from codraft_contracts import limits
from embedding.host import SECRET, sign
from support.api import IDENTITY, Api, S, Session, new_id, refusal, snapshot

COMPILE = "/api/forms/compile"
FORM_ID = "page:/claims/new"
TEXT, SELECT = {"type": "string"}, {"type": "string", "x-codraft": {"options": "page"}}
CLAIM = {"title": "Claim", "x-codraft": {"instructions": "Amounts are in euros."}, "properties": {"policy": SELECT}}
GROWN = CLAIM | {"properties": CLAIM["properties"] | {"witness": TEXT}}
PAGE = {"policy": {"options": [{"value": "Hôme cover", "label": "Hôme cover"}], "error": "Policy 77 has lapsed."}}


def opening(definition=CLAIM, form_id=FORM_ID):
    return {"requestId": new_id(), "formId": form_id, "identity": IDENTITY, "definition": definition}


def changing(definition):
    return {"requestId": new_id(), "definition": definition}


def with_field(schema):
    return {"properties": {"one": schema}}


def with_policy(**policy):
    return CLAIM | {"x-codraft": policy}


@pytest.fixture
def api(host):
    return host.api(sign(host.user, ["*"]))


async def test_a_page_form_grows_during_a_launch_and_is_audited_after_a_restart(serve):
    server = await serve("--embed-secret", SECRET)
    await server.api().patch("/api/settings", {"assistance": True})
    api, agent = Api(server.http, server.dashboard_url, sign("ann", ["*"])), await server.pair()
    compiled = await api.post(COMPILE, {"formId": FORM_ID, "definition": CLAIM})
    assert await server.stored("form.*") == []
    session = Session(api, await api.post(S, opening()))
    assert (session.view["formId"], session.view["formHash"]) == (FORM_ID, compiled["manifest"]["hash"])
    await session.select("paired", agent.name)
    await session.start(initialSnapshot=snapshot({}) | {"page": PAGE})

    form = (await agent.launch())["form"]
    assert form["instructions"] == "Amounts are in euros."
    assert (form["fields"][0]["choices"], form["fields"][0]["page_error"]) == (["Hôme cover"], "Policy 77 has lapsed.")

    async with api.socket() as socket:
        await socket.send_json({"type": "follow", "sessionId": session.id, "version": 0})
        generation = session.view["generation"]
        changed = await session.command("definition", changing(GROWN))
        assert (changed["generation"], changed["sharedFields"]) == (generation, ["policy"])
        assert changed["formHash"] != compiled["manifest"]["hash"]
        while (await socket.receive_json(timeout=30)).get("session", {}).get("formHash") != changed["formHash"]:
            pass

    await server.restart()
    present = (await api.get(f"{session.path}/form"))["manifest"]
    assert (present["hash"], [field["name"] for field in present["fields"]]) == (
        changed["formHash"],
        ["policy", "witness"],
    )
    assert (await agent.context())["form"]["fields"][1] == {
        "path": ["witness"],
        "label": "Witness",
        "type": "text",
        "shared": False,
    }
    await agent.propose({"policy": "home  COVER", "witness": "Bo"})
    assert [each["value"] for each in (await session.read())["patches"][0]["operations"]] == ["Hôme cover", "Bo"]

    assert "Policy 77" not in json.dumps(await server.stored("form.*"))
    assert (await server.cli("audit", "verify", "--json")).rows[0]["ok"]
    (released,) = (await server.cli("audit", "disclosures", "--field", "policy", "--json")).rows
    assert (released["kind"], released["form"], released["fields"]) == ("page", FORM_ID, ["policy"])
    assert "Policy 77 has lapsed." in (await server.cli("audit", "show", session.id, "--values", "--json")).out
    assert "Policy 77" not in json.dumps(await server.api().get(f"/api/audit/sessions/{session.id}"))


async def test_only_a_token_for_any_form_may_send_a_definition(host, api):
    session = Session(api, await api.post(S, opening()))
    narrow = host.api(sign(host.user, ["trip", FORM_ID]))
    for path, body in [
        (COMPILE, {"formId": FORM_ID, "definition": CLAIM}),
        (S, opening()),
        (f"{session.path}/definition", changing(GROWN)),
    ]:
        refused = await refusal(narrow.post(path, body))
        assert (refused.status, '"forms": ["*"]' in refused.body["error"]) == (403, True)
    assert (await api.prepare("note")).view["formId"] == "note"
    stranger = host.api(sign(new_id(), ["*"]))
    assert (await refusal(stranger.get(f"{session.path}/form"))).code == "session_not_found"
    assert (await refusal(stranger.post(f"{session.path}/definition", changing(GROWN)))).code == "session_not_found"


async def test_a_definition_cannot_stand_in_for_a_loaded_form(api):
    for form_id in ("trip", " Trip"):
        assert "A form on the server has the id" in (await refusal(api.post(S, opening(CLAIM, form_id)))).body["error"]
    posing = await api.post(COMPILE, {"formId": "mine", "definition": with_policy(id="trip")})
    assert posing["manifest"]["id"] == "mine"
    loaded = await api.prepare("trip")
    assert (await refusal(loaded.command("definition", changing(GROWN)))).code == "forbidden"
    assert (await api.get(f"{loaded.path}/form")) == await api.get("/api/forms/trip")
    await api.post(S, opening(CLAIM, "mine"))
    for path in ("/api/forms/mine", "/api/forms/mine/records"):
        assert (await refusal(api.get(path))).code == "form_not_found"


HUGE = {
    "$defs": {"a": {"description": "x" * 100_000}},
    "properties": {f"f{n}": {"$ref": "#/$defs/a"} for n in range(200)},
}
BAD = [
    (with_policy(submitPolicy="agent_allowed"), "at #/x-codraft/submitPolicy: only a form on the server"),
    (
        {"$ref": "#/$defs/f", "$defs": {"f": with_policy(submitPolicy="agent_allowed")}},
        "#/$defs/f/x-codraft/submitPolicy",
    ),
    (with_policy(referenceScopes=["job_workflow"]), "#/x-codraft/referenceScopes"),
    (with_policy(sensitiveNames=1), "#/x-codraft/sensitiveNames"),
    (with_policy(extends="trip"), "unknown field `extends`"),
    (with_policy(instructions="x" * (limits.INSTRUCTIONS_CHARACTERS + 1)), "length <= 2000"),
    (with_field({"x-codraft": {"reference": "job_workflow"}}), "#/properties/one/x-codraft/reference"),
    (with_field({"type": "text"}), "at #/properties/one/type: not a valid JSON Schema"),
    (with_field({"$ref": "other.json"}), "is never fetched"),
    (CLAIM | {"x-codraft": []}, "#/x-codraft"),
    ({}, "at least one field"),
    ({"properties": {f"f{n}": TEXT for n in range(limits.FORM_FIELDS + 1)}}, "limit of 2,000 fields"),
    (HUGE, "limit of 16 MiB"),
]


async def test_a_bad_definition_is_refused_with_its_place_and_cause_and_is_not_stored(host, api):
    pinned = len(await host.codraft.stored("form.*"))
    for definition, cause in BAD:
        refused = await refusal(api.post(S, opening(definition)))
        assert (refused.status, cause in refused.body["error"]) == (400, True), refused.body
    assert len(await host.codraft.stored("form.*")) == pinned


async def test_a_hosted_model_answers_on_a_form_that_has_grown(api):
    session = Session(api, await api.post(S, opening()))
    await session.start()
    await session.answered()
    await session.command("definition", changing(GROWN))
    await session.say("Witness: Bo")
    (patch,) = (await session.answered())["patches"]
    assert [(each["path"], each["value"]) for each in patch["operations"]] == [(["witness"], "Bo")]
