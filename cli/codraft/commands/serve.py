"""`codraft serve`: every role in one process, each on its own NATS connection with its own rights."""

import asyncio
import os
import threading
import webbrowser
from contextlib import AsyncExitStack
from typing import Annotated

import msgspec
import structlog

from codraft import logs, wiring
from codraft.connecting import RUNTIME, Runtime, folder_of, holding_token_secret, outside_nats
from codraft.data_folder import DataFolder
from codraft.nats_server import private_server
from codraft.oidc import OidcOptions
from codraft.options import (
    BrokerOptions,
    DashboardOptions,
    FormOptions,
    GatewayOptions,
    LogLevel,
    ShareOptions,
    Where,
    grouped,
    option,
)
from codraft.providers import ProviderOptions
from codraft.running import run_until_signalled
from codraft.sites.loading import SiteLoader
from codraft.sites.reloading import LiveSites
from codraft_broker.role import run_broker
from codraft_contracts.bus import Shortcut
from codraft_contracts.connection import Outage, Unfit
from codraft_dashboard.config import DashboardConfig

RETRY_SECONDS = 1


@grouped
def serve(
    where: Where,
    dashboard: DashboardOptions,
    oidc: OidcOptions,
    gateway: GatewayOptions,
    forms: FormOptions,
    shares: ShareOptions,
    providers: ProviderOptions,
    broker: BrokerOptions,
    no_browser: Annotated[bool, option("no-browser", "Do not open the dashboard.")] = False,
    log_level: LogLevel = "info",
) -> None:
    """Run everything: a private NATS, the broker, the dashboard and the gateway."""
    from codraft_dashboard.role import run_dashboard

    async def main() -> None:
        folder, outside = folder_of(where), outside_nats(where)
        async with AsyncExitStack() as stack:
            stack.enter_context(folder.claim())
            stack.enter_context(holding_token_secret(where))
            (folder.path / RUNTIME).unlink(missing_ok=True)
            live = LiveSites(SiteLoader(forms, shares, wiring.embedding_of(dashboard, where)))
            pages = stack.enter_context(wiring.listen(dashboard.host, dashboard.port, "--port"))
            mcp = stack.enter_context(wiring.listen(gateway.host, gateway.mcp_port, "--mcp-port"))
            own_mcp_url = f"{wiring.url_of(mcp)}/mcp"
            deciding = wiring.broker_config(broker, where, live.sites, providers, own_mcp_url, alone=outside is None)
            serving = wiring.dashboard_config(
                dashboard, oidc, where, live.sites, wiring.url_of(pages), gateway.mcp_url or own_mcp_url
            )
            access = outside or await stack.enter_async_context(private_server(folder, upgrade=True))
            await stack.enter_async_context(live.reloading())
            shortcut = Shortcut()
            # They stop in reverse: the broker ends its drivers and answers its waits while the gateway is still there.
            await stack.enter_async_context(wiring.gateway(access, mcp, gateway, shortcut))
            has_run = False
            while True:
                went_back = asyncio.Event()
                try:
                    async with AsyncExitStack() as roles:
                        await roles.enter_async_context(run_broker(access, deciding, shortcut, went_back))
                        await roles.enter_async_context(run_dashboard(access, pages, serving, went_back))
                        roles.callback((folder.path / RUNTIME).unlink, missing_ok=True)
                        _announce(folder, serving, open_browser=not (no_browser or has_run))
                        has_run = True
                        await went_back.wait()
                except Outage as outage:
                    if isinstance(outage, Unfit) or not has_run:
                        raise
                    structlog.get_logger().warning("waiting", error=str(outage))
                    await asyncio.sleep(RETRY_SECONDS)

    logs.configure(log_level)
    run_until_signalled(main())


def _announce(folder: DataFolder, config: DashboardConfig, *, open_browser: bool) -> None:
    login_url = f"{config.url}/login?token={config.login_secret}"
    folder.write_private(RUNTIME, msgspec.json.encode(Runtime(config.url, login_url, config.mcp_url, os.getpid())))
    lines = ["Codraft is running. Ctrl-C stops it.", f"  Sign in  {login_url}", f"  MCP      {config.mcp_url}"]
    print(*lines, f"  Data     {folder.path}", sep="\n", flush=True)
    if open_browser:
        # A terminal's browser does not return until it is closed.
        threading.Thread(target=webbrowser.open, args=[login_url], daemon=True).start()
