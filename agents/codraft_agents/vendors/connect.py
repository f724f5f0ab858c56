"""Gives each vendor's SDK the gated client, the address that the person was shown, and two retries.

`connect` imports that SDK and reads files, so it is called in a thread.
"""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, replace

from pydantic_ai.models import Model

from codraft_agents.vendors.catalogue import ANTHROPIC, BEDROCK, GOOGLE, MISTRAL, OLLAMA, Target
from codraft_agents.vendors.gate import RETRIES, GatedClient
from codraft_agents.vendors.ollama import OllamaClient
from codraft_agents.vendors.openai_style import OpenAiStyleClient, make_model
from codraft_agents.vendors.thinking import NO_TAGS
from codraft_contracts.providers import RecordRequest


@dataclass(frozen=True)
class Connection:
    """`target` has the address in force. Each request is made inside `sending`."""

    target: Target
    model: Model
    http: GatedClient
    sending: Callable[[], AbstractAsyncContextManager[None]] = nullcontext


def connect(target: Target, record_request: RecordRequest) -> Connection:
    make = {ANTHROPIC: _anthropic, GOOGLE: _google, MISTRAL: _mistral, BEDROCK: _bedrock}
    return make.get(target.vendor, _openai_style)(target, record_request)


def _openai_style(target: Target, record_request: RecordRequest) -> Connection:
    http = (OllamaClient if target.vendor is OLLAMA else OpenAiStyleClient)(target, record_request)
    return Connection(target, make_model(target, http), http)


def _anthropic(target: Target, record_request: RecordRequest) -> Connection:
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    http = GatedClient(target.address, record_request)
    client = AsyncAnthropic(api_key=target.key, base_url=target.address, http_client=http, max_retries=RETRIES)
    return Connection(target, AnthropicModel(target.name, provider=AnthropicProvider(anthropic_client=client)), http)


def _google(target: Target, record_request: RecordRequest) -> Connection:
    from google.genai.types import HttpRetryOptions
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google import GoogleProvider

    http = GatedClient(target.address, record_request)
    retries = HttpRetryOptions(attempts=1 + RETRIES, initial_delay=0.5, jitter=0.25)
    provider = GoogleProvider(api_key=target.key, base_url=target.address, http_client=http, retry_options=retries)
    return Connection(target, GoogleModel(target.name, provider=provider), http)


def _mistral(target: Target, record_request: RecordRequest) -> Connection:
    from mistralai.client import Mistral
    from mistralai.client.utils import BackoffStrategy, RetryConfig
    from mistralai.client.utils.logger import NoOpLogger
    from pydantic_ai.models.mistral import MistralModel
    from pydantic_ai.providers.mistral import MistralProvider

    http = GatedClient(target.address, record_request)
    # This SDK counts no attempts. It retries until the time is up, and all of these are milliseconds.
    backoff = BackoffStrategy(initial_interval=500, max_interval=2000, exponent=2, max_elapsed_time=2000)
    client = Mistral(
        api_key=target.key,
        server_url=target.address.removesuffix("/v1"),
        async_client=http,
        retry_config=RetryConfig("backoff", backoff, retry_connection_errors=False),
        debug_logger=NoOpLogger(),
    )
    model = MistralModel(target.name, provider=MistralProvider(mistral_client=client), profile=NO_TAGS)
    return Connection(target, model, http)


def _bedrock(target: Target, record_request: RecordRequest) -> Connection:
    from codraft_agents.vendors import bedrock

    model = bedrock.make_model(target)
    http = GatedClient(model.base_url, record_request)
    return Connection(replace(target, address=model.base_url), model, http, lambda: bedrock.sending_through(http))
