"""Commit 1010bc4, the first release, as `make first-release` has installed it."""

import asyncio
import subprocess
from pathlib import Path

import pytest

from codraft.nats_server import find_program
from support.processes import environment, fork
from support.server import Server

FOLDER = Path(__file__).parents[2] / ".first-release"
PROGRAM = FOLDER / ".venv/bin/codraft"

needs_first_release = pytest.mark.skipif(
    not PROGRAM.exists(), reason="run `make first-release`, in a clone that has commit 1010bc4"
)


async def spawn(*arguments, env=None, **streams):
    env = environment(CODRAFT_NATS_SERVER=find_program().path, **env or {})
    return await asyncio.create_subprocess_exec(PROGRAM, *map(str, arguments), env=env, cwd=FOLDER, **streams)


class FirstRelease(Server):
    """The first release's `codraft serve` until `upgrade`, and then this one's, with the same options.

    Until then use `first_cli` and not `cli` or `token`, so that no present code touches the data folder.
    """

    def __init__(self, data):
        super().__init__(data, run=spawn)
        self._options = ["--no-browser", "--providers", "offline"]

    async def first_cli(self, *arguments):
        """Returns what the command printed."""
        process = await spawn(*arguments, "--data", self.data, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        out, err = await process.communicate()
        assert process.returncode == 0, err.decode()
        return out.decode().strip()

    async def upgrade(self):
        self._run = fork
        await self.restart()
