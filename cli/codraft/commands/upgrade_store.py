"""`codraft upgrade-store`: what `serve` does by itself on its own NATS, for an outside one."""

from contextlib import AsyncExitStack

from codraft.connecting import open_nats, outside_nats
from codraft.operations import upgrade
from codraft.options import Where, grouped
from codraft.problem import Problem
from codraft.running import run
from codraft_contracts import probes
from codraft_contracts.bus import Bus
from codraft_contracts.connection import connect


@grouped
def upgrade_store(where: Where) -> None:
    """Let a store of the first release be erased from. Stop Codraft's roles first. If interrupted, run it again."""

    async def main() -> bool:
        async with AsyncExitStack() as stack:
            access = outside_nats(where) or await stack.enter_async_context(open_nats(where, broker=False))
            client = await stack.enter_async_context(connect(access, "operator"))
            if not await upgrade.is_needed(client):
                return False
            if await probes.all_pass(Bus(client, "operator").ping) or await upgrade.is_followed(client):
                raise Problem(
                    "A broker or a dashboard is running on this NATS. Stop Codraft's roles, then upgrade the store."
                )
            await upgrade.upgrade(client)
            return True

    was_needed = run(main())
    print("The store was upgraded, and can now be erased from." if was_needed else "The store needs no upgrade.")
