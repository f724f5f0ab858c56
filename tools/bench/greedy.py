"""One user's commands, while another does everything at once that could hurt them, and while that one is quiet."""

import asyncio
import json
import os
import subprocess
import sys
from statistics import median

from bench import usage
from bench.greedy_user import AGENT, SNAPSHOTS, GreedyUser
from bench.rig import Figure, seconds, serving
from codraft_contracts import limits
from support.hard_forms import DATES, FILTER, doubled
from support.processes import environment

PROPOSALS = 200
ROUNDS = 6
BUSY_COMMANDS = 300
QUIET_COMMANDS = 100
# These sleeps are part of the measure: a person's commands come singly, and a halted user's last requests run out.
BETWEEN_COMMANDS_SECONDS = 0.02
SETTLE_SECONDS = 1


async def greedy(rig):
    """The server has the default rate and shares. It starts with nothing cached, on what the user stored before."""
    (forms := rig.folder / "greedy-forms").mkdir()
    for form_id, schema in {"filter": FILTER, "dates": DATES, "doubled": doubled(26)}.items():
        (forms / f"{form_id}.json").write_text(json.dumps(schema))
    large_session, first_peak = await _store_much(rig)
    shares = "--rate-limit", limits.COMMANDS_PER_SECOND, "--launches-per-user", limits.LAUNCHES_PER_USER
    async with serving(rig.folder / "greedy", "--forms", forms, *shares) as server:
        busy, quiet = [], []

        async def time_commands(how_many):
            send, times = rig.commands(await server.api("other").launch(AGENT)), []
            for _ in range(rig.count(how_many)):
                await asyncio.sleep(BETWEEN_COMMANDS_SECONDS)
                times.append(await seconds(send))
            return times

        env = environment(GREEDY_TOKEN=server.token("greedy"), PYTHONPATH=os.environ["PYTHONPATH"])
        user = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "bench.greedy_user", server.dashboard_url, large_session),
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        try:
            await user.stdout.readline()
            for _ in range(rig.count(ROUNDS, least=1)):
                await asyncio.sleep(SETTLE_SECONDS * min(rig.scale, 1))
                quiet += await time_commands(QUIET_COMMANDS)
                user.stdin.write(b"start\n")
                busy += await time_commands(BUSY_COMMANDS)
                user.stdin.write(b"halt\n")
                outcomes = json.loads(await user.stdout.readline())
        finally:
            user.stdin.close()
            await user.wait()
        print(f"The greedy user's requests: {dict(sorted(outcomes.items()))}", file=sys.stderr)
        peak = max(first_peak, _peak_megabytes(server))
    return [
        Figure("a greedy user: another's command, against quiet", median(busy) * 1000, median(quiet) * 1000, "ms", 2),
        Figure("a greedy user: the server's peak memory, against 500 MB", peak, 500, "MB", 1),
    ]


async def _store_much(rig):
    """At full speed, with no rate limit. It returns the large session's path, and the server's peak memory."""
    async with serving(rig.folder / "greedy") as server:
        await server.pair(AGENT[1])
        user = GreedyUser(server.api("greedy"))
        for _ in range(rig.count(PROPOSALS)):
            await user.propose_in_a_field()
        for _ in range(rig.count(SNAPSHOTS)):
            await user.stage()
        assert set(user.outcomes) == {"propose: ok", "stage: ok"}
        return user.session.path, _peak_megabytes(server)


def _peak_megabytes(server):
    return usage.megabytes(server.process.pid, measure="VmHWM")
