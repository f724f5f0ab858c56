"""What the picker offers, why it does not, and that a provider outside the list is left alone."""

import asyncio
import json
import subprocess
import sys

import pytest

from codraft.problem import Problem
from codraft.providers import ProviderOptions, make_providers
from codraft_agents import probe
from codraft_broker.service.models import options_in_time
from providers.machine import CLAUDE, CODEX, FAKE_KEY, MARKER, claude, codex, picker, settled_options
from providers.mock_model import LISTED
from providers.puppet import Puppet
from support.api import refusal
from support.waiting import until

ALL = "offline,claude-code,codex,openai-compatible"
KEYS = ("ANTHROPIC_API_KEY", "OPENAI_API_KEY")


def wrapper(file, body):
    file.write_text(f"#!{sys.executable}\nimport os, sys\n{body}\n")
    file.chmod(0o755)
    return file


async def test_the_picker_lists_each_provider_s_own_models_and_remembers_them(machine, model):
    server = await machine.serve(ALL, "--claude-models", "", "--codex-models", "")
    offered = await picker(server)

    assert list(offered) == ALL.split(",")
    assert {*offered, "reader", "api"} == set(ProviderOptions.providers.split(","))
    assert [o for options in offered.values() for o in options if o["unavailable"]] == []
    assert all(o["model"].startswith("claude-") for o in offered["claude-code"])
    assert CODEX[1] in [o["model"] for o in offered["codex"]]
    assert [o["label"] for o in offered["openai-compatible"]] == [f"{m} at {model.url[7:]}" for m in LISTED]
    assert (model.requests, model.strays) == ([], [])
    await until(machine.is_clean)


async def test_it_says_why_a_provider_is_unavailable_and_launch_is_refused_for_that_reason(machine, model):
    model.status = 401
    server = await machine.serve(ALL, without=KEYS)
    offered = await picker(server)

    for provider, advice in [("claude-code", "claude auth login"), ("codex", "codex login"), (ALL[-17:], "API_KEY")]:
        (option,) = offered[provider]
        assert advice in option["unavailable"]
        refused = await refusal(server.api().launch((provider, option["model"])))
        assert (refused.code, refused.body["error"]) == ("provider_unavailable", option["unavailable"])
    assert model.requests == []


async def test_a_program_that_keeps_its_own_tools_is_refused(machine, model, tmp_path):
    """The real programs, behind scripts that lose one switch each, as another version might."""
    loses = "os.execv({0!r}, [{0!r}, *(a.replace({1!r}, {2!r}) for a in sys.argv[1:])])"
    loose_claude = wrapper(tmp_path / "claude", loses.format(str(claude()), "--tools", "--append-system-prompt"))
    loose_codex = wrapper(tmp_path / "codex", loses.format(str(codex()), "model_catalog_json", "unknown_setting"))
    server = await machine.serve("claude-code,codex", "--claude-program", loose_claude, "--codex-program", loose_codex)

    for program, own_tool in [(CLAUDE, "Bash"), (CODEX, "exec")]:
        assert own_tool in (await picker(server))[program[0]][0]["unavailable"]
        assert "cannot be confined" in (await refusal(server.api().launch(program))).body["error"]
    assert model.requests == []


async def test_unconfined_the_same_programs_do_leak_what_is_planted(machine, model):
    """The control for the tests that find no marker."""
    for command, leaks in [
        ([claude(), "-p", f"See @{machine.secret}"], ["instructions", "above", "file", "skill", "command"]),
        ([codex(), "exec", "--skip-git-repo-check", *through(model), "Hello"], ["instructions", "above"]),
    ]:
        model.reset()
        model.status = 400
        await run(machine, *command)
        assert [leak for leak in leaks if f"{MARKER}-{leak}" not in model.received] == []


async def test_the_documented_commands_pair_both_programs(machine, model):
    server = await machine.serve("offline")
    key = machine.env["CODRAFT_KEY"] = (await server.pair()).key
    header = f"Authorization: Bearer {key}"
    await run(machine, claude(), "mcp", "add", "--transport", "http", "codraft", server.mcp_url, "--header", header)
    await run(
        machine, codex(), "mcp", "add", "codraft", "--url", server.mcp_url, "--bearer-token-env-var", "CODRAFT_KEY"
    )

    for command in ([claude(), "-p"], [codex(), "exec", "--skip-git-repo-check", *through(model)]):
        model.reset()
        model.status = 400
        await run(machine, *command, "Hello")
        assert "assisted_draft_context_get" in model.received


def through(model):
    provider = f'model_providers.mock={{name="mock",base_url="{model.url}/v1",env_key="OPENAI_API_KEY"}}'
    return ["-c", provider, "-c", "model_provider=mock"]


async def run(machine, *command, typed=""):
    quiet = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = await asyncio.create_subprocess_exec(*command, env=machine.env, cwd=machine.tmp, **quiet)
    await process.communicate(typed.encode())


async def test_codex_uses_the_sign_in_that_codex_login_saved(machine, model):
    await run(machine, codex(), "login", "--with-api-key", typed=f"{FAKE_KEY}-saved")
    server = await machine.serve("codex", without=KEYS)
    await server.api().launch(CODEX)
    await Puppet(model).greet()
    assert {json.dumps(r.headers).count(f"Bearer {FAKE_KEY}-saved") for r in model.requests} == {1}
    assert MARKER not in model.received


async def test_a_provider_outside_the_list_is_never_probed_or_run(machine, model, tmp_path):
    tattler = wrapper(tmp_path / "tattler", f"open({str(machine.ran)!r}, 'w')")
    server = await machine.serve("offline", "--claude-program", tattler, "--codex-program", tattler)
    assert list(await picker(server)) == ["offline"]
    for execution in (CLAUDE, CODEX, ("openai-compatible", LISTED[0])):
        assert (await refusal(server.api().launch(execution))).code == "provider_unavailable"
    assert (machine.ran.exists(), model.probes) == (False, 0)


def test_nor_is_it_imported():
    made = "import sys, codraft.main, codraft.providers as p; p.make_providers(p.ProviderOptions('offline'))"
    modules = subprocess.check_output([sys.executable, "-c", f"{made}; print(*sys.modules)"], text=True).split()
    assert [name for name in modules if name.startswith(("codraft_agents.programs", "codraft_agents.vendors"))] == []


async def test_a_missing_program_a_wrong_one_and_no_endpoint_each_say_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", FAKE_KEY)
    wrong = str(wrapper(tmp_path / "wrong", "print('usage: something else')"))
    for claude_program, codex_program, reasons in [
        (str(tmp_path / "absent"), str(tmp_path / "absent"), ["--claude-program", "--codex-program"]),
        (wrong, wrong, ["cannot be confined", "cannot be confined"]),
    ]:
        names = "claude-code, Codex openai-compatible"
        providers = make_providers(ProviderOptions(names, claude_program=claude_program, codex_program=codex_program))
        for provider, reason in zip(providers, [*reasons, "--openai-base-url"], strict=True):
            (option,) = await provider.options()
            assert reason in option.unavailable


@pytest.mark.parametrize("typed", [" {url}/v1/ ", "{url}/v1/chat/completions"])
async def test_an_address_and_a_key_work_as_people_paste_them(model, typed):
    options = ProviderOptions("openai-compatible", openai_base_url=typed.format(url=model.url), openai_api_key="k\r\n")
    assert [option.model for option in await settled_options(make_providers(options)[0])] == LISTED


@pytest.mark.parametrize("wrong", [{"openai_base_url": "localhost:11434"}, {"openai_api_key": "“key”"}])
def test_one_that_cannot_work_is_refused_at_the_start(wrong):
    with pytest.raises(Problem, match=next(iter(wrong)).replace("_", "-")):
        make_providers(ProviderOptions("openai-compatible", **wrong))


async def test_a_slow_probe_runs_once_holds_up_nobody_and_is_remembered_briefly(monkeypatch):
    monkeypatch.setattr("codraft_broker.service.models.OPTIONS_WAIT_SECONDS", 0.01)
    monkeypatch.setattr(probe, "REFRESH_SECONDS", 0.01)
    answers, runs = asyncio.Queue(), []

    async def find():
        runs.append(None)
        return await answers.get()

    slow = probe.Probe("slow", "Slow", find, {})
    slow.name = "slow"
    for _ in range(2):
        assert "still being checked" in (await options_in_time(slow))[0].unavailable
    answers.put_nowait({"first": "First"})
    assert [(await slow.options())[0].model for _ in range(2)] == ["first", "first"]
    assert len(runs) == 1

    slow._fresh_until = 0
    assert (await slow.options())[0].model == "first"
    answers.put_nowait({"second": "Second"})
    assert ((await slow.options())[0].model, len(runs)) == ("second", 2)
