"""One model for one Launch: a chat's messages go in, and the text of the answer or a `DriverFailed` comes out."""

from dataclasses import replace

import structlog
from openai import omit
from pydantic_ai.direct import model_request_stream
from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelResponse,
    PartDeltaEvent,
    PartStartEvent,
    SystemPromptPart,
    TextPart,
    ThinkingPart,
    UserPromptPart,
)
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.usage import RequestUsage

from codraft_agents.chat.model import OnText
from codraft_agents.mcp_client import Json
from codraft_agents.vendors import failures
from codraft_agents.vendors.catalogue import ANTHROPIC, COMPATIBLE, OLLAMA, OPENROUTER, Target
from codraft_agents.vendors.connect import Connection, connect
from codraft_agents.vendors.features import Features, temperature_for
from codraft_agents.vendors.gate import Withheld
from codraft_agents.vendors.openai_style import OpenAiStyleClient
from codraft_agents.vendors.prompt_cut import PromptMeter
from codraft_agents.vendors.thinking import without_thinking
from codraft_contracts.providers import RecordRequest, RecordUsage
from codraft_contracts.values import Usage

MODEL_NAME_CHARACTERS = 240

log = structlog.get_logger()


class ApiModel:
    def __init__(self, target: Target, record_request: RecordRequest, record_usage: RecordUsage) -> None:
        """Call it in a thread: it loads all that the first request would otherwise load on the event loop."""
        self._connection = connect(target, record_request)
        self.target = self._connection.target
        self._record_usage = record_usage
        self._meter = PromptMeter()
        self._features = _first_features(self._connection)
        self._has_answered = False
        # pydantic-ai loads its table of usage formats on first use.
        sample = {"model": "gpt-4.1", "usage": {"prompt_tokens": 1, "completion_tokens": 1}}
        RequestUsage.extract(sample, provider="openai", provider_url="", provider_fallback="openai", api_flavor="chat")

    async def close(self) -> None:
        await self._connection.http.aclose()

    async def answer(self, messages: list[Json], schema: Json, on_text: OnText | None = None) -> str:
        """What a server has refused is not asked for again, once a request without it has been answered."""
        vendor, features = self.target.vendor, self._features
        while True:
            outcome = await self._request(messages, schema, features, on_text)
            if not isinstance(outcome, Exception):
                break
            plainer = self._plainer(features, outcome)
            if plainer is None:
                log.warning("model_request_failed", vendor=vendor.prefix, error=type(outcome).__name__)
                raise failures.failure_of_error(outcome, vendor)
            features = plainer
        self._features, self._has_answered = features, True
        if self._was_cut(messages, outcome):
            raise failures.prompt_cut(vendor)
        if failure := failures.failure_of_answer(outcome, vendor):
            raise failure
        return _text(outcome)

    def _plainer(self, features: Features, error: Exception) -> Features | None:
        """What to ask for next, if the error may have been about something that can be given up."""
        complaint = failures.complaint(error)
        if failures.is_refusal(error) and (lower := features.with_lower_cap(complaint)):
            return lower
        if failures.may_be_about_a_feature(error):
            return features.after_refusal(complaint)
        is_untried = features.stream and self.target.vendor is COMPATIBLE and not self._has_answered
        return features.without_streaming() if is_untried and failures.may_be_about_streaming(error) else None

    async def _request(
        self, messages: list[Json], schema: Json, features: Features, on_text: OnText | None
    ) -> ModelResponse | Exception:
        """An error is returned, so that it is never the context of another: its text quotes the server."""
        output = OutputObjectDefinition(schema, name="answer", strict=True)
        parameters = ModelRequestParameters(
            output_mode="native" if features.schema else "prompted", output_object=output
        )
        stream, failed, is_whole = None, None, False
        try:
            async with (
                self._connection.sending(),
                model_request_stream(
                    self._connection.model,
                    list(map(_message, messages)),
                    model_settings=self._settings(features),
                    model_request_parameters=parameters,
                    instrument=False,
                ) as stream,
            ):
                async for event in stream:
                    # Reasoning leaves the text as it was, and still shows that the model is at work.
                    if on_text and isinstance(event, PartStartEvent | PartDeltaEvent):
                        on_text(_text(stream.get()))
            response: ModelResponse = stream.get()
            is_whole = _has_finished(response)
        except Withheld as withheld:
            raise withheld.reason from None
        except Exception as error:
            failed = error
        finally:
            # An answer that broke off, or that a Stop cut short, is paid for too.
            if stream is not None and not _was_never_written(stream.get()):
                await self._record_usage(self._usage(stream.get(), is_whole=is_whole), _characters(stream.get()))
        return failed or response

    def _settings(self, features: Features) -> Json:
        settings: Json = {} if features.temperature is None else {"temperature": features.temperature}
        if not features.cap_names:
            return settings | {"max_tokens": features.max_tokens}
        body: Json = {}
        if cap_name := features.cap_names[0]:
            body[cap_name] = features.max_tokens
        if not (features.schema or features.json_mode):
            body["response_format"] = omit
        if not features.stream:
            body["stream"] = omit
        if not features.stream_options:
            body["stream_options"] = omit
        if self.target.vendor is OPENROUTER:
            # By default it takes the middle out of a prompt that is too long for a small model.
            body["transforms"] = []
        return settings | {"extra_body": body}

    def _usage(self, response: ModelResponse, *, is_whole: bool) -> Usage:
        """Until an answer is whole its count of output is unreliable: Anthropic's stays at 1."""
        is_reported = bool(response.usage.input_tokens or response.usage.output_tokens)
        return Usage(
            request_hash=self._connection.http.last_request_hash,
            model=str(response.model_name or "")[:MODEL_NAME_CHARACTERS] or None,
            input_tokens=response.usage.input_tokens if is_reported else None,
            output_tokens=response.usage.output_tokens if is_reported and is_whole else None,
        )

    def _was_cut(self, messages: list[Json], response: ModelResponse) -> bool:
        """Anthropic, Google, Mistral and Bedrock refuse a prompt that is too long."""
        http = self._connection.http
        if not isinstance(http, OpenAiStyleClient) or response.usage.cache_read_tokens > response.usage.input_tokens:
            return False
        return self._meter.was_cut(messages, response.usage.input_tokens, counts_cached_tokens=http.is_ollama)


def _first_features(connection: Connection) -> Features:
    target, profile = connection.target, connection.model.profile
    # The present version of Anthropic's API takes no temperature.
    temperature = None if target.vendor is ANTHROPIC else temperature_for(target.name)
    features = Features(temperature, profile.get("supports_json_schema_output", False), target.max_tokens)
    if not isinstance(connection.http, OpenAiStyleClient) or target.vendor is OLLAMA:
        return features
    cap_names = ["max_completion_tokens", "max_tokens"]
    if not profile.get("openai_chat_supports_max_completion_tokens", True):
        cap_names.reverse()
    if target.vendor is COMPATIBLE:
        # Some servers take no cap by either name. Then only the turn's time limits an answer.
        cap_names.append("")
    return replace(features, cap_names=tuple(cap_names), json_mode=True, stream=True, stream_options=True)


def _was_never_written(response: ModelResponse) -> bool:
    """pydantic-ai makes a response of the 400 with which Azure's filter turns a prompt away."""
    return response.finish_reason == "content_filter" and not (response.parts or response.usage.input_tokens)


def _has_finished(response: ModelResponse) -> bool:
    """pydantic-ai keeps a reason that it does not know only among the details."""
    return bool(response.finish_reason or (response.provider_details or {}).get("finish_reason"))


def _message(message: Json) -> ModelMessage:
    if message["role"] == "assistant":
        return ModelResponse([TextPart(message["content"])])
    part = SystemPromptPart if message["role"] == "system" else UserPromptPart
    return ModelRequest([part(message["content"])])


def _characters(response: ModelResponse) -> int:
    """Reasoning is paid for as the answer is."""
    return sum(len(part.content) for part in response.parts if isinstance(part, TextPart | ThinkingPart))


def _text(response: ModelResponse) -> str:
    return without_thinking("".join(part.content for part in response.parts if isinstance(part, TextPart)))
