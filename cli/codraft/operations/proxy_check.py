"""Doctor's check of the way to a dashboard. It asks the one address, sends no credential, and follows no redirect."""

import re
import ssl
from base64 import b64encode
from contextlib import suppress
from http import HTTPStatus
from secrets import token_bytes
from typing import NamedTuple
from urllib.parse import urlsplit

import aiohttp
import msgspec
from aiohttp import hdrs

from codraft.operations.checks import Finding
from codraft_contracts import hosts
from codraft_contracts.refusals import Refusal
from codraft_dashboard.dropped_upgrades import UPGRADE_DROPPED
from codraft_dashboard.prefix import meta_element

CHECK = "address"
ANSWER_SECONDS = 10
READ_BYTES = 2**21
UPGRADE_LINES = (
    "proxy_http_version 1.1; proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection $http_connection;"
)
HOST_LINE = "proxy_set_header Host $http_host;"
NO_UPSTREAM = (HTTPStatus.BAD_GATEWAY, HTTPStatus.SERVICE_UNAVAILABLE, HTTPStatus.GATEWAY_TIMEOUT)
_PREFIX_IN_PAGE = re.compile(meta_element("([A-Za-z0-9._~/-]*)").encode())


class _Server(msgspec.Struct):
    url: str


class _Info(msgspec.Struct):
    title: str


class _Document(msgspec.Struct):
    info: _Info
    servers: list[_Server] = []


class Answer(NamedTuple):
    status: int
    body: bytes

    def refusal(self) -> Refusal | None:
        with suppress(ValueError):
            return msgspec.json.decode(self.body, type=Refusal)
        return None

    def document(self) -> _Document | None:
        with suppress(ValueError):
            document = msgspec.json.decode(self.body, type=_Document)
            return document if document.info.title == "Codraft" else None
        return None


async def address(url: str) -> Finding:
    parts = urlsplit(url)
    origin = {hdrs.ORIGIN: f"{parts.scheme}://{parts.netloc}"}
    timeout, connector = aiohttp.ClientTimeout(ANSWER_SECONDS), aiohttp.TCPConnector(ssl=ssl.create_default_context())
    async with aiohttp.ClientSession(headers=origin, timeout=timeout, connector=connector) as http:
        try:
            described = await _get(http, f"{url}/api/openapi.json", {})
        except aiohttp.ClientConnectorCertificateError as error:
            return Finding(CHECK, "warning", f"This machine does not trust {url}: {error.certificate_error}")
        except (aiohttp.ClientError, TimeoutError, ValueError):
            return Finding(CHECK, "warning", f"Nothing answers at {url} from this machine.")
        if fault := _fault_of_request(url, described):
            return fault
        try:
            return _finding_of_handshake(url, await _get(http, f"{url}/api/events", _handshake_headers()))
        except (aiohttp.ClientError, TimeoutError):
            return _socket_fault(url, "leaves a WebSocket's handshake unanswered")


async def _get(http: aiohttp.ClientSession, url: str, headers: dict[str, str]) -> Answer:
    async with http.get(url, headers=headers, allow_redirects=False) as response:
        body = bytearray()
        while len(body) < READ_BYTES and (part := await response.content.readany()):
            body += part
        return Answer(response.status, bytes(body))


def _handshake_headers() -> dict[str, str]:
    return {
        hdrs.UPGRADE: "websocket",
        hdrs.CONNECTION: "Upgrade",
        hdrs.SEC_WEBSOCKET_VERSION: "13",
        hdrs.SEC_WEBSOCKET_KEY: b64encode(token_bytes(16)).decode(),
    }


def _fault_of_request(url: str, answer: Answer) -> Finding | None:
    if answer.status in NO_UPSTREAM:
        return Finding(CHECK, "warning", f"A proxy answers {answer.status} at {url}: it does not reach Codraft.")
    if document := answer.document():
        return _wrong_prefix(url, document.servers[0].url.rstrip("/") if document.servers else "")
    if page := _PREFIX_IN_PAGE.search(answer.body):
        return _wrong_prefix(url, page[1].decode()) or _failed(
            f"The proxy at {url} changes the path. In nginx, give `proxy_pass` no path, not even a slash."
        )
    if answer.refusal() == hosts.WRONG_HOST:
        return _failed(
            f"Codraft refuses the Host header that it gets through {url}. Start it with --public-url {url}, and have "
            f"the proxy pass the browser's. In nginx: {HOST_LINE}"
        )
    if answer.refusal() == hosts.WRONG_ORIGIN:
        return _failed(f"Codraft refuses pages from {url}. Start it with --public-url {url}.")
    if answer.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN) or 300 <= answer.status < 400:
        return Finding(
            CHECK,
            "warning",
            f"Something in front of Codraft answers {answer.status} at {url}, so the way is not checked. It may ask "
            "for a sign-in of its own, or send people to another address.",
        )
    return _failed(
        f"{url}/api/openapi.json answers {answer.status}, and not with Codraft's document. The proxy's `location` "
        "must be the path of --public-url, and its `proxy_pass` the dashboard's port."
    )


def _wrong_prefix(url: str, served: str) -> Finding | None:
    if served == urlsplit(url).path:
        return None
    return _failed(f"The Codraft at {url} makes its links under {served}/. Start it with --public-url {url}.")


def _finding_of_handshake(url: str, answer: Answer) -> Finding:
    """A dashboard looks for the upgrade before it looks for a sign-in, so `unauthorized` means that it arrived."""
    refusal = answer.refusal()
    if refusal and refusal.code == "unauthorized":
        return Finding(CHECK, "ok", f"Requests and WebSocket upgrades reach Codraft at {url}.")
    if refusal == UPGRADE_DROPPED:
        return _socket_fault(url, "drops the WebSocket upgrade")
    if refusal:
        return _failed(f"Codraft refuses a WebSocket through {url}: {refusal.error}")
    return _socket_fault(url, f"answers a WebSocket's handshake itself, with {answer.status}")


def _socket_fault(url: str, what: str) -> Finding:
    return _failed(f"A proxy at {url} {what}, so AI help cannot be launched. In nginx, add: {UPGRADE_LINES}")


def _failed(detail: str) -> Finding:
    return Finding(CHECK, "failed", detail)
