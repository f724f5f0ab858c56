"""A short run of the real thing, and that its plan and its hunt for orphans can be trusted."""

import asyncio
import sys
from random import Random

import pytest

from chaos import faults, summary
from chaos.deployment import working_in
from chaos.partition import Partition
from chaos.run import Report, run

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Stray processes are found in /proc")

PROCESSES = ["nats-1", "nats-2", "nats-3", "broker-1", "broker-2"]


@pytest.mark.timeout(300)
async def test_conversations_come_through_a_few_faults(tmp_path):
    report = await run(tmp_path, "node", seed=569, count=6)
    assert report.violations == []
    assert {fault.kind for fault in report.faults} == {"kill", "pause", "drop", "stall", "cut"}
    assert {"submit", "stop", "end", "conversation_ack"} < {told.what for told in report.told}
    assert report.ledgers[-1].launches
    assert summary.untried(report, "node") == []
    assert len(summary.row("node", "2.10.27", 569, report, 1)) == len(summary.COLUMNS)


def test_a_run_says_what_it_left_untried():
    report = Report(faults=[faults.Fault("cut", "all", 0, 0)], partitions=[Partition(["nats-1"], False, False)])
    assert summary.untried(report, "cluster") == ["files", "bridge submit", "disconnect", "erase", "measured partition"]


def test_a_seed_fixes_the_plan_and_every_kind_meets_every_target():
    def plan(seed):
        return [fault for burst in faults.plan(Random(seed), 100, PROCESSES, ["http"], ["tab"]) for fault in burst]

    assert plan(1) == plan(1) != plan(2)
    assert len(plan(1)) == 100
    assert {(fault.kind, fault.target) for fault in plan(1)} == {
        *((kind, target) for kind in ("kill", "pause") for target in [*PROCESSES, "leader"]),
        *(("drop", "http"), ("drop", "tab"), ("stall", "tab"), ("cut", "store"), ("cut", "all")),
        *(("partition", target) for target in [*faults.NODES, "leader", "nats-1 nats-2", "nats-2 nats-3"]),
    }


async def test_a_stray_process_is_found_even_after_its_folder_has_gone(tmp_path):
    (work := tmp_path / "work").mkdir()
    stray = await asyncio.create_subprocess_exec("sleep", "60", cwd=work, start_new_session=True)
    work.rmdir()
    found = working_in(tmp_path)
    stray.kill()
    await stray.wait()
    assert (list(found), working_in(tmp_path)) == ([stray.pid], {})
