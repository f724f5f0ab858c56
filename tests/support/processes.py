"""Runs `codraft` as a user would: its own process, with none of this one's variables beyond what it needs."""

import asyncio
import json
import os
import sys
from dataclasses import dataclass

PASSED_ON = ("PATH", "HOME", "XDG_CACHE_HOME", "LANG", "TMPDIR", "CODRAFT_NATS_SERVER", "CODRAFT_PAGES")


def environment(**more):
    return {name: os.environ[name] for name in PASSED_ON if name in os.environ} | {k: str(v) for k, v in more.items()}


async def spawn(*arguments, env=None, **streams):
    return await asyncio.create_subprocess_exec(
        sys.executable, "-m", "codraft", *map(str, arguments), env=environment(**env or {}), **streams
    )


@dataclass
class Finished:
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.split("\n") if line]


async def codraft(*arguments, env=None, check=True):
    process = await spawn(*arguments, env=env, stdout=asyncio.subprocess.PIPE, stderr=asyncio.subprocess.PIPE)
    out, err = await process.communicate()
    finished = Finished(process.returncode, out.decode(), err.decode())
    assert not check or finished.status == 0, finished.err
    return finished
