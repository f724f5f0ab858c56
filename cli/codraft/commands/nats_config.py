"""`codraft nats-config`: an outside NATS with the same rights for each role as the private one. It has no defaults
for passwords, and takes them only from the environment.
"""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, get_args
from urllib.parse import quote

import typer

from codraft.connecting import password_variable
from codraft.data_folder import DataFolder
from codraft.nats_server import render_config
from codraft.options import grouped, listed, option
from codraft.problem import Problem
from codraft.sites.file import SHORTEST_SECRET
from codraft_contracts.subjects import Role

CLUSTER_PORT = 6222
ROUTE_USER = "cluster"


@dataclass(frozen=True)
class Node:
    store: Annotated[str, typer.Option(help="The folder in which NATS keeps the data.")] = "store"
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1"
    port: Annotated[int, typer.Option(help="The port for clients.", min=1, max=65535)] = 4222
    monitor: Annotated[str | None, typer.Option(metavar="HOST:PORT", help="Serve NATS's own /healthz here.")] = None
    name: Annotated[str, typer.Option(help="This node's name, which must differ from the others'.")] = "nats"
    cluster: Annotated[str, option("nats-cluster", "The host of every node of a cluster, with commas.")] = ""
    tls_cert: Annotated[str | None, typer.Option(help="Require TLS, with this certificate.")] = None
    tls_key: Annotated[str | None, typer.Option(help="The certificate's key.")] = None
    tls_ca: Annotated[str | None, typer.Option(help="The CA that signed the other nodes' certificates.")] = None


@grouped
def nats_config(file: Path, node: Node) -> None:
    """Write the configuration of a nats-server (2.10 or later) for the single roles. Paths are the server's own."""
    roles = [role for role in get_args(Role) if role != "eraser" or os.environ.get(password_variable(role))]
    passwords = {role: _password(role) for role in roles}
    if len(set(passwords.values())) < len(passwords):
        raise Problem("Each role needs a password of its own. With a shared one, any role could act as another.")
    if bool(node.tls_cert) != bool(node.tls_key):
        raise Problem("--tls-cert and --tls-key go together.")
    if not re.fullmatch(r"[A-Za-z0-9_-]+", node.name):
        raise Problem("--name takes letters, digits, hyphens and underscores.")
    tls = _given({"cert_file": node.tls_cert, "key_file": node.tls_key, "ca_file": node.tls_cert and node.tls_ca})
    extra = _given({"server_name": node.name, "http": node.monitor, "tls": tls, "cluster": _cluster(node, tls)})
    config = render_config(
        passwords, store_dir=node.store, sync_always=True, host=node.host, port=node.port, extra=extra
    )
    DataFolder(file.parent).write_private(file.name, config.encode())


def _cluster(node: Node, tls: dict[str, object]) -> dict[str, object]:
    if not (hosts := listed(node.cluster)):
        return {}
    password = _password(ROUTE_USER)
    cluster = {
        "name": "codraft",
        "host": node.host,
        "port": CLUSTER_PORT,
        "authorization": {"user": ROUTE_USER, "password": password},
        "routes": [f"nats-route://{ROUTE_USER}:{quote(password, safe='')}@{host}:{CLUSTER_PORT}" for host in hosts],
        # Clients are given every node by name. An advertised address would match no certificate.
        "no_advertise": True,
        "tls": tls,
    }
    return _given(cluster)


def _password(user: str) -> str:
    variable = password_variable(user)
    password = os.environ.get(variable, "")
    if len(password) < SHORTEST_SECRET:
        raise Problem(f"Set {variable} to at least {SHORTEST_SECRET} characters. Try: openssl rand -hex 32")
    return password


def _given(settings: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in settings.items() if value}
