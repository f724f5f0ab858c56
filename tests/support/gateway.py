"""A `codraft gateway` in a process of its own, beside a running server."""

import json
from urllib.parse import urlsplit

from support.processes import spawn
from support.waiting import until


class GatewayProcess:
    def __init__(self, server, output):
        self.server, self.output, self.port = server, output, 0

    async def start(self):
        with self.output.open("wb") as output:
            self.process = await spawn("gateway", "--data", self.server.data, "--mcp-port", self.port, stderr=output)
        ready = await until(lambda: [line for line in self.output.read_text().split("\n")[:-1] if '"ready"' in line])
        self.url = json.loads(ready[0])["url"]
        self.port = urlsplit(self.url).port

    async def kill(self):
        self.process.kill()
        await self.process.wait()
