"""One paired agent and many people: a receive with no binding, whom a context names, and the example agent."""

import asyncio
import importlib.util
import signal
import sys
from pathlib import Path

import pytest

from codraft_contracts.refusals import KEY_ENDED_DURING_CALL, UNKNOWN_KEY
from server.test_gateway import begin_a_wait
from support.api import IDENTITY, S, Session, new_id, refusal
from support.processes import environment
from support.waiting import PATIENCE_SECONDS

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "agent.py"
EMPTY = {"status": "empty"}


async def receive(agent, **more):
    agent.binding = None
    return await agent.call("conversation_receive", **{"timeout_seconds": 0} | more)


async def greeted(server, agent, user):
    session = await server.api(user).launch(agent)
    await agent.launch()
    agent.binding = None
    return session


def session_of(turn):
    return turn["binding"].partition("-")[0]


def said(view):
    return [message["text"] for message in view["messages"] if message["role"] == "assistant"]


async def test_a_launch_comes_until_it_is_greeted_and_a_message_until_it_is_acknowledged(shared):
    agent = await shared.pair()
    assert await receive(agent) == EMPTY
    session = await shared.api("ann").launch(agent)
    message_id = await session.say("Hello")
    launch = await receive(agent)
    assert (launch["status"], session_of(launch), set(launch)) == ("launch", session.id, {"status", "binding", "turn"})
    await agent.context(binding=launch["binding"])
    assert await receive(agent) == launch
    await agent.call("conversation_send", binding=launch["binding"], reply_id="hello", text="Hello.")

    message = await receive(agent)
    assert (message["status"], message["binding"], message["text"]) == ("message", launch["binding"], "Hello")
    assert await receive(agent) == message
    await agent.context(message_id, binding=message["binding"])
    await agent.call("conversation_ack", message_id=message_id)
    assert await receive(agent) == EMPTY


async def test_it_makes_the_release_that_a_bound_receive_makes(shared):
    agent = await shared.pair()
    session = await greeted(shared, agent, "ann")
    await session.say("Hello")
    before = await shared.stored(f"session.{session.id}")
    message = await receive(agent)
    *_, added = after = await shared.stored(f"session.{session.id}")
    assert (len(after), [event["kind"] for event in added["events"]]) == (len(before) + 1, ["message"])
    bound = await receive(agent, binding=message["binding"])
    assert bound | {"binding": message["binding"], "turn": message["turn"]} == message
    assert await shared.stored(f"session.{session.id}") == after


async def test_a_user_with_many_sessions_that_are_never_answered_delays_another_by_one_turn(shared):
    agent = await shared.pair()
    greedy = [await greeted(shared, agent, "greedy") for _ in range(3)]
    modest = await greeted(shared, agent, "modest")
    for session in (*greedy, *greedy, modest):
        await session.say("Hello")
    offered = [session_of(await receive(agent)) for _ in range(6)]
    assert offered[1::2] == [modest.id] * 3
    assert offered[::2] == [session.id for session in greedy]


async def test_a_turn_in_working_on_is_left_out_and_the_next_of_its_session_is_not(shared):
    agent = await shared.pair()
    ann, bob = [await greeted(shared, agent, user) for user in ("ann", "bob")]
    for session, text in ((ann, "One"), (ann, "Two"), (bob, "Three")):
        await session.say(text)
    first = await receive(agent)
    second = await receive(agent, working_on=[first["turn"]])
    busy = [first["turn"], second["turn"]]
    assert ([first["text"], second["text"]], await receive(agent, working_on=busy)) == (["One", "Three"], EMPTY)
    await agent.context(first["message_id"], binding=first["binding"])
    await agent.call("conversation_ack", message_id=first["message_id"])
    assert (await receive(agent, working_on=busy))["text"] == "Two"


async def test_a_stopped_launch_and_another_keys_are_not_offered(shared):
    agent, other = await shared.pair(), await shared.pair()
    stopped, moved = [await shared.api("ann").launch(agent) for _ in range(2)]
    assert (await receive(agent))["status"] == "launch"
    await stopped.stop()
    await moved.select("paired", other.name)
    await moved.start()
    assert (await receive(agent), session_of(await receive(other))) == (EMPTY, moved.id)


async def test_a_launch_wakes_every_wait_so_one_whose_caller_has_gone_takes_nothing(shared):
    agent = await shared.pair()
    waits = [await begin_a_wait(shared, agent) for _ in range(2)]
    session = await shared.api("ann").launch(agent)
    assert [session_of(await wait) for wait in waits] == [session.id] * 2

    await agent.launch()
    agent.binding = None
    abandoned = asyncio.ensure_future(await begin_a_wait(shared, agent))
    await asyncio.sleep(0)
    abandoned.cancel()
    await session.say("Hello")
    assert (await receive(agent))["text"] == "Hello"


async def test_a_closed_gate_ends_the_wait_and_releases_nothing(server):
    await server.api().patch("/api/settings", {"assistance": True})
    agent = await server.pair()
    session = await greeted(server, agent, "ann")
    wait = await begin_a_wait(server, agent)
    await server.api().patch("/api/settings", {"readOnly": True})
    assert (await refusal(wait)).code == "read_only"

    await server.api().patch("/api/settings", {"readOnly": False})
    await session.say("Hello")
    await server.api().patch("/api/settings", {"assistance": False})
    assert (await refusal(receive(agent))).code == "assistance_off"
    assert (await server.stored(f"session.{session.id}"))[-1]["events"][-1]["type"] == "MessageSent"

    await server.api().patch("/api/settings", {"assistance": True})
    await session.stop()
    wait = await begin_a_wait(server, agent)
    await server.api().delete(f"/api/agents/{agent.name}")
    refusals = await refusal(wait), await refusal(receive(agent))
    assert [(refused.code, refused.status) for refused in refusals] == [("unauthorized", None), ("unauthorized", 401)]


async def test_a_blank_binding_waits_on_every_launch_and_sends_to_nobody(shared):
    agent = await shared.pair()
    ann, bob = [await greeted(shared, agent, user) for user in ("ann", "bob")]
    await ann.say("Hello")
    assert session_of(await receive(agent, binding="")) == ann.id
    refused = await refusal(agent.call("conversation_send", binding="", reply_id="reply", text="For Ann only."))
    assert (refused.code, said(await bob.read())) == ("invalid_request", ["Hello."])


async def test_a_bridge_key_cannot_wait_on_launches(shared):
    assert (await refusal(receive(await shared.pair(bridge="job-create")))).code == "forbidden"


@pytest.mark.parametrize(("start", "scope"), [({}, "claim-7"), ({"scope": "Claim 7"}, "Claim 7")])
async def test_a_paired_agent_is_told_the_user_and_the_scope_and_the_audit_says_so(shared, start, scope):
    agent, api = await shared.pair(), shared.api(user := new_id("ann"))
    prepare = {"requestId": new_id(), "formId": "task-create", "identity": IDENTITY | {"scopeKey": "claim-7"}}
    session = Session(api, await api.post(S, prepare))
    await session.select("paired", agent.name)
    await session.start(**start)
    context = await agent.launch()
    assert (context["user"], context["scope"]) == (user, scope)
    (disclosure,) = (await shared.api().get(f"/api/audit/disclosures?user={user}"))["disclosures"]
    assert disclosure["what"] == "The form and its snapshot (with the user's name and the draft's scope)"


async def test_the_example_agent_serves_two_people_through_a_stop_and_a_restart(server):
    await server.api().patch("/api/settings", {"assistance": True})
    paired = await server.pair()
    env = environment(CODRAFT_KEY=paired.key, CODRAFT_MCP_URL=server.mcp_url)
    process = await asyncio.create_subprocess_exec(sys.executable, EXAMPLE, env=env, stderr=asyncio.subprocess.PIPE)
    try:
        ann, bob = [await server.api(user).launch(paired) for user in ("ann", "bob")]
        greetings = [said(await session.answered())[0] for session in (ann, bob)]
        assert [greeting.partition(".")[0] for greeting in greetings] == ["Hello, ann", "Hello, bob"]
        await ann.say("Title: Never mind")
        await ann.stop()
        await server.restart(signal.SIGKILL)
        await bob.say("Title: Send the report")
        (patch,) = (await bob.answered())["patches"]
        assert patch["operations"] == [{"op": "set", "path": ["title"], "value": "Send the report"}]
        await bob.say("Urgency: whenever")
        assert said(await bob.answered())[1:] == ["I proposed that.", "I could not propose that."]

        await server.api().delete(f"/api/agents/{paired.name}")
        _, errors = await asyncio.wait_for(process.communicate(), PATIENCE_SECONDS)
        assert (process.returncode, "Traceback" in errors.decode()) == (1, False)
        assert errors.decode().splitlines()[-1] in (UNKNOWN_KEY.error, KEY_ENDED_DURING_CALL.error)
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()


@pytest.fixture
async def example(shared, monkeypatch):
    """The example as a module, an `Agent` with the same key, and a session whose first message it has received."""
    agent = await shared.pair()
    monkeypatch.setenv("CODRAFT_KEY", agent.key)
    monkeypatch.setenv("CODRAFT_MCP_URL", shared.mcp_url)
    spec = importlib.util.spec_from_file_location("example_agent", EXAMPLE)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    session = await greeted(shared, agent, "ann")
    await session.say("Title: Send the report")
    async with module.HTTP:
        yield module, agent, session


async def test_the_example_agent_logs_a_failed_turn_tells_the_person_and_goes_on(example, monkeypatch, caplog):
    module, agent, session = example

    async def fail(*_):
        raise RuntimeError("The model is down.")

    monkeypatch.setattr(module, "answer", fail)
    await module.take_turn(**await receive(agent))
    assert (said(await session.read())[1:], await receive(agent)) == (["Something went wrong. Try again."], EMPTY)
    assert "The model is down." in caplog.text


async def test_the_example_agent_finishes_a_turn_in_which_it_crashed_after_its_patch(example):
    module, agent, session = example
    received = await receive(agent)
    await agent.context(received["message_id"], binding=received["binding"])
    await agent.propose({"title": "What its model wrote the first time"}, patch_id=received["turn"])
    await module.take_turn(**received)
    view = await session.read()
    assert (said(view)[1:], len(view["patches"]), await receive(agent)) == (["I proposed that."], 1, EMPTY)
