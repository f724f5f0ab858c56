"""One role to a process, on an outside NATS. Start more copies of any of them to scale it."""

import asyncio
import logging
import os
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from functools import partial

import structlog

from codraft import logs, wiring
from codraft.connecting import folder_of, holding_token_secret, outside_nats, runtime_of
from codraft.nats_server import running_server
from codraft.oidc import OidcOptions
from codraft.options import (
    MCP_PORT,
    BrokerOptions,
    DashboardOptions,
    FormOptions,
    GatewayOptions,
    LogLevel,
    McpUrl,
    RateLimit,
    ShareOptions,
    StatusOptions,
    Where,
    grouped,
)
from codraft.problem import Problem
from codraft.providers import ProviderOptions
from codraft.running import run, run_until_signalled
from codraft.sites.loading import SiteLoader
from codraft.sites.reloading import LiveSites
from codraft_broker.role import run_broker
from codraft_contracts import limits, probes
from codraft_contracts.bus import Bus
from codraft_contracts.connection import NatsAccess, Outage, Unfit, connect

USUAL_MCP_URL = f"http://127.0.0.1:{MCP_PORT}/mcp"
RETRY_SECONDS = 1


@grouped
def broker(
    where: Where,
    options: BrokerOptions,
    forms: FormOptions,
    shares: ShareOptions,
    providers: ProviderOptions,
    status: StatusOptions,
    mcp_url: McpUrl = None,
    log_level: LogLevel = "info",
) -> None:
    """Run a broker, which makes every decision and hosts the drivers."""
    from codraft.status import with_status

    access, live = _access(where), LiveSites(SiteLoader(forms, shares))
    config = wiring.broker_config(options, where, live.sites, providers, mcp_url or USUAL_MCP_URL, alone=False)
    start = partial(run_broker, access, config, None)
    if status.status_port is None:
        return _hold("broker", start, log_level, live)
    with wiring.listen(status.host, status.status_port, "--status-port") as listener:
        url = wiring.url_of(listener)
        hosts = wiring.hosts_of(status.host, status.allowed_hosts, url)
        return _hold(
            "broker", lambda went_back: with_status(start(went_back), listener, hosts), log_level, live, url=url
        )


@grouped
def dashboard(
    where: Where,
    options: DashboardOptions,
    oidc: OidcOptions,
    forms: FormOptions,
    shares: ShareOptions,
    log_level: LogLevel = "info",
) -> None:
    """Run a dashboard: the pages, the HTTP API and the tabs' sockets."""
    from codraft_dashboard.role import run_dashboard

    access, live = _access(where), LiveSites(SiteLoader(forms, shares, wiring.embedding_of(options, where)))
    with holding_token_secret(where), wiring.listen(options.host, options.port, "--port") as listener:
        url = wiring.url_of(listener)
        config = wiring.dashboard_config(options, oidc, where, live.sites, url, options.mcp_url or USUAL_MCP_URL)
        start = partial(run_dashboard, access, listener, config)
        _hold("dashboard", start, log_level, live, after_rewind=partial(_until_a_broker_answers, access), url=url)


@grouped
def gateway(where: Where, options: GatewayOptions, log_level: LogLevel = "info") -> None:
    """Run a gateway: MCP over streamable HTTP."""
    access = _access(where)
    with wiring.listen(options.host, options.mcp_port, "--mcp-port") as listener:
        _hold(
            "gateway",
            lambda _: wiring.gateway(access, listener, options),
            log_level,
            url=f"{wiring.url_of(listener)}/mcp",
        )


@grouped
def mcp(where: Where, rate_limit: RateLimit = limits.COMMANDS_PER_SECOND) -> None:
    """Run the gateway over stdio, for the agent whose key is in CODRAFT_KEY. It may start before `serve`."""
    from codraft_gateway.role import run_stdio

    if not (key := os.environ.get("CODRAFT_KEY", "").strip()):
        raise Problem("Set CODRAFT_KEY to the key that `codraft agents add NAME --for USER` printed.")
    logs.configure(logging.WARNING)
    run(run_stdio(lambda: _serving_nats(where), key, rate_limit=rate_limit))


def _serving_nats(where: Where) -> NatsAccess:
    """Only `serve` counts. Another command may run a NATS on the folder for a moment, with no broker."""
    if access := outside_nats(where):
        return access
    folder = folder_of(where)
    try:
        access = running_server(folder) if runtime_of(folder) else None
    except Problem as problem:
        raise Outage(str(problem)) from problem
    if access is None:
        raise Outage(f"Codraft is not running on {folder.path}. Start `codraft serve`, then try again.")
    return access


def _access(where: Where) -> NatsAccess:
    if access := outside_nats(where):
        return access
    folder = folder_of(where)
    if access := running_server(folder):
        return access
    raise Problem(f"Codraft is not running on {folder.path}. Start `codraft serve`, or name a NATS with --nats.")


async def _until_a_broker_answers(access: NatsAccess) -> None:
    """Before that, a user whose revocation was lost would be let in."""
    async with connect(access, "dashboard") as client:
        if not await probes.all_pass(Bus(client, "dashboard").ping):
            raise Outage("The log has gone backwards, and no broker has seen to it yet.")


def _hold(
    role: str,
    start: Callable[[asyncio.Event], AbstractAsyncContextManager[object]],
    log_level: str,
    sites: LiveSites | None = None,
    after_rewind: Callable[[], Awaitable[None]] | None = None,
    **facts: str,
) -> None:
    """NATS may not be up yet, a cluster may be electing, or no broker may have made the log. All of that passes.

    `start` is given an event to set if the log goes backwards, and the role is then started afresh.
    """

    async def main() -> None:
        log = structlog.get_logger().bind(role=role)
        went_back = asyncio.Event()
        while True:
            try:
                if went_back.is_set() and after_rewind:
                    await after_rewind()
                went_back = asyncio.Event()
                async with start(went_back), sites.reloading() if sites else nullcontext():
                    log.info("ready", **facts)
                    await went_back.wait()
            except Unfit:
                raise
            except Outage as outage:
                log.warning("waiting", error=str(outage))
            await asyncio.sleep(RETRY_SECONDS)

    logs.configure(log_level)
    run_until_signalled(main())
