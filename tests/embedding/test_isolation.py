"""Every route and every frame, tried by a caller who must get nothing from it. The lists are the server's own, so a
new route or frame fails here until it has a row.
"""

import json
from contextlib import asynccontextmanager
from types import SimpleNamespace
from typing import get_args
from unittest.mock import MagicMock

import pytest

from bridge.tab import B, Driver, Tab
from codraft_contracts import frames, probes
from codraft_dashboard.app import make_app
from embedding.host import NOTE, sign
from support.api import IDENTITY, S, new_id, snapshot
from support.waiting import PATIENCE_SECONDS

F = "/api/forms/{id}"
MARK = "only-ann-knows"
PUBLIC = {
    "/api/openapi.json",
    "/api/sign-in",
    "/login",
    "/login/oidc",
    "/login/oidc/callback",
    "/{path}",
    *probes.PATHS,
}
SOCKET = "GET /api/events"


def attempts(ann):
    """For each route: Ann's thing in its path, a body that is good for her, and the answers that two callers get.

    Those are another user with the same forms, and Ann herself with a token for another form. `None` is a success,
    which must be about the caller's own things.
    """
    session, form, again = {"id": ann.session.id}, {"id": "note"}, {"requestId": "ann-1"}
    proposal, attachment = form | {"proposalId": ann.proposal}, {"id": ann.attachment}
    record = form | {"recordId": ann.record}
    receipt = {"requestId": new_id(), "status": "applied", "appliedFields": ["text"], "pendingFields": []}
    receipt |= {"draftRevision": 1}
    anyone, operators = (None, None), ("forbidden",) * 2
    no_session, not_found, own = ("session_not_found",) * 2, ("not_found",) * 2, (None, "form_not_found")
    control, offline = ann.session.control(), {"provider": "offline", "model": ann.model}
    return {
        "GET /api/me": ({}, None, anyone),
        "GET /api/events/attempts/{id}": ({"id": "any"}, None, anyone),
        "POST /api/sign-out": ({}, None, ("invalid_request",) * 2),
        "POST /api/users/sign-out": ({}, {"user": "ann"}, operators),
        "GET /api/settings": ({}, None, anyone),
        "PATCH /api/settings": ({}, {"assistance": False}, operators),
        "GET /api/sites": ({}, None, operators),
        "GET /api/providers": ({}, None, anyone),
        "GET /api/agents": ({}, None, operators),
        "POST /api/agents": ({}, {"name": "mine", "bridge": "note"}, operators),
        "DELETE /api/agents/{name}": ({"name": ann.agent.name}, None, operators),
        f"POST {S}": ({}, again | {"formId": "note", "identity": IDENTITY}, own),
        f"GET {S}/{{id}}": (session, None, no_session),
        f"GET {S}/{{id}}/form": (session, None, no_session),
        f"POST {S}/{{id}}/definition": (session, {"requestId": new_id(), "definition": NOTE}, no_session),
        f"GET {S}/{{id}}/execution": (session, None, no_session),
        f"PATCH {S}/{{id}}/execution": (session, control | offline, no_session),
        f"POST {S}/{{id}}/start": (session, ann.session.start_body(), no_session),
        f"POST {S}/{{id}}/snapshots": (session, {"messageId": "other", **snapshot({})}, no_session),
        f"POST {S}/{{id}}/messages": (session, {"messageId": "staged", "text": "Hello."}, no_session),
        f"POST {S}/{{id}}/files": (session, {"text": "Mine"}, no_session),
        f"GET {S}/{{id}}/files/{{fileId}}": (session | {"fileId": ann.file}, None, no_session),
        f"POST {S}/{{id}}/receipts": (session, receipt | {"patchId": "patch"}, no_session),
        f"POST {S}/{{id}}/lookups": (session, {"requestId": new_id(), "lookupId": "one", "results": []}, no_session),
        f"POST {S}/{{id}}/stop": (session, control, no_session),
        f"POST {S}/{{id}}/end": (session, {"requestId": new_id()}, no_session),
        "GET /api/forms": ({}, None, anyone),
        "POST /api/forms/compile": ({}, {"formId": "page:note", "definition": NOTE}, ("forbidden",) * 2),
        f"GET {F}": (form, None, own),
        f"GET {F}/records": (form, None, own),
        f"GET {F}/records/{{recordId}}": (record, None, ("not_found", "form_not_found")),
        f"GET {F}/proposals/{{proposalId}}": (proposal, None, ("not_found", "form_not_found")),
        f"POST {F}/records": (form, again | {"values": {"text": "Mine"}}, own),
        f"POST {F}/check": (form, {"values": {"text": "Mine"}}, own),
        f"PUT {F}/records/{{recordId}}": (record, {"values": {"text": "Mine"}}, ("not_found", "form_not_found")),
        f"DELETE {F}/records/{{recordId}}": (record, None, ("not_found", "form_not_found")),
        f"GET {F}/proposals": (form, None, own),
        f"POST {F}/proposals": (form, again | {"values": {"text": "Mine"}}, own),
        f"POST {F}/proposals/{{proposalId}}/accept": (proposal, again, ("not_found", "form_not_found")),
        f"POST {F}/proposals/{{proposalId}}/dismiss": (proposal, again, ("not_found", "form_not_found")),
        f"GET {F}/references": (form, None, ("not_found", "form_not_found")),
        "GET /api/registry": ({}, None, anyone),
        "GET /api/schedule": ({}, None, anyone),
        f"POST {B}": ({}, {"action": "form_cancel", "form_id": "note"}, ("no_tab", "form_not_found")),
        f"POST {B}/result/{{request_id}}": ({"request_id": "submit"}, {"ok": False, "error": "No."}, not_found),
        f"POST {B}/attachments/{{id}}/receipts": (attachment, receipt | {"patchId": "set"}, not_found),
        f"PATCH {B}/attachments/{{id}}": (attachment, {"connected": False}, not_found),
        "GET /api/audit/disclosures": ({}, None, operators),
        "GET /api/audit/sessions": ({}, None, operators),
        "GET /api/audit/sessions/{id}": (session, None, operators),
        "POST /api/audit/sessions/{id}/end": (session, None, operators),
        "POST /api/audit/erase": ({}, {"user": "ann"}, operators),
        "GET /api/audit/person": ({}, None, operators),
        "GET /api/audit/usage": ({}, None, operators),
    }


@pytest.fixture
async def ann(host):
    async with busy_user(host.codraft, host.api(sign(host.user)), await host.codraft.pair()) as user:
        yield user


@asynccontextmanager
async def busy_user(server, api, agent):
    """A user in the middle of everything: a turn, a patch, a file, a record, a proposal, a bridge read and submit."""
    values = {"text": MARK}
    session = await api.prepare("note")
    model = session.view["execution"]["model"]
    await session.select("paired", agent.name)
    await session.start(values)
    await agent.launch(MARK)
    await session.say(MARK, values)
    await agent.turn()
    await agent.propose(values, patch_id="patch")
    await session.command("snapshots", {"messageId": "staged", **snapshot(values, 2)})
    file = await session.attach("note.txt", f"Here is what {MARK}.".encode())
    record = await api.post("/api/forms/note/records", {"requestId": "ann-1", "values": values})
    proposal = await api.post("/api/forms/note/proposals", {"requestId": "ann-1", "values": values})
    async with Tab.open(api) as tab:
        driver, waits = Driver(api, "note"), {"timeout_seconds": PATIENCE_SECONDS}
        await driver.do("form_field_set", field="text", value=MARK, request_id="set")
        read = driver.start("form_get_state", request_id="read", **waits)
        submit = driver.start("form_submit", request_id="submit", **waits)
        actions = {action["requestId"]: action for action in [await tab.next() for _ in range(3)]}

        async def state():
            lists = [await api.get(f"/api/forms/note/{kind}") for kind in ("records", "proposals")]
            log = [await server.stored(s) for s in (f"session.{session.id}", f"bridge.{tab.attachment['id']}")]
            return lists, log, await server.stored("settings.*"), await server.stored("agent.*")

        ids = {"record": record["id"], "proposal": proposal["id"], "attachment": tab.attachment["id"]}
        ids["file"] = file["fileId"]
        yield SimpleNamespace(api=api, session=session, agent=agent, model=model, state=state, tab=tab, **ids)

        # What was waiting for Ann's page still gets her answer, and nobody else's.
        await tab.post_back(actions["read"], fields=values)
        await tab.post_back(actions["submit"])
        assert ((await read)["fields"], await submit) == (values, {"ok": True})


def intruders(host):
    return [sign(new_id("bob"), operator=True), sign(host.user, ["trip"], operator=True)]


async def call(host, token, route, names, body):
    method, path = route.split()
    url = host.codraft.dashboard_url + path.format(**names)
    query = {"cron": "0 9 * * *", "values": "true", "name": "mine.txt"}
    headers = {"Origin": host.url} | (host.api(token).headers if token else {})
    async with host.codraft.http.request(method, url, json=body, params=query, headers=headers) as response:
        return None if response.ok else (await response.json())["code"], await response.text()


async def test_no_route_lets_a_user_reach_anothers_things_or_the_settings_or_a_form_outside_the_token(host, ann):
    rows, before = attempts(ann), await ann.state()
    served = {f"{r.method} {r.resource.canonical}" for r in make_app(MagicMock()).router.routes() if r.method != "HEAD"}
    assert served == {*rows, SOCKET, *(f"GET {path}" for path in PUBLIC)}

    secrets = (MARK, ann.session.id, ann.proposal, ann.attachment)
    answered, expected = {}, {}
    for route, (names, body, codes) in rows.items():
        answers = [await call(host, token, route, names, body) for token in (*intruders(host), None)]
        answered[route], expected[route] = [code for code, _ in answers], [*codes, "unauthorized"]
        assert not [secret for secret in secrets for _, text in answers if secret in text], route
    assert answered == expected

    for token in intruders(host):
        late = await call(host, token, f"POST {B}/result/read", {}, {"ok": True, "fields": {"text": "Not hers"}})
        assert late[0] == "not_found"
        for path in PUBLIC:
            async with host.codraft.http.get(
                host.codraft.dashboard_url + path, headers=host.api(token).headers
            ) as page:
                text = await page.text()
            assert not [secret for secret in (*secrets, host.user) if secret in text], path
    listed = await host.api(intruders(host)[1]).get("/api/forms")
    assert [form["id"] for form in listed["forms"]] == ["trip"]
    assert (await host.api(sign(host.user)).get("/api/registry")) == {"capabilities": [], "workflows": []}
    assert await ann.state() == before


async def test_no_frame_lets_a_user_hear_anothers_session_records_or_bridge(host, ann):
    for token in intruders(host):
        await check_that_nothing_is_heard(host.api(token), ann)


async def check_that_nothing_is_heard(api, ann):
    """`api` is the intruder's, who has a form `trip`."""
    offer = {"tab": ann.tab.id, "forms": None, "focusedSecondsAgo": 0, "following": {ann.attachment: 0}}
    tried = {
        "partials": {"on": True},
        "follow": {"sessionId": ann.session.id, "version": 0},
        "unfollow": {"sessionId": ann.session.id},
        "sent": {"sessionId": ann.session.id},
        "audit": {"on": True, "sessionId": ann.session.id},
        "tab": offer,
    }
    assert set(tried) == {frame.__struct_config__.tag for frame in get_args(frames.TabFrame)}

    async def hear(socket, until):
        heard = []
        while not heard or not until(heard[-1]):
            heard.append(json.loads((await socket.receive(PATIENCE_SECONDS)).data))
        return heard

    async with api.socket() as socket:
        for kind, frame in tried.items():
            await socket.send_json({"type": kind} | frame)
        heard = await hear(socket, lambda frame: frame["type"] == "bridge")
        await ann.agent.call("conversation_send", reply_id=new_id(), text=MARK, partial=True)
        await ann.agent.say(MARK)
        await Driver(ann.api, "note").set(text=MARK)
        assert (await ann.tab.next())["operation"]["value"] == MARK
        await ann.api.post("/api/forms/note/records", {"requestId": new_id(), "values": {"text": MARK}})
        # News comes in order, so anything of Ann's would be ahead of the news of this.
        await api.post("/api/forms/trip/records", {"requestId": new_id(), "values": {}})
        heard += await hear(socket, lambda frame: frame.get("formId") == "trip")

    gist = [(f["type"], f.get("refusal", {}).get("code") or f.get("formId") or f.get("attachment")) for f in heard]
    assert set(gist) - {("changed", None)} == {
        ("settings", None),
        ("refused", "session_not_found"),
        ("refused", "forbidden"),
        ("bridge", None),
        ("changed", "trip"),
    }
    assert not [frame for frame in heard if frame.get("topic") == "audit" or frame.get("actions")]
