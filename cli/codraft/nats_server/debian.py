"""Takes nats-server out of Debian's package. apt checks the signatures; the machine's own apt state is not touched."""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import filelock

from codraft.problem import Problem

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"

# bookworm's 2.9 cannot sync every append. trixie's 2.10 can, and runs on bookworm.
BETTER_SUITES = {"bookworm": "trixie"}

# The machine's proxy and credentials still apply. Its hooks expect root and act on its own lists, so they are cleared.
PRIVATE_STATE = """
Dir::State::Lists "{scratch}/lists";
Dir::Cache "{scratch}/cache";
Acquire::Languages "none";
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
"""
PRIVATE_SOURCES = """
Dir::Etc::SourceList "{scratch}/sources.list";
Dir::Etc::SourceParts "-";
#clear APT::Default-Release;
"""


def unpack(target: Path, runs: Callable[[Path], bool]) -> None:
    """Leaves a program for which `runs` holds at `target`. Of two processes that ask at once, one downloads."""
    _unpack_once(target, runs, lambda: [*_sources_of(BETTER_SUITES.get(_own_suite())), None])


def unpack_suite(target: Path, suite: str, runs: Callable[[Path], bool]) -> None:
    """As `unpack`, with the package of this suite and no other."""
    _unpack_once(target, runs, lambda: list(_sources_of(suite)))


def _unpack_once(target: Path, runs: Callable[[Path], bool], sources: Callable[[], list[str | None]]) -> None:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(target.with_suffix(".lock")):
            if not runs(target):
                print(
                    f"No {target.name} found. Unpacking Debian's package into {target.parent} (no root, no service).",
                    file=sys.stderr,
                )
                _unpack_best(target, runs, sources())
    except OSError as error:
        raise _failed(f"cannot write to {target.parent}: {error.strerror}") from error


def _unpack_best(target: Path, runs: Callable[[Path], bool], sources: list[str | None]) -> None:
    cause = "the packaged version is too old or does not run here" if sources else "apt has no mirror of Debian"
    prefix = f".{target.name}.unpacking-"
    for left_by_a_killed_run in target.parent.glob(f"{prefix}*"):
        shutil.rmtree(left_by_a_killed_run, ignore_errors=True)
    for source in sources:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=prefix) as scratch:
            try:
                program = download(Path(scratch), source)
            except subprocess.CalledProcessError as error:
                cause = error.stderr.strip().rpartition("\n")[2]
                continue
            if runs(program):
                program.replace(target)
                return
    raise _failed(cause)


def download(scratch: Path, source: str | None) -> Path:
    """Unpacks the package under `scratch`, from one sources.list line or else from the machine's own sources."""
    (scratch / "lists/partial").mkdir(parents=True)
    (scratch / "cache").mkdir()
    (scratch / "sources.list").write_text(f"{source}\n" if source else "")
    (scratch / "apt.conf").write_text((PRIVATE_STATE + (PRIVATE_SOURCES if source else "")).format(scratch=scratch))
    _run("apt-get", "-c", "apt.conf", "update", cwd=scratch)
    _run("apt-get", "-c", "apt.conf", "download", "nats-server", cwd=scratch)
    _run("dpkg-deb", "--extract", next(scratch.glob("*.deb")).name, "package", cwd=scratch)
    return scratch / "package/usr/sbin/nats-server"


def _own_suite() -> str:
    return platform.freedesktop_os_release().get("VERSION_CODENAME", "")


def _sources_of(suite: str | None) -> Iterator[str]:
    """That suite, on the mirror that this machine uses for its own."""
    if suite is None:
        return
    own = f"Release: {_own_suite()}"
    try:
        targets = _run("apt-get", "indextargets", "--no-release-info", "--format=$(REPO_URI)", own)
    except subprocess.CalledProcessError:
        return
    for mirror in dict.fromkeys(targets.split()):
        yield f"deb [signed-by={KEYRING}] {mirror} {suite} main"


def _run(*command: str, cwd: Path | None = None) -> str:
    environment = os.environ | {"LC_ALL": "C"}
    return subprocess.run(command, cwd=cwd, env=environment, check=True, capture_output=True, text=True).stdout


def _failed(cause: str) -> Problem:
    return Problem(f"Could not unpack nats-server ({cause}). Install it with: sudo apt-get install nats-server")
