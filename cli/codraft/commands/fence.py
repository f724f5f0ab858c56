"""`codraft fence`: after a restore, agents get nothing until an operator has seen what lifting the fence allows."""

import typer
from msgspec.structs import asdict

from codraft.connecting import open_bus
from codraft.options import Json, Where, grouped
from codraft.output import print_json, print_table
from codraft.running import accepted, run
from codraft_broker.log.jetstream import NatsStream
from codraft_broker.log.replica import Replica
from codraft_broker.settings import MAIN, SETTINGS
from codraft_contracts import commands as c
from codraft_contracts import subjects
from codraft_contracts.values import Settings
from codraft_contracts.views import Agents, AgentView, SettingsView
from codraft_dashboard.tokens import OWNER

app = typer.Typer(help="The fence that a restore raises.", no_args_is_help=True)

ADVICE = "If one was revoked after the backup was made, revoke it again: codraft agents revoke NAME"
SIGN_OUTS = (
    "The fence holds back no person. With the same token secret, whoever was signed out after the backup was made is "
    "signed in again. Repeat `codraft sign-out --user NAME`, or change CODRAFT_TOKEN_SECRET to sign everyone out."
)


@app.command()
@grouped
def status(where: Where, json: Json = False) -> None:
    """Show whether the fence is up, and which keys lifting it would make valid again."""
    _report(*run(_read_or_lift(where, lift=False)), lifted=False, json=json)


@app.command()
@grouped
def lift(where: Where, json: Json = False) -> None:
    """Let agents work again, and show which keys that makes valid."""
    _report(*run(_read_or_lift(where, lift=True)), lifted=True, json=json)


async def _read_or_lift(where: Where, *, lift: bool) -> tuple[Settings, list[AgentView]]:
    """The settings as they were found, and the keys that only the fence made void."""
    async with open_bus(where) as bus:
        found = (await Replica(NatsStream(bus.client, subjects.LOG_STREAM)).load(SETTINGS, MAIN)).state
        if not found.restore_fence:
            return found, []
        agents = accepted(await bus.send(c.ListAgents(OWNER), Agents)).agents
        if lift:
            accepted(await bus.send(c.LiftFence(OWNER), SettingsView))
        return found, [agent for agent in agents if not agent.revoked]


def _report(found: Settings, keys: list[AgentView], *, lifted: bool, json: bool) -> None:
    if json:
        state = {"fence": found.restore_fence and not lifted, "lifted": found.restore_fence and lifted}
        print_json(state | {"assistance": found.assistance, "keys": [key.name for key in keys]})
    elif not found.restore_fence:
        print("The fence is not up.")
    else:
        print(f"The fence is {'lifted' if lifted else 'up'}. AI help is turned {'on' if found.assistance else 'off'}.")
        print("These keys are valid again:" if lifted else "Lifting it makes these keys valid again:")
        print_table(map(asdict, keys), ["name", "bridge", "added_at"], empty="(none)")
        if keys:
            print(ADVICE)
        print(SIGN_OUTS)
