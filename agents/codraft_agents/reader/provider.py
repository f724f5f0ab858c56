"""The provider `reader`. It gets its model ready in the background, and shares it among all sessions."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

import structlog

from codraft_agents.files import File
from codraft_agents.findings import Field, Reading
from codraft_agents.helper import Message, NotNow
from codraft_agents.mcp_client import open_gateway
from codraft_agents.reader import DEFAULT_MODEL, process
from codraft_agents.reader.messages import NotPrepared, Progress, Ready, Request
from codraft_agents.reader.model import folder
from codraft_agents.replies import sections_of
from codraft_agents.walkthrough import helper_for
from codraft_contracts import limits
from codraft_contracts.fair_queue import FairQueue, QueueFull
from codraft_contracts.providers import Assignment, Driver, DriverFailed
from codraft_contracts.views import ModelOption

LABEL = "Reader (on this server, reads English)"
DEFAULT_MODEL_SIZE = "about 520 MB"
# After a failure, the next listing of the models tries again, but no sooner than this.
RETRY_SECONDS = 5
LOGGED_STEPS = 10
LOOKING = "Looking for the model."

log = structlog.get_logger()


class Reader:
    name = "reader"
    capacity = 1_000
    costs_tokens = False

    def __init__(self, model: str = DEFAULT_MODEL) -> None:
        self._model = model
        self._worker = process.Worker(model)
        self._queue = FairQueue(limits.READER_QUEUE, limits.READER_QUEUE_PER_USER)
        # None until AI help is on.
        self._state: Progress | _Failure | Ready | None = None
        self._try_again = asyncio.Event()

    async def options(self) -> list[ModelOption]:
        if isinstance(self._state, _Failure) and time.monotonic() - self._state.at >= RETRY_SECONDS:
            self._state = Progress(f"{self._state.why} Trying again.", 0.0)
            self._try_again.set()
        unavailable, progress = None, None
        if isinstance(self._state, Progress):
            unavailable, progress = self._state.text, self._state.share
        elif isinstance(self._state, _Failure):
            unavailable = self._state.why
        elif self._state is None and not self._is_prepared():
            size = f" ({DEFAULT_MODEL_SIZE})" if self._model == DEFAULT_MODEL else ""
            unavailable = f"Its model{size} is fetched once AI help is on, or by `codraft reader fetch`."
        option = ModelOption(
            provider=self.name, model="qa", label=LABEL, unavailable=unavailable, progress=progress, preferred=True
        )
        return [option]

    async def run(self) -> None:
        try:
            while True:
                await self._get_ready()
                await self._try_again.wait()
                self._try_again.clear()
        finally:
            await self._worker.close()

    @asynccontextmanager
    async def open(self, assignment: Assignment) -> AsyncIterator[Driver]:
        async with open_gateway(assignment) as gateway:
            yield helper_for(gateway, assignment, _Prose(self, assignment))

    async def read(self, assignment: Assignment, request: Request) -> Reading:
        async with self._queue.turn(assignment.user):
            try:
                await self._worker.become_idle()
            except NotPrepared as cause:
                self._fail(str(cause))
                raise DriverFailed("exited", str(cause)) from None
            await assignment.admit()
            return await self._worker.read(request)

    async def _get_ready(self) -> None:
        """A model that is prepared already can be launched at once: the first message waits for it to load."""
        try:
            if not self._is_prepared():
                self._report(self._state if isinstance(self._state, Progress) else Progress(LOOKING, 0.0))
                await process.prepare(self._model, self._report)
            async with self._queue.turn(user=None):
                await self._worker.load()
        except NotPrepared as cause:
            self._fail(str(cause))
        except (OSError, QueueFull) as error:
            self._fail(f"The reader could not be started ({type(error).__name__}).")
        else:
            self._state = Ready()
            log.info("reader_ready", model=self._model)

    def _is_prepared(self) -> bool:
        return folder.is_prepared(folder.prepared_folder(self._model))

    def _report(self, progress: Progress) -> None:
        before = self._state.share if isinstance(self._state, Progress) else 0.0
        if progress.share == 0 or int(progress.share * LOGGED_STEPS) > int(before * LOGGED_STEPS):
            log.info("reader_preparing", status=progress.text, done=f"{progress.share:.0%}")
        self._state = progress

    def _fail(self, why: str) -> None:
        log.warning("reader_unavailable", why=why)
        self._state = _Failure(why, time.monotonic())


@dataclass(frozen=True)
class _Failure:
    why: str
    at: float


@dataclass(frozen=True)
class _Prose:
    """The reader's part in one session's conversation."""

    reader: Reader
    assignment: Assignment

    advice = "I read English, and also lines such as “Label: value”."
    takes_answers = True

    def greeting(self, labels: str) -> str:
        return (
            "Hello. Paste an e-mail or a letter, or tell me in your own words, and I will fill in what it says. "
            "I read English, and I run on this server."
        )

    async def read(self, message: Message) -> Reading:
        if message.files:
            # Words such as "here it is" answer no question.
            request = Request(message.text, _fields(message), message.writer, message.held, kind="message_with_files")
        else:
            asked = [field["path"] for field in message.asked]
            request = Request(message.text, _fields(message), message.writer, message.held, asked)
        return await self._read(request)

    async def read_file(self, message: Message, file: File) -> Reading:
        return await self._read(Request(file.text, _fields(message), message.writer, kind="file"))

    async def _read(self, request: Request) -> Reading:
        try:
            return await self.reader.read(self.assignment, request)
        except QueueFull as full:
            whose = "of yours" if full.is_own_share else "from others"
            raise NotNow(
                f"I have too many messages {whose} to read, so I have not read this one. Send it again soon."
            ) from None
        except process.NotRead as cause:
            log.warning("reader_failed", error=str(cause))
            raise NotNow(
                "Something went wrong while I read that, so I proposed nothing. Send it again, or a part of it."
            ) from None


def _fields(message: Message) -> list[Field]:
    return [field | {"sections": sections_of(message.form, field)} for field in message.fields]
