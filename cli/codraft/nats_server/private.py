"""Runs nats-server on a data folder: never two on one store, and never for longer than the process that started it."""

import asyncio
import fcntl
import os
import signal
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO
from urllib.parse import urlsplit

import msgspec
import nats.errors
import structlog

from codraft.data_folder import DataFolder, FolderInUse, Secrets
from codraft.nats_server.config import ANY_FREE_PORT, render_config
from codraft.nats_server.program import Program, find_program
from codraft.operations.upgrade import upgrade_own_store
from codraft.problem import Problem
from codraft_contracts.connection import NatsAccess, Outage, connect

# Recovering a large store after a crash takes a while, and a server that cannot start exits at once.
START_SECONDS = 600
STOP_SECONDS = 20
RETRY_SECONDS = 1
POLL_SECONDS = 0.01

STORE = "nats"
CONFIG = "nats.conf"
LOG = "nats.log"
LOCK = "nats.lock"
ADDRESS = "nats.url"

# The shell becomes the server, and leaves behind a watcher that reads a pipe from us. The pipe closes however we die,
# even by SIGKILL, and the watcher then stops its process group, which holds only itself and the server.
TETHER = 'exec 3<&0 </dev/null; (read -r _ <&3; kill -s CONT 0; kill -s TERM 0) & exec "$@" 3<&-'

log = structlog.get_logger()


class _Ports(msgspec.Struct):
    nats: list[str]


@asynccontextmanager
async def private_server(folder: DataFolder, *, upgrade: bool = False) -> AsyncIterator[NatsAccess]:
    """Claims the folder and serves it until the block ends. A server that dies comes back on the same port.

    With `upgrade`, a store of the first release is first made one that can be erased from.
    """
    async with AsyncExitStack() as stack:
        stack.enter_context(folder.claim())
        secrets = stack.enter_context(folder.holding_secrets())
        program = await asyncio.to_thread(find_program)
        with folder.writing():
            (folder.path / STORE).mkdir(mode=0o700, exist_ok=True)
            (folder.path / ADDRESS).unlink(missing_ok=True)
            lock = stack.enter_context((folder.path / LOCK).open("ab"))
        await _wait_for_store(folder, lock)

        server = _Server(program, folder, secrets, lock)
        stack.push_async_callback(server.stop)
        access = await server.start()
        await upgrade_own_store(access, folder.path, is_wanted=upgrade)
        stack.callback(folder.write_private(ADDRESS, access.urls[0].encode()).unlink, missing_ok=True)
        stack.push_async_callback(_cancel, asyncio.create_task(server.keep_running()))
        yield access


def running_server(folder: DataFolder) -> NatsAccess | None:
    """The server that some process now runs on this folder. An address left by a killed one does not count."""
    try:
        with (folder.path / LOCK).open("rb") as lock:
            if _try_lock(lock, fcntl.LOCK_SH):
                return None
        url = (folder.path / ADDRESS).read_text()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise Problem(f"Cannot read {folder.path} ({error.strerror}).") from error
    return NatsAccess((url,), folder.secrets().nats_passwords)


@dataclass
class _Server:
    program: Program
    folder: DataFolder
    secrets: Secrets
    lock: IO[bytes]
    port: int = ANY_FREE_PORT
    process: asyncio.subprocess.Process | None = None
    tether: int | None = None

    async def start(self) -> NatsAccess:
        process = await self._spawn()
        ready = asyncio.create_task(self._ready(process.pid))
        exited = asyncio.create_task(process.wait())
        try:
            await asyncio.wait([ready, exited], timeout=START_SECONDS, return_when=asyncio.FIRST_COMPLETED)
            if not ready.done():
                raise Problem(f"nats-server did not start. Its log is {self.folder.path / LOG}")
            return ready.result()
        finally:
            await _cancel(ready, exited)

    async def keep_running(self) -> None:
        while True:
            if self.process:
                log.warning("nats_server_died", status=await self.process.wait())
            await self.stop()
            try:
                await self.start()
            except (Problem, OSError) as error:
                log.error("nats_server_restart_failed", error=str(error))
                await self.stop()
                await asyncio.sleep(RETRY_SECONDS)

    async def stop(self) -> None:
        if self.tether is not None:
            os.close(self.tether)
            self.tether = None
        if self.process:
            try:
                await asyncio.wait_for(self.process.wait(), STOP_SECONDS)
            except TimeoutError:
                os.killpg(self.process.pid, signal.SIGKILL)
                await self.process.wait()
            self.process = None

    async def _spawn(self) -> asyncio.subprocess.Process:
        # Paths are relative to the folder, so that its name never has to be quoted.
        config = render_config(
            self.secrets.nats_passwords,
            store_dir=STORE,
            sync_always=self.program.can_sync_always,
            port=self.port,
            extra={"ports_file_dir": STORE},
        )
        self.folder.write_private(CONFIG, config.encode())
        for stale in (self.folder.path / STORE).glob("*.ports"):
            stale.unlink()
        watched, self.tether = os.pipe()
        with os.fdopen(watched, "rb") as stdin, (self.folder.path / LOG).open("ab") as output:
            self.process = await asyncio.create_subprocess_exec(
                *("/bin/sh", "-c", TETHER, "sh", self.program.path, "--config", CONFIG),
                cwd=self.folder.path,
                stdin=stdin,
                # The server prints nothing there. It only has to keep the lock open for as long as it lives.
                stdout=self.lock,
                stderr=output,
                # Away from the terminal's Ctrl-C: its clients must finish first.
                start_new_session=True,
            )
        return self.process

    async def _ready(self, pid: int) -> NatsAccess:
        while True:
            with suppress(Outage, nats.errors.Error):
                if url := _listening_at(self.folder.path / STORE, pid):
                    access = NatsAccess((url,), self.secrets.nats_passwords)
                    async with connect(access, "operator") as client:
                        await client.jetstream().account_info()
                    self.port = urlsplit(url).port or ANY_FREE_PORT
                    return access
            await asyncio.sleep(POLL_SECONDS)


def _listening_at(store: Path, pid: int) -> str | None:
    for file in store.glob(f"*_{pid}.ports"):
        with suppress(FileNotFoundError, msgspec.DecodeError):
            return msgspec.json.decode(file.read_bytes(), type=_Ports).nats[0]
    return None


async def _wait_for_store(folder: DataFolder, lock: IO[bytes]) -> None:
    """The server inherits this lock, so one whose parent was killed holds it until it has closed the store."""
    for _ in range(int(STOP_SECONDS / POLL_SECONDS)):
        if _try_lock(lock, fcntl.LOCK_EX):
            return
        await asyncio.sleep(POLL_SECONDS)
    raise FolderInUse(f"An earlier nats-server is still using {folder.path}. Stop it, then try again.")


def _try_lock(file: IO[bytes], kind: int) -> bool:
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


async def _cancel(*tasks: asyncio.Task[object]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks)
