"""The many ways in which an OpenAI-style server differs from OpenAI."""

import json
from types import SimpleNamespace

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
        assert (await model.answer(MESSAGES, SCHEMA, shown.append), [*filter(None, shown)], len(vendor.requests)) == (
            HI,
            [HI],
            1,
        )
    assert {(u.model, u.input_tokens, u.output_tokens) for u in record.usages} == {(ANSWERED_BY, 12, 3)}


@pytest.mark.parametrize("says_why", [True, False])
@pytest.mark.parametrize("refused", ["stream", "stream_options", "temperature", "max_tokens", "json_schema"])
async def test_what_a_server_refuses_is_given_up_for_good_and_the_cap_stays(vendor, connect, refused, says_why):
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


async def test_a_whole_answer_is_known_by_its_body_whatever_it_is_labelled(vendor, connect):
    model = await connect()
    for content_type in ("text/plain", "text/event-stream"):
        body = json.dumps({"choices": [{"message": {"content": HI}, "delta": None}]}).encode()
        vendor.will(stream(SimpleNamespace(content_type=content_type), b"\n", body[:9], body[9:]))
        assert (await model.answer(MESSAGES, SCHEMA), len(vendor.requests)) == (HI, 1)


def refusing(is_refused, status, words):
    async def reply(incoming):
        refusal = whole(status, WIRE.error(None, words))
        return await (refusal if is_refused(await incoming.json()) else completion(content=HI))(incoming)

    return reply


@pytest.mark.parametrize(("status", "words"), [(500, RAW), (405, RAW), (403, "No streaming"), (200, "Cannot stream")])
async def test_a_server_that_cannot_stream_need_not_say_so_with_a_400(vendor, connect, status, words):
    vendor.will(refusing(lambda body: "stream" in body, status, words))
    assert await (await connect()).answer(MESSAGES, SCHEMA) == HI


async def test_a_server_that_has_streamed_is_not_asked_again_after_its_500(vendor, connect):
    model = await connect()
    vendor.will(answer(WIRE), refusing(lambda body: "stream" in body, 500, RAW))
    await model.answer(MESSAGES, SCHEMA)
    assert "status 500" in (await failure(model)).message


async def test_a_cap_that_leaves_the_prompt_no_room_is_lowered_before_the_prompt_is_blamed(vendor, connect):
    words = "This model's maximum context length is 2048 tokens: 1500 in the messages, 900 in the completion"
    vendor.will(refusing(lambda body: body["max_tokens"] > 548, 400, words))
    assert await (await connect()).answer(MESSAGES, SCHEMA) == HI
    vendor.will(refusing(lambda _: True, 400, words))
    assert (await failure(await connect())).code == "too_large"
    assert [request.body["max_tokens"] for request in vendor.requests] == [900, 512]


@pytest.mark.parametrize("says_why", [True, False])
@pytest.mark.parametrize("refused", [("response_format",), ("max_tokens", "max_completion_tokens")], ids=str)
async def test_a_server_that_takes_no_format_or_no_cap_at_all_is_still_served(vendor, connect, refused, says_why):
    vendor.will(refusing(lambda body: body.keys() & refused, 400, f"Unknown: {refused[0]}" if says_why else RAW))
    assert await (await connect()).answer(MESSAGES, SCHEMA) == HI
    assert ("max_tokens" in vendor.requests[-1].body) == (says_why and "response_format" in refused)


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
