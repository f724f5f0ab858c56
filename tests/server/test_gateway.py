"""What a real MCP client meets: the tools, both transports, long polls, and refusals that it can act on."""

import asyncio
import json
import sys

import pytest
from mcp import Client, StdioServerParameters

from codraft_contracts import limits, subjects
from codraft_contracts.connection import connect
from support.api import refusal
from support.processes import environment
from support.waiting import PATIENCE_SECONDS

EIGHT = {
    *("assisted_draft_context_get", "assisted_draft_propose_patch", "assisted_draft_reference_search"),
    *("conversation_send", "conversation_ask", "conversation_poll", "conversation_receive", "conversation_ack"),
}


@pytest.fixture
async def pair(shared):
    agent = await shared.pair()
    session = await shared.api().launch(agent, {"title": "Draft"})
    await agent.launch()
    return session, agent


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_an_assistance_key_has_exactly_eight_tools_with_plain_schemas(shared, mode):
    agent = await shared.pair(mode=mode)
    tools = await agent.tools()
    assert sorted(tool.name for tool in tools) == sorted(EIGHT)
    for tool in tools:
        assert tool.input_schema["type"] == "object"
        assert all("type" in inner for inner in tool.input_schema["properties"].values())
        assert not any(word in json.dumps(tool.input_schema) for word in ("$ref", "oneOf", "allOf"))
        assert tool.output_schema["type"] == "object"


async def test_a_tool_that_does_not_exist_is_forbidden(shared):
    assert (await refusal((await shared.pair()).call("submit_form"))).code == "forbidden"


async def test_an_agent_that_nobody_has_launched_is_told_so(shared):
    assert (await refusal((await shared.pair()).context())).code == "no_launch"


async def test_the_patch_tool_describes_a_source_and_a_suggestion(pair):
    _, agent = pair
    (tool,) = (tool for tool in await agent.tools() if tool.name == "assisted_draft_propose_patch")
    described = tool.input_schema["properties"]["operations"]["items"]["properties"]
    assert (described["source"]["required"], described["suggest"]["type"]) == (["quote"], "boolean")


async def test_a_source_and_a_suggestion_reach_the_page_even_when_sent_as_text(pair):
    session, agent = pair
    await session.say("Send the Q3 report")
    await agent.turn()
    operation = {"op": "set", "path": ["title"], "value": "Report", "source": {"quote": "Q3 report"}, "suggest": True}
    await agent.propose([operation | {"source": json.dumps(operation["source"]), "suggest": "true"}])
    assert [patch["operations"] for patch in (await session.read())["patches"]] == [[operation]]


async def test_an_unknown_field_is_refused_in_a_tool_and_in_a_body(pair):
    session, agent = pair
    operation = {"op": "set", "path": ["title"], "value": "Report"}
    for unknown in ({"source": {"quote": "Q3 report", "line": 1}}, {"addedLater": 1}):
        assert "unknown field" in (await refusal(agent.propose([operation | unknown]))).body["error"]
    assert (await refusal(session.say("Hello", addedLater=1))).code == "invalid_request"


async def test_the_key_that_agents_add_prints_works_over_stdio_until_it_is_revoked(shared):
    (paired,) = (await shared.cli("agents", "add", "by-stdio", "--json")).rows
    assert paired["mcp_url"] == shared.mcp_url
    session = await shared.api().launch((paired["provider"], paired["model"]), {"title": "Draft"})
    env = environment(CODRAFT_KEY=paired["key"], CODRAFT_DATA=shared.data)
    async with Client(StdioServerParameters(command=sys.executable, args=["-m", "codraft", "mcp"], env=env)) as client:
        assert {tool.name for tool in (await client.list_tools()).tools} == EIGHT
        context = await client.call_tool("assisted_draft_context_get", {})
        assert context.structured_content["snapshot"] == {"title": "Draft"}
        await shared.cli("agents", "revoke", "by-stdio")
        refused = await client.call_tool("assisted_draft_context_get", {})
    assert (refused.is_error, json.loads(refused.content[0].text)["code"]) == (True, "unauthorized")
    assert (await session.read())["phase"] == "stopped"
    assert paired["key"] not in json.dumps(await shared.stored()) + shared.output


async def test_a_wrong_key_gets_no_further_than_the_http_guard(shared, pair):
    _, agent = pair
    for key in ("", "nonsense", agent.key[:-1] + ("0" if agent.key[-1] != "0" else "1")):
        ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
        async with shared.http.post(shared.mcp_url, json=ping, headers={"Authorization": f"Bearer {key}"}) as response:
            assert (response.status, (await response.json())["code"]) == (401, "unauthorized")


async def test_a_key_reaches_only_the_sessions_launched_to_it(shared, pair):
    _, agent = pair
    other = await shared.pair()
    assert (await refusal(other.context(binding=agent.binding))).code == "session_not_found"


async def test_a_call_with_no_binding_gets_the_newest_live_launch(shared, pair):
    first, agent = pair
    second = await shared.api().launch(agent, {"title": "Newer"})
    assert (await agent.launch())["snapshot"] == {"title": "Newer"}
    await second.stop()
    assert (await agent.launch())["binding"].startswith(first.id)


async def test_a_refusal_lets_a_model_mend_its_call_in_one_try(pair):
    session, agent = pair
    assert (await refusal(agent.propose({"urgncy": "hgh"}))).body["suggestions"] == ["urgency"]
    refused = await refusal(agent.propose({"urgency": "hgh", "due_date": "2027-02-30", "title": "Fine"}))
    assert (refused.code, set(refused.body["errors_by_field"])) == ("invalid_patch", {"urgency", "due_date"})
    assert "high" in refused.body["suggestions"]
    assert (await session.read())["patches"] == []


async def test_quoted_numbers_and_lists_are_read_by_their_types(shared):
    agent = await shared.pair()
    session = await shared.api().launch(agent, form="job-create")
    await agent.launch()
    operations = [
        {"op": "set", "path": '["jitter_seconds"]', "value": "8"},
        {"op": "set", "path": ["name"], "value": "02134"},
    ]
    await agent.propose(json.dumps(operations), patch_id=7)
    (patch,) = (await session.read())["patches"]
    assert (patch["patchId"], [operation["value"] for operation in patch["operations"]]) == ("7", [8, "02134"])
    assert await agent.call("conversation_receive", timeout_seconds="0") == {"status": "empty"}


async def test_a_wait_that_nothing_wakes_is_empty(pair):
    _, agent = pair
    assert await agent.call("conversation_receive", timeout_seconds=0.05) == {"status": "empty"}


async def begin_a_wait(server, agent):
    """A `conversation_receive` that has found nothing, and now sleeps in the broker. Only a wake-up gives it more."""
    seen = server.agent(agent.key, url=await server.separate_mcp_url(), mode=agent.mode)
    seen.binding = agent.binding
    async with connect(server.nats, "broker") as client:
        commands = await client.subscribe(subjects.commands("gateway"))
        await client.flush()
        wait = asyncio.create_task(seen.call("conversation_receive", timeout_seconds=limits.WAIT_MAX_SECONDS))
        while b"conversation_receive" not in (await commands.next_msg(PATIENCE_SECONDS)).data:
            pass
    # The broker has that call now, so it is ahead of this one all the way.
    await seen.call("conversation_receive", timeout_seconds=0.01)
    assert not wait.done()
    return asyncio.wait_for(wait, PATIENCE_SECONDS)


async def test_a_message_wakes_a_wait(shared, pair):
    session, agent = pair
    woken = await begin_a_wait(shared, agent)
    await session.say("Hello")
    assert (await woken)["text"] == "Hello"


async def test_a_stop_wakes_a_wait(shared, pair):
    session, agent = pair
    woken = await begin_a_wait(shared, agent)
    await session.stop()
    assert (await refusal(woken)).code == "stale_binding"
