"""The server's configuration, as a pure function. Each role gets the least rights that its work needs."""

import json
from collections.abc import Mapping
from typing import Final, get_args

from codraft_contracts import subjects
from codraft_contracts.erasing import RECORDS_MARK
from codraft_contracts.subjects import Caller, Role

MAX_PAYLOAD_BYTES: Final = 4 * 1024 * 1024
ANY_FREE_PORT: Final = -1


def _inbox(role: Role) -> str:
    return f"{subjects.inbox(role)}.>"


def _read(stream: str) -> list[str]:
    return [
        f"$JS.API.STREAM.INFO.{stream}",
        f"$JS.API.STREAM.MSG.GET.{stream}",
        f"$JS.API.CONSUMER.CREATE.{stream}",
        f"$JS.API.CONSUMER.CREATE.{stream}.>",
        f"$JS.API.CONSUMER.INFO.{stream}.*",
        f"$JS.API.CONSUMER.DELETE.{stream}.*",
        f"$JS.API.CONSUMER.MSG.NEXT.{stream}.*",
        f"$JS.FC.{stream}.>",
    ]


def _own(stream: str, prefix: str) -> list[str]:
    """Create, append and read. Updating a stream's limits or deleting it would erase history, so neither is here."""
    return [f"$JS.API.STREAM.CREATE.{stream}", f"{prefix}.>", *_read(stream)]


PUBLISH: Final[Mapping[Role, list[str]]] = {
    "gateway": [subjects.commands("gateway"), f"{subjects.BRIDGE}.>"],
    "replier": [_inbox(caller) for caller in get_args(Caller)],
    "relay": [_inbox("gateway"), _inbox("dashboard")],
    "broker": [
        subjects.HEARTBEAT,
        "$JS.API.INFO",
        *_own(subjects.LOG_STREAM, subjects.LOG),
        *_own(subjects.LIVE_STREAM, subjects.LIVE),
        f"$JS.API.STREAM.PURGE.{subjects.LIVE_STREAM}",
        *_own(subjects.RESERVE_STREAM, subjects.RESERVE),
        f"$JS.API.STREAM.PURGE.{subjects.RESERVE_STREAM}",
        f"$JS.API.STREAM.INFO.{subjects.RECORDS_STREAM}",
    ],
    "dashboard": [
        subjects.commands("dashboard"),
        f"{subjects.DASHBOARDS}.>",
        "$JS.API.INFO",
        *_read(subjects.LOG_STREAM),
        *_own(subjects.RECORDS_STREAM, subjects.RECORDS),
        f"$JS.API.STREAM.INFO.{subjects.RESERVE_STREAM}",
    ],
    "operator": [">"],
    "eraser": [
        *_read(subjects.LOG_STREAM),
        *_read(subjects.RECORDS_STREAM),
        f"$JS.API.STREAM.MSG.DELETE.{subjects.LOG_STREAM}",
        f"$JS.API.STREAM.MSG.DELETE.{subjects.RECORDS_STREAM}",
        RECORDS_MARK,
        *_read(subjects.LIVE_STREAM),
        f"{subjects.LIVE}.>",
        f"$JS.API.STREAM.PURGE.{subjects.LIVE_STREAM}",
    ],
}

SUBSCRIBE: Final[Mapping[Role, list[str]]] = {
    "gateway": [_inbox("gateway")],
    "replier": [],
    "relay": [],
    "broker": [_inbox("broker"), f"{subjects.COMMANDS}.*", subjects.HEARTBEAT],
    "dashboard": [_inbox("dashboard"), f"{subjects.DASHBOARDS}.>", f"{subjects.BRIDGE}.>"],
    "operator": [">"],
    "eraser": [_inbox("eraser")],
}


def _only(allowed: list[str]) -> dict[str, list[str]]:
    # To the server, an empty allow list allows everything.
    return {"allow": allowed} if allowed else {"deny": [">"]}


def render_config(
    passwords: Mapping[Role, str],
    *,
    store_dir: str,
    sync_always: bool,
    host: str = "127.0.0.1",
    port: int = ANY_FREE_PORT,
    extra: Mapping[str, object] | None = None,
) -> str:
    """`extra` holds further top-level settings, such as `server_name`, `cluster` or `tls`.

    Without a password for it there is no `eraser`, and then no role can remove anything from the log or the records.
    """
    users = [
        {
            "user": role,
            "password": passwords[role],
            "permissions": {"publish": _only(PUBLISH[role]), "subscribe": _only(SUBSCRIBE[role])},
        }
        for role in get_args(Role)
        if role != "eraser" or passwords.get(role)
    ]
    config = {
        "host": host,
        "port": port,
        "max_payload": MAX_PAYLOAD_BYTES,
        # A broker that has frozen is still handed its share of the commands, until it has missed two of these.
        "ping_interval": "4s",
        "jetstream": {"store_dir": store_dir} | ({"sync_interval": "always"} if sync_always else {}),
        "authorization": {"users": users},
        **(extra or {}),
    }
    # The server reads JSON, except for \u escapes.
    return json.dumps(config, indent=2, ensure_ascii=False) + "\n"
