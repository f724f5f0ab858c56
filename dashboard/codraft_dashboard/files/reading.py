"""Reads files for the server, which parses none itself.

There are two workers, and users take turns at each. Every file goes to the quick one. A file that needs OCR, or more
than a few seconds, starts again at the slow one. So a scan never holds up a text file. A user who
is past their share of a worker's time gives way there: from the quick one to the slow one, and from that for good.
"""

import asyncio
import hashlib
from collections.abc import Callable, Hashable
from contextlib import suppress
from importlib.util import find_spec

import structlog

from codraft_contracts import limits
from codraft_contracts.fair_queue import FairQueue, QueueFull
from codraft_contracts.refusals import Refusal
from codraft_contracts.values import FileText
from codraft_contracts.views import FileProgress
from codraft_dashboard.files import refusals
from codraft_dashboard.files.messages import LeftForOcr, Ocr, Outcome, Read, Refused
from codraft_dashboard.files.process import NotStarted, Worker
from codraft_dashboard.files.reading_time import GaveWay, ReadingTime

log = structlog.get_logger()


def has_ocr() -> bool:
    return find_spec("rapidocr") is not None


class FileReader:
    def __init__(self) -> None:
        self._quick = _QueuedWorker(Worker(loads_ocr=False), limits.FILE_QUICK_SECONDS)
        self._slow = _QueuedWorker(Worker(loads_ocr=True), limits.FILE_READING_SECONDS)

    async def read(
        self, user: Hashable, name: str, data: bytes, report: Callable[[FileProgress], None]
    ) -> FileText | Refusal:
        """Cancelling this ends the process that reads the file."""
        if not data:
            return refusals.EMPTY
        if len(data) > limits.FILE_BYTES:
            return refusals.TOO_MANY_BYTES
        try:
            outcome = await self._read_at_either_worker(user, data, report)
        except QueueFull as full:
            return refusals.OWN_QUEUE_FULL if full.is_own_share else refusals.QUEUE_FULL
        except GaveWay as gave_way:
            return refusals.reading_time_used(gave_way.frees)
        except NotStarted as failure:
            log.error("file_worker_not_started", cause=str(failure))
            return refusals.NO_WORKER
        if isinstance(outcome, Refused):
            if outcome.cause:
                log.info("file_not_read", cause=outcome.cause)
            return outcome.refusal
        digest = await asyncio.to_thread(hashlib.sha256, data)
        return FileText(name=name, size=len(data), hash=digest.hexdigest(), text=outcome.text, notes=outcome.notes)

    async def close(self) -> None:
        await asyncio.gather(self._quick.worker.close(), self._slow.worker.close())

    async def _read_at_either_worker(
        self, user: Hashable, data: bytes, report: Callable[[FileProgress], None]
    ) -> Read | Refused:
        can_ocr = has_ocr()
        outcome = None
        with suppress(GaveWay):
            outcome = await self._quick.read(user, data, "elsewhere" if can_ocr else "missing", report)
        if outcome is None or isinstance(outcome, LeftForOcr):
            outcome = await self._slow.read(user, data, "here" if can_ocr else "missing", report)
        return outcome if isinstance(outcome, Read | Refused) else Refused(refusals.TOO_SLOW)


class _QueuedWorker:
    def __init__(self, worker: Worker, seconds: float) -> None:
        self.worker = worker
        self._seconds = seconds
        self._queue = FairQueue(limits.FILE_QUEUE, limits.FILE_QUEUE_PER_USER)
        self._time = ReadingTime(share_seconds=seconds)
        self._files = 0

    async def read(
        self, user: Hashable, data: bytes, ocr: Ocr, report: Callable[[FileProgress], None]
    ) -> Outcome | None:
        """None if the time ran out."""
        self._files += 1
        try:
            if self._files > 1:
                report(FileProgress(waiting=True))
            with self._time.wanted_by(user):
                async with self._queue.turn(user), self._time.used_by(user):
                    return await self.worker.read(data, ocr, self._seconds, report)
        except TimeoutError:
            return None
        finally:
            self._files -= 1
