"""Each vendor's wire format. Its SDK's own types check the requests and build the replies.

Error bodies are as the vendors document them, with RAW where a real one could quote the request.
"""

import json
import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

RAW = "RAW-PROVIDER-OUTPUT"
ANSWERED_BY = "model-that-answered"
INPUT_TOKENS, OUTPUT_TOKENS = 120, 7


@dataclass
class Seen:
    """What a request says, in any format. `turns` are the texts after the system's."""

    system: str
    turns: list
    cap: int
    schema: dict | None


def sse(data, name=None):
    text = data if isinstance(data, str) else json.dumps(data, separators=(",", ":"))
    return (f"event: {name}\n" * bool(name) + f"data: {text}\n\n").encode()


def dump(model):
    return model.model_dump(mode="json", by_alias=True, exclude_unset=True)


@cache
def adapter(kind):
    from pydantic import TypeAdapter

    return TypeAdapter(kind)


def check(kind, value):
    """pydantic checks an `Iterable` only as it is read, and drops the keys that it does not know."""

    def read(checked):
        if isinstance(checked, dict):
            return {key: read(inner) for key, inner in checked.items()}
        return [read(inner) for inner in checked] if isinstance(checked, list | Iterator) else checked

    assert read(adapter(kind).validate_python(value)) == value


def text_of(content):
    return content if isinstance(content, str) else "".join(part["text"] for part in content)


class OpenAi:
    prefix, name, key_variable, address_variable = "openai", "gpt-4.1", "OPENAI_API_KEY", "OPENAI_BASE_URL"
    base, path, key_header = "/v1", "/v1/chat/completions", "Authorization"
    content_type, answered_by, takes_schema = "text/event-stream", ANSWERED_BY, True
    finishes = {"done": "stop", "cut_off": "length", "filtered": "content_filter"}
    own_keys = ()

    def read(self, body):
        from openai.types.chat import completion_create_params as params

        kind = (
            params.CompletionCreateParamsStreaming if body.get("stream") else params.CompletionCreateParamsNonStreaming
        )
        check(kind, {key: value for key, value in body.items() if key not in self.own_keys})
        system, *turns = [text_of(message["content"]) for message in body["messages"]]
        schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
        return Seen(system, turns, body.get("max_completion_tokens") or body["max_tokens"], schema)

    def chunk(self, delta=None, finish=None, **more):
        from openai.types.chat import ChatCompletionChunk

        choices = [] if delta is None else [{"index": 0, "delta": delta, "finish_reason": finish}]
        head = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": ANSWERED_BY}
        return sse(dump(ChatCompletionChunk(**head, choices=choices, **more)))

    def start(self):
        return self.chunk({"role": "assistant"}) + self.chunk({"reasoning": "{hmm}"})

    def text(self, text):
        return self.chunk({"content": text})

    def end(self, finish="done", tokens=INPUT_TOKENS, **more):
        usage = {"prompt_tokens": tokens, "completion_tokens": OUTPUT_TOKENS, "total_tokens": tokens + OUTPUT_TOKENS}
        return self.chunk({}, self.finishes[finish]) + self.chunk(usage=usage, **more) + sse("[DONE]")

    def error(self, code, message=RAW, param=None):
        from openai.types import ErrorObject

        return {
            "error": dump(ErrorObject(code=code, message=message, param=param, type=code or "invalid_request_error"))
        }

    def errors(self):
        return {
            "sign_in": (401, self.error("invalid_api_key")),
            "rate_limited": (429, self.error("rate_limit_exceeded")),
            "no_credit": (429, self.error("insufficient_quota")),
            "too_large": (400, self.error("context_length_exceeded")),
            "filtered": (400, self.error("invalid_prompt")),
            "no such model": (404, self.error("model_not_found")),
        }

    def broken(self):
        return sse(self.error("server_error"))


class Azure(OpenAi):
    prefix, name, key_variable, address_variable = "azure", "claims", "AZURE_OPENAI_API_KEY", "AZURE_OPENAI_ENDPOINT"
    base, key_header = "/openai/deployments/other/chat/completions?api-version=2024-10-21", "api-key"
    path = "/openai/deployments/claims/chat/completions?api-version=2024-10-21"

    def start(self):
        """Its first chunk holds only the filter's verdict on the prompt."""
        verdict = {"id": "", "object": "", "created": 0, "model": "", "choices": [], "prompt_filter_results": []}
        return sse(verdict) + super().start()

    def errors(self):
        filtered = self.error("content_filter", param="prompt")
        filtered["error"]["innererror"] = {"code": "ResponsibleAIPolicyViolation", "content_filter_result": {}}
        return super().errors() | {"filtered": (400, filtered)}


class OpenRouter(OpenAi):
    prefix, name = "openrouter", "openai/gpt-4.1:nitro"
    key_variable, address_variable = "OPENROUTER_API_KEY", "OPENROUTER_BASE_URL"
    own_keys = ("transforms", "usage")

    def read(self, body):
        assert body["transforms"] == []
        return super().read(body)

    def start(self):
        return b": OPENROUTER PROCESSING\n\n" + super().start()

    def errors(self):
        def error(status, message=RAW, **more):
            return status, {"error": {"code": status, "message": message, **more}}

        return {
            "sign_in": error(401),
            "rate_limited": error(429),
            "no_credit": error(402),
            "too_large": error(400, f"This endpoint's maximum context length is 8192 tokens. {RAW}"),
            "filtered": error(403, metadata={"reasons": ["violence"], "flagged_input": RAW}),
        }

    def broken(self):
        return self.chunk({"content": ""}, error={"code": 502, "message": RAW})


class Ollama:
    prefix, name, key_variable, address_variable = "ollama", "hf.co/a/b:Q4_0", "OLLAMA_API_KEY", "OLLAMA_BASE_URL"
    base, path, key_header = "/v1", "/api/chat", "Authorization"
    content_type, answered_by, takes_schema = "application/x-ndjson", ANSWERED_BY, True
    finishes = {"done": "stop", "cut_off": "length"}

    def read(self, body):
        from ollama._types import ChatRequest

        # The server has these two, and its Python SDK does not yet.
        known = {key: value for key, value in body.items() if key not in ("truncate", "shift")}
        assert dump(ChatRequest(**known)) == known
        assert (body["truncate"], body["shift"]) == (False, False)
        system, *turns = [message["content"] for message in body["messages"]]
        return Seen(system, turns, body["options"]["num_predict"], None if body["format"] == "json" else body["format"])

    def line(self, content="", thinking=None, **more):
        from ollama import ChatResponse

        message = {"role": "assistant", "content": content, "thinking": thinking}
        return json.dumps(dump(ChatResponse(model=ANSWERED_BY, message=message, **more))).encode() + b"\n"

    def start(self):
        return self.line(thinking="{hmm}")

    def text(self, text):
        return self.line(text)

    def end(self, finish="done"):
        counts = {"prompt_eval_count": INPUT_TOKENS, "eval_count": OUTPUT_TOKENS}
        return self.line(done=True, done_reason=self.finishes[finish], **counts)

    def errors(self):
        return {
            "sign_in": (401, {"error": RAW}),
            "rate_limited": (429, {"error": RAW}),
            "too_large": (400, {"error": "the input length exceeds the context length"}),
            "no such model": (404, {"error": f"model '{RAW}' not found"}),
        }

    def broken(self):
        return json.dumps({"error": RAW}).encode() + b"\n"


class Anthropic:
    prefix, name = "anthropic", "claude-sonnet-4-6"
    key_variable, address_variable = "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"
    base, path, key_header = "", "/v1/messages", "Authorization"
    content_type, answered_by, takes_schema = "text/event-stream", ANSWERED_BY, True
    finishes = {"done": "end_turn", "cut_off": "max_tokens", "filtered": "refusal"}

    def read(self, body):
        from anthropic.types.message_create_params import MessageCreateParamsStreaming

        check(MessageCreateParamsStreaming, body)
        schema = body.get("output_config", {}).get("format", {}).get("schema")
        return Seen(
            text_of(body["system"]), [text_of(m["content"]) for m in body["messages"]], body["max_tokens"], schema
        )

    def event(self, kind, **fields):
        from anthropic.types import RawMessageStreamEvent

        return sse(dump(adapter(RawMessageStreamEvent).validate_python({"type": kind, **fields})), kind)

    def start(self):
        """Cached tokens are counted apart."""
        usage = {"input_tokens": INPUT_TOKENS - 100, "cache_read_input_tokens": 100, "output_tokens": 1}
        message = {
            "id": "m",
            "type": "message",
            "role": "assistant",
            "model": ANSWERED_BY,
            "content": [],
            "usage": usage,
        }
        thinking = {"type": "thinking", "thinking": "{hmm}", "signature": "s"}
        return (
            self.event("message_start", message=message)
            + self.event("content_block_start", index=0, content_block=thinking)
            + self.event("content_block_stop", index=0)
            + self.event("content_block_start", index=1, content_block={"type": "text", "text": ""})
        )

    def text(self, text):
        return self.event("content_block_delta", index=1, delta={"type": "text_delta", "text": text})

    def end(self, finish="done"):
        delta = {"stop_reason": self.finishes[finish]}
        return (
            self.event("content_block_stop", index=1)
            + self.event("message_delta", delta=delta, usage={"output_tokens": OUTPUT_TOKENS})
            + self.event("message_stop")
        )

    def error(self, kind, message=RAW):
        from anthropic.types import ErrorResponse

        return dump(ErrorResponse(type="error", error={"type": kind, "message": message}))

    def errors(self):
        return {
            "sign_in": (401, self.error("authentication_error")),
            "rate_limited": (429, self.error("rate_limit_error")),
            "no_credit": (400, self.error("invalid_request_error", f"Your credit balance is too low. {RAW}")),
            "too_large": (400, self.error("invalid_request_error", f"prompt is too long: 250000 tokens. {RAW}")),
            "no such model": (404, self.error("not_found_error")),
            "overloaded": (529, self.error("overloaded_error")),
        }

    def broken(self):
        return sse(self.error("api_error"), "error")


class Google:
    prefix, name, key_variable, address_variable = (
        "google",
        "gemini-flash-latest",
        "GEMINI_API_KEY",
        "GOOGLE_GEMINI_BASE_URL",
    )
    base, path, key_header = "", "/v1beta/models/gemini-flash-latest:streamGenerateContent?alt=sse", "x-goog-api-key"
    content_type, answered_by, takes_schema = "text/event-stream", ANSWERED_BY, True
    finishes = {"done": "STOP", "cut_off": "MAX_TOKENS", "filtered": "SAFETY"}

    def read(self, body):
        from google.genai.types import Content, GenerationConfig

        assert set(body) == {"contents", "systemInstruction", "generationConfig"}
        config = GenerationConfig.model_validate(body["generationConfig"])
        contents = map(Content.model_validate, [body["systemInstruction"], *body["contents"]])
        system, *turns = ["".join(part.text for part in content.parts) for content in contents]
        schema = config.response_json_schema and {k: v for k, v in config.response_json_schema.items() if k != "title"}
        return Seen(system, turns, config.max_output_tokens, schema)

    def chunk(self, **fields):
        from google.genai.types import GenerateContentResponse

        return sse(dump(GenerateContentResponse(model_version=ANSWERED_BY, **fields)))

    def start(self):
        return self.text("{hmm}", thought=True)

    def text(self, text, **more):
        return self.chunk(candidates=[{"content": {"role": "model", "parts": [{"text": text, **more}]}}])

    def end(self, finish="done"):
        usage = {
            "prompt_token_count": INPUT_TOKENS,
            "candidates_token_count": 5,
            "thoughts_token_count": OUTPUT_TOKENS - 5,
        }
        return self.chunk(candidates=[{"finish_reason": self.finishes[finish]}], usage_metadata=usage)

    def error(self, code, status, message=RAW, *details):
        return code, {"error": {"code": code, "status": status, "message": message, "details": details}}

    def errors(self):
        too_long = "The input token count (2000000) exceeds the maximum number of tokens allowed (1048576)."
        return {
            "sign_in": self.error(400, "INVALID_ARGUMENT", RAW, {"reason": "API_KEY_INVALID"}),
            "rate_limited": self.error(429, "RESOURCE_EXHAUSTED"),
            "no_credit": self.error(400, "FAILED_PRECONDITION", f"Please enable billing. {RAW}"),
            "too_large": self.error(400, "INVALID_ARGUMENT", too_long),
            "no such model": self.error(404, "NOT_FOUND"),
        }

    def broken(self):
        return sse(self.error(500, "INTERNAL")[1])


class Mistral:
    prefix, name, key_variable, address_variable = (
        "mistral",
        "mistral-small-latest",
        "MISTRAL_API_KEY",
        "MISTRAL_BASE_URL",
    )
    base, path, key_header = "/v1", "/v1/chat/completions", "Authorization"
    content_type, answered_by, takes_schema = "text/event-stream", ANSWERED_BY, False
    finishes = {"done": "stop", "cut_off": "length"}

    def read(self, body):
        from mistralai.client.models import ChatCompletionStreamRequest

        request = ChatCompletionStreamRequest.model_validate(body)
        assert set(body) <= set(ChatCompletionStreamRequest.model_fields)
        system = "".join(text_of(m["content"]) for m in body["messages"] if m["role"] == "system")
        turns = [text_of(m["content"]) for m in body["messages"] if m["role"] != "system"]
        return Seen(system, turns, request.max_tokens, None)

    def chunk(self, content, finish=None, **more):
        from mistralai.client.models import CompletionChunk

        choice = {"index": 0, "delta": {"content": content}, "finish_reason": finish}
        chunk = CompletionChunk(id="c", model=ANSWERED_BY, choices=[choice], **more)
        return sse(chunk.model_dump(mode="json", by_alias=True))

    def start(self):
        return self.chunk([{"type": "thinking", "thinking": [{"type": "text", "text": "{hmm}"}]}])

    def text(self, text):
        return self.chunk(text)

    def end(self, finish="done"):
        usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS, "total_tokens": 127}
        return self.chunk("", self.finishes[finish], usage=usage) + sse("[DONE]")

    def errors(self):
        def error(status, kind):
            return status, {"object": "error", "type": kind, "message": RAW}

        return {
            "sign_in": (401, {"detail": RAW}),
            "rate_limited": error(429, "rate_limited"),
            "too_large": error(400, "invalid_request_prompt_too_long"),
            "no such model": error(400, "invalid_model"),
        }

    def broken(self):
        return self.chunk("", "error")


class Bedrock:
    prefix, name = "bedrock", "us.anthropic.claude-sonnet-4-5-20250929-v1:0"
    key_variable, address_variable = "AWS_ACCESS_KEY_ID", "AWS_ENDPOINT_URL_BEDROCK_RUNTIME"
    base, path, key_header = "", f"/model/{name.replace(':', '%3A')}/converse-stream", "Authorization"
    content_type, answered_by, takes_schema = "application/vnd.amazon.eventstream", name, True
    finishes = {"done": "end_turn", "cut_off": "max_tokens", "filtered": "guardrail_intervened"}

    @staticmethod
    @cache
    def operation():
        from botocore.session import Session

        return Session().get_service_model("bedrock-runtime").operation_model("ConverseStream")

    def check(self, value, shape):
        from botocore.validate import validate_parameters

        validate_parameters(value, shape)

    def read(self, body):
        self.check(body | {"modelId": self.name}, self.operation().input_shape)
        native = body.get("outputConfig", {}).get("textFormat")
        schema = native and json.loads(native["structure"]["jsonSchema"]["schema"])
        turns = [text_of(message["content"]) for message in body["messages"]]
        return Seen(text_of(body["system"]), turns, body["inferenceConfig"]["maxTokens"], schema)

    def event(self, name, kind="event", **payload):
        """One frame of AWS's event stream: two lengths and their CRC, the headers, the payload, and a CRC of all."""
        self.check(payload, self.operation().get_event_stream_output().members[name])
        pairs = {":message-type": kind, f":{kind}-type": name, ":content-type": "application/json"}
        headers = b"".join(
            bytes([len(key)]) + key.encode() + struct.pack(">BH", 7, len(value)) + value.encode()
            for key, value in pairs.items()
        )
        body = json.dumps(payload).encode()
        lengths = struct.pack(">II", 16 + len(headers) + len(body), len(headers))
        frame = lengths + struct.pack(">I", zlib.crc32(lengths)) + headers + body
        return frame + struct.pack(">I", zlib.crc32(frame))

    def start(self):
        thinking = self.event("contentBlockDelta", contentBlockIndex=0, delta={"reasoningContent": {"text": "{hmm}"}})
        return self.event("messageStart", role="assistant") + thinking

    def text(self, text):
        return self.event("contentBlockDelta", contentBlockIndex=1, delta={"text": text})

    def end(self, finish="done"):
        usage = {"inputTokens": INPUT_TOKENS, "outputTokens": OUTPUT_TOKENS, "totalTokens": 127}
        stop = self.event("messageStop", stopReason=self.finishes[finish])
        return stop + self.event("metadata", usage=usage, metrics={"latencyMs": 1})

    def error(self, name, message=RAW):
        (shape,) = [shape for shape in self.operation().error_shapes if shape.name == name]
        return shape.metadata["error"]["httpStatusCode"], {"__type": name, "message": message}

    def errors(self):
        return {
            "sign_in": self.error("AccessDeniedException"),
            "rate_limited": self.error("ThrottlingException"),
            "too_large": self.error("ValidationException", "Input is too long for requested model."),
            "no such model": self.error("ResourceNotFoundException"),
        }

    def broken(self):
        return self.event("modelStreamErrorException", "exception", message=RAW)


WIRES = [OpenAi(), Azure(), OpenRouter(), Ollama(), Anthropic(), Google(), Mistral(), Bedrock()]
