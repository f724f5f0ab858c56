"""Every vendor's real SDK against a mock of its API. No account is used."""

import asyncio
import json
import ssl

import pytest
import trustme

from codraft_agents.vendors.catalogue import VENDORS, from_environment
from codraft_broker.drivers.watch import GenerationOver, Paused
from codraft_contracts.providers import DriverFailed
from codraft_contracts.values import Usage
from support.waiting import until
from vendors.mock_vendor import FAKE_KEY, HANG_UP, MESSAGES, SCHEMA, MockVendor, answer, stream, whole
from vendors.wires import INPUT_TOKENS, OUTPUT_TOKENS, RAW, WIRES, Bedrock, Google

CAP = 900


@pytest.fixture(params=WIRES, ids=lambda wire: wire.prefix)
def wire(request):
    return request.param


def only(kind):
    return pytest.mark.parametrize("wire", [kind()], ids=lambda wire: wire.prefix)


@pytest.fixture
async def model(wire, vendor, load, monkeypatch):
    monkeypatch.setenv(wire.key_variable, FAKE_KEY)
    monkeypatch.setenv(wire.address_variable, vendor.url + wire.base)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "fake-secret")
    monkeypatch.setenv("AWS_REGION", "eu-west-1")
    return await load(from_environment(VENDORS[wire.prefix], wire.name, CAP))


async def failure(model):
    with pytest.raises(DriverFailed) as raised:
        await model.answer(MESSAGES, SCHEMA)
    assert raised.value.__context__ is None
    assert RAW not in raised.value.failure.message
    return raised.value.failure


def unfinished(wire, vendor):
    """Only Anthropic counts the prompt before the answer ends."""
    input_tokens = INPUT_TOKENS if wire.prefix == "anthropic" else None
    return Usage(request_hash=vendor.requests[0].hash, model=wire.answered_by, input_tokens=input_tokens)


async def test_an_answer_streams_and_is_on_record_and_its_thinking_shows_only_as_a_sign_of_life(
    wire, vendor, model, record
):
    first, rest, shown, was_shown = '{"reply":"Grüße, ', 'a <think>tag</think> is text"}', [], asyncio.Event()
    vendor.will(stream(wire, wire.start(), wire.text(first), was_shown, wire.text(rest), wire.end()))

    text = await model.answer(MESSAGES, SCHEMA, lambda text: (shown.append(text), text and was_shown.set()))

    assert (text, list(dict.fromkeys(shown))) == (first + rest, ["", first, first + rest])
    (request,) = vendor.requests
    assert (request.path, FAKE_KEY in request.headers[wire.key_header]) == (wire.path, True)
    seen = wire.read(request.body)
    assert (seen.turns, seen.cap) == (["Grüße", "Nonsense", "Mend it."], CAP)
    if wire.takes_schema:
        assert (seen.system, seen.schema) == ("Fill in the form.", SCHEMA)
    else:
        assert "Fill in the form." in seen.system
        assert json.dumps(SCHEMA["properties"]) in seen.system
    assert record.hashes == [request.hash]
    counts = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
    assert record.usages == [Usage(request_hash=request.hash, model=wire.answered_by, **counts)]


async def test_the_sdk_s_own_retry_is_admitted_and_on_record(wire, vendor, model, record):
    vendor.will(whole(*wire.errors()["rate_limited"]), answer(wire))
    assert await model.answer(MESSAGES, SCHEMA) == '{"reply":"Hi"}'
    assert record.hashes == [request.hash for request in vendor.requests]
    assert (len(record.hashes), len(record.usages)) == (2, 1)


async def test_a_stop_or_an_opt_out_between_a_429_and_its_retry_lets_no_second_request_leave(
    wire, vendor, model, record
):
    for reason in (GenerationOver, Paused):

        async def limit_and_withdraw(incoming, reason=reason):
            record.refusal = reason()
            return await whole(*wire.errors()["rate_limited"])(incoming)

        record.refusal = None
        vendor.will(limit_and_withdraw)
        with pytest.raises(reason):
            await model.answer(MESSAGES, SCHEMA)
        assert len(vendor.requests) == 1


async def test_a_stop_closes_the_request_before_its_first_byte_and_in_mid_stream(wire, vendor, model, record):
    for sent in ([], [wire.start(), wire.text('{"re')]):
        shown = []
        vendor.will(stream(wire, *sent, asyncio.Event()))
        answering = asyncio.create_task(model.answer(MESSAGES, SCHEMA, shown.append))
        await until(lambda sent=sent, shown=shown: any(shown) if sent else vendor.requests)
        answering.cancel()
        await until(vendor.requests[0].dropped.is_set)
        await asyncio.wait([answering])
        assert (answering.cancelled(), len(vendor.requests)) == (True, 1)
    assert record.usages == [unfinished(wire, vendor)]


async def test_a_connection_that_breaks_in_mid_answer_is_named_as_that(wire, vendor, model, record):
    was_shown = asyncio.Event()
    vendor.will(stream(wire, wire.start(), wire.text('{"re'), was_shown, HANG_UP))
    with pytest.raises(DriverFailed) as raised:
        await model.answer(MESSAGES, SCHEMA, lambda text: text and was_shown.set())
    assert "broke before the answer was complete" in raised.value.failure.message
    assert record.usages == [unfinished(wire, vendor)]


async def test_a_cap_above_the_model_s_own_is_lowered(wire, vendor, model):
    words = f"max_tokens: {CAP} > 600, which is the maximum allowed"
    refused = {"__type": "ValidationException", "message": words, "error": {"message": words, "code": 400}}
    vendor.will(whole(400, refused), answer(wire))
    await model.answer(MESSAGES, SCHEMA)
    assert [wire.read(request.body).cap for request in vendor.requests] == [CAP, 512]


async def test_each_error_has_its_true_failure_and_only_a_passing_one_is_retried(wire, vendor, model, record):
    for expected, error in wire.errors().items():
        vendor.will(whole(*error))
        failed = await failure(model)
        assert expected == failed.code or (failed.code == "exited" and expected in failed.message)
        assert (len(vendor.requests) > 1) == (expected in ("rate_limited", "overloaded")), expected
    assert record.usages == []


async def test_an_answer_that_is_cut_off_filtered_or_broken_is_not_used_but_is_on_record(wire, vendor, model, record):
    endings = {code: wire.end(code) for code in wire.finishes if code != "done"} | {"exited": wire.broken()}
    for code, ending in endings.items():
        vendor.will(stream(wire, wire.start(), wire.text('{"reply":"Hi"}'), ending))
        failed = await failure(model)
        assert (failed.code, len(vendor.requests)) == (code, 1)
    assert "reported an error in place of its answer" in failed.message
    assert len(record.usages) == len(endings)


async def test_a_refused_schema_goes_into_the_prompt_and_the_cap_stays(wire, vendor, model):
    refused = {
        "__type": "ValidationException",
        "message": "Bad schema",
        "error": {"message": "Bad schema", "code": 400},
    }
    vendor.will(whole(400, refused), answer(wire))
    await model.answer(MESSAGES, SCHEMA)
    seen = wire.read(vendor.requests[1].body)
    assert (seen.schema, seen.cap) == (None, CAP)
    assert json.dumps(SCHEMA["properties"]) in "".join([seen.system, *seen.turns])


async def test_a_redirect_is_not_followed(vendor, model):
    elsewhere = await MockVendor().start()
    try:
        elsewhere.will(whole(200, {}))
        vendor.will(whole(307, {}, location=f"{elsewhere.url}/v1/chat/completions"))
        assert (await failure(model)).code == "exited"
        assert (len(vendor.requests), elsewhere.requests) == (1, [])
    finally:
        await elsewhere.close()


@only(Google)
async def test_a_prompt_that_gemini_blocks_inside_a_200_is_filtered(wire, vendor, model):
    vendor.will(stream(wire, wire.chunk(prompt_feedback={"block_reason": "PROHIBITED_CONTENT"})))
    assert (await failure(model)).code == "filtered"


@only(Bedrock)
async def test_bedrock_s_signature_holds_for_the_request_as_it_arrives(wire, vendor, model):
    from botocore.auth import SigV4Auth
    from botocore.awsrequest import AWSRequest
    from botocore.credentials import Credentials

    vendor.will(answer(wire))
    await model.answer(MESSAGES, SCHEMA)
    (request,) = vendor.requests
    given = dict(part.rstrip(",").split("=") for part in request.headers["Authorization"].split()[1:])
    signed = {name: request.headers[name] for name in given["SignedHeaders"].split(";")}
    arrived = AWSRequest("POST", vendor.url + request.path, signed, request.raw)
    arrived.context["timestamp"] = request.headers["X-Amz-Date"]
    signer = SigV4Auth(Credentials(FAKE_KEY, "fake-secret"), "bedrock", "eu-west-1")
    assert (
        signer.signature(signer.string_to_sign(arrived, signer.canonical_request(arrived)), arrived)
        == given["Signature"]
    )


@only(Bedrock)
async def test_bedrock_takes_an_api_key_too_which_its_sdk_sends_only_over_https(wire, model, load, monkeypatch):
    authority, serving, trusting = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.create_default_context()
    authority.issue_cert("127.0.0.1").configure_cert(serving)
    authority.configure_trust(trusting)
    secure = await MockVendor().start(serving)
    monkeypatch.setattr("codraft_agents.vendors.gate.tls", lambda: trusting)
    monkeypatch.setenv("AWS_BEARER_TOKEN_BEDROCK", "fake-bearer")
    monkeypatch.setenv(wire.address_variable, secure.url)
    try:
        secure.will(answer(wire))
        await (await load(from_environment(VENDORS["bedrock"], wire.name, CAP))).answer(MESSAGES, SCHEMA)
        assert secure.requests[0].headers["Authorization"] == "Bearer fake-bearer"
    finally:
        await secure.close()
