"""One run: start, load, faults, calm, and then every check. Each wait has a bound, and passing it is a violation."""

import asyncio
import json
import os
import signal
import time
from contextlib import suppress
from dataclasses import dataclass, field
from random import Random

import aiohttp

from chaos import checker, faults, stored
from chaos.checker import Violation
from chaos.deployment import Deployment, eventually, working_in
from chaos.ledger import Ledger
from chaos.load import Load
from support.processes import codraft

RECOVERY_SECONDS = 60
CALM_SECONDS = 90
ORPHAN_SECONDS = 15


@dataclass
class Report:
    """`recoveries` is the seconds from the end of each burst until everything was up and conversations moved."""

    ledger: Ledger = field(default_factory=Ledger)
    violations: list[Violation] = field(default_factory=list)
    faults: list = field(default_factory=list)
    recoveries: list[float] = field(default_factory=list)
    conversations: list[bool] = field(default_factory=list)
    log: list = field(default_factory=list)
    records: list = field(default_factory=list)

    def add(self, kind, *details):
        self.violations += [Violation(kind, detail) for detail in details]


async def run(folder, topology, seed, count, say=lambda _: None):
    report, folder = Report(), await asyncio.to_thread(folder.resolve)
    try:
        async with Deployment(folder, topology) as deployment:
            await deployment.start()
            if await _hurt(deployment, report, seed, count, say):
                await _orphans(deployment.scratch, report, "after its session had ended")
            await _check(deployment, report)
            report.add("crash", *_logged_errors(deployment))
        report.add("crash", *deployment.crashes)
    finally:
        await _orphans(folder, report, "after Codraft had stopped")
        for pid in working_in(folder):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        (folder / "ledger.json").write_text(json.dumps(report.ledger, default=vars))
    return report


async def _hurt(deployment, report, seed, count, say):
    """Whether every conversation came to its end."""
    async with aiohttp.ClientSession() as http, asyncio.TaskGroup() as group:
        load = Load(deployment, http, report.ledger, seed)
        loading, injector = group.create_task(load.run()), faults.Injector(deployment, load)
        bursts = faults.plan(Random(seed), count, list(deployment.targets), list(deployment.relays), list(load.tabs))
        for burst in [[], *bursts]:
            began = time.monotonic()
            await asyncio.gather(*map(injector.inject, burst))
            healed, has_moved = time.monotonic(), load.goes_on()
            names = ", ".join(f"{fault.kind} {fault.target}" for fault in burst) or "the start"
            if not await eventually(lambda moved=has_moved: moved() and not deployment.unready(), RECOVERY_SECONDS):
                report.add(
                    "progress", f"No recovery in {RECOVERY_SECONDS} s from {names}. Down: {deployment.unready()}"
                )
                break
            report.recoveries += [time.monotonic() - healed] * bool(burst)
            times = f"at {began:.1f} for {healed - began:.1f} s, and {time.monotonic() - healed:.1f} s to recover"
            say(f"{len(injector.injected):4} {names}: {times}")
        load.wind_down()
        if not (finished := await eventually(loading.done, CALM_SECONDS)):
            report.add("progress", *(f"{name} finished no conversation after the faults" for name in load.unfinished))
            loading.cancel()
    report.add("progress", *injector.stalls)
    report.faults = injector.injected
    report.conversations = [whole for person in load.people for whole in person.finished]
    return finished


async def _check(deployment, report):
    report.ledger.launches = deployment.launches.read_text().split()
    try:
        logs, records = [await stored.copies(deployment.nats, stream) for stream in (stored.LOG, stored.RECORDS)]
    except TimeoutError:
        report.add("progress", "Some node's copy could not be read, so nothing was compared with the log")
        return
    report.log, report.records = (next(iter(copies.values())) for copies in (logs, records))
    for name, log in logs.items():
        lines = (f"{sequence} {subject} {data.decode()}\n" for sequence, subject, data in log)
        (deployment.folder / f"{name}.log.txt").write_text("".join(lines))
    report.violations += checker.compare(logs) + checker.compare(records)
    report.violations += checker.check(report.ledger, report.log, report.records)
    if (verified := await codraft("audit", "verify", env=deployment.env, check=False)).status:
        report.add("audit", verified.err.strip())


async def _orphans(folder, report, when):
    await eventually(lambda: not working_in(folder), ORPHAN_SECONDS)
    report.add("orphan", *(f"{name} ({pid}) was running {when}" for pid, name in working_in(folder).items()))


def _logged_errors(deployment):
    """A fault is an outage, which is a warning. An error is an exception that nobody expected."""
    for process in deployment.processes:
        lines = process.output.read_text().splitlines()
        if errors := [line for line in lines if '"level": "error"' in line or line.startswith(("Traceback", "panic"))]:
            yield f"{process.name} logged {len(errors)} errors. The first: {errors[0]}"
