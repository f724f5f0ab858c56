"""What `codraft doctor` looks at. A failure stops Codraft from working or from keeping its log; a warning is a risk."""

import asyncio
import shutil
from collections.abc import AsyncIterator, Iterator, Sequence
from typing import Literal, NamedTuple

from nats.aio.client import Client
from rich.filesize import decimal

from codraft.data_folder import DataFolder
from codraft.nats_server.config import MAX_PAYLOAD_BYTES
from codraft.operations.backup import STREAMS
from codraft.options import listed
from codraft.problem import Problem
from codraft.providers import ProviderOptions, make_providers
from codraft_broker.log import api
from codraft_broker.log.jetstream import OLDEST_FOR_REPLICAS, NatsStream
from codraft_broker.log.lagging import lagging_nodes
from codraft_broker.log.quota import Quota, StorageMonitor
from codraft_broker.log.replica import Replica
from codraft_broker.settings import MAIN, SETTINGS
from codraft_contracts import subjects
from codraft_contracts.providers import CHECKING, Provider
from codraft_contracts.views import ModelOption
from codraft_dashboard.files.reading import has_ocr

NEARLY_FULL = 0.8
LOW_DISK_BYTES = 10**9


class Finding(NamedTuple):
    check: str
    status: Literal["ok", "note", "warning", "failed"]
    detail: str


def server(version: tuple[int, ...], *, private: bool) -> Iterator[Finding]:
    named = f"nats-server {'.'.join(map(str, version))}"
    if version < OLDEST_FOR_REPLICAS:
        yield Finding("version", "warning", f"{named} is safe with one replica only. A cluster needs 2.10.27 or later.")
    else:
        yield Finding("version", "ok", named)
    if version < (2, 10):
        yield Finding("durability", "warning", "This version syncs every two minutes, so a power cut can lose events.")
    elif private:
        yield Finding("durability", "ok", "Each event is synced to disk before it is acknowledged.")
    else:
        yield Finding("durability", "note", "A client cannot see it. Check that NATS has `sync_interval: always`.")


def folder(data: DataFolder) -> Iterator[Finding]:
    free = shutil.disk_usage(data.path).free
    yield Finding("disk", "warning" if free < LOW_DISK_BYTES else "ok", f"{decimal(free)} free")
    secrets = data.path / "secrets.json"
    if secrets.exists() and secrets.stat().st_mode & 0o077:
        yield Finding("secrets", "warning", f"Other users may be able to read {secrets}. Run chmod 600 on it.")


async def store(client: Client, quota: Quota) -> AsyncIterator[Finding]:
    if client.max_payload < MAX_PAYLOAD_BYTES:
        yield Finding("max_payload", "warning", "Below 4MB, NATS refuses the largest forms and snapshots.")
    infos = {stream: await api.stream_info(client, stream) for stream in STREAMS}
    if infos[subjects.LOG_STREAM] is None:
        yield Finding("store", "note", "There is no log." if any(infos.values()) else "Nothing is stored yet.")
        return
    server = client.connected_server_version
    for name, info in infos.items():
        if info:
            yield stream(name, info, (server.major, server.minor, server.patch), await lagging_nodes(client, name))
    storage = StorageMonitor(client, quota)
    await storage.measure()
    yield _storage(storage, quota)
    settings = (await Replica(NatsStream(client, subjects.LOG_STREAM)).load(SETTINGS, MAIN)).state
    if settings.restore_fence:
        is_up = f"The fence is up. {settings.fence_reason}" if settings.fence_reason else "The restore fence is up."
        yield Finding("fence", "warning", f"{is_up} See `codraft fence status`.")


def stream(name: str, info: api.StreamInfo, version: tuple[int, ...], behind: Sequence[str] = ()) -> Finding:
    config = info.config
    faults = {
        "It is kept in memory.": config.storage != "file",
        "Its retention is not `limits`.": config.retention != "limits",
        "It drops old messages to make room: set `discard: new`.": config.discard != "new",
        "It drops messages by age: remove `max_age`.": config.max_age > 0,
        "It drops a subject's old messages: remove `max_msgs_per_subject`.": config.max_msgs_per_subject > 0,
        "With replicas, this version can fork a session.": config.num_replicas > 1 and version < OLDEST_FOR_REPLICAS,
    }
    if found := [fault for fault, applies in faults.items() if applies]:
        return Finding(name, "failed", " ".join(found))
    if behind:
        return Finding(name, "warning", f"Replicas that are down or behind: {', '.join(behind)}.")
    size = f"{info.state.messages:,} messages, {decimal(info.state.bytes)}"
    return Finding(name, "ok", f"{size}, {config.num_replicas} {'copy' if config.num_replicas == 1 else 'copies'}")


def _storage(storage: StorageMonitor, quota: Quota) -> Finding:
    used = f"{decimal(storage.used_bytes)} used" + (f" of {decimal(quota.limit_bytes)}" if quota.limit_bytes else "")
    if cause := storage.shortage():
        return Finding("room", "failed", f"New work is refused: {cause}. {used}.")
    if not storage.has_reserve:
        return Finding("room", "warning", f"There is no reserve yet, so a full store could refuse a Stop. {used}.")
    return Finding("room", "warning" if 0 < NEARLY_FULL * quota.limit_bytes < storage.used_bytes else "ok", used)


def pictures() -> Finding:
    if has_ocr():
        return Finding("pictures", "ok", "OCR is installed.")
    return Finding("pictures", "note", "Photos and scans are not read, because the extra `ocr` is not installed.")


class Probed(NamedTuple):
    findings: list[Finding]
    options: list[ModelOption]


async def providers(options: ProviderOptions) -> Probed:
    try:
        probed = await asyncio.gather(*map(_provider, make_providers(options)))
    except Problem as problem:
        return Probed([Finding("providers", "failed", str(problem))], [])
    findings = [finding for each in probed for finding in each.findings]
    if options.models.strip() and "api" not in listed(options.providers):
        findings.append(Finding("provider api", "warning", "--models has no effect, because --providers lacks api."))
    return Probed(findings, [option for each in probed for option in each.options])


async def _provider(provider: Provider) -> Probed:
    """The models of `api` are set up one by one, so each that cannot be launched has a finding of its own."""
    check, offered = f"provider {provider.name}", await provider.options()
    # These two first load an SDK, which is slow on a busy machine.
    while provider.name in ("api", "openai-compatible") and any(option.unavailable == CHECKING for option in offered):
        offered = await provider.options()
    usable = [option.model for option in offered if not option.unavailable]
    findings = [Finding(check, "ok", ", ".join(usable))] if usable else []
    if provider.name == "api":
        findings += [Finding(check, "warning", f"{o.model}: {o.unavailable}") for o in offered if o.unavailable]
    elif offered and not usable:
        findings.append(Finding(check, "warning", str(offered[0].unavailable)))
    return Probed(findings or [Finding(check, "note", "Not set up.")], offered)
