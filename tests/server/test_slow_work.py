"""Slow checks leave the event loop, and wait only behind their own user's."""

import asyncio
import json
import threading
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from codraft_broker.log.chain import Stamp
from codraft_broker.log.jetstream import NatsStream
from codraft_broker.log.store import Answer, Store
from codraft_broker.pinned import PinnedForms
from codraft_broker.session.projector import SESSIONS
from codraft_broker.session.stamps import SYSTEM
from codraft_contracts import limits, slow_work, subjects, work
from codraft_contracts.connection import connect
from codraft_contracts.forms.catalog import load_forms
from codraft_contracts.forms.form import compile_form
from codraft_contracts.forms.patch import check_patch
from codraft_contracts.forms.submit import check_submission
from codraft_contracts.values import Operation, Person
from support.api import new_id, refusal
from support.hard_forms import DATES, FILTER, nested_filter

NO_FORMS = SimpleNamespace(catalog=SimpleNamespace(forms={}))


@pytest.fixture
def held():
    """Slow work that lasts until the test lets it go."""
    let_go = threading.Event()

    def slow():
        work.leave_the_loop()
        return let_go.wait()

    yield slow, let_go
    let_go.set()


def where(check):
    def run():
        check()
        return "loop" if threading.current_thread() is threading.main_thread() else "thread"

    return slow_work.run("ann", run)


async def test_an_ordinary_check_makes_no_thread_hop_and_a_large_one_does():
    task, dates, search = load_forms(None)["task-create"], compile_form(DATES, "f"), compile_form(FILTER, "f")
    assert await where(lambda: check_submission(task, {"title": "Call Ann", "urgency": "hgh"}, {})) == "loop"
    assert await where(lambda: check_patch(task, [Operation("set", ["title"], "Call Ann")])) == "loop"
    assert await where(lambda: check_submission(search, nested_filter(11, 5), {})) == "loop"
    assert await where(lambda: check_submission(dates, {"days": ["2030-01-31"] * 2_000}, {})) == "thread"


async def test_one_users_slow_work_holds_up_only_their_own(held):
    slow, let_go = held
    waiting = [asyncio.create_task(slow_work.run_if_room("ann", slow)) for _ in range(limits.SLOW_WORK_PER_USER)]
    assert await slow_work.in_thread("bob", lambda: "done") == "done"
    assert await slow_work.run_if_room("ann", lambda: "quick") == "quick"
    refused = await slow_work.run_if_room("ann", slow)
    assert (refused.code, refused.limit.name, refused.limit.whose) == ("over_share", "checks", "user")
    let_go.set()
    assert all(each is True for each in await asyncio.gather(*waiting))


async def test_hanging_up_does_not_free_a_users_turn_for_another_thread(held):
    slow, let_go = held
    for _ in range(limits.SLOW_WORK_THREADS):
        abandoned = asyncio.create_task(slow_work.in_thread("ann", slow))
        await slow_work.in_thread("bob", lambda: None)
        abandoned.cancel()
    assert await slow_work.in_thread("bob", lambda: "done") == "done"
    let_go.set()
    assert await slow_work.in_thread("ann", lambda: "done") == "done"


async def test_a_slow_decision_holds_up_no_other_on_its_session(shared, held):
    slow, let_go = held
    stamp, name, has_begun = Stamp("Test", SYSTEM), new_id(), threading.Event()

    def slowly(*_):
        work.leave_the_loop()
        has_begun.set()
        return Answer(slow(), [])

    async with connect(shared.nats, "operator") as client:
        store = Store(NatsStream(client, subjects.LOG_STREAM), lambda: datetime.now(UTC))
        deciding = asyncio.create_task(store.transact(SESSIONS, name, stamp, slowly))
        await asyncio.to_thread(has_begun.wait)
        assert (await store.transact(SESSIONS, name, stamp, lambda *_: Answer("quick", []))).result == "quick"
        let_go.set()
        assert (await deciding).result is True


async def test_a_definition_is_compiled_while_another_user_waits_for_theirs(held):
    forms, (ann, bob) = PinnedForms(None, SimpleNamespace(of=lambda _: NO_FORMS)), (Person("ann"), Person("bob"))
    slow, let_go = held
    busy = asyncio.create_task(slow_work.in_thread(ann.user, slow))
    waiting = asyncio.create_task(forms.from_page(ann, "hers", DATES))
    assert (await asyncio.create_task(forms.from_page(bob, "his", DATES))).manifest.id == "his"
    assert not waiting.done()
    let_go.set()
    assert (await busy, (await waiting).manifest.id) == (True, "hers")


async def test_hard_values_are_answered_through_a_real_server(serve, tmp_path):
    (folder := tmp_path / "hard-forms").mkdir()
    (folder / "search.json").write_text(json.dumps(FILTER))
    (folder / "dates.json").write_text(json.dumps(DATES))
    server = await serve("--forms", folder)
    api, agent, days = server.api(), await server.pair(), ["2030-01-31"] * 2_000
    await api.patch("/api/settings", {"assistance": True})

    def submit(form, values):
        return api.post(f"/api/forms/{form}/records", {"requestId": new_id(), "values": values})

    assert "Must be text or a JSON object." in (await refusal(submit("search", nested_filter(11, 5)))).body["error"]
    assert (await refusal(submit("dates", {"days": ["x"] * 20_000}))).body["error"].endswith("99, and more.")
    assert (await submit("dates", {"days": days}))["values"] == {"days": days}

    session = await api.launch(agent, {"days": days}, form="dates")
    await agent.launch()
    await session.say("Repeat them.", {"days": days})
    await agent.turn()
    assert (await refusal(agent.propose({"days": ["x"] * 2_000}))).body["error"].endswith("99, and more.")
    await agent.propose({"days": days[1:]})
    assert len((await session.read())["patches"]) == 1
