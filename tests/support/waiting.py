import asyncio
import inspect

PATIENCE_SECONDS = 45


async def until(condition):
    """The first true value of `condition()`, which may be a coroutine function."""
    async with asyncio.timeout(PATIENCE_SECONDS):
        while True:
            value = condition()
            if value := await value if inspect.isawaitable(value) else value:
                return value
            await asyncio.sleep(0.02)
