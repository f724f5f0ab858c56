"""Runs `codraft` with one more provider, `slow`: the offline helper, whose option is whatever a file says just now."""

import asyncio
import json
import os
import sys
from pathlib import Path

from codraft.main import app
from codraft.providers import MAKERS
from codraft_agents.rules.driver import Offline
from codraft_contracts.views import ModelOption

LABEL = "Reader (on this machine)"


class Slow(Offline):
    name = "slow"

    async def options(self):
        state = json.loads(await asyncio.to_thread(Path(os.environ["SLOW_PROVIDER_STATE"]).read_text))
        return [ModelOption(provider=self.name, model="qa", label=LABEL, preferred=True, **state)]


async def run(*arguments, env, **streams):
    """For `Server`, in place of `fork`."""
    from support.processes import environment

    command = [sys.executable, "-P", __file__, *map(str, arguments)]
    return await asyncio.create_subprocess_exec(*command, env=environment(**env), **streams)


if __name__ == "__main__":
    MAKERS["slow"] = lambda _: Slow()
    app()
