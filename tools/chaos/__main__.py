"""Runs each topology and prints its row of docs/faults.md. Any violation is an error, and keeps the run's folder."""

import argparse
import shutil
import sys
import tempfile
import time
from pathlib import Path

from chaos.run import run
from chaos.summary import row, table
from codraft.nats_server import find_program
from codraft.problem import Problem
from codraft.running import run_interruptibly

TOPOLOGIES = ("serve", "node", "cluster")
MOST_SHOWN = 100


def say(line):
    print(line, file=sys.stderr, flush=True)


async def main(topologies, seed, count):
    if "cluster" in topologies and find_program().version < (2, 10, 27):
        raise Problem("The cluster needs nats-server 2.10.27 or later. Choose one: make chaos NATS=2.15")
    nats, rows = ".".join(map(str, find_program().version)), []
    for topology in topologies:
        folder, began = Path(tempfile.mkdtemp(prefix="codraft-chaos-")), time.monotonic()
        say(f"{topology} on nats-server {nats}, seed {seed}, in {folder}")
        report = await run(folder, topology, seed, count, say)
        rows.append(row(topology, nats, seed, report, time.monotonic() - began))
        for kind, detail in report.violations[:MOST_SHOWN]:
            say(f"VIOLATION ({kind}): {detail}")
        if report.violations:
            say(f"The log, the ledgers and each process's output are in {folder}")
        else:
            shutil.rmtree(folder)
    print(table(rows))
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
