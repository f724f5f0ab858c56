"""What an HTTP request passes before the MCP SDK sees it: Host and Origin, a readable body, and a key.

A request costs one check of its key. A tool call's is made by the broker as part of the call, so the SDK's answer is
held back here, and replaced with a 401 if the key was refused. Any other request's key is checked first.
A key that is revoked while its call waits was good when the request came, so that call still gets a result.
"""

from collections.abc import Collection
from typing import Any

import msgspec
from mcp import types
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from codraft_contracts import hosts, limits, probes, wire
from codraft_contracts.refusals import UNKNOWN_KEY, Refusal, http_status, too_large
from codraft_gateway.link import NatsLink
from codraft_gateway.server import Caller, Context

PATH = "/mcp"
# Well above the limit on a call, so that most oversize calls are refused as a tool's error, which a model can read.
READ_BYTES = 8 * limits.BODY_BYTES
CHALLENGE = {"WWW-Authenticate": "Bearer"}
CALLER = "codraft.caller"


class _Request(msgspec.Struct):
    method: str = ""
    id: Any = None


def caller_of(context: Context) -> Caller:
    caller: Caller = context.request.scope[CALLER] if context.request else Caller("")
    return caller


def _bearer(headers: Headers) -> str:
    scheme, _, key = headers.get("authorization", "").strip().partition(" ")
    return key.strip()[:200] if scheme.lower() == "bearer" else ""


class HttpGuard:
    def __init__(self, link: NatsLink, mcp: ASGIApp, allowed_hosts: Collection[str], public_path: str = "") -> None:
        """`public_path` is that of `--mcp-url`, which a proxy may pass on or turn into `PATH`."""
        self._link = link
        self._mcp = mcp
        self._hosts = allowed_hosts
        self._paths = {PATH, public_path.rstrip("/") or PATH}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["path"] in probes.PATHS:
            host = Headers(scope=scope).get("host", "")
            page = await probes.answer(scope["path"], host, self._hosts, self._link.ping)
            return await Response(page.body, page.status, media_type=page.content_type)(scope, receive, send)
        headers = Headers(scope=scope)
        caller = scope[CALLER] = Caller(_bearer(headers))
        if refusal := self._check_address(headers, scope["path"]) or (None if caller.key else UNKNOWN_KEY):
            return await _refuse(refusal)(scope, receive, send)
        body = await _read(receive)
        if isinstance(body, Refusal):
            return await self._refuse_body(caller, body, scope, receive, send)
        request = _parse(body)
        if isinstance(request, Refusal):
            return await self._refuse_body(caller, request, scope, receive, send)
        unread: list[Message] = [{"type": "http.request", "body": body, "more_body": False}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        if request.method == "tools/call":
            return await self._call_tool(caller, request, scope, receive_again, send)
        tools = await self._link.tools_of(caller.key)
        answer = _refuse(tools) if isinstance(tools, Refusal) else self._mcp
        return await answer(scope, receive_again, send)

    def _check_address(self, headers: Headers, path: str) -> Refusal | None:
        if not hosts.is_allowed(headers.get("host", ""), self._hosts):
            return hosts.WRONG_HOST
        if "origin" in headers and not hosts.is_allowed(headers["origin"].partition("://")[2], self._hosts):
            return hosts.WRONG_ORIGIN
        return None if path.rstrip("/") in self._paths else Refusal("not_found", f"MCP is served at {PATH}.")

    async def _refuse_body(self, caller: Caller, why: Refusal, scope: Scope, receive: Receive, send: Send) -> None:
        await _refuse(UNKNOWN_KEY if await self._has_bad_key(caller) else why)(scope, receive, send)

    async def _call_tool(self, caller: Caller, request: _Request, scope: Scope, receive: Receive, send: Send) -> None:
        is_replaced = False

        async def send_unless_refused(message: Message) -> None:
            nonlocal is_replaced
            if message["type"] == "http.response.start" and await self._has_bad_key(caller):
                is_replaced = True
                await _refuse_call(request)(scope, receive, send)
            if not is_replaced:
                await send(message)

        await self._mcp(scope, receive, send_unless_refused)

    async def _has_bad_key(self, caller: Caller) -> bool:
        if caller.needs_check:
            return await self._link.tools_of(caller.key) == UNKNOWN_KEY
        return caller.is_refused


def _refuse(refusal: Refusal) -> Response:
    challenge = CHALLENGE if refusal.code == "unauthorized" else None
    return Response(msgspec.json.encode(refusal), http_status(refusal), challenge, "application/json")


def _refuse_call(request: _Request) -> Response:
    """As a JSON-RPC error, because that is the only body of a 401 that an MCP client passes on to its caller."""
    error = {"code": types.INVALID_REQUEST, "message": UNKNOWN_KEY.error, "data": UNKNOWN_KEY}
    body = msgspec.json.encode({"jsonrpc": "2.0", "id": request.id, "error": error})
    return Response(body, http_status(UNKNOWN_KEY), CHALLENGE, "application/json")


def _parse(body: bytes) -> _Request | Refusal:
    try:
        return msgspec.json.decode(body, type=_Request) if body else _Request()
    except RecursionError:
        return wire.TOO_DEEP
    except (msgspec.DecodeError, UnicodeDecodeError):
        return wire.NOT_JSON


async def _read(receive: Receive) -> bytes | Refusal:
    body = bytearray()
    while len(body) <= READ_BYTES:
        message = await receive()
        body += message.get("body", b"")
        if not message.get("more_body"):
            return bytes(body)
    return too_large("The request", limits.BODY_BYTES)
