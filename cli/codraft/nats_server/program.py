"""Finds a nats-server to run: the one named, else one that is here already, else Debian's."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from codraft.nats_server import debian
from codraft.problem import Problem

OVERRIDE = "CODRAFT_NATS_SERVER"
OLDEST = (2, 9, 0)
INSTALL_COMMANDS = {"darwin": "brew install nats-server"}
INSTALL_ANYWHERE = "go install github.com/nats-io/nats-server/v2@latest"


@dataclass(frozen=True)
class Program:
    path: Path
    version: tuple[int, ...]

    @property
    def can_sync_always(self) -> bool:
        return self.version >= (2, 10, 0)


def find_program() -> Program:
    """Blocks, for a download when the machine has no server yet."""
    if named := os.environ.get(OVERRIDE):
        if program := identify(shutil.which(Path(named).expanduser())):
            return program
        raise Problem(f"{OVERRIDE} is {named!r}, which is not a nats-server of version 2.9 or later.")

    cached = platformdirs.user_cache_path("codraft", appauthor=False) / "nats-server"
    places = [shutil.which("nats-server"), "/usr/sbin/nats-server", cached]
    if found := [program for place in places if (program := identify(place))]:
        return max(found, key=lambda program: program.can_sync_always)

    if shutil.which("apt-get"):
        debian.unpack(cached, runs=lambda path: identify(path) is not None)
        if program := identify(cached):
            return program
    command = INSTALL_COMMANDS.get(sys.platform, INSTALL_ANYWHERE)
    raise Problem(f"Codraft needs nats-server 2.9 or later on the PATH. Install it with: {command}")


def identify(path: Path | str | None) -> Program | None:
    if path is None:
        return None
    try:
        answer = subprocess.run([path, "--version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=30)
    except (OSError, subprocess.TimeoutExpired):
        return None
    match = re.match(rb"nats-server: v(\d+)\.(\d+)\.(\d+)", answer.stdout)
    version = tuple(map(int, match.groups())) if match else ()
    return Program(Path(path).absolute(), version) if version >= OLDEST else None
