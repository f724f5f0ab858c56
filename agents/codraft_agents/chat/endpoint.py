"""An OpenAI-style chat endpoint. Whatever goes wrong there becomes fixed wording: its own words go nowhere."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from http import HTTPStatus
from itertools import count
from urllib.parse import urlsplit

import httpx2
import msgspec

from codraft_agents.chat.model import OnText
from codraft_agents.mcp_client import Json, tls
from codraft_agents.probe import Unavailable
from codraft_contracts.hosts import LOOPBACK
from codraft_contracts.providers import DriverFailed

CONNECT_SECONDS = 10
RETRIES = 2
RETRY_SECONDS = 1
RETRY_MAX_SECONDS = 20

SIGN_IN = "An operator can set a valid key in CODRAFT_OPENAI_API_KEY."
UNREACHABLE = "The model's server cannot be reached. An operator can check that it runs at --openai-base-url."
NOT_AN_API = "The model's server did not answer as an OpenAI-style API. Its --openai-base-url usually ends in /v1."
NO_SUCH_MODEL = "The server has no such model or address. An operator can check --openai-models and --openai-base-url."
REFUSED = "The model's server refused the request. The form may be too large for the model's context."
TOO_LONG = "An operator can raise --openai-max-tokens, or the model's context size."


@dataclass(frozen=True)
class Endpoint:
    base_url: str
    max_tokens: int
    key: str = field(default="", repr=False)

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).netloc.rpartition("@")[2]

    def client(self) -> httpx2.AsyncClient:
        """There is no limit on reading, because the supervisor limits the whole turn. Redirects are not followed."""
        return httpx2.AsyncClient(
            base_url=self.base_url,
            headers={"Authorization": f"Bearer {self.key}"} if self.key else {},
            timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
            trust_env=urlsplit(self.base_url).hostname not in LOOPBACK,
            verify=tls(),
        )

    async def models(self) -> list[str]:
        """Empty where the server does not say: some have no such list, and some keys may not read it."""
        try:
            async with self.client() as http:
                response = await http.get("models")
        except httpx2.HTTPError:
            raise Unavailable(UNREACHABLE) from None
        if response.status_code == HTTPStatus.UNAUTHORIZED:
            raise Unavailable(f"The model's server refused the sign-in. {SIGN_IN}")
        try:
            return [model.id for model in msgspec.json.decode(response.content, type=_Models).data]
        except msgspec.DecodeError:
            return []


class Model:
    """One model, for one Launch. `admit` is awaited just before each request, retries too."""

    def __init__(
        self, http: httpx2.AsyncClient, name: str, max_tokens: int, admit: Callable[[], Awaitable[None]]
    ) -> None:
        self._http = http
        self._name = name
        self._max_tokens = max_tokens
        self._admit = admit
        self._dialect = 0

    async def answer(self, messages: list[Json], schema: Json, on_text: OnText | None = None) -> str:
        for dialect, settings in list(enumerate(self._dialects(schema)))[self._dialect :]:
            response = await self._post({"model": self._name, "messages": messages, **settings})
            if response.status_code not in (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY):
                self._dialect = dialect
                text = _content(response)
                if on_text:
                    on_text(text)
                return text
        raise DriverFailed("exited", REFUSED)

    def _dialects(self, schema: Json) -> list[Json]:
        """Some reasoning models refuse a temperature and `max_tokens`, and some APIs take JSON mode but no schema."""
        constrained = {"response_format": {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}}
        bounded = {"temperature": 0, "max_tokens": self._max_tokens}
        return [constrained | bounded, constrained, {"response_format": {"type": "json_object"}}]

    async def _post(self, body: Json) -> httpx2.Response:
        attempts = count()
        while True:
            await self._admit()
            try:
                response = await self._http.post("chat/completions", json=body)
            except httpx2.HTTPError:
                raise DriverFailed("exited", UNREACHABLE) from None
            passing = response.status_code == HTTPStatus.TOO_MANY_REQUESTS or response.is_server_error
            if not passing or next(attempts) == RETRIES or (pause := _retry_after(response)) > RETRY_MAX_SECONDS:
                return response
            await asyncio.sleep(pause)


class _Listed(msgspec.Struct):
    id: str


class _Models(msgspec.Struct):
    data: list[_Listed]


class _Message(msgspec.Struct):
    content: str | None = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]


def _retry_after(response: httpx2.Response) -> int:
    asked = response.headers.get("retry-after", "")
    return int(asked) if asked.isdecimal() else RETRY_SECONDS


def _content(response: httpx2.Response) -> str:
    match response.status_code:
        case HTTPStatus.UNAUTHORIZED | HTTPStatus.FORBIDDEN:
            raise DriverFailed("sign_in", SIGN_IN)
        case HTTPStatus.TOO_MANY_REQUESTS:
            raise DriverFailed("rate_limited")
        case HTTPStatus.NOT_FOUND:
            raise DriverFailed("exited", NO_SUCH_MODEL)
        case status if not response.is_success:
            raise DriverFailed("exited", f"The model's server answered with status {status}.")
    try:
        choice = msgspec.json.decode(response.content, type=_Completion).choices[0]
    except (msgspec.DecodeError, IndexError):
        raise DriverFailed("exited", NOT_AN_API) from None
    if choice.finish_reason == "length":
        raise DriverFailed("cut_off", TOO_LONG)
    return choice.message.content or ""
