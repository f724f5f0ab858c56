"""The server's side of the worker process."""

import asyncio
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec

from codraft_agents.findings import Reading
from codraft_agents.reader.messages import Failed, FromWorker, NotPrepared, Progress, Read, Ready, Request
from codraft_agents.reader.model import folder
from codraft_contracts import limits

LINE_BYTES = 16 * 1024 * limits.KIB
_ENDED = "The reader's process ended unexpectedly. The machine may be short of memory."
_DECODER: msgspec.json.Decoder[FromWorker] = msgspec.json.Decoder(FromWorker)


class NotRead(Exception):
    """One message could not be read. The text is for the log, and holds no content."""


async def prepare(model: str, report: Callable[[Progress], None]) -> None:
    """In a process that ends afterwards, and so gives back the memory that converting takes."""
    if folder.is_prepared(folder.prepared_folder(model)):
        return
    process = await _start("prepare", model)
    try:
        while isinstance(message := await _hear(process), Progress):
            report(message)
    finally:
        await _end(process)
    if isinstance(message, Failed):
        raise NotPrepared(message.why)


class Worker:
    """Keeps one model loaded, and starts it again if it has ended. It takes one call at a time."""

    def __init__(self, model: str) -> None:
        self._model = model
        self._process: asyncio.subprocess.Process | None = None
        # A caller that is cancelled leaves its answer in the pipe.
        self._owes_a_line = False

    async def load(self) -> asyncio.subprocess.Process:
        if self._process and self._process.returncode is None:
            return self._process
        prepared = folder.prepared_folder(self._model)
        process = await _start("read", str(prepared))
        try:
            message = await _hear(process)
        except BaseException:
            await _end(process)
            raise
        if isinstance(message, Failed):
            await _end(process)
            if message.why != _ENDED and prepared != Path(self._model):
                folder.forget(prepared)
            raise NotPrepared(message.why)
        self._process, self._owes_a_line = process, False
        return process

    async def become_idle(self) -> None:
        process = await self.load()
        if self._owes_a_line:
            with suppress(NotRead):
                await self._answer(process)
            await self.load()

    async def read(self, request: Request) -> Reading:
        await self.become_idle()
        process = await self.load()
        assert process.stdin is not None
        process.stdin.write(msgspec.json.encode(request) + b"\n")
        self._owes_a_line = True
        return await self._answer(process)

    async def close(self) -> None:
        if self._process:
            await _end(self._process)

    async def _answer(self, process: asyncio.subprocess.Process) -> Reading:
        try:
            message = await asyncio.wait_for(_hear(process), limits.READER_MESSAGE_SECONDS)
        except TimeoutError:
            await self.close()
            raise NotRead("timeout") from None
        self._owes_a_line = False
        if isinstance(message, Read):
            return message.reading
        raise NotRead(message.why if isinstance(message, Failed) else type(message).__name__)


async def _start(task: str, model: str) -> asyncio.subprocess.Process:
    """It gets none of Codraft's settings, which hold secrets. In a session of its own, Ctrl-C is left to the server."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("CODRAFT_")}
    return await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "codraft_agents.reader.worker", task, model),
        env=environment | {"HF_HUB_DISABLE_TELEMETRY": "1", "OPENBLAS_NUM_THREADS": "1"},
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.DEVNULL,
        limit=LINE_BYTES,
        start_new_session=True,
    )


async def _hear(process: asyncio.subprocess.Process) -> Progress | Failed | Ready | Read:
    assert process.stdout is not None
    line = await process.stdout.readline()
    if line.endswith(b"\n"):
        return _DECODER.decode(line)
    await process.wait()
    return Failed(_ENDED)


async def _end(process: asyncio.subprocess.Process) -> None:
    with suppress(ProcessLookupError):
        process.kill()
    await process.wait()
