"""A signal stops a command by cancelling its tasks, so no wait may lose a cancellation."""

import asyncio

import pytest

from codraft.running import run


def answer(future):
    future.set_result("answer")


def fail(future):
    future.set_exception(ConnectionError())


@pytest.mark.parametrize("settle", [answer, fail])
def test_a_task_ends_if_it_is_cancelled_just_as_its_wait_is_answered(settle):
    async def scenario():
        reply, waiting = asyncio.Future(), asyncio.Event()

        async def request():
            waiting.set()
            return await asyncio.wait_for(reply, 60)

        task = asyncio.create_task(request())
        await waiting.wait()
        settle(reply)
        task.cancel()
        await asyncio.wait([task])
        return task.cancelled()

    assert run(scenario())


def test_a_wait_gives_its_answer_or_runs_out_and_cancels_its_work():
    async def scenario():
        never = asyncio.Future()
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(never, 0.001)
        return never.cancelled(), await asyncio.wait_for(asyncio.sleep(0, "answer"), 60)

    assert run(scenario()) == (True, "answer")
