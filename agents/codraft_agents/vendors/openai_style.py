"""The servers that speak OpenAI's chat completions, more or less: OpenAI, Azure, OpenRouter, Ollama and any other."""

from collections.abc import AsyncGenerator
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import httpx2
import msgspec
from openai import AsyncOpenAI
from pydantic_ai.models import Model
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.models.openrouter import OpenRouterModel
from pydantic_ai.providers.azure import AzureProvider
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.providers.openrouter import OpenRouterProvider

from codraft_agents.mcp_client import Json
from codraft_agents.vendors.catalogue import AZURE, OPENAI, OPENROUTER, Target, host_of, setting
from codraft_agents.vendors.gate import RETRIES, GatedClient
from codraft_agents.vendors.thinking import NO_TAGS
from codraft_contracts.providers import RecordRequest

# The SDK adds OPENAI_ORG_ID, OPENAI_CUSTOM_HEADERS and the like, which are not for any other server.
HEADERS_FOR_ANYONE = ("host", "accept", "accept-encoding", "content-type", "content-length", "user-agent")
EVENT_STREAM = {"content-type": "text/event-stream"}
OLLAMA_MARK = b'"system_fingerprint":"fp_ollama"'

# Nothing is known of the model, so it is offered everything until its server refuses. Some servers ignore
# `max_completion_tokens` without a word, and some repeat the total usage in every chunk.
UNKNOWN_MODEL = {
    "json_schema_transformer": None,
    "supports_json_schema_output": True,
    "supports_json_object_output": True,
    "openai_chat_supports_max_completion_tokens": False,
    "openai_chat_streaming_repeats_usage_totals": True,
}


class OpenAiStyleClient(GatedClient):
    """To the SDK every answer is a stream, also that of a server which sends it whole."""

    def __init__(self, target: Target, record_request: RecordRequest) -> None:
        super().__init__(target.address, record_request)
        self._target = target
        self.is_ollama = False

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        if self._target.vendor is not OPENAI:
            kept = {name: value for name, value in request.headers.items() if name in HEADERS_FOR_ANYONE}
            request.headers = httpx2.Headers(kept | _credentials(self._target))
        response = await super().send(request, **options)
        if request.method != "POST" or not response.is_success:
            return response
        return httpx2.Response(
            200, headers=EVENT_STREAM, stream=Events(self._events(response), response), request=request
        )

    async def _events(self, response: httpx2.Response) -> AsyncGenerator[bytes]:
        """The body's first character tells a whole answer from a stream, because servers mislabel both."""
        chunks, start = response.aiter_bytes(), b""
        async for chunk in chunks:
            if start := chunk.lstrip():
                break
        if start.startswith(b"{"):
            start = _as_event(b"".join([start, *[chunk async for chunk in chunks]]))
        yield self._noting_ollama(start)
        async for chunk in chunks:
            yield self._noting_ollama(chunk)

    def _noting_ollama(self, chunk: bytes) -> bytes:
        self.is_ollama = self.is_ollama or OLLAMA_MARK in chunk
        return chunk


class Events(httpx2.AsyncByteStream):
    """A body that is made from another response's. Closing it closes that response."""

    def __init__(self, events: AsyncGenerator[bytes], source: httpx2.Response) -> None:
        self._events = events
        self._source = source

    def __aiter__(self) -> AsyncGenerator[bytes]:
        return self._events

    async def aclose(self) -> None:
        await self._source.aclose()


def event(chunk: Json) -> bytes:
    return b"data: " + msgspec.json.encode(chunk) + b"\n\n"


def _as_event(body: bytes) -> bytes:
    """A completion, or an error inside a 200, as the only chunk of a stream. Anything else is an empty stream."""
    try:
        whole = msgspec.json.decode(body, type=Json)
        if whole.get("error"):
            return event(whole)
        choice = whole["choices"][0]
        choice |= {"index": 0, "delta": choice.pop("message")}
        return event(whole | {"choices": [choice]})
    except (msgspec.DecodeError, LookupError, TypeError, AttributeError):
        return b""


def _credentials(target: Target) -> dict[str, str]:
    if not target.key:
        return {}
    is_azure = target.vendor is AZURE or "api-version" in _query(target.address)
    return {"api-key": target.key} if is_azure else {"authorization": f"Bearer {target.key}"}


def _query(address: str) -> dict[str, str]:
    return dict(parse_qsl(urlsplit(address).query))


def sdk_client(target: Target, http: GatedClient) -> AsyncOpenAI:
    """The SDK insists on a key, and would take OpenAI's from the environment. `OpenAiStyleClient` sets the header."""
    parts = urlsplit(target.address)
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    return AsyncOpenAI(
        base_url=parts._replace(path=path, query="").geturl(),
        default_query=_query(target.address),
        api_key=target.key or "none",
        http_client=http,
        max_retries=RETRIES,
    )


def make_model(target: Target, http: GatedClient) -> Model:
    if target.vendor is AZURE:
        client = sdk_client(replace(target, address=_azure_address(target)), http)
        return OpenAIChatModel(target.name, provider=AzureProvider(openai_client=client), profile=NO_TAGS)
    client = sdk_client(target, http)
    if target.vendor is OPENROUTER:
        return OpenRouterModel(target.name, provider=OpenRouterProvider(openai_client=client), profile=NO_TAGS)
    is_openai = target.vendor is OPENAI or host_of(target.address) == host_of(OPENAI.usual_address)
    profile = NO_TAGS if is_openai else NO_TAGS | UNKNOWN_MODEL
    return OpenAIChatModel(target.name, provider=OpenAIProvider(openai_client=client), profile=profile)


def _azure_address(target: Target) -> str:
    """From a resource's address, its v1 address, or a deployment's whole address as Azure's portal shows it."""
    parts = urlsplit(target.address)
    if parts.path.rstrip("/").endswith("/v1"):
        return target.address
    resource = parts._replace(path=parts.path.partition("/openai")[0].rstrip("/"), query="").geturl()
    if api_version := _query(target.address).get("api-version") or setting("OPENAI_API_VERSION"):
        return f"{resource}/openai/deployments/{target.name}?api-version={api_version}"
    return f"{resource}/openai/v1"
