"""`codraft doctor`. One fault does not hide the next, and nothing is made where there is no data yet."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import replace
from typing import Annotated

import typer
from nats.aio.client import Client

from codraft.checkpoint_files import checkpoints_of, journal_in
from codraft.connecting import folder_of, open_nats, runtime_of
from codraft.nats_server import find_program
from codraft.oidc import OidcOptions
from codraft.operations import checks, offer_checks, proxy_check
from codraft.operations.backup import Tally
from codraft.operations.checkpoint_check import check_checkpoints, check_signing
from codraft.operations.checks import Finding
from codraft.operations.damage import WHAT_TO_DO, inspect_with_checkpoints, lines_of
from codraft.operations.sign_in_check import check_sign_in
from codraft.operations.site_checks import forms_and_sites
from codraft.options import FormOptions, Json, StoreLimit, Where, grouped, option
from codraft.output import print_json, print_table
from codraft.problem import Problem
from codraft.progress import progress
from codraft.providers import ProviderOptions
from codraft.public_url import parse_public_url
from codraft.quota import quota_of
from codraft.running import run
from codraft_broker.keys import all_pairings
from codraft_broker.log.chain import BrokenLog
from codraft_broker.log.jetstream import NatsStream
from codraft_broker.log.quota import Quota
from codraft_broker.log.replica import Replica
from codraft_contracts import probes, subjects
from codraft_contracts.bus import Bus
from codraft_contracts.connection import Outage, connect

EVERY_FAULT = "`codraft audit verify --json` lists them all"


@grouped
def doctor(
    where: Where,
    forms: FormOptions,
    providers: ProviderOptions,
    oidc: OidcOptions,
    store_limit: StoreLimit = "0",
    public_url: Annotated[str | None, option("public-url", "The address to try, if not the running server's.")] = None,
    json: Json = False,
) -> None:
    """Check NATS, the store, the address, the forms, OCR, sign-in and providers. Give it the server's options."""
    quota = quota_of(store_limit, where)

    async def main() -> list[Finding]:
        found: list[Finding] = []
        site_models = offer_checks.site_models(forms)
        try:
            async for finding in _data(where, quota, site_models):
                found.append(finding)
        except (Problem, Outage, BrokenLog) as problem:
            found.append(Finding("store", "failed", str(problem)))
        found.append(check_checkpoints(where))
        found += await _address(where, public_url)
        found += [*await forms_and_sites(forms), checks.pictures(), await check_sign_in(oidc)]
        probed = await checks.providers(providers)
        return [*found, *probed.findings, *offer_checks.hosted_models(probed.options, site_models)]

    rows = [finding._asdict() for finding in run(main())]
    if json:
        for row in rows:
            print_json(row)
    else:
        print_table(rows, Finding._fields, empty="")
    if any(row["status"] == "failed" for row in rows):
        raise typer.Exit(1)


async def _address(where: Where, public_url: str | None) -> list[Finding]:
    if public_url:
        try:
            return [await proxy_check.address(parse_public_url(public_url))]
        except Problem as problem:
            return [Finding(proxy_check.CHECK, "failed", str(problem))]
    runtime = runtime_of(folder_of(where))
    return [await proxy_check.address(runtime.dashboard_url)] if runtime else []


async def _damage(client: Client, where: Where) -> list[Finding]:
    with progress("Reading") as advance:
        found = await inspect_with_checkpoints(client, where, lambda batch: advance(len(batch)))
    failures = [Finding("damage", "failed", line) for line in lines_of(found.damage, EVERY_FAULT)]
    if failures:
        return [*failures, Finding("damage", "note", WHAT_TO_DO)]
    none = Finding("damage", "ok", f"None in {Tally(found.log, found.records)}.")
    return [none, Finding("tombstones", "warning", found.unsigned)] if found.unsigned else [none]


def _no_store(where: Where) -> Finding:
    data, checkpoints = folder_of(where).path, checkpoints_of(replace(where, checkpoints=None))
    if checkpoints and journal_in(checkpoints).exists():
        advice = "Put it back, or restore a backup into this data folder."
        return Finding("store", "failed", f"{data / 'nats'} is gone, and only its checkpoints are left. {advice}")
    return Finding("store", "note", f"Nothing is stored in {data} yet.")


async def _data(where: Where, quota: Quota, site_models: offer_checks.SiteModels) -> AsyncIterator[Finding]:
    folder, private = folder_of(where), not where.nats
    if private and not (folder.path / "nats").is_dir():
        for finding in checks.server((await asyncio.to_thread(find_program)).version, private=True):
            yield finding
        yield _no_store(where)
        return
    # No broker is started, because it would add to a store that may be damaged, or might not start on one.
    async with open_nats(where, broker=False) as access, connect(access, "operator") as client:
        version, log = client.connected_server_version, NatsStream(client, subjects.LOG_STREAM)
        # Half of a restored log must not be read as all of it, and this refuses one.
        has_log = await log.exists()
        for finding in checks.server((version.major, version.minor, version.patch), private=private):
            yield finding
        if private and not runtime_of(folder):
            yield Finding("broker", "note", "Codraft is not running.")
        elif await probes.all_pass(Bus(client, "operator").ping):
            yield Finding("broker", "ok", "A broker answers.")
            if not_signing := await check_signing(where, log):
                yield not_signing
        else:
            yield Finding("broker", "warning", "No broker answers.")
        for finding in checks.folder(folder) if private else ():
            yield finding
        for finding in await _damage(client, where):
            yield finding
        async for finding in checks.store(client, quota):
            yield finding
        pairings = await all_pairings(Replica(log)) if has_log else {}
        for finding in offer_checks.paired_agents(pairings, site_models):
            yield finding
