"""What the measures share: the two servers, a fair way to time two things, and the shape of a result."""

import asyncio
import json
import sys
import time
from contextlib import asynccontextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import aiohttp
import msgspec

from support.api import new_id, snapshot
from support.processes import fork, spawn
from support.server import Server

DRAFT = {"title": "Send the Q3 report", "urgency": "high", "summary": "The figures are in the shared folder."}
STAGED = snapshot(DRAFT, 1)
# A forked server has its imports done, and shares their memory. That would spoil a figure, so only a smoke run forks.
START_SERVER = ContextVar("start_server", default=spawn)


@dataclass
class Figure:
    measure: str
    ours: float
    baseline: float
    unit: str
    target: float
    at_least: bool = False

    @property
    def ratio(self):
        return self.ours / self.baseline

    @property
    def met(self):
        return self.ratio >= self.target if self.at_least else self.ratio <= self.target


@dataclass
class Rig:
    """`scale` is 1 for a real run. A smoke run does the same work with far less of it."""

    folder: Path
    scale: float
    server: Server
    http: aiohttp.ClientSession
    bare_url: str
    bare_mcp_url: str

    def count(self, full, least=2):
        return max(least, round(full * self.scale))

    async def post(self, url, body, headers=None):
        """The answer is read and not parsed, so that the client's own work is the same for both sides."""
        async with self.http.post(url, data=msgspec.json.encode(body), headers=headers) as response:
            answer = await response.read()
        assert response.ok, answer
        return answer

    async def floor(self):
        await self.post(f"{self.bare_url}/floor", {"messageId": new_id(), **STAGED})

    def commands(self, session):
        """A function that sends this session's next command: a snapshot, then its message, and so on."""
        url, staged = session.api.url + session.path, []

        async def command():
            if staged:
                await self.post(
                    f"{url}/messages", {"messageId": staged.pop(), "text": "Please help."}, session.api.headers
                )
            else:
                staged.append(new_id())
                await self.post(f"{url}/snapshots", {"messageId": staged[0], **STAGED}, session.api.headers)

        return command


async def seconds(work):
    began = time.perf_counter()
    await work()
    return time.perf_counter() - began


async def alternate(pairs):
    """Median milliseconds of each side. They take turns, so that whatever else the machine does falls on both."""
    times = [(await seconds(ours), await seconds(baseline)) async for ours, baseline in pairs]
    warm = times[len(times) // 10 :]
    return [median(side) * 1000 for side in zip(*warm, strict=True)]


@asynccontextmanager
async def serving(data, *options, providers="offline"):
    # One user holds every session's socket here. `Server` lifts the share of Launches.
    server = Server(data, "--sockets-per-user", 0, *options, providers=providers, run=START_SERVER.get())
    try:
        await server.start()
        await server.api().patch("/api/settings", {"assistance": True})
        yield server
    finally:
        await server.close(quiet=True)


@asynccontextmanager
async def rig(folder, scale):
    START_SERVER.set(spawn if scale >= 1 else fork)
    script = Path(__file__).with_name("bare.py")
    bare = await asyncio.create_subprocess_exec(sys.executable, script, folder / "bare", stdout=asyncio.subprocess.PIPE)
    try:
        async with (
            serving(folder / "data") as server,
            aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as http,
        ):
            url, mcp_url = json.loads(await bare.stdout.readline())
            yield Rig(folder, scale, server, http, url, f"{mcp_url}/mcp")
    finally:
        bare.terminate()
        await bare.wait()
