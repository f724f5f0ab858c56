"""One role to a process, on an outside NATS. Start more copies of any of them to scale it."""

import asyncio
import logging
import os
from contextlib import AbstractAsyncContextManager

import structlog

from codraft import logs, wiring
from codraft.nats_server import running_server
from codraft.options import (
    MCP_PORT,
    BrokerOptions,
    DashboardOptions,
    FormOptions,
    GatewayOptions,
    McpUrl,
    RateLimit,
    Where,
    grouped,
)
from codraft.problem import Problem
from codraft.providers import ProviderOptions
from codraft.reach import folder_of, outside_nats
from codraft.running import run, run_until_signalled
from codraft_broker.role import run_broker
from codraft_contracts import limits
from codraft_contracts.connection import NatsAccess

USUAL_MCP_URL = f"http://127.0.0.1:{MCP_PORT}/mcp"


@grouped
def broker(
    where: Where, options: BrokerOptions, forms: FormOptions, providers: ProviderOptions, mcp_url: McpUrl = None
) -> None:
    """Run a broker, which makes every decision and hosts the drivers."""
    config = wiring.broker_config(
        options, where, wiring.Catalog.load(forms), providers, mcp_url or USUAL_MCP_URL, alone=False
    )
    _hold("broker", run_broker(_access(where), config))


@grouped
def dashboard(where: Where, options: DashboardOptions, forms: FormOptions) -> None:
    """Run a dashboard: the pages, the HTTP API and the tabs' sockets."""
    from codraft_dashboard.role import run_dashboard

    access, catalog = _access(where), wiring.Catalog.load(forms)
    with wiring.listen(options.host, options.port, "--port") as listener:
        url = wiring.url_of(listener)
        config = wiring.dashboard_config(options, where, catalog, url, options.mcp_url or USUAL_MCP_URL)
        _hold("dashboard", run_dashboard(access, listener, config), url=url)


@grouped
def gateway(where: Where, options: GatewayOptions) -> None:
    """Run a gateway: MCP over streamable HTTP."""
    access = _access(where)
    with wiring.listen(options.host, options.mcp_port, "--mcp-port") as listener:
        _hold("gateway", wiring.gateway(access, listener, options), url=f"{wiring.url_of(listener)}/mcp")


@grouped
def mcp(where: Where, rate_limit: RateLimit = limits.COMMANDS_PER_SECOND) -> None:
    """Run the gateway over stdio, for the agent whose key is in CODRAFT_KEY."""
    from codraft_gateway.role import run_stdio

    if not (key := os.environ.get("CODRAFT_KEY", "").strip()):
        raise Problem("Set CODRAFT_KEY to the key that `codraft agents add` printed.")
    logs.configure(logging.WARNING)
    run(run_stdio(_access(where), key, rate_limit=rate_limit))


def _access(where: Where) -> NatsAccess:
    if access := outside_nats(where) or running_server(folder := folder_of(where)):
        return access
    raise Problem(f"Codraft is not running on {folder.path}. Start `codraft serve`, or name a NATS with --nats.")


def _hold(role: str, running: AbstractAsyncContextManager[object], **facts: str) -> None:
    async def main() -> None:
        async with running:
            structlog.get_logger().info("ready", role=role, **facts)
            await asyncio.Future()

    logs.configure()
    run_until_signalled(main())
