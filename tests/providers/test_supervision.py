"""However a generation ends, so does everything that was started for it."""

import signal
import sys

import pytest

from codraft_agents.programs.child import scratch, start
from codraft_broker.drivers.watch import GenerationOver, Paused, Watch
from codraft_broker.live import GenerationRef
from codraft_broker.log.jetstream import NatsStream
from codraft_broker.log.replica import Replica
from codraft_broker.session.projector import SESSIONS
from codraft_contracts import subjects
from codraft_contracts.connection import connect
from providers.machine import CHAT, CLAUDE, CODEX
from providers.puppet import Puppet, failure_of
from support.api import refusal
from support.waiting import until

STUBBORN = """
import os, signal, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
os.fork()
print("{}", flush=True)
time.sleep(100)
"""


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL], ids=["shutdown", "killed"])
async def test_no_program_and_no_folder_outlives_its_broker(machine, model, how):
    server = await machine.serve("claude-code,codex")
    idle = await server.api().launch(CLAUDE)
    await Puppet(model).greet()
    busy = await server.api().launch(CODEX)
    await model.request()
    assert not machine.is_clean()

    await server.stop(how)

    await until(machine.is_clean)
    requests = len(model.requests)
    await server.start()
    assert [(await failure_of(session))["code"] for session in (idle, busy)] == ["interrupted"] * 2
    assert (machine.is_clean(), len(model.requests)) == (True, requests)


async def test_expiry_ends_the_program(machine, model):
    server = await machine.serve("codex", "--idle-hours", 8 / 3600)
    session = await server.api().launch(CODEX)
    await until(machine.processes)

    await until(machine.is_clean)
    assert (await session.read())["phase"] == "expired"


async def test_a_program_that_ignores_the_first_signal_is_killed_with_its_children(machine, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(machine.tmp))
    with scratch() as folder:
        async with start([sys.executable, "-c", STUBBORN], {}, folder) as child:
            await anext(child.messages())
            assert len(machine.processes()) == 3
    await until(machine.is_clean)


async def test_drivers_are_capped_and_so_is_a_turn(machine, model):
    server = await machine.serve("openai-compatible,offline", "--max-drivers", 1, "--turn-seconds", 5)
    first = await server.api().launch(CHAT)
    second = await server.api().prepare()
    await second.select(*CHAT)
    assert "Too many assistants" in (await refusal(second.start())).body["error"]
    await (await server.api().launch()).answered()

    await first.start()
    await first.stop()
    await second.start()
    await second.say("Take your time")
    thinking = await model.request()
    assert (await failure_of(second))["code"] == "timeout"
    await until(thinking.response.cancelled)


async def test_a_model_that_says_nothing_is_given_up_before_its_turn_is_over(machine, model):
    server = await machine.serve("openai-compatible", "--silence-seconds", 2)
    session = await server.api().launch(CHAT)
    await session.say("Are you there?")
    failure = await failure_of(session)
    assert (failure["code"], "gave no answer for 2 seconds" in failure["message"]) == ("timeout", True)
    await until(lambda: all(request.response.cancelled() for request in model.requests))


async def test_the_check_before_a_model_call_reads_the_head_and_not_what_it_has_heard(server):
    """This replica has no follower, like a broker that has not heard the news yet."""
    await (api := server.api()).patch("/api/settings", {"assistance": True})
    session = await api.launch()
    async with connect(server.nats, "operator") as client:
        replica = Replica(NatsStream(client, subjects.LOG_STREAM))
        state = (await replica.load(SESSIONS, session.id)).state
        watch = Watch(replica, GenerationRef.of(state, state.launch))
        await watch.raise_if_paused()

        await api.patch("/api/settings", {"readOnly": True})
        with pytest.raises(Paused):
            await watch.raise_if_paused()
        await session.stop()
        with pytest.raises(GenerationOver):
            await watch.raise_if_paused()
