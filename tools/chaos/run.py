"""One run: start, load, faults, calm, and then every check. Each wait has a bound, and passing it is a violation.

A cut ends a stretch of the run. What the clients were told until then is checked against the log as it was before the
cut, and a new load begins, with a new ledger.
"""

import asyncio
import json
import os
import signal
import time
from contextlib import suppress
from dataclasses import dataclass, field
from random import Random

import aiohttp

from chaos import blocks, checker, cutting, faults, removal_checks, stored, summary
from chaos.checker import Violation
from chaos.deployment import Deployment, eventually, working_in
from chaos.ledger import Ledger
from chaos.load import Load
from support.processes import codraft

RECOVERY_SECONDS = 60
CALM_SECONDS = 90
CUT_SECONDS = 150
ORPHAN_SECONDS = 15
# What the roles log, as errors, about a cut.
SAID_OF_A_CUT = ("log_went_back", "fence_raised")


@dataclass
class Report:
    """`recoveries` is the seconds from the end of each burst until everything was up and conversations moved."""

    ledgers: list[Ledger] = field(default_factory=list)
    violations: list[Violation] = field(default_factory=list)
    faults: list = field(default_factory=list)
    partitions: list = field(default_factory=list)
    recoveries: list[float] = field(default_factory=list)
    conversations: list[bool] = field(default_factory=list)
    log: list = field(default_factory=list)

    @property
    def told(self):
        return [told for ledger in self.ledgers for told in ledger.told]

    @property
    def removals(self):
        return [removal for ledger in self.ledgers for removal in ledger.removals]

    def add(self, kind, *details):
        self.violations += [Violation(kind, detail) for detail in details]


async def run(folder, topology, seed, count, say=lambda _: None):
    report, folder = Report(), await asyncio.to_thread(folder.resolve)
    try:
        async with Deployment(folder, topology) as deployment, aiohttp.ClientSession() as http:
            await deployment.start()
            key = folder / "key.pem"
            key.write_text((await codraft("audit", "key", env=deployment.env)).out)
            if await Trial(deployment, http, report, seed, say).hurt(count):
                await _orphans(deployment.scratch, report, "after its session had ended")
            await _check_the_end(deployment, report, key)
            report.add("crash", *_logged_errors(folder, has_cuts=len(report.ledgers) > 1))
        report.add("crash", *deployment.crashes)
        if count >= faults.FULL_RUN:
            report.add("untried", *(f"The run had no {name}" for name in summary.untried(report, topology)))
    finally:
        await _orphans(folder, report, "after Codraft had stopped")
        for pid in working_in(folder):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        (folder / "ledgers.json").write_text(json.dumps(report.ledgers, default=_as_json))
    return report


class Trial:
    def __init__(self, deployment, http, report, seed, say):
        self._deployment, self._http, self._report, self._seed, self._say = deployment, http, report, seed, say
        self._random = Random(seed)

    async def hurt(self, count):
        """Whether every conversation came to its end."""
        deployment, report = self._deployment, self._report
        self._begin_stretch()
        await self._load.operator.allow(True)
        bursts = faults.plan(self._random, count, list(deployment.targets), list(deployment.relays), [*self._load.tabs])
        async with asyncio.TaskGroup() as self._group:
            self._loading = self._group.create_task(self._load.run())
            for burst in [[], *bursts]:
                if not await self._comes_through(burst):
                    self._say(f"No more faults: {report.violations[-1].detail}")
                    break
            self._load.wind_down()
            if not (finished := await eventually(self._loading.done, CALM_SECONDS)):
                report.add("progress", *(f"{name} did not finish after the faults" for name in self._load.unfinished))
                self._loading.cancel()
        report.conversations += [whole for person in self._load.people for whole in person.finished]
        report.add("partition", *(f"Messages crossed {each}" for each in report.partitions if each.has_leaked))
        return finished

    def _begin_stretch(self):
        ledger = Ledger(earlier=self._report.removals)
        self._load = Load(self._deployment, self._http, ledger, f"{self._seed} {len(self._report.ledgers)}")
        self._report.ledgers.append(ledger)

    async def _comes_through(self, burst):
        deployment, report, began = self._deployment, self._report, time.monotonic()
        names = ", ".join(f"{fault.kind} {fault.target}" for fault in burst) or "the start"
        if burst and burst[0].kind == "cut":
            try:
                await asyncio.wait_for(self._cut(burst[0]), CUT_SECONDS)
            except TimeoutError:
                report.add("progress", f"The operator could not go on within {CUT_SECONDS} s of {names}")
                return False
        else:
            await asyncio.gather(*map(faults.Injector(deployment, self._load, report).inject, burst))
        healed, has_moved = time.monotonic(), self._load.goes_on()
        if not await eventually(lambda: has_moved() and not deployment.unready(), RECOVERY_SECONDS):
            report.add("progress", f"No recovery in {RECOVERY_SECONDS} s from {names}. Down: {deployment.unready()}")
            return False
        report.recoveries += [time.monotonic() - healed] * bool(burst)
        times = f"at {began:.1f} for {healed - began:.1f} s, and {time.monotonic() - healed:.1f} s to recover"
        self._say(f"{len(report.faults):4} {names}: {times}")
        return True

    async def _cut(self, fault):
        deployment, report, load, ledger = self._deployment, self._report, self._load, self._report.ledgers[-1]
        await load.withdraw()
        log, records = await cutting.freeze(deployment)
        self._loading.cancel()
        await asyncio.wait([self._loading])
        report.conversations += [whole for person in load.people for whole in person.finished]
        _keep(deployment.folder / f"before-cut-{len(report.ledgers)}.log.txt", log)
        ledger.cut = await cutting.cut(deployment, log, fault.target, self._random)
        report.faults.append(fault)
        self._begin_stretch()
        try:
            await cutting.recover(deployment, ledger, load.operator.agents, self._load)
        finally:
            report.violations += await asyncio.to_thread(checker.check, ledger, log, records)
        self._loading = self._group.create_task(self._load.run())


async def _check_the_end(deployment, report, key):
    report.ledgers[-1].launches = deployment.launches.read_text().split()
    if deployment.nats is None:
        report.add("progress", "`serve` was not running at the end, so nothing was compared with the log")
        return
    try:
        logs, records = [await stored.copies(deployment.nats, stream) for stream in (stored.LOG, stored.RECORDS)]
    except TimeoutError:
        report.add("progress", "Some node's copy could not be read, so nothing was compared with the log")
        return
    for name, log in logs.items():
        _keep(deployment.folder / f"{name}.log.txt", log)
    report.log = next(iter(logs.values()))
    report.violations += checker.compare(logs) + checker.compare(records)
    report.violations += checker.check(report.ledgers[-1], report.log, next(iter(records.values())))
    streams = [blocks.streams_in(store) for store in deployment.stores.values()]
    for removal in report.removals:
        found = blocks.files_with(removal.marker, *streams) if removal.answered < time.monotonic() else ()
        report.add("erasure", *(f"{path} still has content of {removal.subject}" for path in found))
    verified, listed = await asyncio.gather(
        codraft("audit", "verify", "--key", key, env=deployment.env, check=False),
        codraft("audit", "disclosures", "--json", env=deployment.env, check=False),
    )
    report.add("audit", *(finished.err.strip() for finished in (verified, listed) if finished.status))
    report.add("erasure", *removal_checks.check_audit(report.log, report.removals, listed.rows))


def _keep(file, log):
    file.write_text("".join(f"{sequence} {subject} {data.decode()}\n" for sequence, subject, data in log))


def _as_json(value):
    return value.decode() if isinstance(value, bytes) else vars(value)


async def _orphans(folder, report, when):
    await eventually(lambda: not working_in(folder), ORPHAN_SECONDS)
    report.add("orphan", *(f"{name} ({pid}) was running {when}" for pid, name in working_in(folder).items()))


def _logged_errors(folder, *, has_cuts):
    """A fault is an outage, which is a warning. An error is an exception that nobody expected."""
    for output in sorted(folder.glob("*.out")):
        lines = output.read_text().splitlines()
        errors = [line for line in lines if '"level": "error"' in line or line.startswith(("Traceback", "panic"))]
        if errors := [line for line in errors if not (has_cuts and any(said in line for said in SAID_OF_A_CUT))]:
            yield f"{output.stem} logged {len(errors)} errors. The first: {errors[0]}"
