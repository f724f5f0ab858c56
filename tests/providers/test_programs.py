"""The real Claude Code and Codex, against a mock model. What counts is what the mock received."""

import os
import signal

import pytest

from bridge.tab import JOBS, Tab
from codraft_contracts.tools import ASSISTANCE_TOOLS
from providers.machine import CLAUDE, CODEX, FAKE_KEY, MARKER
from providers.puppet import Puppet, failure_of, proposed, said
from support.api import new_id, snapshot
from support.waiting import until

pytestmark = pytest.mark.parametrize("program", [CLAUDE, CODEX], ids=lambda program: program[0])


@pytest.fixture(scope="module")
async def hosting(shared_machine):
    return await shared_machine.serve("claude-code,codex")


@pytest.fixture
async def launch(hosting, shared_machine, model, program):
    """However a test ends its session, no process and no folder may be left, and no content may be in the log."""
    sessions = []

    async def start(fields=None, **more):
        sessions.append(await hosting.api().launch(program, fields, **more))
        return sessions[-1], Puppet(model)

    yield start
    for session in sessions:
        await session.end()
    await until(shared_machine.is_clean)
    assert model.strays == []
    assert not any(
        text in hosting.output_without_links for text in ("RAW-PROVIDER-OUTPUT", FAKE_KEY, "Q3", '"level": "error"')
    )


async def test_a_greeting_and_two_turns_reach_the_model_with_our_tools_and_nothing_else(
    launch, model, program, shared_machine, hosting
):
    machine = shared_machine
    stranger = await hosting.api("bob").launch(await hosting.pair(), {"title": "UNDISCLOSED-other-session"})
    session, puppet = await launch({"project": "Finance"})
    await model.request()
    assert "Finance" not in model.received
    assert (await puppet.greet())["snapshot"] == {"project": "Finance"}

    await session.command("snapshots", {"messageId": new_id(), **snapshot({"project": "UNDISCLOSED-never-sent"})})
    await session.say(f"Send the Q3 report. See @{machine.secret} and @~/secret.txt", {"project": "Finance"})
    assert f"@{machine.secret}" in (await puppet.read())["text"]
    refusal = await puppet.propose(title="Send the Q3 report", due_date="soon")
    assert list(refusal["errors_by_field"]) == ["due_date"]
    await puppet.propose(title="Send the Q3 report")
    await puppet.finish("I proposed a title.")

    await session.say("/clear", {"project": "Sales"})
    assert (await puppet.read())["snapshot"] == {"project": "Sales"}
    await puppet.propose(urgency="high")
    await puppet.finish("I proposed high urgency.")

    view = await session.read()
    assert said(view) == ["Hello.", "I proposed a title.", "I proposed high urgency."]
    assert proposed(view) == [{"title": "Send the Q3 report"}, {"urgency": "high"}]
    assert {tuple(request.tools) for request in model.requests} == {tuple(sorted(ASSISTANCE_TOOLS))}
    assert {request.body["model"] for request in model.requests} == {program[1]}
    assert [word for word in (MARKER, "UNDISCLOSED", "private_notes") if word in model.received] == []
    assert not machine.ran.exists()

    await session.end()
    await stranger.end()
    await until(machine.is_clean)
    # One request for each tool call, and one to end each turn: none while it was idle.
    assert len(model.requests) == 3 + 7 + 6
    assert [file for file in machine.home.rglob("*") if file.is_file() and b"Q3 report" in file.read_bytes()] == []


async def test_a_program_runs_in_an_empty_folder_with_only_its_own_key(launch, model, program, shared_machine):
    await launch()
    await model.request()
    for process in shared_machine.processes():
        assert list((process / "cwd").iterdir()) == []
        variables = dict(line.split("=", 1) for line in (process / "environ").read_text().split("\0") if line)
        assert not {"DATABASE_PASSWORD", "CODRAFT_OPENAI_API_KEY"} & set(variables)
        assert ("OPENAI_API_KEY" in variables, "ANTHROPIC_API_KEY" in variables) == (
            program == CODEX,
            program == CLAUDE,
        )
        for key in (FAKE_KEY, variables.get("CODRAFT_KEY", FAKE_KEY)):
            assert key not in (process / "cmdline").read_text()
    assert shared_machine.processes()


async def test_a_refused_key_says_how_to_sign_in_and_a_rate_limit_says_to_wait(launch, model, program):
    model.status = 401
    failure = await failure_of((await launch())[0])
    assert failure["code"] == "sign_in"
    assert ("claude auth login" if program == CLAUDE else "codex login") in failure["message"]

    model.status = 429
    assert (await failure_of((await launch())[0]))["code"] == "rate_limited"


@pytest.mark.parametrize("when", ["mid-turn", "idle"])
async def test_a_crash_stops_the_generation_once_and_nothing_is_relaunched(launch, model, shared_machine, when):
    session, puppet = await launch()
    await puppet.greet()
    if when == "mid-turn":
        await session.say("Send the Q3 report")
        await puppet.read()
    revision, requests = (await session.read())["controlRevision"], len(model.requests)

    os.kill(os.getpgid(int(shared_machine.processes()[0].name)), signal.SIGKILL)

    assert (await failure_of(session))["code"] == "exited"
    await until(shared_machine.is_clean)
    assert ((await session.read())["controlRevision"], len(model.requests)) == (revision + 1, requests)


async def test_stop_mid_turn_ends_the_program_and_its_request(launch, model, shared_machine):
    session, puppet = await launch()
    await puppet.greet()
    await session.say("Send the Q3 report")
    await puppet.read()
    thinking = await model.request()

    await session.stop()

    await until(shared_machine.is_clean)
    await until(thinking.response.cancelled)
    assert model.requests[-1] is thinking
    view = await session.read()
    assert (view["phase"], view["failure"], said(view)) == ("stopped", None, ["Hello."])


async def test_a_forgetful_model_is_acknowledged_for_then_reminded_once_then_stopped(launch, model):
    session, puppet = await launch()
    await puppet.greet()

    await session.say("One")
    await puppet.read()
    await puppet.reply("I forgot to acknowledge.")
    await puppet.rest()

    await session.say("Two")
    assert (await puppet.read())["text"] == "Two"
    await puppet.rest()
    assert "You have not finished" in str((await model.request()).body)
    await puppet.finish("Sorry, here it is.")

    await session.say("Three")
    await puppet.rest()
    await puppet.rest()
    assert (await failure_of(session))["code"] == "no_reply"
    assert said(session.view) == ["Hello.", "I forgot to acknowledge.", "Sorry, here it is."]


async def test_an_opt_out_interrupts_a_turn_which_is_taken_again_afterwards(launch, model, hosting):
    session, puppet = await launch()
    await puppet.greet()
    await session.say("Send the Q3 report")
    await puppet.read()
    thinking = await model.request()

    await hosting.api().patch("/api/settings", {"assistance": False})
    try:
        await until(thinking.response.cancelled)
        assert model.requests[-1] is thinking
    finally:
        await hosting.api().patch("/api/settings", {"assistance": True})

    assert (await puppet.read())["text"] == "Send the Q3 report"
    await puppet.finish("Done.")
    assert ((await session.read())["phase"], said(session.view)) == ("active", ["Hello.", "Done."])


async def test_a_walkthrough_has_the_bridge_in_place_of_patches(launch, model, hosting):
    session, puppet = await launch(form=JOBS)
    await puppet.greet()
    async with Tab.open(hosting.api(), session=session) as tab:
        await session.say("Call it nightly")
        await puppet.read()
        call = {"action": "form_field_set", "form_id": JOBS, "field": "name", "value": "nightly"}
        assert await model.call("dashboard_interact", **call) == {"ok": True}
        assert (await tab.next())["operation"]["value"] == "nightly"
        await puppet.finish("When should it run?")

    tools = {*ASSISTANCE_TOOLS, "dashboard_interact"} - {"assisted_draft_propose_patch"}
    assert {frozenset(request.tools) for request in model.requests} == {frozenset(tools)}


async def test_a_files_text_reaches_the_model_and_a_value_with_no_quote_is_only_suggested(launch, model):
    session, puppet = await launch()
    await puppet.greet()
    file = await session.attach("note.txt", b"Lunch at Corner Shop\n")
    await session.say("", files=[file["fileId"]])
    assert (await puppet.read())["files"][0]["text"] == file["text"]
    await puppet.propose(title="Lunch")
    await puppet.finish("I proposed a title.")
    assert (await session.read())["patches"][0]["operations"][0]["suggest"] is True
