"""Signs what a broker's follower hears: about once a second, and at once for a command that must not be forgotten.

On the event loop a message is only put in a list. Hashing, signing and the disk are left to one thread.
"""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import Executor
from contextlib import aclosing, suppress
from datetime import UTC, datetime
from functools import partial
from itertools import count
from typing import NamedTuple, TypeVar

import structlog
from msgspec.structs import replace

from codraft_broker.audit.misstated import MISSTATES, first_misstated
from codraft_broker.checkpoints import comparing, linking
from codraft_broker.checkpoints.folder import CannotWrite, Folder, Locked
from codraft_broker.checkpoints.journal import BrokenCheckpoints, Cursor, Head, Lift
from codraft_broker.checkpoints.linking import Outline
from codraft_broker.log.chain import BrokenLog
from codraft_broker.log.rewind import RewindGuard
from codraft_broker.log.stream import NotCheckpointed, Stored, Stream, everything
from codraft_contracts import subjects
from codraft_contracts.canonical import sha256
from codraft_contracts.connection import Outage
from codraft_contracts.losses import Loss
from codraft_contracts.tasks import background

T = TypeVar("T")

ROUND_SECONDS = 1
# Past this, what was heard is let go of, and read from the log when its turn comes.
HEARD_BYTES = 16 * 1024 * 1024
READ_BYTES_PER_CHECKPOINT = 2 * 1024 * 1024
# A summary reads every head. So one is this rare if it is only to drop an erased hash, or if the last one failed.
ROUNDS_PER_RARE_SUMMARY = 60
LAST_ROUND_SECONDS = 2

log = structlog.get_logger()


class Contradicted(Exception):
    """While a broker starts: the messages since the last checkpoint show that a signed one has been replaced."""


class _Run(NamedTuple):
    """Every message of the log from the one after sequence `after` on."""

    after: int
    messages: list[Stored]


class Signer:
    """`stream` must not wait for the `guard`, which asks the checkpoints."""

    def __init__(self, folder: Folder, thread: Executor, stream: Stream, guard: RewindGuard) -> None:
        self.folder = folder
        self._thread = thread
        self._stream = stream
        self._guard = guard
        self._lock = asyncio.Lock()
        self._heard = _Run(0, [])
        self._heard_bytes = self._heard_to = 0
        self._has_gap = False
        self._suspects: set[str] = set()
        self._failure: str | None = None
        self.is_serving = False
        # A loss that could not be written down yet, with the heads that go on from it. Nothing is signed before it.
        self.unrecorded: tuple[Loss, dict[str, Head]] | None = None

    async def in_thread(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)

    def hear(self, stored: Stored) -> None:
        self._heard_to = stored.sequence
        self._heard_bytes += len(stored.data)
        # After a reconnect this may be another log than the one that was being followed.
        self._has_gap = self._has_gap or self._heard_bytes > HEARD_BYTES or not self._guard.is_sure
        if not self._has_gap:
            self._heard.messages.append(stored)

    def run(self, after: int) -> Coroutine[None, None, None]:
        """`hear` is given every message after this sequence."""
        self._heard, self._heard_to = _Run(after, []), after
        return self._keep_signing()

    async def _keep_signing(self) -> None:
        async with background(self._keep_summarising()):
            while True:
                await asyncio.sleep(ROUND_SECONDS)
                with suppress(NotCheckpointed):
                    if self._heard_bytes or self._failure:
                        await self._round(until_the_end=self._failure is not None)

    async def _keep_summarising(self) -> None:
        has_failed = False
        for rounds in count(1):
            await asyncio.sleep(ROUND_SECONDS)
            is_rare_round = rounds % ROUNDS_PER_RARE_SUMMARY == 0
            if is_rare_round or not has_failed:
                has_failed = not await self._summarise(for_erasure=is_rare_round)

    async def finish(self) -> None:
        """At a stop. If the log has gone backwards, what was heard of it before is the evidence."""
        with suppress(NotCheckpointed, CannotWrite, BrokenCheckpoints, TimeoutError):
            if self._guard.went_back.is_set():
                await self.in_thread(lambda: self.folder.note_absent(None))
            await self._sign_heard()
            async with asyncio.timeout(LAST_ROUND_SECONDS):
                await self.catch_up()
        await self._summarise(for_erasure=True)

    async def catch_up(self) -> None:
        """Returns once all that is stored now is in a checkpoint, but for others' tombstones."""
        await self._round(until_the_end=True)

    async def sign_tombstones(self, subject: str, *, is_own: bool) -> None:
        """For a tombstone that this broker has just stored, or that an operator's command has asked for again.

        The second kind is signed only while all that it would hide is still there, as it is after an interrupted
        erasure. Otherwise someone could forge one, purge behind it, and wait for the next command.

        Raises `BrokenLog` for an erasure that does not keep what its session's messages say.
        """
        try:
            head = await self.in_thread(partial(self.folder.head, subject))
            last = await self._stream.head(subject)
            message = linking.outline(last) if last else None
            if message is None or not message.is_tombstone or (head and head.hash == message.hash and not head.lost):
                return
            if await first_misstated(everything(self._stream, subject)):
                raise BrokenLog(f"The last message on {subject} {MISSTATES}.")
            found = await comparing.outlines(self._stream, subject)
            # A cut is looked for at the cursor, so that must have passed all that is signed.
            await self.catch_up()
            if not await self.in_thread(partial(self._write_tombstones, subject, found, is_own)):
                raise self._guard.trip()
        except (CannotWrite, Outage) as error:
            raise self._failed(error) from error

    async def sign_lift(self, operator: str, *, was_up: bool) -> None:
        """Another broker's folder may have a loss that this one's lacks, so every lift is recorded."""

        def write() -> None:
            with self.folder.turn() as position:
                losses, lifts = self.folder.index.losses(), self.folder.index.lifts()
                if was_up or (losses and not (lifts and lifts[-1].at >= losses[-1].found_at)):
                    self.folder.append(position, {}, lifts=(Lift(datetime.now(UTC), operator),))

        await self.catch_up()
        try:
            await self.in_thread(write)
        except (CannotWrite, BrokenCheckpoints) as error:
            raise self._failed(error) from error

    async def _round(self, *, until_the_end: bool) -> None:
        try:
            try:
                await self._guard.check()
            except Outage:
                # NATS may come back without what was heard from it, so that is signed meanwhile.
                if not self._guard.went_back.is_set():
                    await self._sign_heard()
                raise
            until = await self._stream.last_sequence() if until_the_end else self._heard_to
            await self._sign_heard()
            async with self._lock:
                await self._sign_from_log(until)
                await self._examine_suspects()
        except (CannotWrite, Outage) as error:
            raise self._failed(error) from error
        if self._failure:
            log.info("checkpoints_resumed")
        self._failure = None

    def _failed(self, error: Exception) -> NotCheckpointed:
        if self._failure != str(error) and not self._guard.went_back.is_set():
            passes_by_itself = isinstance(error, Locked | Outage) and not isinstance(error, BrokenCheckpoints)
            (log.warning if passes_by_itself else log.error)("checkpoint_failed", error=str(error))
        self._failure = str(error)
        return NotCheckpointed(str(error))

    async def _sign_heard(self) -> None:
        async with self._lock:
            run, self._heard = self._heard, _Run(self._heard_to, [])
            self._heard_bytes, self._has_gap = 0, False
            await self.in_thread(lambda: self._write(run))

    async def _sign_from_log(self, until: int) -> None:
        position = await self.in_thread(self.folder.position)
        run, size = _Run(position.cursor.sequence, []), 0
        async with aclosing(self._stream.read(f"{subjects.LOG}.>", after=run.after, until=until)) as batches:
            async for batch in batches:
                if not self._guard.is_sure:
                    raise Outage("NATS was reconnected to while the log was being read.")
                run.messages.extend(batch)
                size += sum(len(stored.data) for stored in batch)
                if size > READ_BYTES_PER_CHECKPOINT:
                    await self.in_thread(partial(self._write, run))
                    run, size = _Run(batch[-1].sequence, []), 0
        if run.messages or position.baseline:
            await self.in_thread(lambda: self._write(run, ends_baseline=position.baseline))

    async def _examine_suspects(self) -> None:
        for subject in list(self._suspects):
            head = await self.in_thread(partial(self.folder.head, subject))
            if head and await comparing.is_lost(self._stream, subject, head):
                self._suspects.clear()
                raise self._guard.trip() if self.is_serving else Contradicted
            log.warning("not_checkpointed", subject=subject, cause="It does not continue its chain.")
            self._suspects.discard(subject)

    def _write(self, run: _Run, *, ends_baseline: bool = False) -> None:
        if not (run.messages or ends_baseline or self.unrecorded):
            return
        if self.unrecorded:
            loss, heads = self.unrecorded
            with self.folder.turn() as position:
                self.folder.append(replace(position, absent=None), heads, cursor=Cursor(), losses=(loss,))
            self.unrecorded = None
        with self.folder.turn() as position:
            # Another broker may have signed some of these. After a gap, they have to be read from the log.
            new = [stored for stored in run.messages if stored.sequence > position.cursor.sequence]
            if run.after > position.cursor.sequence or not (new or ends_baseline):
                return
            heads, suspects = linking.link(new, self.folder.index.head, trusted=position.baseline)
            if suspects:
                self._suspects |= suspects
                # Whatever becomes of this process, the next start then compares every head.
                position = replace(position, absent=None)
            cursor = Cursor(new[-1].sequence, new[-1].subject, sha256(new[-1].data)) if new else None
            self.folder.append(position, heads, cursor=cursor, baseline=position.baseline and not ends_baseline)

    def _write_tombstones(self, subject: str, found: list[Outline], is_own: bool) -> bool:
        """False if the chain that they close is not the signed one."""
        with self.folder.turn() as position:
            signed = self.folder.index.head(subject)
            if signed and not signed.lost:
                # Another broker may have signed a later tombstone since these were read.
                if signed.kept_from > 1 and found and signed.version > found[-1].version:
                    return True
                if comparing.lacks(found, subject, signed):
                    return False
            head = linking.with_tombstones(signed, found, is_own=is_own)
            if head and head != signed:
                self.folder.append(position, {subject: head})
        return True

    async def _summarise(self, *, for_erasure: bool) -> bool:
        """False if it failed. The thread signs whatever else it is given between two steps."""
        steps = self.folder.summarise_if_due(for_erasure=for_erasure)
        try:
            while await self.in_thread(lambda: next(steps, False)):
                pass
        except (CannotWrite, BrokenCheckpoints) as error:
            (log.warning if isinstance(error, Locked) else log.error)("checkpoint_summary_failed", error=str(error))
            return False
        except asyncio.CancelledError:
            self._thread.submit(steps.close)
            raise
        return True
