"""Runs a gateway, over streamable HTTP or over stdio."""

import asyncio
import socket
from collections.abc import AsyncIterator, Collection, Iterator
from contextlib import asynccontextmanager, contextmanager

import uvicorn
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from codraft_contracts.bus import Shortcut
from codraft_contracts.connection import NatsAccess, connect
from codraft_contracts.tasks import background
from codraft_gateway.http_guard import READ_BYTES, HttpGuard, caller_of
from codraft_gateway.link import NatsLink
from codraft_gateway.reconnecting import FindNats, ReconnectingLink
from codraft_gateway.server import Caller, Gateway

FINISH_SECONDS = 1
# Longer than a client keeps an idle connection, so that the gateway never closes one just as it is being reused.
KEEP_ALIVE_SECONDS = 75


class _Uvicorn(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The command line owns the signals, and stops the roles in order."""
        yield


@asynccontextmanager
async def run_gateway(
    access: NatsAccess,
    listener: socket.socket,
    *,
    allowed_hosts: Collection[str],
    public_path: str = "",
    rate_limit: int,
    shortcut: Shortcut | None,
) -> AsyncIterator[None]:
    async with connect(access, "gateway") as client:
        link = NatsLink(client, shortcut)
        server = Gateway(link, rate_limit).server(caller_of)
        sessions = StreamableHTTPSessionManager(
            server, json_response=True, stateless=True, max_request_body_size=READ_BYTES
        )
        config = uvicorn.Config(
            HttpGuard(link, sessions.handle_request, allowed_hosts, public_path),
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=FINISH_SECONDS,
        )
        http = _Uvicorn(config)
        async with sessions.run():
            serving = asyncio.create_task(http.serve([listener]))
            try:
                yield
            finally:
                http.should_exit = True
                await serving


async def run_stdio(find_nats: FindNats, key: str, *, rate_limit: int) -> None:
    link = ReconnectingLink(find_nats)
    async with background(link.keep_connected()), stdio_server() as (reader, writer):
        server = Gateway(link, rate_limit).server(lambda _: Caller(key))
        await server.run(reader, writer, server.create_initialization_options())
