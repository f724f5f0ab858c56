"""`codraft fence`: after a restore or a loss, agents get nothing until an operator has seen what lifting allows."""

from contextlib import suppress

import typer
from msgspec.structs import asdict

from codraft.connecting import open_bus
from codraft.options import Json, Where, grouped
from codraft.output import cell, print_json, print_table
from codraft.running import accepted, run
from codraft_broker.log.chain import BrokenLog, unseal
from codraft_broker.log.jetstream import NatsStream
from codraft_broker.log.replica import Replica
from codraft_broker.log.stream import Stream, everything
from codraft_broker.settings import MAIN, SETTINGS
from codraft_contracts import commands as c
from codraft_contracts import subjects
from codraft_contracts.events import LossFound, SettingsSaved
from codraft_contracts.losses import Loss
from codraft_contracts.values import Settings
from codraft_contracts.views import Agents, AgentView, SettingsView
from codraft_dashboard.tokens import OWNER

app = typer.Typer(help="The fence that a restore raises, or a log that is behind its checkpoint.", no_args_is_help=True)

ADVICE = "If one was revoked after the backup was made, revoke it again: codraft agents revoke NAME"
SIGN_OUTS = (
    "The fence holds back no person. Unless the newest checkpoints were kept, whoever was signed out after the backup "
    "was made is signed in again under the same token secret. "
    "Repeat `codraft sign-out --user NAME`, or change CODRAFT_TOKEN_SECRET to sign everyone out."
)
AFTER_A_LOSS = (
    "Every Launch that was live was stopped, and each bridge agent that lost messages was disconnected. "
    "Lifting the fence acknowledges the loss, which stays on record."
)


@app.command()
@grouped
def status(where: Where, json: Json = False) -> None:
    """Show whether the fence is up and why, and which keys lifting it would make valid again."""
    _report(*run(_read_or_lift(where, lift=False)), lifted=False, json=json)


@app.command()
@grouped
def lift(where: Where, json: Json = False) -> None:
    """Let agents work again, and show which keys that makes valid."""
    _report(*run(_read_or_lift(where, lift=True)), lifted=True, json=json)


async def _read_or_lift(where: Where, *, lift: bool) -> tuple[Settings, list[AgentView], list[Loss]]:
    """The settings as they were found, the keys that only the fence made void, and the losses that raised it."""
    async with open_bus(where) as bus:
        log = NatsStream(bus.client, subjects.LOG_STREAM)
        found = (await Replica(log).load(SETTINGS, MAIN)).state
        agents = accepted(await bus.send(c.ListAgents(OWNER), Agents)).agents if found.restore_fence else []
        losses = await _losses_since_the_last_lift(log) if found.fence_reason else []
        # Even with the fence down: an earlier lift may not have reached a checkpoint.
        if lift:
            accepted(await bus.send(c.LiftFence(OWNER), SettingsView))
        return found, [agent for agent in agents if not agent.revoked], losses


async def _losses_since_the_last_lift(log: Stream) -> list[Loss]:
    losses: list[Loss] = []
    async for stored in everything(log, SETTINGS.subject(MAIN)):
        with suppress(BrokenLog):
            for event in unseal(stored).events:
                if isinstance(event, LossFound):
                    losses.append(event.loss)
                elif isinstance(event, SettingsSaved) and not event.settings.restore_fence:
                    losses = []
    return losses


def _report(found: Settings, keys: list[AgentView], losses: list[Loss], *, lifted: bool, json: bool) -> None:
    if json:
        state = {"fence": found.restore_fence and not lifted, "lifted": found.restore_fence and lifted}
        why = {"reason": found.fence_reason, "losses": losses} if losses else {}
        print_json(state | why | {"assistance": found.assistance, "keys": [key.name for key in keys]})
    elif not found.restore_fence:
        print("The fence is not up.")
    else:
        print(f"The fence is {'lifted' if lifted else 'up'}. AI help is turned {'on' if found.assistance else 'off'}.")
        for loss in losses:
            print(loss.summary(), *(f"  {cell(line)}" for line in loss.details()), sep="\n")
        if losses:
            print(AFTER_A_LOSS)
        print("These keys are valid again:" if lifted else "Lifting it makes these keys valid again:")
        print_table(map(asdict, keys), ["name", "bridge", "added_at"], empty="(none)")
        # Checkpoints have every revocation that was answered, and those are in force again.
        if not losses:
            print(*([ADVICE] if keys else []), SIGN_OUTS, sep="\n")
