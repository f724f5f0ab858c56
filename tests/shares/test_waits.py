"""An agent that opens long polls without awaiting them keeps only its newest."""

import asyncio

import pytest

from codraft_contracts.limits import WAITS_PER_LAUNCH
from support.api import new_id, refusal


@pytest.mark.parametrize("is_bound", [True, False], ids=["one Launch", "every Launch"])
async def test_a_wait_past_the_share_displaces_one_and_the_others_still_get_the_message(shared, is_bound):
    agent = await shared.pair()
    session = await shared.api(new_id("user")).launch(agent)
    await agent.launch()
    if not is_bound:
        agent.binding = None
    calls = [asyncio.create_task(agent.call("conversation_receive")) for _ in range(WAITS_PER_LAUNCH + 1)]
    (displaced,), waiting = await asyncio.wait(calls, return_when=asyncio.FIRST_COMPLETED)
    assert (await refusal(displaced)).body["limit"] == {"name": "waits", "whose": "user", "frees": None}

    await session.say("Hello")
    assert [message["text"] for message in await asyncio.gather(*waiting)] == ["Hello"] * WAITS_PER_LAUNCH
