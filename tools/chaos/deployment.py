"""The processes under test. All listen on loopback and work in the run's folder, which is how a stray one is known."""

import asyncio
import os
import random
import shlex
import signal
import socket
import sys
from contextlib import AsyncExitStack, suppress
from itertools import permutations
from pathlib import Path
from secrets import token_hex
from typing import get_args

from chaos.relay import HOST, Relay
from codraft.data_folder import DataFolder
from codraft.nats_server import find_program, render_config, running_server
from codraft_contracts.connection import NatsAccess
from codraft_contracts.subjects import Role
from support.processes import environment, fork

CODRAFT = "codraft"
START_SECONDS = 90
STOP_SECONDS = 30
# Below the range that the kernel hands out, so that no connection takes a port while its process is down.
PORTS = range(20_000, 32_000)


async def eventually(condition, seconds):
    """Whether it came to hold in time."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while not condition():  # noqa: ASYNC110  Other processes change it, so there is no event to wait on.
                await asyncio.sleep(0.02)
    return bool(condition())


def free_ports():
    for port in random.sample(PORTS, len(PORTS)):
        with suppress(OSError):
            socket.create_server((HOST, port)).close()
            yield port


def working_in(folder):
    """The command of each process whose working directory is under this folder, by process id."""
    found = {}
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if (process / "cwd").readlink().is_relative_to(folder):
                found[int(process.name)] = (process / "comm").read_text().strip()
    return found


class Process:
    """`ready` is what it prints once it serves. Nothing restarts it but a fault, so a crash stays in sight."""

    def __init__(self, name, command, folder, env, ready):
        self.name, self.output = name, folder / f"{name}.out"
        self._command, self._folder, self._env, self._ready = command, folder, env, ready
        self._process, self._output_start, self._has_served = None, 0, False
        self.crashes = []

    async def start(self):
        with self.output.open("ab") as output:
            self._output_start, self._has_served = output.tell(), False
            program, *arguments = self._command
            place = {"cwd": self._folder, "stdout": output, "stderr": output}
            if program == CODRAFT:
                # Importing again at each restart would be most of a run's work.
                self._process = await fork(*arguments, env=self._env, **place)
            else:
                self._process = await asyncio.create_subprocess_exec(program, *arguments, env=environment(), **place)

    def exists(self):
        return self._process.returncode is None

    def is_ready(self):
        if not self._has_served:
            with self.output.open("rb") as output:
                output.seek(self._output_start)
                self._has_served = self._ready.encode() in output.read()
        return self.exists() and self._has_served

    def signal(self, number):
        if self.exists():
            self._process.send_signal(number)

    async def kill(self):
        if self._process.returncode is not None:
            self.crashes.append(f"{self.name} exited by itself, with status {self._process.returncode}")
        self.signal(signal.SIGKILL)
        await self._process.wait()

    async def stop(self):
        if self._process is None:
            return
        if self._process.returncode is not None:
            await self.kill()
            return
        self.signal(signal.SIGCONT)
        self.signal(signal.SIGTERM)
        if not await eventually(lambda: self._process.returncode is not None, STOP_SECONDS):
            self.crashes.append(f"{self.name} did not stop when it was asked to")
            await self.kill()
        elif self._process.returncode and not self.name.startswith("nats"):
            self.crashes.append(f"{self.name} stopped with status {self._process.returncode}")


class PrivateNats:
    """The child of `serve`, whose job it is to start another.

    Faults wait until `serve` is up, because a `serve` whose first NATS dies says so and exits.
    """

    name = "nats-1"

    def __init__(self, data, serve):
        self._store, self._serve, self._killed = data / "nats", serve, None

    def _pid(self):
        pids = [int(file.stem.rpartition("_")[2]) for file in self._store.glob("*.ports")]
        return next((pid for pid in pids if pid != self._killed and pid in working_in(self._store.parent)), None)

    def exists(self):
        return self._serve.is_ready() and self._pid() is not None

    is_ready = exists

    def signal(self, number):
        if pid := self._pid():
            with suppress(ProcessLookupError):
                os.kill(pid, number)

    async def kill(self):
        pid = self._pid()
        self.signal(signal.SIGKILL)
        self._killed = pid

    async def start(self):
        pass


class Deployment(AsyncExitStack):
    """`targets` can be killed and paused, and `relays` dropped. `routes` has a relay from each node to each other.

    Clients use `http_url`, `mcp_url` and `socket_urls`.
    """

    def __init__(self, folder, topology):
        super().__init__()
        self.folder, self.topology = folder, topology
        self.scratch, self.launches = folder / "tmp", folder / "launches"
        self.processes, self.targets, self.relays, self.routes = [], {}, {}, {}
        self.env = {"CODRAFT_TOKEN_SECRET": token_hex(32), "CODRAFT_DATA": folder / "data", "TMPDIR": self.scratch}
        self.env["CODRAFT_CHECKPOINTS"] = folder / "checkpoints"
        self._ports, self._outside = free_ports(), None

    @property
    def nats(self):
        return self._outside or running_server(DataFolder(self.folder / "data"))

    @property
    def stores(self):
        """Each node's folder."""
        if self.topology == "serve":
            return {PrivateNats.name: self.folder / "data" / "nats"}
        return {name: self.folder / name for name in self.targets if name.startswith("nats")}

    async def start(self):
        self.scratch.mkdir()
        self.launches.touch()
        copies = 2 if self.topology == "cluster" else 1
        dashboards, gateways = ([next(self._ports) for _ in range(copies)] for _ in range(2))
        self.http_url = f"http://{await self._relay('http', *dashboards)}"
        self.mcp_url = f"http://{await self._relay('mcp', *gateways)}/mcp"
        self.socket_urls = [f"http://{HOST}:{port}/api/events" for port in dashboards]
        settings = {
            "CODRAFT_PROVIDERS": "offline,claude-code",
            "CODRAFT_CLAUDE_PROGRAM": self._write_program(),
            "CODRAFT_MCP_URL": self.mcp_url,
            "CODRAFT_RATE_LIMIT": 0,
            "CODRAFT_LAUNCHES_PER_USER": 0,
            "CODRAFT_SOCKETS_PER_USER": 0,
            "CODRAFT_REPLICAS": 3 if self.topology == "cluster" else 1,
        }
        if self.topology == "serve":
            serve = (CODRAFT, "serve", "--no-browser", "--port", dashboards[0], "--mcp-port", gateways[0])
            self._add("serve", serve, self.env | settings, "Codraft is running")
            self.targets[PrivateNats.name] = PrivateNats(self.folder / "data", self.targets["serve"])
        else:
            settings["CODRAFT_NATS"] = await self._add_nats(settings["CODRAFT_REPLICAS"])
            for n, (dashboard, gateway) in enumerate(zip(dashboards, gateways, strict=True), 1):
                for role, *options in (
                    ["broker"],
                    ["dashboard", "--port", dashboard],
                    ["gateway", "--mcp-port", gateway],
                ):
                    self._add(f"{role}-{n}", (CODRAFT, role, *options), self.env | settings, '"event": "ready"')
        self.push_async_callback(self.stop)
        for process in self.processes:
            await process.start()
        if not await eventually(lambda: not self.unready(), START_SECONDS):
            raise RuntimeError(f"{', '.join(self.unready())} did not start. The output is in {self.folder}")

    def unready(self):
        return [name for name, target in self.targets.items() if not target.is_ready()]

    async def stop(self):
        """The roles first, and then NATS."""
        for nats in (False, True):
            await asyncio.gather(*(each.stop() for each in self.processes if each.name.startswith("nats") == nats))
        self.crashes = [crash for process in self.processes for crash in process.crashes]

    def _add(self, name, command, env, ready):
        self.processes.append(process := Process(name, command, self.folder, env, ready))
        self.targets[name] = process

    async def _relay(self, name, *ports):
        self.relays[name] = relay = await self.enter_async_context(Relay(*ports))
        return f"{HOST}:{relay.port}"

    async def _add_nats(self, nodes):
        """Returns the roles' way in, which is through relays. The operator's is direct."""
        program, passwords = find_program(), {role: token_hex(32) for role in get_args(Role)}
        ports = {f"nats-{n + 1}": (next(self._ports), next(self._ports)) for n in range(nodes)}
        for one, other in permutations(ports, 2):
            self.routes[one, other] = await self.enter_async_context(Relay(ports[other][1]))
        # Nodes tell each other of their addresses, and would use those to go round the relays.
        dead_end = await self.enter_async_context(Relay())
        for name, (port, route) in ports.items():
            routes = [f"nats-route://{HOST}:{relay.port}" for (one, _), relay in self.routes.items() if one == name]
            cluster = {"name": "chaos", "host": HOST, "port": route, "routes": routes, "no_advertise": True}
            cluster["advertise"] = f"{HOST}:{dead_end.port}"
            extra = {"server_name": name} | ({"cluster": cluster} if nodes > 1 else {})
            config = render_config(
                passwords, store_dir=name, sync_always=program.can_sync_always, port=port, extra=extra
            )
            (self.folder / f"{name}.conf").write_text(config)
            self._add(name, (program.path, "--config", f"{name}.conf"), {}, "Server is ready")
        self._outside = NatsAccess(tuple(f"nats://{HOST}:{port}" for port, _ in ports.values()), passwords)
        self.env |= {f"CODRAFT_NATS_PASSWORD_{role.upper()}": password for role, password in passwords.items()}
        self.env["CODRAFT_NATS"] = ",".join(self._outside.urls)
        return ",".join([f"nats://{await self._relay(f'to-{name}', port)}" for name, (port, _) in ports.items()])

    def _write_program(self):
        command = sys.executable, "-I", "-S", Path(__file__).with_name("program.py"), self.launches
        (script := self.folder / "program").write_text(f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n')
        script.chmod(0o700)
        return script
