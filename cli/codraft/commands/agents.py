"""`codraft agents`: pair your own MCP client, so that a person can launch a session to it."""

import sys
from typing import Annotated, TypeVar

import msgspec
import typer

from codraft.commands.agents_for import whom_for
from codraft.commands.roles import USUAL_MCP_URL
from codraft.connecting import folder_of, open_bus, runtime_of
from codraft.options import FormOptions, Json, McpUrl, Where, grouped
from codraft.output import print_json, print_table
from codraft.problem import Problem
from codraft.running import accepted, run
from codraft.site_option import refuse_blank_site
from codraft_broker import keys
from codraft_contracts import audiences, bodies, wire
from codraft_contracts import commands as c
from codraft_contracts.audiences import UNSTATED, Audience
from codraft_contracts.refusals import Refusal
from codraft_contracts.views import Agents
from codraft_dashboard.tokens import OWNER

T = TypeVar("T")

app = typer.Typer(help="Pair your own MCP agents: `codraft agents add NAME --for owner`.", no_args_is_help=True)

Whom = Annotated[
    str | None,
    typer.Option(
        "--for",
        metavar="USER|SITE/*|everyone",
        help="Who may see and launch it. You are `owner`, and the default site is `default`.",
        show_default="a terminal asks",
    ),
]
SiteOfUser = Annotated[
    str | None,
    typer.Option(
        "--site",
        metavar="SITE",
        help="The site of that USER.",
        show_default="the default one",
        callback=refuse_blank_site,
    ),
]
Bridge = Annotated[
    str | None, typer.Option(metavar="FORM_ID", help="Let it drive this one form instead, in that USER's tabs.")
]


@app.command()
@grouped
def add(
    name: str,
    where: Where,
    forms: FormOptions,
    whom: Whom = None,
    site: SiteOfUser = None,
    bridge: Bridge = None,
    mcp_url: McpUrl = None,
    json: Json = False,
) -> None:
    """Pair an agent, and print its key and client configuration. The key is shown this once.

    For yourself: codraft agents add NAME --for owner

    For a site's user: codraft agents add NAME --for zoe --site claims. While the server is stopped, add --sites.
    """
    if isinstance(wire.convert({"name": name.strip()}, bodies.AddAgent), Refusal):
        raise Problem("An agent's name is up to 64 letters, digits, hyphens and underscores.")
    whom = whom_for(whom, site, is_bridge=bridge is not None)
    body = wire.convert({"name": name.strip(), "bridge": bridge, "for": whom, "site": site}, bodies.AddAgent)
    if isinstance(body, Refusal):
        raise Problem("--for, --site and --bridge each take a name of up to 240 characters.")
    key = _send(c.AddAgent(OWNER, body), str, where, forms)
    if whom is None and bridge is None:
        advice = "Say whom it is for with --for USER, --for 'SITE/*' or --for everyone."
        print(f"Warning: with no --for, {UNSTATED} can launch {body.name}. {advice}", file=sys.stderr)
    runtime = runtime_of(folder_of(where))
    url = mcp_url or (runtime.mcp_url if runtime else USUAL_MCP_URL)
    if json:
        return print_json({"provider": keys.PAIRED, "model": body.name, "key": key, "mcp_url": url})
    server = {"type": "http", "url": url, "headers": {"Authorization": f"Bearer {key}"}}
    use = f"It can drive the form {bridge}." if bridge else f'Choose "{body.name} (paired agent)" as the model.'
    print(f"Paired {body.name}, for {_audience_of(body)}. {use}")
    print("Give your MCP client this configuration; the key is not shown again.\n")
    print(msgspec.json.format(msgspec.json.encode({"mcpServers": {"codraft": server}})).decode())
    return print("\nOver stdio, run `codraft mcp` with that key in CODRAFT_KEY.")


@app.command("list")
@grouped
def list_agents(where: Where, json: Json = False) -> None:
    """List the paired agents, and whom each is for."""
    agents = _send(c.ListAgents(OWNER), Agents, where).agents
    if json:
        for agent in agents:
            print_json(msgspec.structs.asdict(agent))
        return
    rows = [msgspec.structs.asdict(agent) | {"for": agent.audience or UNSTATED} for agent in agents]
    print_table(rows, ["name", "bridge", "added_at", "revoked", "for"], empty="No agent is paired.")
    for agent in agents:
        if agent.warning:
            print(f"Warning: {agent.name}: {agent.warning}", file=sys.stderr)


@app.command()
@grouped
def revoke(name: str, where: Where) -> None:
    """Revoke an agent's key. It gets nothing more from that moment."""
    name = name.strip()
    if not keys.NAME.fullmatch(name):
        raise Problem(keys.NO_SUCH_AGENT.error)
    _send(c.RevokeAgent(OWNER, name), Agents, where)
    print(f"Revoked {name}.")


def _audience_of(paired: bodies.AddAgent) -> Audience:
    if paired.whom is None:
        return Audience.only(OWNER.user) if paired.bridge else UNSTATED
    return accepted(audiences.parse(paired.whom, paired.site, is_bridge=False))


def _send(command: c.OperatorCommand, result: type[T], where: Where, forms: FormOptions | None = None) -> T:
    async def main() -> T | Refusal:
        async with open_bus(where, forms, create=isinstance(command, c.AddAgent)) as bus:
            return await bus.send(command, result)

    return accepted(run(main()))
