"""Turns options into each role's configuration. Whatever is wrong with them is found before any role runs."""

import errno
import socket
import sys
from contextlib import AbstractAsyncContextManager
from secrets import token_urlsafe
from urllib.parse import unquote, urlsplit

from codraft.checkpoint_files import checkpoints_to_keep
from codraft.connecting import token_secret_of, tokens_of
from codraft.oidc import OidcOptions, oidc_settings
from codraft.options import BrokerOptions, DashboardOptions, GatewayOptions, Where, listed
from codraft.origins import host_in, origin_of
from codraft.problem import Problem
from codraft.providers import ProviderOptions, make_providers, silence_seconds
from codraft.public_url import parse_public_url
from codraft.quota import quota_of
from codraft.retention import retention_of
from codraft.sites.file import check_secret
from codraft.sites.loading import Embedding
from codraft_broker.broker import BrokerConfig
from codraft_broker.drivers.turns import Patience
from codraft_contracts.bus import Shortcut
from codraft_contracts.connection import NatsAccess
from codraft_contracts.sites import Sites
from codraft_dashboard.config import BUILT_PAGES, DashboardConfig

BACKLOG = 2048
ANY_ADDRESS = ("0.0.0.0", "::")


def listen(host: str, port: int, flag: str) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=BACKLOG)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise Problem(f"Port {port} is in use. Choose another with {flag}, or let {flag} 0 pick one.") from None
        raise Problem(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = "127.0.0.1" if host in ANY_ADDRESS else host
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def embedding_of(options: DashboardOptions, where: Where) -> Embedding:
    token_secret = token_secret_of(where)
    if options.embed_secret:
        check_secret(options.embed_secret, "The embed secret")
    if options.embed_secret == token_secret:
        raise Problem("The embed secret must differ from CODRAFT_TOKEN_SECRET, which can sign in operators.")
    origins = frozenset(origin_of(origin, "--allowed-origins") for origin in listed(options.allowed_origins))
    return Embedding(origins, options.embed_secret, token_secret)


def broker_config(
    options: BrokerOptions, where: Where, sites: Sites, providers: ProviderOptions, mcp_url: str, *, alone: bool
) -> BrokerConfig:
    return BrokerConfig(
        sites=sites,
        providers=make_providers(providers),
        mcp_url=mcp_url,
        idle_seconds=options.idle_hours * 3600,
        replicas=options.replicas,
        alone=alone,
        quota=quota_of(options.store_limit, where),
        patience=Patience(providers.turn_seconds, silence_seconds(providers)),
        checkpoints=checkpoints_to_keep(where),
        retention=retention_of(options, where),
    )


def dashboard_config(
    options: DashboardOptions, oidc: OidcOptions, where: Where, sites: Sites, own_url: str, mcp_url: str
) -> DashboardConfig:
    url = _public_url(options.public_url) if options.public_url else own_url
    return DashboardConfig(
        sites=sites,
        tokens=tokens_of(where),
        url=url,
        mcp_url=mcp_url,
        login_secret=token_urlsafe(32),
        allowed_hosts=hosts_of(options.host, options.allowed_hosts, url),
        rate_limit=options.rate_limit,
        tab_gone_seconds=options.tab_gone_seconds,
        unattended_seconds=options.unattended_seconds,
        replicas=options.replicas,
        pages=options.pages or BUILT_PAGES,
        oidc=oidc_settings(oidc),
        quota=quota_of(options.store_limit, where),
    )


def _public_url(given: str) -> str:
    # Only a command that runs a dashboard should pay for importing its routes.
    from codraft_dashboard.app import hides_a_route

    url = parse_public_url(given)
    if hides_a_route(prefix := urlsplit(url).path):
        raise Problem(f"Codraft uses the path {prefix} itself. Give --public-url another, such as /codraft.")
    return url


def gateway(
    access: NatsAccess, listener: socket.socket, options: GatewayOptions, shortcut: Shortcut | None = None
) -> AbstractAsyncContextManager[None]:
    # The MCP SDK takes most of a second to import, which other commands should not pay.
    from codraft_gateway.role import run_gateway

    url = options.mcp_url or url_of(listener)
    hosts, path = hosts_of(options.host, options.allowed_hosts, url), unquote(urlsplit(url).path)
    return run_gateway(
        access, listener, allowed_hosts=hosts, public_path=path, rate_limit=options.rate_limit, shortcut=shortcut
    )


def hosts_of(bound: str, named: str, url: str) -> frozenset[str]:
    """The hosts that a server answers to, on any port: the one it listens on, `--allowed-hosts`, and that of `url`."""
    for given in listed(named):
        if host_in(given) is None:
            print(f"codraft: --allowed-hosts takes whole host names, so {given!r} allows nothing.", file=sys.stderr)
    hosts = map(host_in, [bound, *listed(named), url])
    return frozenset(host for host in hosts if host and host not in ANY_ADDRESS)
