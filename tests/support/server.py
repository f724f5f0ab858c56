import json
import re
import signal
from datetime import timedelta
from urllib.parse import urlsplit

import aiohttp

from codraft.data_folder import DataFolder
from codraft.nats_server import running_server
from codraft_broker.log.jetstream import NatsStream
from codraft_broker.log.stream import everything
from codraft_contracts import subjects
from codraft_contracts.connection import connect
from codraft_contracts.inventory import INVENTORY_SUBJECT
from codraft_contracts.values import Person
from codraft_dashboard.tokens import OWNER, Tokens
from support.agent import Agent
from support.api import Api, new_id
from support.gateway import GatewayProcess
from support.processes import codraft, fork
from support.waiting import until


class Server:
    """A `codraft serve` process. Its output is in `output`."""

    def __init__(self, data, *options, providers="offline", env=None, run=fork):
        self.data, self.env, self.process, self._run = data, env, None, run
        self._options = [
            "--no-browser",
            "--providers",
            providers,
            "--rate-limit",
            0,
            "--launches-per-user",
            0,
            *options,
        ]
        self._ports = (0, 0)
        self._output = data.with_name(f"{data.name}.out")
        self._agents = []
        self._gateway = None
        self.http = aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar())

    async def start(self):
        ports = ["--port", self._ports[0], "--mcp-port", self._ports[1]]
        with self._output.open("ab") as output:
            self.process = await self._run(
                "serve", "--data", self.data, *ports, *self._options, env=self.env, stdout=output, stderr=output
            )
        runtime = await until(self._runtime)
        self.dashboard_url, self.login_url = runtime["dashboard_url"], runtime["login_url"]
        self.mcp_url = runtime["mcp_url"]
        self._ports = urlsplit(self.dashboard_url).port or 0, urlsplit(self.mcp_url).port or 0
        return self

    async def stop(self, how=signal.SIGTERM):
        if self.process.returncode is None:
            self.process.send_signal(how)
        return await self.process.wait()

    async def restart(self, how=signal.SIGTERM):
        """On the same ports."""
        await self.stop(how)
        await self.start()

    async def close(self, *, quiet=False):
        for agent in self._agents:
            await agent.close()
        await self.http.close()
        if self._gateway:
            await self._gateway.kill()
        await self.stop()
        if not quiet:
            print(self.output)

    @property
    def output(self):
        return self._output.read_text()

    @property
    def output_without_links(self):
        """For a search for leaks. A sign-in link's token is random, and may hold any short text."""
        return re.sub(r"http\S+/login\?\S+", "", self.output)

    @property
    def nats(self):
        return running_server(DataFolder(self.data))

    async def cli(self, *arguments, check=True):
        """Runs a command on this data folder. The result has `status`, `out`, `err`, and `rows` for `--json`."""
        return await codraft(*arguments, "--data", self.data, check=check)

    def token(self, user=None):
        tokens = Tokens(DataFolder(self.data).secrets().token_secret)
        return tokens.sign(Person(name=user) if user else OWNER, "api", timedelta(days=1))

    def api(self, user=None):
        return Api(self.http, self.dashboard_url, self.token(user))

    async def pair(self, name=None, *, bridge=None, **options):
        paired = await self.api().post("/api/agents", {"name": name or new_id("agent"), "bridge": bridge})
        return self.agent(paired["key"], name=paired["model"], **options)

    def agent(self, key, *, url=None, **options):
        self._agents.append(Agent(url or self.mcp_url, key, **options))
        return self._agents[-1]

    async def separate_mcp_url(self):
        """Of a gateway in a process of its own. Unlike those of the server's, its commands can be seen on NATS."""
        if self._gateway is None:
            self._gateway = GatewayProcess(self, self.data.with_name(f"{self.data.name}.gateway.out"))
            await self._gateway.start()
        return self._gateway.url

    async def stored(self, subject=">"):
        """The log's envelopes, as JSON, from under `codraft.log.`. Without the inventory, which grows by itself."""
        async with connect(self.nats, "operator") as client:
            messages = everything(NatsStream(client, subjects.LOG_STREAM), f"{subjects.LOG}.{subject}")
            return [json.loads(message.data) async for message in messages if message.subject != INVENTORY_SUBJECT]

    def _runtime(self):
        assert self.process.returncode is None, self.output
        file = self.data / "runtime.json"
        return file.exists() and (runtime := json.loads(file.read_bytes()))["pid"] == self.process.pid and runtime
