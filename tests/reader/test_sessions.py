"""The reader in a real server."""

import os
import signal
from contextlib import suppress
from pathlib import Path

import pytest

from bench.usage import family
from reader.forms import EXAMPLES, LETTER, READER
from support.waiting import until


@pytest.fixture
async def server(serve):
    server = await serve("--forms", EXAMPLES / "forms", providers="offline,reader")
    await server.api().patch("/api/settings", {"assistance": True})
    return server


async def turn(session, text, fields=None):
    """The operations that a message got, by the field's name, and the reply."""
    before = len(session.view["patches"])
    await session.say(text, fields)
    view = await session.answered()
    operations = [operation for patch in view["patches"][before:] for operation in patch["operations"]]
    return {".".join(each["path"]): each for each in operations}, view["messages"][-1]["text"]


def is_a_worker(pid):
    """One that has ended has no command line."""
    with suppress(FileNotFoundError, ProcessLookupError):
        return b"reader.worker" in Path(f"/proc/{pid}/cmdline").read_bytes()
    return False


def workers_of(server):
    return list(filter(is_a_worker, family(server.process.pid)))


async def has_read_the_turn(server):
    return any(row["kind"] == "history" for row in (await server.cli("audit", "disclosures", "--json")).rows)


async def test_a_letter_is_proposed_with_its_sources_and_what_is_missing_is_asked_for(server):
    session = await server.api().launch(READER, form="car-claim", locale="en-US")
    assert "I read English" in (await session.answered())["messages"][-1]["text"]

    operations, reply = await turn(session, LETTER)
    assert operations["repair_cost"] == {
        "op": "set",
        "path": ["repair_cost"],
        "value": 1850,
        "source": {"quote": "$1,850.00"},
    }
    assert [name for name, operation in operations.items() if operation.get("suggest")] == ["incident.description"]
    assert reply.endswith("Still needed: Policy number. What should it be?")

    filled = {"name": "Ines Duarte", "incident": {"date": "2026-12-22"}}
    operations, reply = await turn(session, "CA-31977-K", filled)
    assert (operations["policy_number"]["value"], reply) == ("CA-31977-K", "I proposed Policy number.")

    disclosures = (await server.cli("audit", "disclosures", "--json")).rows
    assert {(row["provider"], row["model"]) for row in disclosures} == {READER}
    await server.cli("audit", "verify")
    assert "Duarte" not in server.output


async def test_a_date_that_could_be_two_is_asked_about_and_the_answer_is_proposed(server):
    session = await server.api().launch(READER)
    await session.answered()
    await session.say("due 4/3/2027")
    asked = await session.until(lambda view: view["messages"][-1]["text"] == "Due date: which date is 4/3/2027?")
    assert asked["patches"] == []
    await session.say("4 March 2027", in_reply_to=session.view["messages"][-1]["messageId"])
    (patch,) = (await session.answered())["patches"]
    assert patch["operations"][0]["value"] == "2027-03-04"


async def test_a_choice_can_be_typed_while_its_buttons_show_and_so_can_the_next(server):
    session = await server.api().launch(READER)
    await session.answered()
    await turn(session, "due 4/3/2027")
    operations, _ = await turn(session, "March")
    assert operations["due_date"]["value"] == "2027-03-04"
    _, reply = await turn(session, "deadline 5/6/2027")
    assert "5/6/2027 could be 5 June 2027 or 6 May 2027" in reply
    operations, _ = await turn(session, "I meant the 6th of May")
    assert operations["deadline_date"]["value"] == "2027-05-06"


async def test_a_message_sent_before_the_last_patch_landed_is_not_asked_for_what_that_filled(server):
    session = await server.api().launch(READER, form="car-claim", locale="en-US")
    await session.answered()
    await turn(session, LETTER)
    _, reply = await turn(session, "my phone is 206 555 0101")
    assert reply.endswith("Still needed: Policy number. What should it be?")


async def test_a_script_starts_with_the_offline_helper_and_an_operators_default_ends_the_preference(server):
    api = server.api()

    async def preferred():
        return [each["provider"] for each in (await api.get("/api/providers"))["options"] if each["preferred"]]

    execution = (await api.prepare()).view["execution"]
    assert (execution, await preferred()) == ({"provider": "offline", "model": "rules"}, ["reader"])
    await api.patch("/api/settings", {"chatExecutionDefault": execution})
    assert await preferred() == []


async def test_a_worker_that_dies_is_replaced_and_none_outlives_the_server(server):
    session = await server.api().launch(READER)
    await until(lambda: "reader_ready" in server.output)
    (first,) = workers_of(server)
    os.kill(first, signal.SIGKILL)
    await until(lambda: first not in family(server.process.pid))
    operations, _ = await turn(session, "make it urgent")
    assert operations["urgency"]["value"] == "high"

    (second,) = workers_of(server)
    await server.stop(signal.SIGKILL)
    await until(lambda: not is_a_worker(second))


async def test_a_stop_while_it_reads_proposes_nothing_and_the_next_message_gets_its_own_answer(server):
    await until(lambda: "reader_ready" in server.output)
    (worker,) = workers_of(server)
    stopped = await server.api("ana").launch(READER, form="car-claim")
    await stopped.answered()
    os.kill(worker, signal.SIGSTOP)
    await stopped.say(LETTER)
    await until(lambda: has_read_the_turn(server))
    await stopped.stop()
    os.kill(worker, signal.SIGCONT)

    other = await server.api("ben").launch(READER, form="car-claim")
    await other.answered()
    operations, _ = await turn(other, "my name is Ben Okafor")
    assert {name: each["value"] for name, each in operations.items()} == {"name": "Ben Okafor"}
    assert (await stopped.read())["patches"] == []
