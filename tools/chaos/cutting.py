"""Cuts the end off the log, under a running load, and then does what docs/checkpoints.md tells an operator to do."""

import asyncio
import json
import math
import signal
from contextlib import suppress

from chaos import blocks
from chaos.deployment import START_SECONDS, eventually
from chaos.ledger import RETRY_SECONDS, Cut, Ledger
from chaos.stored import LOG, RECORDS
from support.processes import codraft

# How many messages go, besides the opt-out and all that came after it.
DEPTHS = (0, 3, 10, 40)
AGENTS_PROBED = 12
FENCE_SECONDS = 60
FREEZE_SECONDS = 0.1


async def freeze(deployment):
    """The log and the records as they are then. On a cluster, those of the node that has the most."""
    for name in deployment.stores:
        deployment.targets[name].signal(signal.SIGSTOP)
    await asyncio.sleep(FREEZE_SECONDS)
    return [blocks.messages(_fullest(deployment, stream), stream) for stream in (LOG, RECORDS)]


def _fullest(deployment, stream):
    def last_sequence(store):
        return max((message.sequence for message in blocks.messages(store, stream)), default=0)

    return max(deployment.stores.values(), key=last_sequence)


async def cut(deployment, log, target, random):
    """With the `target` all, the roles die with NATS. Otherwise it comes back under them.

    A cluster mends a loss from any copy that is left, so every node loses the same messages, and its Raft log.
    """
    opt_out = max(place for place, message in enumerate(log) if message.subject.endswith(".settings.main"))
    lost = log[max(1, opt_out - random.choice(DEPTHS)) :]
    fullest = _fullest(deployment, LOG)
    blocks.cut(fullest, LOG, lost[0].sequence)
    for store in deployment.stores.values():
        blocks.drop_raft_log(store, LOG)
        if store != fullest:
            blocks.copy(fullest, store, LOG)
    names = [name for name in deployment.targets if target == "all" or name in deployment.stores]
    for name in names:
        await deployment.targets[name].kill()
    for name in names:
        await deployment.targets[name].start()
    return Cut(lost)


async def recover(deployment, ledger, agents, load):
    """Fills in `ledger.cut`, and leaves AI help on. `agents` are from before the cut, and `load` is the next one."""
    found, agents = ledger.cut, agents[:1] + agents[1:][-AGENTS_PROBED:]

    async def probes():
        return await asyncio.gather(*(agent.probe(Ledger()) for agent in agents))

    found.fenced = await probes()
    await eventually(lambda: not deployment.unready(), START_SECONDS)
    with suppress(TimeoutError):
        async with asyncio.timeout(FENCE_SECONDS):
            while not (await load.operator.settings())["restoreFence"]:  # noqa: ASYNC110
                await asyncio.sleep(RETRY_SECONDS)
    found.fence = json.loads(await _insisting(deployment, "fence", "status", "--json"))
    found.verified = (await codraft("audit", "verify", env=deployment.env, check=False)).status == 0
    await _insisting(deployment, "fence", "lift")
    found.settings = await load.operator.settings()
    await load.operator.allow(True)
    found.lifted = await probes()
    if deployment.topology == "cluster":
        await _snapshot_raft_logs(deployment)
    named = {lost["subject"] for loss in found.fence.get("losses", ()) for lost in loss["lost"]}
    for removal in {each.subject: each for each in (*ledger.earlier, *ledger.removals)}.values():
        if removal.subject in named or (removal.answered == math.inf and removal in ledger.removals):
            await load.eraser.again(removal)


async def _snapshot_raft_logs(deployment):
    """By a clean restart. The new Raft log begins at the cut, and until it has a snapshot, a killed node of
    nats-server 2.15 comes back with only the messages since then.
    """
    nodes = [deployment.targets[name] for name in deployment.stores]
    await asyncio.gather(*(node.stop() for node in nodes))
    for node in nodes:
        await node.start()


async def _insisting(deployment, *command):
    while (finished := await codraft(*command, env=deployment.env, check=False)).status:  # noqa: ASYNC110
        await asyncio.sleep(RETRY_SECONDS)
    return finished.out
