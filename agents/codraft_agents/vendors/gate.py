"""The one way out to a model's API. Every SDK sends through this client, so its own retries are admitted too."""

from collections.abc import Awaitable, Callable
from hashlib import sha256
from typing import Any
from urllib.parse import urlsplit

import httpx2

from codraft_agents.mcp_client import tls
from codraft_contracts.hosts import LOOPBACK

CONNECT_SECONDS = 10
RETRIES = 2
RETRY_AFTER_MAX_SECONDS = 20

RecordRequest = Callable[[str], Awaitable[None]]


class Withheld(BaseException):
    """The request was not admitted. An SDK would take an `Exception` for a broken connection, and try again."""

    def __init__(self, reason: Exception) -> None:
        self.reason = reason


class GatedClient(httpx2.AsyncClient):
    """It follows no redirect, which would carry the key and the form to a host that nobody consented to.

    There is no limit on reading, because the supervisor limits the whole turn.
    """

    def __init__(self, address: str, record_request: RecordRequest) -> None:
        super().__init__(
            timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
            trust_env=urlsplit(address).hostname not in LOOPBACK,
            verify=tls(),
        )
        self._record_request = record_request
        self.last_request_hash: str | None = None

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        request_hash = sha256(await request.aread()).hexdigest()
        try:
            await self._record_request(request_hash)
        except Exception as reason:
            raise Withheld(reason) from None
        self.last_request_hash = request_hash
        options["follow_redirects"] = False
        response = await super().send(request, **options)
        if response.is_error:
            await response.aread()
            if _is_not_worth_waiting_for(response):
                # The SDKs of OpenAI and Anthropic obey this header. Mistral's would wait out any Retry-After.
                response.headers["x-should-retry"] = "false"
                response.headers.pop("retry-after", None)
        return response


def _is_not_worth_waiting_for(response: httpx2.Response) -> bool:
    seconds = response.headers.get("retry-after", "")
    return b"insufficient_quota" in response.content or (seconds.isdecimal() and int(seconds) > RETRY_AFTER_MAX_SECONDS)
