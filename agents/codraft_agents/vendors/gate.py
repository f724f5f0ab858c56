"""The one way out to a model's API. Every SDK sends through this client, so its own retries are admitted too."""

from hashlib import sha256
from typing import Any
from urllib.parse import urlsplit

import httpx2

from codraft_agents.mcp_client import tls
from codraft_contracts.hosts import LOOPBACK
from codraft_contracts.providers import RecordRequest

CONNECT_SECONDS = 10
RETRIES = 2
RETRY_AFTER_MAX_SECONDS = 20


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
        body = await request.aread()
        request_hash = sha256(body).hexdigest()
        try:
            waive = await self._record_request(request_hash, len(body))
        except Exception as reason:
            raise Withheld(reason) from None
        self.last_request_hash = request_hash
        options["follow_redirects"] = False
        try:
            response = await super().send(request, **options)
        except (httpx2.ConnectError, httpx2.ConnectTimeout):
            await waive()
            raise
        if not response.is_success:
            await waive()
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
