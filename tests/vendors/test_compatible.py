"""The many ways in which an OpenAI-style server differs from OpenAI."""

import pytest
from aiohttp import web

from codraft.providers import ProviderOptions, make_providers
from codraft_agents.vendors.catalogue import COMPATIBLE, OLLAMA, Target
from codraft_contracts.providers import DriverFailed
from providers.machine import settled_options
from vendors.mock_vendor import FAKE_KEY, MESSAGES, SCHEMA, answer, stream, whole
from vendors.wires import ANSWERED_BY, RAW, Ollama, OpenAi

WIRE, HI = OpenAi(), '{"reply":"Hi"}'
LONG = [MESSAGES[0], {"role": "user", "content": "the cat sat on mats " * 1000}]


@pytest.fixture
def connect(vendor, load):
    return lambda name="small", path="/v1", key="": load(Target(COMPATIBLE, name, 900, vendor.url + path, key))


def completion(**message):
    usage = {"prompt_tokens": 12, "completion_tokens": 3, "total_tokens": 15}
    choice = {"message": {"role": "assistant", **message}, "finish_reason": "stop"}
    return whole(200, {"model": ANSWERED_BY, "choices": [choice], "usage": usage})


async def failure(model, messages=MESSAGES):
    with pytest.raises(DriverFailed) as raised:
        await model.answer(messages, SCHEMA)
    return raised.value.failure


async def test_an_answer_that_comes_whole_is_used_and_not_asked_for_again(vendor, connect, record):
    parts = [{"type": "thinking", "thinking": [{"type": "text", "text": "{hmm}"}]}, {"type": "text", "text": HI}]
    model = await connect()
    for content in (HI, parts, f"<think>{{hmm}}</think>\n{HI}", f"So {{hmm}}.\n</think>\n\n{HI}"):
        shown = []
        vendor.will(completion(content=content))
        assert (await model.answer(MESSAGES, SCHEMA, shown.append), shown, len(vendor.requests)) == (HI, [HI], 1)
    assert {(u.model, u.input_tokens, u.output_tokens) for u in record.usages} == {(ANSWERED_BY, 12, 3)}


@pytest.mark.parametrize("says_why", [True, False])
@pytest.mark.parametrize("refused", ["stream", "stream_options", "temperature", "max_tokens", "json_schema"])
async def test_what_a_server_refuses_is_given_up_for_good_and_there_is_always_a_cap(vendor, connect, refused, says_why):
    async def picky(incoming):
        body = await incoming.json()
        if refused in body or refused in body["response_format"]:
            return await whole(400, WIRE.error(None, f"'{refused}' is not supported" if says_why else RAW))(incoming)
        return await (answer(WIRE) if body.get("stream") else completion(content=HI))(incoming)

    model = await connect()
    vendor.will(picky)
    assert await model.answer(MESSAGES, SCHEMA) == HI
    assert {WIRE.read(request.body).cap for request in vendor.requests} == {900}
    if says_why:
        assert [r.body.get("stream", False) for r in vendor.requests] == [True, refused != "stream"]
    vendor.will(picky)
    assert (await model.answer(MESSAGES, SCHEMA), len(vendor.requests)) == (HI, 1)


async def test_a_200_that_is_no_answer_has_its_true_failure(vendor, connect):
    async def page(_):
        return web.Response(text="<html>", content_type="text/html")

    model = await connect()
    for reply, code, words in [
        (whole(200, {"error": {"code": 402, "message": RAW}}), "no_credit", "credit"),
        (whole(200, {"error": {"code": 502, "message": RAW}}), "exited", "reported an error"),
        (completion(content=None, refusal=RAW), "filtered", "declined"),
        (stream(WIRE, WIRE.chunk({"refusal": RAW}), WIRE.end()), "filtered", "declined"),
        (whole(200, {"hello": RAW}), "exited", "ends in /v1"),
        (page, "exited", "ends in /v1"),
        (whole(400, {"error": {"type": "exceed_context_size_error", "message": RAW}}), "too_large", "too large"),
        (whole(429, {}, **{"retry-after": "90"}), "rate_limited", "Wait"),
    ]:
        vendor.will(reply)
        failed = await failure(model)
        assert (failed.code, words in failed.message, RAW in failed.message) == (code, True, False)
        assert len(vendor.requests) == 1


async def test_only_its_own_key_goes_to_an_endpoint_and_azure_s_goes_in_its_header(vendor, connect, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "for-openai-only")
    azure = "/openai/deployments/d/chat/completions?api-version=2024-10-21"
    for path, key, expected in [("/v1", "", {}), (azure, FAKE_KEY, {"api-key": FAKE_KEY})]:
        vendor.will(answer(WIRE))
        await (await connect(path=path, key=key)).answer(MESSAGES, SCHEMA)
        headers = {name.lower(): value for name, value in vendor.requests[0].headers.items()}
        assert {name: headers[name] for name in ("authorization", "api-key") if name in headers} == expected
        assert "for-openai-only" not in str(headers)
    assert vendor.requests[0].path == azure


async def test_a_model_that_repeats_itself_at_zero_is_asked_warmer(vendor, connect):
    vendor.will(answer(WIRE))
    for name in ("llama3.2", "Qwen/Qwen3-8B", "gemini-3-pro"):
        await (await connect(name)).answer(MESSAGES, SCHEMA)
    assert [request.body.get("temperature") for request in vendor.requests] == [0, 0.6, None]


async def test_a_cut_prompt_is_noticed_and_a_cached_one_is_no_alarm(vendor, connect):
    """Ollama's counts are those that version 0.24 gave for these messages."""
    ollama, repair = {"system_fingerprint": "fp_ollama"}, [*LONG, *MESSAGES[2:]]
    for messages, tokens, mark in [(LONG, 4096, ollama), (repair, 26, ollama), (LONG, 2047, {})]:
        vendor.will(answer(WIRE, tokens=tokens, **mark))
        failed = await failure(await connect(), messages)
        assert (failed.code, "read only part" in failed.message) == ("too_large", True)
    for tokens, mark in [(5018, ollama), (5120, {}), (26, {}), (0, {})]:
        vendor.will(answer(WIRE, tokens=tokens, **mark))
        model = await connect()
        assert [await model.answer(LONG, SCHEMA) for _ in range(2)] == [HI, HI]


async def test_ollama_is_asked_for_a_context_that_holds_the_prompt(vendor, load):
    model = await load(Target(OLLAMA, "small", 8192, vendor.url))
    vendor.will(answer(Ollama()))
    for messages in (MESSAGES, LONG, [*LONG, LONG[1]]):
        await model.answer(messages, SCHEMA)
    assert [request.body["options"]["num_ctx"] for request in vendor.requests] == [16384, 16384, 32768]


async def test_only_chat_models_are_listed_and_a_long_list_is_never_cut(vendor):
    async def offered(names):
        vendor.will(whole(200, {"data": [{"id": name} for name in names]}))
        (provider,) = make_providers(ProviderOptions("openai-compatible", openai_base_url=f"{vendor.url}/v1"))
        return await settled_options(provider)

    others = ["text-embedding-3-small", "nomic-embed-text:latest", "whisper-1", "tts-1-hd", "gpt-4o-audio-preview"]
    chat = [f"qwen3:{size:03}b" for size in range(300)]
    assert [option.model for option in await offered(others + chat)] == chat
    (too_many,) = await offered(f"model-{number}" for number in range(501))
    assert ("501 models" in too_many.unavailable, "--openai-models" in too_many.unavailable) == (True, True)
