"""One caller at a time, and then a hundred."""

import asyncio
import time
from contextlib import asynccontextmanager
from functools import partial
from statistics import median

from bench.rig import DRAFT, Figure, alternate, seconds
from bridge.tab import JOBS, B, Tab
from codraft_contracts import limits
from support.api import new_id

TURNS = 20
OPERATIONS = [
    {"op": "set", "path": ["title"], "value": "Send the Q3 report"},
    {"op": "set", "path": ["due_date"], "value": "2027-01-15"},
    {"op": "set", "path": ["urgency"], "value": "high"},
]


@asynccontextmanager
async def connected(rig, agent, url=None):
    """The SDK's client, with its connection kept, as an agent's would be."""
    async with rig.server.agent(agent.key, url=url, keep_alive=True).connect() as client:

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            assert not result.is_error, result
            return result.structured_content

        yield call


async def command(rig):
    agent = await rig.server.pair()

    async def pairs():
        for _ in range(rig.count(50)):
            send = rig.commands(await rig.server.api().launch(agent))
            for _ in range(2 * TURNS):
                yield send, rig.floor

    return [Figure("an accepted HTTP command", *await alternate(pairs()), "ms", 2.5)]


async def patch(rig):
    agent = await rig.server.pair()
    session = await rig.server.api().launch(agent)
    async with connected(rig, agent) as ours, connected(rig, agent, rig.bare_mcp_url) as bare:

        async def pairs():
            for _ in range(rig.count(100)):
                await session.start(DRAFT)
                context = await ours("assisted_draft_context_get")
                bound = {name: context[name] for name in ("binding", "consumption_receipt_id")}
                for _ in range(limits.PATCHES_PER_TURN):
                    arguments = bound | {"patch_id": new_id(), "operations": OPERATIONS}
                    yield partial(ours, "assisted_draft_propose_patch", **arguments), partial(bare, "nothing")

        return [Figure("a patch over MCP", *await alternate(pairs()), "ms", 2)]


async def rendezvous(rig):
    api, agent = rig.server.api(), await rig.server.pair(bridge=JOBS)
    call, key = {"action": "form_get_state", "form_id": JOBS}, {"Authorization": f"Bearer {agent.key}"}

    async def page(tab):
        while action := await tab.next():
            body = {"ok": True, "fields": {"name": "nightly", "schedule": "0 2 * * *"}}
            await rig.post(f"{api.url}{B}/result/{action['requestId']}", body, api.headers)

    async def pairs():
        for _ in range(rig.count(1000)):
            yield partial(rig.post, api.url + B, call, key), rig.floor

    async with Tab.open(api) as tab:
        answering = asyncio.create_task(page(tab))
        times = await alternate(pairs())
        answering.cancel()
    return [Figure("a `form_get_state` rendezvous", *times, "ms", 5)]


async def throughput(rig):
    agent, callers, each = await rig.server.pair(), rig.count(100), 2 * TURNS

    async def rate(senders):
        async def repeat(send):
            for _ in range(each):
                await send()

        began = time.perf_counter()
        await asyncio.gather(*map(repeat, senders))
        return callers * each / (time.perf_counter() - began)

    rounds = []
    for _ in range(rig.count(5, least=1)):
        senders = [rig.commands(await rig.server.api().launch(agent)) for _ in range(callers)]
        rounds.append((await rate(senders), await rate([rig.floor] * callers)))
    return [Figure("commands over 100 sessions", *map(median, zip(*rounds, strict=True)), "/s", 0.4, at_least=True)]


async def long_session(rig):
    """Whole turns. One session is near its 200th while another is near its 20th, and they take turns."""
    agent, around, times = await rig.server.pair(), rig.count(10), []
    async with connected(rig, agent) as call:

        async def conversation(turns):
            session = await rig.server.api().launch(agent)
            binding = (await call("assisted_draft_context_get"))["binding"]
            take = partial(_turn, rig, session, rig.commands(session), partial(call, binding=binding))
            for _ in range(turns):
                await take()
            return take

        for _ in range(rig.count(3, least=1)):
            late = await conversation(rig.count(limits.TURNS_PER_LAUNCH) - around)
            early = await conversation(rig.count(TURNS) - around // 2)
            times += [(await seconds(late) * 1000, await seconds(early) * 1000) for _ in range(around)]
    return [Figure("the 200th turn, against the 20th", *map(median, zip(*times, strict=True)), "ms", 1.3)]


async def _turn(rig, session, command, call):
    await command()
    await command()
    message_id, patch_id = (await call("conversation_receive"))["message_id"], new_id()
    receipt = (await call("assisted_draft_context_get", message_id=message_id))["consumption_receipt_id"]
    await call("assisted_draft_propose_patch", consumption_receipt_id=receipt, patch_id=patch_id, operations=OPERATIONS)
    await call("conversation_send", reply_id=new_id(), text="I proposed a title, a due date and an urgency.")
    await call("conversation_ack", message_id=message_id)
    applied = {"status": "applied", "appliedFields": ["title", "due_date", "urgency"], "pendingFields": []}
    body = {"requestId": new_id(), "patchId": patch_id, "draftRevision": 2, **applied}
    await rig.post(f"{session.api.url}{session.path}/receipts", body, session.api.headers)
