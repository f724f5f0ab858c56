"""The server's side of a file worker."""

import asyncio
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress

import msgspec
import structlog

from codraft_contracts import limits
from codraft_contracts.views import FileProgress
from codraft_dashboard.files import refusals
from codraft_dashboard.files.messages import (
    OUT_OF_MEMORY,
    WORKER_FORKS,
    AtPage,
    FromWorker,
    Ocr,
    Outcome,
    Ready,
    Refused,
    Request,
)

log = structlog.get_logger()

START_SECONDS = 60
_LINE_BYTES = 8 * limits.FILE_TEXT_BYTES
_CHUNK_BYTES = 256 * limits.KIB
_DECODER: msgspec.json.Decoder[FromWorker] = msgspec.json.Decoder(FromWorker)
# What Python needs to find itself and its packages. Any other variable might hold a secret.
_INHERITED = ("HOME", "LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONPATH", "PYTHONUSERBASE")
# A thread does not survive a fork, and its memory counts against the cap.
_SETTINGS = {"OPENBLAS_NUM_THREADS": "1"}
# OCR takes and frees large buffers all the time, which is quicker in huge pages.
_SETTINGS["GLIBC_TUNABLES"] = "glibc.malloc.arena_max=1:glibc.malloc.hugetlb=1"


class NotStarted(Exception):
    """The text is for the log."""


class _Ended(Exception):
    """The worker has ended, or says what no worker would."""


class Worker:
    """Starts on first use, and again after it has ended. It takes one call at a time."""

    def __init__(self, *, loads_ocr: bool) -> None:
        self._arguments = ["ocr"] if loads_ocr else []
        self._process: asyncio.subprocess.Process | None = None
        self._is_closed = False

    async def read(self, data: bytes, ocr: Ocr, seconds: float, report: Callable[[FileProgress], None]) -> Outcome:
        """Raises TimeoutError after `seconds`, which do not count the worker's start."""
        try:
            process = await self._ready()
            async with asyncio.timeout(seconds):
                await _send(process, data, ocr)
                while isinstance(message := await _hear(process), AtPage):
                    report(FileProgress(page=message.page, pages=message.pages))
            if isinstance(message, Ready):
                raise _Ended
        except _Ended:
            status = await self._end()
            if self._is_closed:
                return Refused(refusals.NO_WORKER)
            return Refused(
                refusals.TOO_MUCH_MEMORY if status == OUT_OF_MEMORY else refusals.CRASHED, f"status {status}"
            )
        except BaseException:
            await self._end()
            raise
        if not WORKER_FORKS:
            await self._end()
        return message

    async def close(self) -> None:
        self._is_closed = True
        await self._end()

    async def _ready(self) -> asyncio.subprocess.Process:
        if (process := self._process) and process.returncode is None:
            with suppress(_Ended, TimeoutError):
                await _hear_ready(process)
                return process
        await self._end()
        if self._is_closed:
            raise _Ended
        try:
            process = self._process = await _start(self._arguments)
            ready = await _hear_ready(process)
        except (_Ended, OSError) as error:
            raise NotStarted(f"{type(error).__name__}, status {await self._end()}") from None
        if self._is_closed:
            raise _Ended
        if sys.platform == "linux" and not ready.is_confined:
            log.warning("file_worker_without_seccomp")
        return process

    async def _end(self) -> int | None:
        process, self._process = self._process, None
        if process is None:
            return None
        if process.returncode is None:
            # The group holds the worker and the child that has the file. A worker that is just starting has none yet.
            for kill in (os.killpg, os.kill):
                with suppress(ProcessLookupError, PermissionError):
                    kill(process.pid, signal.SIGKILL)
        assert process.stdin is not None
        process.stdin.close()
        return await process.wait()


async def _start(arguments: list[str]) -> asyncio.subprocess.Process:
    return await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "codraft_dashboard.files.worker", *arguments),
        env={name: os.environ[name] for name in _INHERITED if name in os.environ} | _SETTINGS,
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.DEVNULL,
        limit=_LINE_BYTES,
    )


async def _send(process: asyncio.subprocess.Process, data: bytes, ocr: Ocr) -> None:
    assert process.stdin is not None
    try:
        process.stdin.write(msgspec.json.encode(Request(len(data), ocr)) + b"\n")
        for start in range(0, len(data), _CHUNK_BYTES):
            process.stdin.write(data[start : start + _CHUNK_BYTES])
            await process.stdin.drain()
    except (ConnectionError, RuntimeError):
        # For a pipe that has closed, asyncio raises the first and uvloop the second.
        raise _Ended from None


async def _hear_ready(process: asyncio.subprocess.Process) -> Ready:
    async with asyncio.timeout(START_SECONDS):
        message = await _hear(process)
    if not isinstance(message, Ready):
        raise _Ended
    return message


async def _hear(process: asyncio.subprocess.Process) -> FromWorker:
    assert process.stdout is not None
    try:
        return _DECODER.decode(await process.stdout.readline())
    except (ValueError, msgspec.DecodeError):
        raise _Ended from None
