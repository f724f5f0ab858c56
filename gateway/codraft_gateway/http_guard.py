"""What an HTTP request passes before the MCP SDK sees it: Host and Origin, a readable body, and a key.

A tool call's key is checked by the broker as part of the call. Any other request's is checked here.
"""

from collections.abc import Collection

import msgspec
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from codraft_contracts import hosts, limits, probes, wire
from codraft_contracts.refusals import UNKNOWN_KEY, Refusal, http_status, too_large
from codraft_gateway.server import Gateway

PATH = "/mcp"
# Well above the limit on a call, so that most oversize calls are refused as a tool's error, which a model can read.
READ_BYTES = 8 * limits.BODY_BYTES


class _Request(msgspec.Struct):
    method: str = ""


def bearer(headers: Headers) -> str:
    scheme, _, key = headers.get("authorization", "").strip().partition(" ")
    return key.strip()[:200] if scheme.lower() == "bearer" else ""


class HttpGuard:
    def __init__(self, gateway: Gateway, mcp: ASGIApp, allowed_hosts: Collection[str]) -> None:
        self._gateway = gateway
        self._mcp = mcp
        self._hosts = allowed_hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["path"] in probes.PATHS:
            host = Headers(scope=scope).get("host", "")
            page = await probes.answer(scope["path"], host, self._hosts, self._gateway.ping)
            return await Response(page.body, page.status, media_type=page.content_type)(scope, receive, send)
        body = await self._admit(scope, receive)
        if isinstance(body, Refusal):
            challenge = {"WWW-Authenticate": "Bearer"} if body.code == "unauthorized" else None
            response = Response(msgspec.json.encode(body), http_status(body), challenge, "application/json")
            return await response(scope, receive, send)
        unread: list[Message] = [{"type": "http.request", "body": body, "more_body": False}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        return await self._mcp(scope, receive_again, send)

    async def _admit(self, scope: Scope, receive: Receive) -> bytes | Refusal:
        headers = Headers(scope=scope)
        if not hosts.is_allowed(headers.get("host", ""), self._hosts):
            return hosts.WRONG_HOST
        if "origin" in headers and not hosts.is_allowed(headers["origin"].partition("://")[2], self._hosts):
            return hosts.WRONG_ORIGIN
        if scope["path"].rstrip("/") != PATH:
            return Refusal("not_found", f"MCP is served at {PATH}.")
        if not (key := bearer(headers)):
            return UNKNOWN_KEY
        body = await _read(receive)
        if isinstance(body, Refusal):
            return body
        try:
            method = msgspec.json.decode(body, type=_Request).method if body else ""
        except RecursionError:
            return wire.TOO_DEEP
        except (msgspec.DecodeError, UnicodeDecodeError):
            return wire.NOT_JSON
        if method == "tools/call":
            return body
        tools = await self._gateway.tools_of(key)
        return tools if isinstance(tools, Refusal) else body


async def _read(receive: Receive) -> bytes | Refusal:
    body = bytearray()
    while len(body) <= READ_BYTES:
        message = await receive()
        body += message.get("body", b"")
        if not message.get("more_body"):
            return bytes(body)
    return too_large("The request", limits.BODY_BYTES)
