"""Amazon Bedrock. botocore signs, retries and parses in a thread; the gated client sends for it, on the event loop.

Left to itself, botocore would pass no gate, and a Stop could not close a request that has no answer yet.
"""

import asyncio
from collections.abc import AsyncIterator, Coroutine, Iterator
from contextlib import asynccontextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

import boto3
import httpx2
from botocore.awsrequest import AWSPreparedRequest, AWSResponse
from botocore.config import Config
from botocore.exceptions import BotoCoreError, HTTPClientError, ResponseStreamingError
from pydantic_ai.models import Model
from pydantic_ai.models.bedrock import BedrockConverseModel
from pydantic_ai.providers.bedrock import BedrockProvider

from codraft_agents.probe import Unavailable
from codraft_agents.vendors.catalogue import Target, setting
from codraft_agents.vendors.gate import RETRIES, GatedClient

NO_REGION = "It has no region. An operator can set AWS_REGION."
NO_CREDENTIALS = (
    "It has no credentials. An operator can set AWS_BEARER_TOKEN_BEDROCK, or AWS_ACCESS_KEY_ID and "
    "AWS_SECRET_ACCESS_KEY, or AWS_PROFILE."
)

T = TypeVar("T")


def sdk_client(target: Target) -> Any:
    try:
        session = boto3.Session(region_name=setting("AWS_REGION") or None)
        if not session.region_name:
            raise Unavailable(NO_REGION)
        if target.key:
            given = {"api_key": target.key, "region_name": session.region_name, "base_url": target.address or None}
            return BedrockProvider(**given).client
        if session.get_credentials() is None:
            raise Unavailable(NO_CREDENTIALS)
    except BotoCoreError:
        raise Unavailable(NO_CREDENTIALS) from None
    config = Config(retries={"mode": "standard", "max_attempts": RETRIES})
    return session.client("bedrock-runtime", endpoint_url=target.address or None, config=config)


def make_model(target: Target) -> Model:
    """Its requests leave only inside `sending_through`."""
    client = sdk_client(target)
    client.meta.events.register_last("before-send.bedrock-runtime", lambda request, **_: _relay.get().send(request))
    return BedrockConverseModel(target.name, provider=BedrockProvider(bedrock_client=client))


@asynccontextmanager
async def sending_through(http: GatedClient) -> AsyncIterator[None]:
    """Leaving the block closes its requests. A thread that outlives it, asleep before a retry, sends no more."""
    relay = _Relay(http)
    token = _relay.set(relay)
    try:
        yield
    finally:
        _relay.reset(token)
        await relay.close()


class _Abandoned(BaseException):
    """Ends botocore's thread, with no retry."""


class _Relay:
    def __init__(self, http: GatedClient) -> None:
        self._http = http
        self._loop = asyncio.get_running_loop()
        self._responses: list[httpx2.Response] = []
        self._step: asyncio.Task[Any] | None = None
        self._is_closed = False

    def send(self, request: AWSPreparedRequest) -> AWSResponse:
        response = self.wait_for(self._send(request))
        return AWSResponse(request.url, response.status_code, dict(response.headers), _Body(self, response))

    def wait_for(self, step: Coroutine[Any, Any, T]) -> T:
        """Called in botocore's thread."""
        try:
            return asyncio.run_coroutine_threadsafe(self._run(step), self._loop).result()
        except httpx2.HTTPError as error:
            raise HTTPClientError(error=type(error).__name__) from None

    async def close(self) -> None:
        self._is_closed = True
        if self._step and self._step.cancel():
            await asyncio.wait([self._step])
        for response in self._responses:
            await response.aclose()

    async def _run(self, step: Coroutine[Any, Any, T]) -> T:
        if self._is_closed:
            step.close()
            raise _Abandoned
        self._step = asyncio.current_task()
        return await step

    async def _send(self, signed: AWSPreparedRequest) -> httpx2.Response:
        request = self._http.build_request(signed.method, signed.url, headers=dict(signed.headers), content=signed.body)
        self._responses.append(response := await self._http.send(request, stream=True))
        return response


class _Body:
    """What botocore uses of a urllib3 response."""

    def __init__(self, relay: _Relay, response: httpx2.Response) -> None:
        self._relay = relay
        self._chunks = response.aiter_bytes()

    def stream(self) -> Iterator[bytes]:
        while (chunk := self._relay.wait_for(self._next())) is not None:
            yield chunk

    def close(self) -> None:
        """The relay closes the response, on the event loop."""

    async def _next(self) -> bytes | None:
        try:
            return await anext(self._chunks, None)
        except httpx2.HTTPError as error:
            raise ResponseStreamingError(error=type(error).__name__) from None


_relay: ContextVar[_Relay] = ContextVar("bedrock_relay")
