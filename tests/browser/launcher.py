import asyncio
import json
import re
import shlex
import sys

from embedding.host import ROOT
from support.processes import environment
from support.server import Server


class Launcher(Server):
    """`examples/run.py`, which passes its options on to a Codraft that it starts. `site` follows `python`."""

    def __init__(self, data, *site):
        command = shlex.join([sys.executable, *map(str, site), "{port}"])
        super().__init__(data, "--site", command, "--site-port", 0, run=self._launch)

    async def _launch(self, _serve, *options, env, **streams):
        command = (sys.executable, ROOT / "examples/run.py", *map(str, options))
        return await asyncio.create_subprocess_exec(*command, env=environment(), **streams)

    def _runtime(self):
        assert self.process.returncode is None, self.output
        if announced := re.search(r"The example is at (\S+)", self.output):
            self.site_url = announced[1]
        return announced and json.loads((self.data / "runtime.json").read_bytes())
