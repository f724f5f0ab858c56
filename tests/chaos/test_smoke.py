"""A short run of the real thing, and that its plan and its hunt for orphans can be trusted."""

import asyncio
import sys
from random import Random

import pytest

from chaos import faults
from chaos.deployment import working_in
from chaos.run import run

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Stray processes are found in /proc")

PROCESSES = ["nats-1", "nats-2", "nats-3", "broker-1", "broker-2"]


@pytest.mark.timeout(300)
async def test_conversations_come_through_a_few_faults(tmp_path):
    report = await run(tmp_path, "node", seed=60, count=5)
    assert report.violations == []
    assert {fault.kind for fault in report.faults} == {"kill", "pause", "drop", "stall"}
    assert {"submit", "stop", "end", "conversation_ack"} < {told.what for told in report.ledger.told}
    assert report.ledger.launches


def test_a_seed_fixes_the_plan_and_every_kind_meets_every_target():
    def plan(seed):
        return [fault for burst in faults.plan(Random(seed), 100, PROCESSES, ["http"], ["tab"]) for fault in burst]

    assert plan(1) == plan(1) != plan(2)
    assert len(plan(1)) == 100
    assert {(fault.kind, fault.target) for fault in plan(1)} == {
        *((kind, target) for kind in ("kill", "pause") for target in [*PROCESSES, "leader"]),
        *(("drop", "http"), ("drop", "tab"), ("stall", "tab")),
    }


async def test_a_stray_process_is_found_even_after_its_folder_has_gone(tmp_path):
    (work := tmp_path / "work").mkdir()
    stray = await asyncio.create_subprocess_exec("sleep", "60", cwd=work, start_new_session=True)
    work.rmdir()
    found = working_in(tmp_path)
    stray.kill()
    await stray.wait()
    assert (list(found), working_in(tmp_path)) == ([stray.pid], {})
