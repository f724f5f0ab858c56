"""The accounts behind Claude Code and Codex: who is named, what is passed on, what a turn cost, and why one fails."""

import pytest
from aiohttp import web

from codraft_agents.programs.claude_code import _failure
from providers.machine import CLAUDE, CODEX, FAKE_KEY, picker
from providers.puppet import Puppet, failure_of
from support.api import new_id, refusal
from support.waiting import until


@pytest.fixture(scope="module")
async def hosting(shared_machine):
    """Claude Code has only a token."""
    shared_machine.env["CLAUDE_CODE_OAUTH_TOKEN"] = f"{FAKE_KEY}-token"
    return await shared_machine.serve("claude-code,codex", without=["ANTHROPIC_API_KEY"])


@pytest.mark.parametrize("program", [CLAUDE, CODEX], ids=["claude", "codex"])
async def test_each_turn_s_tokens_are_on_record_once(hosting, model, program):
    """The mock reports one token each way for each request."""
    session, puppet = await hosting.api().launch(program), Puppet(model)
    await puppet.greet()
    await session.say("Hello")
    await puppet.read()
    await puppet.finish("Hello again.")

    async def usage():
        report = await hosting.api().get(f"/api/audit/usage?provider={program[0]}")
        return report["total"]["outputTokens"] >= len(model.requests) and report

    total = (await until(usage))["total"]
    assert (total["inputTokens"], total["outputTokens"]) == (8, 8)
    assert (f"{FAKE_KEY}-token" in model.received) == (program == CLAUDE)
    assert (await picker(hosting))[program[0]][0]["label"].endswith(f", at {model.url[7:]}")
    await session.end()


@pytest.mark.parametrize("program", [CLAUDE, CODEX], ids=["claude", "codex"])
async def test_a_turn_that_a_stop_cuts_short_is_on_record(hosting, model, program):
    async def total():
        return (await hosting.api().get(f"/api/audit/usage?provider={program[0]}&user={user}"))["total"]

    async def has_counted_both_turns():
        return (await total())["requests"] == 2

    user = new_id("ann")
    session, puppet = await hosting.api(user).launch(program), Puppet(model)
    await puppet.greet()
    await session.say("Hello")
    await puppet.read()
    await session.stop()

    await until(has_counted_both_turns)
    assert (await total())["answersWithoutTokens"] == (program == CLAUDE)


@pytest.mark.parametrize(
    ("status", "kind", "message", "code", "words"),
    [
        (400, "invalid_request_error", "Your credit balance is too low", "no_credit", "credit"),
        (
            403,
            "permission_error",
            "OAuth authentication is currently not allowed for this organization",
            "sign_in",
            "organization",
        ),
        (529, "overloaded_error", "Overloaded", "exited", "overloaded"),
    ],
)
async def test_claude_code_s_refusals_have_their_true_failures(hosting, model, status, kind, message, code, words):
    body = {"type": "error", "error": {"type": kind, "message": message}}
    model.refusal = lambda: web.json_response(body, status=status, headers={"Retry-After": "0"})
    failure = await failure_of(await hosting.api().launch(CLAUDE))
    assert (failure["code"], words in failure["message"]) == (code, True)


def test_an_account_on_hold_is_named():
    assert "on hold" in _failure("account_on_hold").failure.message


@pytest.mark.parametrize("cloud", ["BEDROCK", "VERTEX"])
async def test_claude_code_reaches_the_cloud_that_its_label_names(machine, model, cloud):
    machine.env |= {
        f"CLAUDE_CODE_USE_{cloud}": "1",
        f"ANTHROPIC_{cloud}_BASE_URL": f"{model.url}/cloud",
        "ANTHROPIC_BASE_URL": f"{model.url}/unused".replace("127.0.0.1", "localhost"),
        "AWS_REGION": "eu-west-1",
        "AWS_ACCESS_KEY_ID": "fake-id",
        "AWS_SECRET_ACCESS_KEY": "fake-secret",
        "CLAUDE_CODE_SKIP_VERTEX_AUTH": "1",
        "CLOUD_ML_REGION": "europe-west1",
        "ANTHROPIC_VERTEX_PROJECT_ID": "p",
    }
    server = await machine.serve("claude-code")
    assert (await picker(server))["claude-code"][0]["label"] == f"{CLAUDE[1]} through Claude Code, at {model.url[7:]}"
    await failure_of(await server.api().launch(CLAUDE))
    route = "/cloud/model/" if cloud == "BEDROCK" else "/cloud/projects/p/locations/europe-west1/"
    assert any(path.startswith(route) for path in model.unknown_paths)
    assert (model.requests, model.strays) == ([], [])


@pytest.mark.parametrize("program", [CLAUDE, CODEX], ids=lambda program: program[0])
async def test_a_turn_costs_its_user_what_was_counted_and_an_estimate_if_it_is_stopped_first(machine, model, program):
    server = await machine.serve(program[0], "--daily-tokens-per-user", 1_000)
    session = await server.api().launch(program)
    await Puppet(model).greet()

    async def is_counted():
        return (await server.api().get("/api/audit/usage"))["total"]["outputTokens"]

    await until(is_counted)
    await session.say("Hello")
    await model.request()
    await session.stop()
    assert (await refusal(session.start())).code == "over_share"
