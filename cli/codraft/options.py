"""Options in groups, so that `serve` and the single roles declare each one once. Each has a `CODRAFT_` variable."""

import dataclasses
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal, get_type_hints

import typer

from codraft.problem import Problem
from codraft.public_url import parse_mcp_url
from codraft.site_option import parse_site
from codraft_contracts import limits

DASHBOARD_PORT = 8470
MCP_PORT = 8471
NOT_UTF_8 = "The name of a user or a site is not valid UTF-8. Check the encoding of the terminal or the script."
# The parameters that hold such a name, on any command.
_NAMES = ("user", "site", "whom")


def option(name: str, description: str, **more: Any) -> Any:
    return typer.Option(f"--{name}", envvar=f"CODRAFT_{name.upper().replace('-', '_')}", help=description, **more)


Json = Annotated[bool, typer.Option("--json", help="Print JSON, one object a line.")]
# No variable sets this: one left over in a shell would turn a command on another site's user.
UsersSite = Annotated[str, typer.Option("--site", metavar="NAME", help="That user's site.", parser=parse_site)]
FormsSite = Annotated[str, typer.Option("--site", metavar="NAME", help="The site whose form it is.", parser=parse_site)]
Host = Annotated[str, option("host", "The address to listen on.")]
AllowedHosts = Annotated[str, option("allowed-hosts", "Further host names to answer to, with commas.")]
RateLimit = Annotated[int, option("rate-limit", "Commands a second for each user or key; 0 is no limit.", min=0)]
McpUrl = Annotated[
    str | None, option("mcp-url", "Where agents reach the gateway, if not at its own address.", callback=parse_mcp_url)
]
Replicas = Annotated[int, option("replicas", "Copies of each stream, when it is first made.", min=1, max=5)]
StoreLimit = Annotated[str, option("store-limit", "Refuse new work past this size, such as 20GB; 0 is no limit.")]
LogLevel = Annotated[
    Literal["debug", "info", "warning", "error"], option("log-level", "The least that is logged.", case_sensitive=False)
]


@dataclass(frozen=True)
class Where:
    data: Annotated[Path | None, option("data", "The data folder.", show_default="the user's data folder")] = None
    nats: Annotated[str | None, option("nats", "An outside NATS: URLs, with commas.")] = None
    nats_ca: Annotated[Path | None, option("nats-ca", "The CA that signed NATS's certificate.", exists=True)] = None
    checkpoints: Annotated[
        Path | None,
        option("checkpoints", "The folder of signed checkpoints.", show_default="in the data folder; none with --nats"),
    ] = None


@dataclass(frozen=True)
class FormOptions:
    forms: Annotated[Path | None, option("forms", "A folder of JSON Schemas, each of them a form.")] = None
    registry: Annotated[Path | None, option("registry", "The Jobs registry.", show_default="a sample")] = None
    sites: Annotated[Path | None, option("sites", "A TOML file of further sites, with their keys and forms.")] = None


@dataclass(frozen=True)
class ShareOptions:
    launches_per_user: Annotated[
        int, option("launches-per-user", "One user's live hosted Launches; 0 is no limit.", min=0)
    ] = limits.LAUNCHES_PER_USER
    sockets_per_user: Annotated[int, option("sockets-per-user", "One user's open sockets; 0 is no limit.", min=0)] = (
        limits.SOCKETS_PER_USER
    )
    stored_per_user: Annotated[str, option("stored-per-user", "What one user may store; 0 is no limit.")] = (
        f"{limits.STORED_BYTES_PER_USER // limits.KIB**2}MiB"
    )
    daily_tokens_per_user: Annotated[
        int, option("daily-tokens-per-user", "Model tokens for one user in a day; 0 is no limit.", min=0)
    ] = 0


@dataclass(frozen=True)
class BrokerOptions:
    idle_hours: Annotated[
        float, option("idle-hours", "A session expires once unused this long.", min=1e-6, max=1e5)
    ] = limits.SESSION_IDLE_SECONDS / 3600
    replicas: Replicas = 1
    store_limit: StoreLimit = "0"
    erase_after: Annotated[str, option("erase-after", "Erase a session unused for this long, such as 90d.")] = ""
    retire_after: Annotated[str, option("retire-after", "Retire a session unused for this long, such as 7y.")] = ""


@dataclass(frozen=True)
class StatusOptions:
    host: Host = "127.0.0.1"
    status_port: Annotated[
        int | None, option("status-port", "A port for health checks and metrics; 0 picks one.", min=0, max=65535)
    ] = None
    allowed_hosts: AllowedHosts = ""


@dataclass(frozen=True)
class DashboardOptions:
    host: Host = "127.0.0.1"
    port: Annotated[int, option("port", "The dashboard's port; 0 picks one.", min=0, max=65535)] = DASHBOARD_PORT
    public_url: Annotated[str | None, option("public-url", "Where people reach the dashboard, behind a proxy.")] = None
    mcp_url: McpUrl = None
    allowed_hosts: AllowedHosts = ""
    allowed_origins: Annotated[str, option("allowed-origins", "Origins that may embed Codraft, with commas.")] = ""
    embed_secret: Annotated[str | None, option("embed-secret", "What they sign their users' tokens with.")] = None
    rate_limit: RateLimit = limits.COMMANDS_PER_SECOND
    replicas: Replicas = 1
    store_limit: StoreLimit = "0"
    tab_gone_seconds: Annotated[float, option("tab-gone-seconds", "An agent outlives its tab by this.", min=0.1)] = (
        limits.TAB_GONE_SECONDS
    )
    unattended_seconds: Annotated[
        float,
        option("unattended-seconds", "A hosted agent with no tab stops after this long unused; 0 is never.", min=0),
    ] = limits.UNATTENDED_SECONDS
    pages: Annotated[Path | None, option("pages", "Serve another build of the front end.", hidden=True)] = None


@dataclass(frozen=True)
class GatewayOptions:
    host: Host = "127.0.0.1"
    mcp_port: Annotated[int, option("mcp-port", "The gateway's port; 0 picks one.", min=0, max=65535)] = MCP_PORT
    mcp_url: McpUrl = None
    allowed_hosts: AllowedHosts = ""
    rate_limit: RateLimit = limits.COMMANDS_PER_SECOND


def listed(text: str) -> list[str]:
    return list(dict.fromkeys(text.lower().replace(",", " ").split()))


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Shows Typer each dataclass parameter as its fields. Groups that share a field share the option."""
    own = inspect.signature(command, eval_str=True).parameters
    groups = {name: p.annotation for name, p in own.items() if dataclasses.is_dataclass(p.annotation)}
    shown = {name: p.replace(kind=p.KEYWORD_ONLY) for name, p in own.items() if name not in groups}
    for group in groups.values():
        for name, annotation in get_type_hints(group, include_extras=True).items():
            kind, default = inspect.Parameter.KEYWORD_ONLY, getattr(group, name)
            shown[name] = inspect.Parameter(name, kind, default=default, annotation=annotation)

    @wraps(command)
    def expanded(**given: Any) -> None:
        if not all(_is_text(given.get(name) or "") for name in _NAMES):
            raise Problem(NOT_UTF_8)
        built = {name: _build(group, given) for name, group in groups.items()}
        command(**{name: given[name] for name in own if name not in groups}, **built)

    expanded.__signature__ = inspect.Signature(list(shown.values()))  # type: ignore[attr-defined]
    expanded.__annotations__ = {name: parameter.annotation for name, parameter in shown.items()}
    return expanded


def _is_text(argument: str) -> bool:
    """Bytes on a command line that are not UTF-8 arrive as lone surrogates."""
    return not any("\ud800" <= character <= "\udfff" for character in argument)


def _build(group: Any, given: dict[str, Any]) -> Any:
    return group(**{field.name: given[field.name] for field in dataclasses.fields(group)})
