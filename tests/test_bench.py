"""The benchmarks still run. At this scale their figures mean nothing, so none is judged."""

import re
import subprocess
import sys

import pytest

from support.processes import environment


def measures(table):
    return re.findall(r"^\| (.+?) \|.*\| (?:met|\*\*missed\*\*) \|$", table, re.MULTILINE)


@pytest.mark.timeout(400)
def test_a_smoke_run_takes_every_measure_in_the_manual(pytestconfig):
    root, command = pytestconfig.rootpath, [sys.executable, "-m", "bench", "--scale", "0.001"]
    printed = subprocess.check_output(command, cwd=root, env=environment(PYTHONPATH="tests:tools"), text=True)
    assert measures(printed) == measures((root / "docs" / "performance.md").read_text()) != []
