"""A broker serves no HTTP of its own. This gives one that runs alone a port for its health checks and metrics."""

import socket
from collections.abc import AsyncIterator, Collection
from contextlib import AbstractAsyncContextManager, asynccontextmanager

from aiohttp import hdrs, web

from codraft_broker.broker import Broker
from codraft_contracts import probes


@asynccontextmanager
async def with_status(
    running: AbstractAsyncContextManager[Broker], listener: socket.socket, allowed_hosts: Collection[str]
) -> AsyncIterator[None]:
    async with running as broker:

        async def probe(request: web.Request) -> web.Response:
            page = await probes.answer(request.path, request.headers.get(hdrs.HOST, ""), allowed_hosts, broker.ping)
            return web.Response(body=page.body, status=page.status, headers={hdrs.CONTENT_TYPE: page.content_type})

        app = web.Application()
        app.add_routes(web.get(path, probe) for path in probes.PATHS)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
        await runner.setup()
        try:
            await web.SockSite(runner, listener.dup()).start()
            yield
        finally:
            await runner.cleanup()
