"""`codraft agents`: pair your own MCP client, so that a person can launch a session to it."""

from typing import Annotated, TypeVar

import msgspec
import typer

from codraft.commands.roles import USUAL_MCP_URL
from codraft.connecting import folder_of, open_bus, runtime_of
from codraft.options import FormOptions, Json, McpUrl, Where, grouped
from codraft.output import print_json, print_table
from codraft.problem import Problem
from codraft.running import accepted, run
from codraft_broker import keys
from codraft_contracts import bodies, wire
from codraft_contracts import commands as c
from codraft_contracts.refusals import Refusal
from codraft_contracts.views import Agents
from codraft_dashboard.tokens import OWNER

T = TypeVar("T")

app = typer.Typer(help="Pair your own MCP agents.", no_args_is_help=True)


@app.command()
@grouped
def add(
    name: str,
    where: Where,
    forms: FormOptions,
    bridge: Annotated[str | None, typer.Option(metavar="FORM_ID", help="Let it drive this one form instead.")] = None,
    mcp_url: McpUrl = None,
    json: Json = False,
) -> None:
    """Pair an agent, and print its key and client configuration. The key is shown this once."""
    body = wire.convert({"name": name.strip(), "bridge": bridge}, bodies.AddAgent)
    if isinstance(body, Refusal):
        raise Problem("An agent's name is up to 64 letters, digits, hyphens and underscores.")
    key = _send(c.AddAgent(OWNER, body), str, where, forms)
    runtime = runtime_of(folder_of(where))
    url = mcp_url or (runtime.mcp_url if runtime else USUAL_MCP_URL)
    if json:
        return print_json({"provider": keys.PAIRED, "model": body.name, "key": key, "mcp_url": url})
    server = {"type": "http", "url": url, "headers": {"Authorization": f"Bearer {key}"}}
    use = f"It can drive the form {bridge}." if bridge else f'Choose "{body.name} (paired agent)" as the model.'
    print(f"Paired {body.name}. {use} Give your MCP client this configuration; the key is not shown again.\n")
    print(msgspec.json.format(msgspec.json.encode({"mcpServers": {"codraft": server}})).decode())
    return print("\nOver stdio, run `codraft mcp` with that key in CODRAFT_KEY.")


@app.command("list")
@grouped
def list_agents(where: Where, json: Json = False) -> None:
    """List the paired agents."""
    rows = [msgspec.structs.asdict(agent) for agent in _send(c.ListAgents(OWNER), Agents, where).agents]
    if json:
        for row in rows:
            print_json(row)
    else:
        print_table(rows, ["name", "bridge", "added_at", "revoked"], empty="No agent is paired.")


@app.command()
@grouped
def revoke(name: str, where: Where) -> None:
    """Revoke an agent's key. It gets nothing more from that moment."""
    name = name.strip()
    if not keys.NAME.fullmatch(name):
        raise Problem(keys.NO_SUCH_AGENT.error)
    _send(c.RevokeAgent(OWNER, name), Agents, where)
    print(f"Revoked {name}.")


def _send(command: c.OperatorCommand, result: type[T], where: Where, forms: FormOptions | None = None) -> T:
    async def main() -> T | Refusal:
        async with open_bus(where, forms, create=isinstance(command, c.AddAgent)) as bus:
            return await bus.send(command, result)

    return accepted(run(main()))
