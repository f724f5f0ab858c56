"""Runs the measures and prints the table of docs/performance.md. A missed target is a result, not an error."""

import argparse
import tempfile
from pathlib import Path

from bench import checking, checkpoints, erasing, files, greedy, idle, large_log, latency, pages, reader, streaming
from bench.rig import rig
from codraft.running import run

MEASURES = {
    measure.__name__: measure
    for measure in (
        *(latency.command, latency.patch, pages.paint, streaming.chunk, pages.keystroke, pages.derived_keystroke),
        *(latency.rendezvous, latency.throughput, idle.idle, idle.idle_one_agent),
        *(latency.long_session, large_log.large_log, reader.reader),
        *(files.files, checking.checking, greedy.greedy, checkpoints.checkpoints, erasing.erasing),
    )
}


def row(figure):
    ours, baseline = (f"{n:,.0f}" if n >= 100 else f"{n:.3g}" for n in (figure.ours, figure.baseline))
    target = f"{'≥' if figure.at_least else '≤'} {figure.target:g}"
    cells = figure.measure, f"{ours} {figure.unit}", f"{baseline} {figure.unit}", f"{figure.ratio:.3g}", target
    return f"| {' | '.join(cells)} | {'met' if figure.met else '**missed**'} |"


async def main(names, scale):
    print("| Measure | Codraft | Baseline | Ratio | Target | |\n|---|---|---|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory(prefix="codraft-bench-") as folder:
        async with rig(Path(folder), scale) as bench:
            for name in names:
                print(*map(row, await MEASURES[name](bench)), sep="\n", flush=True)


parser = argparse.ArgumentParser(prog="make bench ARGS=")
parser.add_argument("names", nargs="*", choices=[[], *MEASURES], help="all of them by default")
parser.add_argument("--scale", type=float, default=1, help="less than 1 is a smoke run, whose figures mean nothing")
arguments = parser.parse_args()
run(main(arguments.names or MEASURES, arguments.scale))
