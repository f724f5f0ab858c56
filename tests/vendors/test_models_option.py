"""`--models`: what it takes, whom the picker names, and what an operator is told to set up."""

import subprocess
import sys
from importlib.metadata import metadata, version

import pytest

from codraft.operations import checks
from codraft.problem import Problem
from codraft.providers import ProviderOptions, make_providers
from codraft_agents.vendors.catalogue import VENDORS
from providers.machine import Machine, settled_options
from providers.puppet import failure_of, proposed
from vendors.mock_vendor import FAKE_KEY, answer, whole
from vendors.wires import RAW, WIRES, OpenRouter


async def labels(models):
    (provider,) = make_providers(ProviderOptions("api", models=models))
    return {option.model: option.unavailable or option.label for option in await settled_options(provider)}


async def test_a_label_names_the_vendor_only_while_the_address_is_that_vendor_s(vendor, monkeypatch):
    """The picker makes no request, which `vendor` checks."""
    for wire in WIRES:
        monkeypatch.setenv(wire.key_variable, f"{FAKE_KEY}\r\n")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "fake-secret")
    monkeypatch.setenv("AWS_REGION", "eu-west-1")
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", "https://acme.openai.azure.com/")
    models = " Anthropic: c = Claude ,openai:g,azure:d,gemini:f,bedrock:us.a.b-v1:0=B,mistral:m,openrouter:a/b:free,"
    models += "ollama:q:8b,ollama:q:120b-cloud,openai:g"
    assert await labels(models) == {
        "anthropic:c": "Claude at Anthropic",
        "openai:g": "g at OpenAI",
        "azure:d": "d at Microsoft Azure (acme.openai.azure.com)",
        "google:f": "f at Google",
        "bedrock:us.a.b-v1:0": "B at Amazon Bedrock (eu-west-1)",
        "mistral:m": "m at Mistral",
        "openrouter:a/b:free": "a/b:free at OpenRouter and the host that it chooses",
        "ollama:q:8b": "q:8b at 127.0.0.1:11434 (Ollama)",
        "ollama:q:120b-cloud": "q:120b-cloud at ollama.com, through 127.0.0.1:11434",
    }
    for wire in WIRES:
        monkeypatch.setenv(wire.address_variable, vendor.url)
    monkeypatch.delenv("AWS_ENDPOINT_URL_BEDROCK_RUNTIME")
    monkeypatch.setenv("AWS_ENDPOINT_URL", vendor.url)
    assert [label for label in (await labels(models)).values() if vendor.host not in label] == []
    assert vendor.requests == []


async def test_doctor_names_each_missing_extra_and_key_beside_the_models_that_work(vendor, monkeypatch):
    monkeypatch.setitem(sys.modules, "mistralai", None)
    monkeypatch.setenv("OPENROUTER_API_KEY", FAKE_KEY)
    monkeypatch.setenv("AWS_REGION", "eu-west-1")
    found = await checks.providers(ProviderOptions("api", models="ollama:q,mistral:m,azure:d,bedrock:b,openrouter:x"))
    works, mistral, azure, bedrock, openrouter = map(str, found.findings)
    assert ("'ok'" in works, "ollama:q" in works) == (True, True)
    assert f'pip install "pydantic-ai-slim[mistral]=={version("pydantic-ai-slim")}"' in mistral
    assert ("MISTRAL_API_KEY" in mistral, "AZURE_OPENAI_ENDPOINT" in azure) == (True, True)
    assert ("AWS_ACCESS_KEY_ID" in bedrock, "no model of this name" in openrouter) == (True, True)
    extras = {each.prefix for each in VENDORS.values() if each.sdk != "openai"}
    assert extras <= set(metadata("pydantic-ai-slim").get_all("Provides-Extra"))


async def test_doctor_says_when_the_models_are_not_offered():
    (finding,) = (await checks.providers(ProviderOptions("none", models="ollama:q"))).findings
    assert "--providers lacks api" in str(finding)


@pytest.mark.parametrize("wrong", ["gpt-4.1", "qwen3:8b", "openai:", "openai:=Label"])
def test_an_entry_with_no_vendor_or_no_name_is_refused_at_the_start(wrong):
    with pytest.raises(Problem, match="VENDOR:NAME"):
        make_providers(ProviderOptions("api", models=wrong))


def test_entries_with_only_a_space_between_them_are_not_taken_for_one_name():
    with pytest.raises(Problem, match="commas"):
        make_providers(ProviderOptions("api", models="openai:gpt-5 ollama:qwen3"))


def test_starting_imports_no_sdk():
    options = "p.ProviderOptions('api,openai-compatible', models='anthropic:c')"
    program = f"import sys, codraft.providers as p; p.make_providers({options}); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert {"pydantic_ai", "openai", "anthropic"} & set(modules) == set()


async def test_through_a_real_server_a_message_is_answered_and_the_log_holds_nothing_of_it(vendor, tmp_path):
    wire, machine = OpenRouter(), Machine(tmp_path, vendor)
    machine.env |= {wire.key_variable: FAKE_KEY, wire.address_variable: vendor.url + wire.base, "OPENAI_LOG": "debug"}
    try:
        server = await machine.serve("api", "--models", f"openrouter:{wire.name}=Helper", "--log-level", "debug")
        session = await server.api().launch(("api", f"openrouter:{wire.name}"))
        await session.answered()
        vendor.will(answer(wire, '{"set": [{"field": "title", "value": "Q3 report"}], "reply": "Done."}'))
        await session.say("Call it Q3 report")
        assert proposed(await session.answered()) == [{"title": "Q3 report"}]
        assert wire.read(vendor.requests[0].body).schema["additionalProperties"] is False

        vendor.will(whole(*wire.errors()["no_credit"]))
        await session.say("More")
        assert (await failure_of(session))["code"] == "no_credit"
        assert [text for text in (RAW, FAKE_KEY, "Q3 report") if text in server.output] == []
    finally:
        await machine.close()
