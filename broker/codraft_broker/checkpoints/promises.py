"""The commands that are in a signed checkpoint before they are answered, whether or not they changed anything.

The checkpoint comes last. So a command takes its whole effect though the checkpoint fails, and a retry has only that
left to do. Tombstones are signed by `Store`, because nothing may be overwritten before that.
"""

from collections.abc import Awaitable, Callable

from codraft_broker.checkpoints.signer import Signer
from codraft_broker.log.replica import Replica
from codraft_broker.settings import MAIN, SETTINGS
from codraft_contracts import commands as c
from codraft_contracts.refusals import Refusal

WITHDRAWALS = (c.ChangeSettings, c.RevokeAgent, c.SignOut, c.RevokeSignIns)
PROMISED = (*WITHDRAWALS, c.LiftFence)


async def checkpointed(
    signer: Signer, log: Replica, command: object, carry_out: Callable[[], Awaitable[object]]
) -> object:
    was_fenced = isinstance(command, c.LiftFence) and (await log.load(SETTINGS, MAIN)).state.restore_fence
    result = await carry_out()
    if isinstance(result, Refusal):
        return result
    if isinstance(command, c.LiftFence):
        await signer.sign_lift(str(command.person.user), was_up=was_fenced)
    else:
        await signer.catch_up()
    return result
