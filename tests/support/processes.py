"""Runs `codraft` as a user would: its own process, with none of this one's variables beyond what it needs."""

import asyncio
import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile

from support.waiting import until

PASSED_ON = ("PATH", "HOME", "XDG_CACHE_HOME", "LANG", "TMPDIR", "CODRAFT_NATS_SERVER", "CODRAFT_PAGES")


def environment(**more):
    """With the model hub's variables, for the reader."""
    own = {name: value for name, value in os.environ.items() if name in PASSED_ON or name.startswith("HF_")}
    return own | {name: str(value) for name, value in more.items()}


async def spawn(*arguments, env=None, **streams):
    return await asyncio.create_subprocess_exec(
        sys.executable, "-m", "codraft", *map(str, arguments), env=environment(**env or {}), **streams
    )


async def fork(*arguments, env=None, cwd=None, stdout, stderr):
    """As `spawn`, with the imports already done. Its output goes to open files."""
    ours, theirs = socket.socketpair()
    with theirs:
        socket.send_fds(_zygote()[0], [b"."], [theirs.fileno(), stdout.fileno(), stderr.fileno()])
    reader, writer = await asyncio.open_connection(sock=ours)
    request = {"arguments": list(map(str, arguments)), "env": environment(**env or {}), "cwd": str(cwd or Path.cwd())}
    writer.write(json.dumps(request).encode() + b"\n")
    return Forked(int(await reader.readline()), reader, writer)


async def single_role(role, *options, output):
    """Starts a role, and waits until it is ready. The process has the `url` that it logged, if it has one."""
    with output.open("wb") as file:
        process = await fork(role, *options, stdout=file, stderr=file)

    def ready():
        assert process.returncode is None, output.read_text()
        return [line for line in output.read_text().split("\n")[:-1] if '"ready"' in line]

    process.url = json.loads((await until(ready))[0]).get("url")
    return process


@cache
def _zygote():
    """It ends when this process does, and so closes their socket."""
    ours, theirs = socket.socketpair()
    with theirs:
        command = [sys.executable, "-P", Path(__file__).with_name("zygote.py"), str(theirs.fileno())]
        quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
        return ours, subprocess.Popen(command, env=environment(), pass_fds=[theirs.fileno()], **quiet)


class Forked:
    def __init__(self, pid, reader, writer):
        self.pid, self.returncode = pid, None
        self._ending = asyncio.create_task(self._hear_the_end(reader, writer))

    def send_signal(self, number):
        with suppress(ProcessLookupError):
            os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    async def wait(self):
        await asyncio.shield(self._ending)
        return self.returncode

    async def _hear_the_end(self, reader, writer):
        self.returncode = int(await reader.readline())
        writer.close()


@dataclass
class Finished:
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.split("\n") if line]


async def codraft(*arguments, env=None, check=True):
    with TemporaryFile() as out, TemporaryFile() as err:
        status = await (await fork(*arguments, env=env, stdout=out, stderr=err)).wait()
        out.seek(0)
        err.seek(0)
        finished = Finished(status, out.read().decode(), err.read().decode())
    assert not check or finished.status == 0, finished.err
    return finished
