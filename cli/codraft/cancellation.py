"""Makes `asyncio.wait_for` keep a cancellation on Python 3.11, as it does from 3.12.

On 3.11 it returns the answer if that has arrived by the time of the cancellation, and the task goes on
(python/cpython#86296). nats-py makes every request with it, so a task could outlive Ctrl-C, and the command with it.
"""

import asyncio
import sys
from asyncio import wait_for as standard_wait_for
from collections.abc import Awaitable
from typing import TypeVar

T = TypeVar("T")


def mend_wait_for() -> None:
    """For the whole process, because the calls that matter are in libraries."""
    if sys.version_info < (3, 12):
        asyncio.wait_for = _wait_for  # type: ignore[assignment]


async def _wait_for(fut: Awaitable[T], timeout: float | None) -> T:  # noqa: ASYNC109  The standard signature.
    if isinstance(fut, asyncio.Future) and timeout:
        # As 3.12 does it, which takes fewer turns of the event loop.
        async with asyncio.timeout(timeout):
            result: T = await fut
        return result
    future = asyncio.ensure_future(fut)
    try:
        await asyncio.wait([future], timeout=timeout)
    except asyncio.CancelledError:
        future.cancel()
        await asyncio.gather(future, return_exceptions=True)
        raise
    # With no time left, this gives the result, or else cancels the work and raises TimeoutError.
    return await standard_wait_for(future, 0)
