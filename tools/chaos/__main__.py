"""Runs each topology and prints its row of docs/faults.md. Any violation is an error, and keeps the run's folder."""

import argparse
import shutil
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median

from chaos.faults import LEADER
from chaos.run import run
from codraft.nats_server import find_program
from codraft.problem import Problem
from codraft.running import run_interruptibly

TOPOLOGIES = ("serve", "node", "cluster")
COLUMNS = (
    *("Topology", "Seed", "Kills / pauses / drops / stalls", "On the leader", "Conversations (cut short)"),
    *("Answers (after a retry)", "Stored messages", "Recovery, median / worst", "Took", "Violations"),
)
MOST_SHOWN = 20


def row(topology, seed, report, seconds):
    kinds, told = Counter(fault.kind for fault in report.faults), report.ledger.told
    recoveries = report.recoveries or [float("nan")]
    return (
        *(topology, seed, " / ".join(str(kinds[kind]) for kind in ("kill", "pause", "drop", "stall"))),
        sum(fault.target == LEADER for fault in report.faults),
        f"{len(report.conversations)} ({report.conversations.count(False)})",
        f"{len(told):,} ({sum(each.attempts > 1 for each in told):,})",
        *(f"{len(report.log):,}", f"{median(recoveries):.1f} / {max(recoveries):.1f} s", f"{seconds:.0f} s"),
        len(report.violations),
    )


def say(line):
    print(line, file=sys.stderr, flush=True)


async def main(topologies, seed, count):
    if "cluster" in topologies and find_program().version < (2, 10, 27):
        raise Problem("The cluster needs nats-server 2.10.27 or later. Choose one: make chaos NATS=2.15")
    say(f"On nats-server {'.'.join(map(str, find_program().version))}")
    rows = []
    for topology in topologies:
        folder, began = Path(tempfile.mkdtemp(prefix="codraft-chaos-")), time.monotonic()
        say(f"{topology}, seed {seed}, in {folder}")
        report = await run(folder, topology, seed, count, say)
        rows.append(row(topology, seed, report, time.monotonic() - began))
        for kind, detail in report.violations[:MOST_SHOWN]:
            say(f"VIOLATION ({kind}): {detail}")
        if report.violations:
            say(f"The log, the ledger and each process's output are in {folder}")
        else:
            shutil.rmtree(folder)
    for cells in (COLUMNS, ["---"] * len(COLUMNS), *rows):
        print(f"| {' | '.join(map(str, cells))} |")
    return any(cells[-1] for cells in rows)


parser = argparse.ArgumentParser(prog="make chaos ARGS=")
parser.add_argument("--topology", choices=TOPOLOGIES, action="append", help="may be repeated; all by default")
parser.add_argument("--seed", type=int, default=1, help="fixes the faults and their order (default: 1)")
parser.add_argument("--faults", type=int, default=100, help="how many in each run (default: 100)")
arguments = parser.parse_args()
if arguments.faults < 0:
    parser.error("--faults cannot be negative")
try:
    sys.exit(run_interruptibly(main(arguments.topology or TOPOLOGIES, arguments.seed, arguments.faults)))
except Problem as problem:
    sys.exit(str(problem))
