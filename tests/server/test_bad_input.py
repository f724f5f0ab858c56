"""Whatever is malformed or over a limit gets a typed refusal, never a 500, and stores nothing."""

import json

import pytest

from codraft_contracts import limits
from support.api import IDENTITY, S, new_id, refusal, snapshot

DEEP = "[" * 10_000 + "]" * 10_000
# Each replaces one value of a good body, as raw JSON.
BAD_VALUES = ["NaN", "1e999", '"\\ud800"', DEEP, "[" * 70 + "]" * 70, '{"a":{"b":1}}', "-1.5"]
BAD_IDS = ['"a.b"', '"*"', '">"', '"a b"', '"a\\n"', '""', f'"{"x" * 129}"', "7", "null"]
BAD_BODIES = [b"", b"{", b"[]", b"null", b"\xff\xfe", DEEP.encode(), b'{"unknown":1}', b" " * (limits.BODY_BYTES + 2)]


@pytest.fixture
async def live(shared):
    agent = await shared.pair()
    session = await shared.api().launch(agent)
    await agent.launch()
    await agent.propose({"title": "A"}, patch_id="p1")
    before = await shared.stored()
    yield session, agent
    assert await shared.stored() == before


def spoiled(body):
    for name in body:
        for raw in BAD_VALUES + (BAD_IDS if name in ("requestId", "messageId", "patchId") else []):
            yield json.dumps(body | {name: "HERE"}).replace('"HERE"', raw).encode()
    yield from BAD_BODIES


async def test_no_malformed_body_on_any_session_route_gets_past_a_typed_refusal(shared, live):
    session, _ = live
    receipt = {"patchId": "p1", "status": "applied", "appliedFields": [], "pendingFields": [], "draftRevision": 1}
    good = {
        ("PATCH", "/api/settings"): {"assistance": True},
        ("POST", "/api/agents"): {"name": "ada"},
        ("POST", S): {"requestId": "r", "formId": "task-create", "identity": IDENTITY},
        ("PATCH", f"{session.path}/execution"): session.control(provider="offline", model="rules"),
        ("POST", f"{session.path}/start"): session.start_body(),
        ("POST", f"{session.path}/snapshots"): {"messageId": "m", **snapshot({})},
        ("POST", f"{session.path}/messages"): {"messageId": "m", "text": "Hello"},
        ("POST", f"{session.path}/receipts"): {"requestId": "r", **receipt},
        ("POST", f"{session.path}/stop"): session.control(),
        ("POST", f"{session.path}/end"): {"requestId": "r"},
        ("POST", "/api/forms/task-create/records"): {"requestId": "r", "values": {"title": "A"}},
    }
    for (method, path), body in good.items():
        for data in spoiled(body):
            refused = await refusal(session.api.request(method, path, data=data))
            assert 400 <= refused.status < 500, (path, data[:80])


@pytest.mark.parametrize("bad", ["*", "%3E", "a.b", "a%20b", "%00", "%0D%0APUB", "é", "x" * 2000])
async def test_an_id_in_a_path_never_becomes_a_subject(shared, bad):
    api = shared.api()
    await api.prepare()
    assert (await refusal(api.get(f"{S}/{bad}"))).code == "session_not_found"
    assert (await refusal(api.post(f"{S}/{bad}/end", {"requestId": "r"}))).code == "session_not_found"
    assert (await refusal(api.delete(f"/api/agents/{bad}"))).code == "not_found"
    dismiss = api.post(f"/api/forms/task-create/proposals/{bad}/dismiss", {"requestId": "r"})
    assert (await refusal(dismiss)).code == "not_found"
    assert (await refusal((await api.prepare()).select("paired", bad[:240]))).code == "provider_unavailable"


async def test_a_body_with_a_byte_order_mark_is_read(shared):
    assert (await shared.api().request("PATCH", "/api/settings", data=b"\xef\xbb\xbf{}\r\n"))["assistance"] is True


async def test_each_limit_on_size_is_named(live):
    session, agent = live
    large = {"summary": "x" * limits.SNAPSHOT_BYTES}
    long = "é" * (limits.MESSAGE_BYTES // 2 + 1)
    many = [{"op": "set", "path": ["namespaces", n], "value": "x"} for n in range(limits.PATCH_OPERATIONS + 1)]
    named = [
        ("256 KiB", session.command("snapshots", {"messageId": "m", **snapshot(large)})),
        ("256 KiB", session.start(large)),
        ("24 KiB", session.command("messages", {"messageId": "m", "text": long})),
        ("512 KiB", session.command("messages", {"messageId": "m", "text": "x" * limits.BODY_BYTES})),
        ("24 KiB", agent.say(long)),
        ("512 KiB", agent.say("x" * limits.BODY_BYTES)),
        ("256 KiB", agent.propose(large)),
        ("512", agent.propose(many)),
        ("50", agent.call("conversation_receive", timeout_seconds=51)),
    ]
    for limit, call in named:
        assert limit in (await refusal(call)).body["error"]


async def test_malformed_tool_arguments_get_typed_refusals(live):
    _, agent = live
    for bad in ("a.b", "*", ">", "", ["x"]):
        assert (await refusal(agent.call("conversation_send", reply_id=bad, text="Hi"))).code == "invalid_request"
    assert (
        "letters, digits" in (await refusal(agent.call("conversation_send", reply_id="a b", text="Hi"))).body["error"]
    )
    for binding in ("*", "a.b-1", f"{'0' * 32}-1"):
        assert (await refusal(agent.call("conversation_receive", binding=binding))).code == "session_not_found"
    for operations in ([{"op": "move", "path": ["title"]}], [{"op": "set", "path": "title"}], [], "no", [DEEP]):
        assert (await refusal(agent.propose(operations))).code == "invalid_patch"
    unknown = await refusal(agent.call("conversation_send", reply_id="r", txt="Hi"))
    assert (unknown.code, unknown.body["suggestions"]) == ("invalid_request", ["text"])


@pytest.mark.parametrize("raw", ["NaN", "1e999", '"\\ud800"', DEEP, "[" * 70 + "]" * 70], ids=lambda raw: raw[:8])
async def test_what_no_mcp_client_would_send_gets_a_typed_refusal_too(shared, live, raw):
    _, agent = live
    operations = [{"op": "set", "path": ["title"], "value": "HERE"}]
    arguments = {"binding": agent.binding, "consumption_receipt_id": agent.receipt, "patch_id": new_id()}
    params = {"name": "assisted_draft_propose_patch", "arguments": arguments | {"operations": operations}}
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}).replace('"HERE"', raw)
    headers = {"Authorization": f"Bearer {agent.key}", "Content-Type": "application/json", "Accept": "application/json"}
    async with shared.http.post(shared.mcp_url, data=body, headers=headers) as response:
        answer = await response.json()
    refused = json.loads(answer["result"]["content"][0]["text"]) if "result" in answer else answer
    assert (response.status < 500, refused["ok"]) == (True, False)
    assert refused["code"] in ("invalid_request", "too_large")
