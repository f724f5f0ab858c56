"""A TCP relay on loopback: a load balancer, and a place to break connections without touching either end."""

import asyncio
from contextlib import contextmanager, suppress

HOST = "127.0.0.1"


class Relay:
    def __init__(self, *ports):
        self._ports, self._writers, self._tasks = list(ports), set(), set()
        self.is_deaf = False
        self._blocks, self._is_open = 0, asyncio.Event()
        self._is_open.set()

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._accept, HOST, 0)
        self.port = self._server.sockets[0].getsockname()[1]
        return self

    async def __aexit__(self, *_):
        self._server.close()
        self._is_open.set()
        self._cut()
        await asyncio.gather(*self._tasks)

    async def drop(self, seconds):
        """For that long requests get through and answers do not, so that outcomes are unknown. Then it cuts."""
        self.is_deaf = True
        await asyncio.sleep(seconds)
        self._cut()
        self.is_deaf = False

    @contextmanager
    def blocked(self):
        """Nothing gets through, and nothing is closed. What is still connected afterwards gets it late, as with TCP."""
        self._blocks += 1
        self._is_open.clear()
        try:
            yield
        finally:
            self._blocks -= 1
            if not self._blocks:
                self._is_open.set()

    def _cut(self):
        for writer in self._writers:
            writer.transport.abort()

    async def _accept(self, reader, writer):
        self._tasks.add(task := asyncio.current_task())
        task.add_done_callback(self._tasks.discard)
        self._ports = self._ports[1:] + self._ports[:1]
        for port in list(self._ports):
            with suppress(OSError):
                far_reader, far_writer = await asyncio.open_connection(HOST, port)
                self._writers |= {writer, far_writer}
                await asyncio.gather(self._copy(reader, far_writer), self._copy(far_reader, writer, answers=True))
                self._writers -= {writer, far_writer}
                break
        writer.close()

    async def _copy(self, reader, writer, *, answers=False):
        with suppress(OSError):
            while (data := await reader.read(65536)) and not writer.is_closing():
                await self._is_open.wait()
                if not (answers and self.is_deaf):
                    writer.write(data)
                    await writer.drain()
        writer.close()
