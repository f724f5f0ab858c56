import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from codraft.nats_server import find_program
from codraft.problem import Problem

FIND = "from codraft.nats_server import find_program; found = find_program(); print(found.path, found.can_sync_always)"

needs_bare_machine = pytest.mark.skipif(
    sys.platform != "linux" or bool(shutil.which("nats-server")) or Path("/usr/sbin/nats-server").exists(),
    reason="needs Linux with no nats-server installed",
)


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.delenv("CODRAFT_NATS_SERVER", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "my cache"))
    return tmp_path / "my cache/codraft"


def test_the_named_program_is_used(tmp_path, monkeypatch):
    (named := tmp_path / "my-nats").symlink_to(find_program().path)
    monkeypatch.setenv("CODRAFT_NATS_SERVER", str(named))
    assert find_program().path == named


@pytest.mark.parametrize("named", ["/no/such/program", sys.executable], ids=["missing", "another program"])
def test_a_named_program_that_is_no_nats_server_is_refused(named, monkeypatch):
    monkeypatch.setenv("CODRAFT_NATS_SERVER", named)
    with pytest.raises(Problem, match=r"CODRAFT_NATS_SERVER is .* not a nats-server"):
        find_program()


@needs_bare_machine
def test_without_apt_it_gives_the_command_that_installs_one(empty_cache, monkeypatch):
    monkeypatch.setenv("PATH", str(empty_cache))
    with pytest.raises(Problem, match=r"Install it with: go install \S+$"):
        find_program()


@needs_bare_machine
def test_two_first_runs_unpack_one_package_on_a_machine_with_no_apt_lists(empty_cache, tmp_path):
    if platform.freedesktop_os_release().get("VERSION_CODENAME") not in {"bookworm", "trixie"}:
        pytest.skip("needs Debian")
    (lists := tmp_path / "lists").mkdir()
    (config := tmp_path / "apt.conf").write_text(f'Dir::State::Lists "{lists}";')
    options = {"env": os.environ | {"APT_CONFIG": str(config)}, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}

    runs = [subprocess.Popen([sys.executable, "-c", FIND], text=True, **options) for _ in range(2)]
    printed, said = zip(*(run.communicate() for run in runs), strict=True)

    assert printed == (f"{empty_cache}/nats-server True\n",) * 2, said
    assert "".join(said).count("Unpacking Debian's package") == 1
    assert list(lists.iterdir()) == []
