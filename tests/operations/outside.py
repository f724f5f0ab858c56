"""A nats-server that Codraft did not start, and processes whose output is kept in a file."""

import asyncio
import socket
from secrets import token_hex
from typing import get_args

import aiohttp

from codraft.nats_server import find_program, render_config
from codraft_contracts.connection import NatsAccess
from codraft_contracts.subjects import Role
from support.processes import codraft, environment
from support.waiting import until


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


async def status_of(url, **options):
    try:
        async with aiohttp.request("GET", url, timeout=aiohttp.ClientTimeout(10), **options) as response:
            return response.status
    except (aiohttp.ClientConnectionError, TimeoutError):
        return None


async def until_status(url, status):
    async def has_it():
        return await status_of(url) == status

    await until(has_it)


class Processes:
    def __init__(self, folder):
        self.folder, self._running = folder, {}

    async def start(self, name, *command, env=None):
        with (self.folder / f"{name}.out").open("ab") as output:
            self._running[name] = await asyncio.create_subprocess_exec(
                *map(str, command), cwd=self.folder, env=environment(**env or {}), stdout=output, stderr=output
            )
        return self._running[name]

    def output(self, name):
        return (self.folder / f"{name}.out").read_text()

    async def stop(self, name, *, kill=False):
        process = self._running.pop(name)
        if process.returncode is None:
            process.kill() if kill else process.terminate()
        return await process.wait()

    async def close(self):
        for name in list(self._running):
            await self.stop(name, kill=True)
            print(f"--- {name}\n{self.output(name)[-3000:]}")


class OutsideNats:
    def __init__(self, processes):
        self.processes, self.port = processes, free_port()
        passwords = {role: token_hex(32) for role in get_args(Role)}
        self.access = NatsAccess((f"nats://127.0.0.1:{self.port}",), passwords)
        self.env = {f"CODRAFT_NATS_PASSWORD_{role.upper()}": password for role, password in passwords.items()}
        self.env["CODRAFT_NATS"] = self.access.urls[0]
        self.config = processes.folder / "nats.conf"

    async def start(self, **jetstream):
        extra = {"jetstream": {"store_dir": "store", **jetstream}}
        self.config.write_text(
            render_config(self.access.passwords, store_dir="", sync_always=False, port=self.port, extra=extra)
        )
        return await self.run()

    async def run(self):
        await self.processes.start("nats", find_program().path, "--config", self.config)
        await until(lambda: "Server is ready" in self.processes.output("nats"))
        return self

    async def cli(self, *arguments, check=True, **env):
        return await codraft(*arguments, env=self.env | env, check=check)
