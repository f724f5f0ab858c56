"""A `codraft gateway` in a process of its own, beside a running server."""

from urllib.parse import urlsplit

from support.processes import single_role


class GatewayProcess:
    def __init__(self, server, output):
        self.server, self.output, self.port = server, output, 0

    async def start(self):
        options = "--data", self.server.data, "--mcp-port", self.port
        self.process = await single_role("gateway", *options, output=self.output)
        self.url = self.process.url
        self.port = urlsplit(self.url).port

    async def kill(self):
        self.process.kill()
        await self.process.wait()
