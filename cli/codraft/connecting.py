"""How a command reaches the data: an outside NATS, the running server's, or one that it starts for the moment."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import AbstractContextManager, AsyncExitStack, asynccontextmanager, nullcontext, suppress
from typing import get_args

import msgspec

from codraft.checkpoint_files import checkpoints_to_keep
from codraft.data_folder import DataFolder, FolderInUse, default_path
from codraft.nats_server import private_server, running_server
from codraft.options import FormOptions, Where
from codraft.problem import Problem
from codraft.sites.file import check_secret
from codraft.sites.loading import SiteLoader
from codraft_broker.broker import BrokerConfig
from codraft_broker.log.jetstream import NatsStream
from codraft_broker.log.quota import Quota
from codraft_broker.role import run_broker
from codraft_contracts import subjects
from codraft_contracts.bus import Bus
from codraft_contracts.connection import NatsAccess, connect
from codraft_contracts.subjects import Role
from codraft_dashboard.tokens import Tokens

RUNTIME = "runtime.json"
BUSY_SECONDS = 30
RETRY_SECONDS = 0.1


class Runtime(msgspec.Struct, frozen=True):
    """Written once `serve` is ready, and removed when it stops."""

    dashboard_url: str
    login_url: str
    mcp_url: str
    pid: int


def folder_of(where: Where) -> DataFolder:
    return DataFolder(where.data or default_path())


def runtime_of(folder: DataFolder) -> Runtime | None:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode((folder.path / RUNTIME).read_bytes(), type=Runtime)
    return None


def outside_nats(where: Where) -> NatsAccess | None:
    """Passwords come only from the environment, because anyone on the machine can read a command line."""
    if not where.nats:
        return None
    passwords = {role: os.environ.get(password_variable(role), "") for role in get_args(Role)}
    return NatsAccess(tuple(where.nats.replace(",", " ").split()), passwords, where.nats_ca)


def password_variable(user: str) -> str:
    return f"CODRAFT_NATS_PASSWORD_{user.upper()}"


def token_secret_of(where: Where) -> str:
    secret = os.environ.get("CODRAFT_TOKEN_SECRET") or folder_of(where).secrets().token_secret
    check_secret(secret, "CODRAFT_TOKEN_SECRET")
    return secret


def holding_token_secret(where: Where) -> AbstractContextManager[object]:
    """For a dashboard, from before it reads the secret until it stops."""
    return nullcontext() if os.environ.get("CODRAFT_TOKEN_SECRET") else folder_of(where).holding_secrets()


def tokens_of(where: Where) -> Tokens:
    return Tokens(token_secret_of(where))


@asynccontextmanager
async def open_nats(
    where: Where, forms: FormOptions | None = None, *, create: bool = False, broker: bool = True, upgrade: bool = False
) -> AsyncIterator[NatsAccess]:
    """With a `broker` on it. Without `create`, a folder that holds no data is a mistake and is left alone."""
    if access := outside_nats(where):
        async with connect(access, "operator") as client:
            # Half of a restored log must not be read as all of it, and this refuses one.
            await NatsStream(client, subjects.LOG_STREAM).exists()
        yield access
        return
    folder = folder_of(where)
    if not create and not (folder.path / "nats").is_dir():
        raise Problem(f"There is no Codraft data in {folder.path}. Name the folder with --data.")
    async with AsyncExitStack() as stack:
        yield await _running_or_own(where, forms, stack, broker, upgrade)


@asynccontextmanager
async def open_bus(
    where: Where, forms: FormOptions | None = None, *, create: bool = False, upgrade: bool = False
) -> AsyncIterator[Bus]:
    async with open_nats(where, forms, create=create, upgrade=upgrade) as access, connect(access, "operator") as client:
        yield Bus(client, "operator")


async def _running_or_own(
    where: Where, forms: FormOptions | None, stack: AsyncExitStack, broker: bool, upgrade: bool
) -> NatsAccess:
    """Another command's server could vanish at any moment, so that one is waited out and not joined."""
    folder = folder_of(where)
    for _ in range(int(BUSY_SECONDS / RETRY_SECONDS)):
        if runtime_of(folder) and (access := running_server(folder)):
            return access
        with suppress(FolderInUse):
            stack.enter_context(folder.claim())
            break
        await asyncio.sleep(RETRY_SECONDS)
    else:
        raise Problem(f"Another Codraft is using {folder.path}. If it runs on an outside NATS, name that with --nats.")
    (folder.path / RUNTIME).unlink(missing_ok=True)
    access = await stack.enter_async_context(private_server(folder, upgrade=upgrade))
    if not broker:
        return access
    sites, checkpoints = SiteLoader(forms or FormOptions()).start(), checkpoints_to_keep(where)
    config = BrokerConfig(sites, alone=True, quota=Quota(disk=folder.path), checkpoints=checkpoints)
    await stack.enter_async_context(run_broker(access, config))
    return access
