"""A second `codraft dashboard`, in a process of its own beside a running server."""

import json
from contextlib import asynccontextmanager

from support.processes import fork
from support.waiting import until


@asynccontextmanager
async def second_dashboard(server, *options, env=None):
    """The process, with its `url`."""
    file = server.data.with_name(f"{server.data.name}.dashboard.out")
    with file.open("wb") as output:
        arguments = "dashboard", "--data", server.data, "--port", 0, "--rate-limit", 0, *options
        process = await fork(*arguments, env=env, stdout=output, stderr=output)

    def ready():
        assert process.returncode is None, file.read_text()
        return [line for line in file.read_text().split("\n")[:-1] if '"ready"' in line]

    try:
        process.url = json.loads((await until(ready))[0])["url"]
        yield process
    finally:
        process.send_signal(9)
        await process.wait()
