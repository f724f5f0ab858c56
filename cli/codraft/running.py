"""Runs a command's coroutine. What a person can mend ends as one line on stderr, never as a traceback."""

import asyncio
import gc
import signal
import sys
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, TypeVar

from codraft.cancellation import mend_wait_for
from codraft.problem import Problem
from codraft_contracts.refusals import Refusal

T = TypeVar("T")

# At the default of 700, a server under load spends its time tracing commands that are still in flight.
OBJECTS_PER_COLLECTION = 50_000


def run(work: Coroutine[Any, Any, T]) -> T:
    mend_wait_for()
    if sys.platform == "win32":
        return asyncio.run(work)
    import uvloop

    return uvloop.run(work)


def run_until_signalled(work: Coroutine[Any, Any, None]) -> None:
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    with suppress(asyncio.CancelledError):
        run(_until_signalled(work))


def run_interruptibly(work: Coroutine[Any, Any, T]) -> T:
    """For work that has something to clean up, and that has failed if it did not finish."""
    try:
        return run(_until_signalled(work))
    except asyncio.CancelledError:
        raise Problem("Interrupted before it had finished.") from None


async def _until_signalled(work: Coroutine[Any, Any, T]) -> T:
    """A signal cancels the work once, at whatever stage it is, and then it is left to unwind."""
    task = asyncio.create_task(work)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, lambda: task.cancelling() or task.cancel())
    return await task


def accepted(outcome: T | Refusal) -> T:
    if isinstance(outcome, Refusal):
        raise Problem(outcome.error)
    return outcome
