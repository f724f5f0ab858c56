"""A broker's checkpoints, from its start to its stop. The log is compared with them before anyone is served."""

import asyncio
from collections.abc import AsyncIterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import filelock
import structlog
from msgspec.structs import replace
from nats.aio.client import Client

from codraft_broker.checkpoints import comparing, linking
from codraft_broker.checkpoints.finding import Comparison
from codraft_broker.checkpoints.folder import JOURNAL, CannotIndex, CannotWrite, Folder, Locked, what_to_do_about
from codraft_broker.checkpoints.journal import BrokenCheckpoints, Head
from codraft_broker.checkpoints.recovery import Recovery
from codraft_broker.checkpoints.signer import Contradicted, Signer
from codraft_broker.log import rewind
from codraft_broker.log.jetstream import NatsStream
from codraft_broker.log.quota import StorageMonitor
from codraft_broker.log.rewind import RewindGuard
from codraft_broker.log.stream import NotCheckpointed, Stream
from codraft_contracts import subjects
from codraft_contracts.connection import Outage, Unfit

LOSSES_LOGGED = 20
ON_TRUST = (
    "This log has no checkpoints there, so it is read once and signed as it is. What it lost before may never show. "
    "If you have its checkpoints, stop, and put them in place of these."
)

log = structlog.get_logger()


@asynccontextmanager
async def keeping_checkpoints(
    path: Path, client: Client, storage: StorageMonitor, guard: RewindGuard
) -> AsyncIterator[Signer]:
    with ThreadPoolExecutor(1, "checkpoints") as thread:
        try:
            signer = await _open_even_if_full(path, thread, client, storage, guard)
        except CannotWrite as error:
            kind = Outage if isinstance(error, Locked) else Unfit
            raise kind(f"{error} No broker starts without its checkpoints.") from None
        except BrokenCheckpoints as error:
            raise BrokenCheckpoints(what_to_do_about(error, path)) from None
        signer.is_serving = True
        guard.is_whole = lambda: _is_unchanged(signer, client)
        try:
            yield signer
        finally:
            try:
                await signer.finish()
            finally:
                await signer.in_thread(signer.folder.close)


async def _open_even_if_full(
    path: Path, thread: Executor, client: Client, storage: StorageMonitor, guard: RewindGuard
) -> Signer:
    async def opened(*, index_in_memory: bool) -> Signer:
        folder = await asyncio.wrap_future(thread.submit(Folder, path, index_in_memory=index_in_memory))
        signer = Signer(folder, thread, NatsStream(client, subjects.LOG_STREAM), guard)
        try:
            await _open(signer, client, storage)
        except BaseException:
            await signer.in_thread(folder.close)
            raise
        return signer

    try:
        return await opened(index_in_memory=False)
    except CannotIndex as error:
        # Only the index on the disk could tell a deleted journal from one that was never begun.
        if not (path / JOURNAL).exists():
            raise
        log.warning("checkpoint_index_in_memory", error=str(error))
        return await opened(index_in_memory=True)


async def _is_unchanged(signer: Signer, client: Client) -> bool:
    """Checkpoints that cannot be read now have nothing to say against the log."""
    with suppress(CannotWrite, BrokenCheckpoints):
        return signer.unrecorded is not None or await Comparison(client, signer).is_unchanged()
    return True


async def _open(signer: Signer, client: Client, storage: StorageMonitor) -> None:
    if (await signer.in_thread(signer.folder.position)).baseline:
        if await NatsStream(client, subjects.LOG_STREAM).last_sequence():
            log.warning("checkpoints_begin", folder=str(signer.folder.path), note=ON_TRUST)
        else:
            log.info("checkpoints_begin", folder=str(signer.folder.path))
    comparison = Comparison(client, signer)
    while True:
        with suppress(Contradicted):
            if await comparison.is_unchanged():
                return await _catch_up(signer, comparison)
            # Of the brokers that share a folder, one at a time recovers. The others then find nothing left to do.
            async with filelock.AsyncFileLock(signer.folder.path / "recovery.lock"):
                await _recover(signer, client, storage, comparison)
                return await _catch_up(signer, comparison)


async def _recover(signer: Signer, client: Client, storage: StorageMonitor, comparison: Comparison) -> None:
    while not await rewind.in_the_end(client, comparison.is_whole):
        position = await signer.in_thread(signer.folder.position)
        if loss := await Recovery(client, storage).recover(comparison.lost, position):
            named = list(replace(loss, lost=loss.lost[:LOSSES_LOGGED]).details())
            log.error("fence_raised", reason=loss.summary(), lost=named, see="codraft fence status")
            stream = NatsStream(client, subjects.LOG_STREAM)
            signer.unrecorded = loss, {s: await _as_found(stream, s, head) for s, head in comparison.lost.items()}
            return
    if comparison.is_renumbered:
        await signer.in_thread(signer.folder.forget_place)


async def _catch_up(signer: Signer, comparison: Comparison) -> None:
    """A broker must start on a full disk too, or nothing could be stopped or erased."""
    with suppress(NotCheckpointed, CannotWrite):
        await signer.catch_up()
        await signer.in_thread(lambda: signer.folder.note_absent(comparison.absent))


async def _as_found(stream: Stream, subject: str, lost: Head) -> Head:
    """A head that has nothing in its place is kept, for a backup may yet bring back an earlier part of its subject."""
    found = await comparing.outlines(stream, subject)
    return linking.as_found(linking.NO_HEAD, found) if found else replace(lost, lost=True)
