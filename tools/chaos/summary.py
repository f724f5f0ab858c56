"""What happened in a run, counted: its row of docs/faults.md, and what a full run has left untried."""

import math
from collections import Counter
from statistics import median

KINDS = ("kill", "pause", "drop", "stall")
COLUMNS = (
    *("Topology", "NATS", "Seed", "Faults", "Kills / pauses / drops / stalls", "Partitions (measured)"),
    *("Cuts (messages lost)", "Conversations (cut short)", "Files", "Bridge submits / Disconnects"),
    *("Erased / retired (commands killed)", "Answers (after a retry)", "Recovery, median / worst", "Took"),
    "Violations",
)
# What each topology's run has to do at least once.
REQUIRED = ("cut", "files", "bridge submit", "disconnect", "erase")


def tally(report):
    """Faults by their kind, requests that succeeded by their name, and finished removals by their action."""
    counts = Counter(told.what for told in report.told if not told.refusal and told.what != "erase")
    counts.update(fault.kind for fault in report.faults)
    counts.update(removal.action for removal in report.removals if removal.answered < math.inf)
    counts["bridge submit"] = sum(len(ledger.submits) for ledger in report.ledgers)
    counts["measured partition"] = sum(each.is_measured for each in report.partitions)
    return counts


def untried(report, topology):
    counts, required = tally(report), [*REQUIRED, "measured partition"] if topology == "cluster" else REQUIRED
    return [name for name in required if not counts[name]]


def row(topology, nats, seed, report, seconds):
    counts, told, recoveries = tally(report), report.told, report.recoveries or [math.nan]
    lost = sum(len(ledger.cut.lost) for ledger in report.ledgers if ledger.cut)
    return (
        *(f"`{topology}`", nats, seed, len(report.faults), " / ".join(str(counts[kind]) for kind in KINDS)),
        f"{counts['partition']} ({counts['measured partition']})",
        f"{counts['cut']} ({lost:,})",
        f"{len(report.conversations):,} ({report.conversations.count(False)})",
        counts["files"],
        f"{counts['bridge submit']} / {counts['disconnect']}",
        f"{counts['erase']} / {counts['retire']} ({sum(removal.kills for removal in report.removals)})",
        f"{len(told):,} ({sum(each.attempts > 1 for each in told):,})",
        *(f"{median(recoveries):.1f} / {max(recoveries):.1f} s", f"{seconds:,.0f} s", len(report.violations)),
    )


def table(rows):
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in (COLUMNS, ["---"] * len(COLUMNS), *rows))
