"""Reads docker-compose.yml, and runs its services as local processes.

Each service gets a loopback address of its own, in place of its name and of 0.0.0.0, and a folder for its volume.
Nothing else in a command or an environment is changed.
"""

import asyncio
import re
import shlex
import subprocess
import sys
from pathlib import Path
from random import SystemRandom

import yaml

from codraft.nats_server import find_program
from support.processes import environment

ROOT = Path(__file__).parents[2]
FILE = ROOT / "docker-compose.yml"
VOLUME = "/var/lib/codraft"
CHECKPOINTS = "/var/lib/checkpoints"


def write_env(folder, *, cluster):
    """With the very lines of the manual."""
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/operations.md").read_text(), re.DOTALL)
    secrets, clustering = [block for block in blocks if "> .env" in block]
    subprocess.run(["sh", "-e"], input=secrets + clustering * cluster, text=True, cwd=folder, check=True)
    return dict(line.split("=", 1) for line in (folder / ".env").read_text().splitlines())


def services(env):
    def value(variable):
        name, kind, otherwise = variable.groups()
        return env[name] if kind == "?" else env.get(name) or otherwise

    def fill(node):
        if isinstance(node, dict):
            return {key: fill(item) for key, item in node.items()}
        if isinstance(node, list):
            return [fill(item) for item in node]
        return re.sub(r"\$\{(\w+):([-?])(.*?)\}", value, node) if isinstance(node, str) else node

    found = fill(yaml.safe_load(FILE.read_text())["services"])
    for service in found.values():
        if isinstance(service["command"], str):
            service["command"] = shlex.split(service["command"])
    return found


class Stack:
    def __init__(self, processes, *, cluster):
        self.processes = processes
        self.services = services(write_env(processes.folder, cluster=cluster))
        network = ".".join(str(SystemRandom().randint(1, 254)) for _ in range(2))
        self.addresses = {name: f"127.{network}.{number}" for number, name in enumerate(self.services, 1)}

    def url(self, name, port):
        return f"http://{self.addresses[name]}:{port}"

    async def start(self, name, *command):
        service = self.services[name]
        for needed, how in service["depends_on"].items() if isinstance(service.get("depends_on"), dict) else ():
            assert how == {"condition": "service_completed_successfully"}
            assert await (await self.start(needed)).wait() == 0, self.processes.output(needed)
        words = list(command) or [self._local(name, word) for word in service["command"]]
        is_nats = service.get("image", "").startswith("nats:")
        program = [self._program(words.pop(0))] if is_nats else [sys.executable, "-m", "codraft"]
        env = {key: self._hosts(self._local(name, text), key) for key, text in service.get("environment", {}).items()}
        return await self.processes.start(name, *program, *words, env=env)

    async def operator(self, *command):
        (self.processes.folder / "operator.out").unlink(missing_ok=True)
        status = await (await self.start("operator", *command)).wait()
        assert status == 0, self.processes.output("operator")
        return self.processes.output("operator")

    async def is_healthy(self, name):
        kind, program, *words = [self._local(name, word) for word in self.services[name]["healthcheck"]["test"]]
        assert kind == "CMD"
        check = await asyncio.create_subprocess_exec(
            self._program(program), *words, env=environment(), stderr=subprocess.DEVNULL
        )
        return await check.wait() == 0

    def _program(self, name):
        return find_program().path if name == "nats-server" else sys.executable if name == "python" else name

    def _local(self, name, text):
        node = name.removesuffix("-config")
        own = self.addresses[node] if name != "operator" and "8471/mcp" not in text else self.addresses["gateway"]
        own = self.addresses["dashboard"] if "8470" in text else own
        text = re.sub(r"0\.0\.0\.0|127\.0\.0\.1", own, text)
        text = text.replace(CHECKPOINTS, str(self.processes.folder / "volume-checkpoints"))
        return text.replace(VOLUME, str(self.processes.folder / f"volume-{node}"))

    def _hosts(self, text, key):
        if key not in ("CODRAFT_NATS", "CODRAFT_NATS_CLUSTER", "CODRAFT_MCP_URL", "CODRAFT_ALLOWED_HOSTS"):
            return text
        return re.sub(r"[a-z][a-z0-9-]*(?=:\d|,|$)", lambda word: self.addresses.get(word[0], word[0]), text)
