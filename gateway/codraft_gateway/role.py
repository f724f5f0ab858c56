"""Runs a gateway, over streamable HTTP or over stdio."""

import asyncio
import socket
from collections.abc import AsyncIterator, Collection, Iterator
from contextlib import asynccontextmanager, contextmanager

import uvicorn
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.datastructures import Headers

from codraft_contracts.bus import Bus
from codraft_contracts.connection import NatsAccess, connect
from codraft_gateway.http_guard import READ_BYTES, HttpGuard, bearer
from codraft_gateway.server import Gateway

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
    access: NatsAccess, listener: socket.socket, *, allowed_hosts: Collection[str], rate_limit: int
) -> AsyncIterator[None]:
    async with connect(access, "gateway") as client:
        gateway = Gateway(Bus(client, "gateway"), rate_limit)
        server = gateway.server(lambda context: bearer(context.request.headers if context.request else Headers()))
        sessions = StreamableHTTPSessionManager(
            server, json_response=True, stateless=True, max_request_body_size=READ_BYTES
        )
        config = uvicorn.Config(
            HttpGuard(gateway, sessions.handle_request, allowed_hosts),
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


async def run_stdio(access: NatsAccess, key: str, *, rate_limit: int) -> None:
    async with connect(access, "gateway") as client, stdio_server() as (reader, writer):
        server = Gateway(Bus(client, "gateway"), rate_limit).server(lambda _: key)
        await server.run(reader, writer, server.create_initialization_options())
