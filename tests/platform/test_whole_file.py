"""A killed writer leaves nothing hidden for good."""

import subprocess
import sys
from contextlib import contextmanager

import pytest

from codraft.whole_file import whole_file

WRITER = """
import os, sys
from pathlib import Path
from codraft.whole_file import whole_file
if sys.argv[2] == "named":
    vars(os).pop("O_TMPFILE", None)
with whole_file(Path(sys.argv[1])) as file:
    file.write(b"private")
    file.flush()
    print(flush=True)
    sys.stdin.read()
"""


@contextmanager
def half_way(path, draft):
    command = [sys.executable, "-c", WRITER, path, draft]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        yield writer


def write(path):
    with whole_file(path) as file:
        file.write(b"whole")


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has files with no name")
def test_a_killed_writer_leaves_nothing(tmp_path):
    with half_way(tmp_path / "backup", "nameless") as writer:
        writer.kill()
    assert list(tmp_path.iterdir()) == []


def test_the_next_writer_removes_a_dead_writers_draft_and_leaves_a_live_ones(tmp_path):
    with half_way(tmp_path / "slow", "named"):
        with half_way(tmp_path / "killed", "named") as writer:
            writer.kill()
        assert len(list(tmp_path.iterdir())) == 2
        write(tmp_path / "next")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"slow": b"private", "next": b"whole"}
    assert {path.stat().st_mode & 0o777 for path in tmp_path.iterdir()} == {0o600}


def test_a_draft_that_the_first_release_left_is_removed_too(tmp_path):
    (tmp_path / ".codraft-k3j_2x9a.partial").write_text("private")
    write(tmp_path / "next")
    assert [path.name for path in tmp_path.iterdir()] == ["next"]
