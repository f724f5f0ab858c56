"""What the audit says of a history, of what it could not search, and of a consent that has gone."""

from datetime import UTC, datetime, timedelta

import pytest

from audit import clinic
from audit.logs import Forgery, Memory, memory_stream, with_tombstone
from codraft_broker.audit import queries
from codraft_broker.audit.disclosures import Search
from codraft_broker.audit.export import ExportSource
from codraft_broker.audit.index import Index
from codraft_broker.audit.lineage import Lineage
from codraft_broker.audit.overview import Overviews
from codraft_broker.audit.replay import state_at
from codraft_broker.audit.selection import Selection
from codraft_contracts import commands as c
from codraft_contracts.values import Person
from operations import format_1

LATER = datetime(2027, 3, 1, tzinfo=UTC)


async def ask(log, **filters):
    """The command line's rows and notes, having checked that the page's are the same."""
    search, overviews = Search(Selection(**filters)), Overviews()
    rows = [row async for row in queries.disclosures(Memory(log), overviews, search)]
    notes = [] if rows else await queries.unknown_names(overviews, search.selection)
    notes += search.unsearched(overviews)
    page = await Index().disclosures(memory_stream(log), search.selection, 100)
    assert [(row.at, row.hash) for row in reversed(page.disclosures)] == [(row.at, row.hash) for row in rows]
    assert page.notes == notes
    return rows, notes


async def listed(log, name):
    sessions = (await Index().sessions(memory_stream(log), Selection(), LATER, 100)).sessions
    return next(session for session in sessions if session.session == name)


def attachment_in(forgery, nth=0):
    return forgery.entries[forgery.find("BridgeAttached", nth)[2]][0].rpartition(".")[2]


def time_of(forgery, type, **having):
    return datetime.fromisoformat(forgery.find(type, **having)[1]["at"])


async def test_a_field_is_found_where_it_was_released_and_where_a_history_may_carry_it(log):
    rows, _ = await ask(log, field="Summary", provider="paired")
    assert [(row.model, row.kind, "summary" in row.may_carry) for row in rows] == [
        ("first", "context", False),
        ("first", "context", False),
        ("second", "history", True),
        ("driver", "bridge_state", False),
    ]
    assert "name" not in rows[2].may_carry


@pytest.mark.parametrize(
    ("field", "is_found"),
    [
        ("people.name", True),
        ("people[2].name", True),
        ("People", True),
        ("extras.ratio", True),
        ("people.ssn", False),
        ("people.0.door", False),
        ("ssn", False),
    ],
)
async def test_a_field_in_a_lists_rows_is_found_by_the_tick_that_covers_it(log, field, is_found):
    rows, notes = await ask(log, field=field, provider="first")
    assert [row.kind for row in rows] == (["context", "context"] if is_found else [])
    assert "spelling" not in str(notes)
    sessions = await Index().sessions(memory_stream(log), Selection(field=field, provider="first"), LATER, 100)
    assert bool(sessions.sessions) is is_found


async def test_a_field_in_a_lists_rows_is_found_by_its_own_name_or_its_label(monkeypatch):
    row = {"type": "object", "properties": {"born": clinic.TEXT | {"title": "Date of birth"}, "ssn": clinic.TEXT}}
    monkeypatch.setitem(clinic.SCHEMA["properties"], "people", {"type": "array", "items": row})
    story = await clinic.Clinic(log := memory_stream(), memory_stream()).set_up()
    await story.open(clinic.SESSION)
    await story.launch("paired", "first", {"people": [{"born": "2020"}]})
    state = await state_at(Memory(log.messages), clinic.SESSION, None, LATER, values=False)
    for field, kinds in (("born", ["consent", "release"]), ("date of birth", ["consent", "release"]), ("ssn", [])):
        assert len((await ask(log.messages, field=field))[0]) == kinds.count("release")
        selection = Selection(field=field)
        assert [
            step.kind
            for step in state.steps
            if selection.matches_step(state.session, step, state.form_at(step.version))
        ] == kinds


async def test_a_history_of_format_1_may_carry_what_an_agent_wrote(clinic_logs):
    forgery = Forgery(clinic_logs[1])
    forgery.find("PatchProposed")[0]["operations"][0]["path"] = ["iban"]
    rows, _ = await ask(forgery.sealed(), field="iban")
    assert [(row.model, row.kind) for row in rows] == [("second", "history")]


async def test_only_a_name_that_the_log_cannot_have_is_called_misspelt(log):
    assert "spelling" not in str(await ask(log, field="iban"))
    assert "No form in the log has a field like 'ibn'. Check the spelling." in (await ask(log, field="ibn"))[1]
    assert (await ask(log, user="zoey"))[1] == ["No session in the log names a user like 'zoey'. Check the spelling."]
    _, notes = await ask(with_tombstone(log, clinic.SESSION), provider="first")
    assert notes[0] == "No session in the log names a provider like 'first', but a retired one no longer names any."


async def test_the_list_of_sessions_names_the_retired_ones_that_it_could_not_search(log):
    async def notes(**filters):
        stream = memory_stream(with_tombstone(log, clinic.SESSION))
        return (await Index().sessions(stream, Selection(**filters), LATER, 100)).notes

    unsearched = ["1 retired session was not searched. What a session had released goes with it."]
    assert await notes(user="zoe") == await notes(until=datetime(2027, 1, 3, tzinfo=UTC)) == unsearched
    assert await notes() == await notes(form="clinic") == await notes(since=LATER) == []


async def test_a_disclosure_and_its_step_in_a_replay_name_a_release_alike(log):
    state = await state_at(Memory(log), clinic.SESSION, None, LATER, values=False)
    page = await Index().disclosures(memory_stream(log), Selection(), 100)
    rows = [row for row in reversed(page.disclosures) if row.session == clinic.SESSION]
    summaries = [step.summary for step in state.steps if step.kind == "release"]
    assert [f"{row.what} went to {row.provider}/{row.model}" for row in rows] == summaries


async def test_a_replay_and_the_list_of_sessions_count_what_a_history_may_carry(log):
    state = await state_at(Memory(log), clinic.SESSION, None, LATER, values=False)
    assert list(state.carried) == ["paired/second"]
    selection = Selection(field="summary", provider="second")
    assert [
        step.kind for step in state.steps if selection.matches_step(state.session, step, state.form_at(step.version))
    ][-1] == "release"
    assert [each.name async for each in queries.sessions(Memory(log), Overviews(), selection)] == [clinic.SESSION]


def test_what_a_history_may_carry_is_passed_on_by_the_messages_written_after_it():
    lineage = Lineage()
    for generation, shared in ((1, ["name", "summary"]), (2, ["name"]), (3, ["name"])):
        lineage.launched(generation, shared)
    lineage.shown(1, ["name"])
    lineage.shown(2, ["name"])
    assert lineage.inherit(2, [1, 2]) == {"summary"}
    # The name is ticked still, but has been emptied since.
    assert lineage.inherit(3, [2]) == {"name", "summary"}


async def test_since_and_until_pick_releases_and_not_whole_sessions(log):
    switch = time_of(Forgery(log), "Started", execution={"provider": "paired", "model": "second"})
    assert {row.model for row in (await ask(log, until=switch))[0]} == {"first"}
    assert "first" not in {row.model for row in (await ask(log, since=switch))[0]}


async def test_a_search_for_a_field_names_the_text_that_it_could_not_search(log):
    rows, notes = await ask(log, field="iban", provider="first")
    assert rows == []
    assert notes[-1].startswith("Messages and history were released (3), and not searched.")
    assert (await ask(log, field="summary", provider="driver"))[1] == [
        "A page's errors were released (1), and not searched. Their text may hold this field's value."
    ]
    assert (await ask(log, field="summary", provider="hosted"))[1] == (await ask(log))[1] == []


async def test_a_search_names_the_retired_sessions_that_might_have_matched(log):
    log = with_tombstone(log, clinic.SESSION)
    rows, notes = await ask(log, user="zoe")
    assert clinic.SESSION not in {row.session for row in rows}
    assert notes == ["1 retired session was not searched. What a session had released goes with it."]
    for filters in ({"form": "other"}, {"since": LATER}):
        assert "retired" not in str((await ask(log, **filters))[1])


async def test_the_page_forgets_the_disclosures_of_a_session_that_is_retired_after_it_read_them(log):
    index = Index()
    before = await index.disclosures(memory_stream(log), Selection(), 100)
    after = await index.disclosures(memory_stream(with_tombstone(log, clinic.SESSION)), Selection(), 100)
    assert after.disclosures == [row for row in before.disclosures if row.session != clinic.SESSION]


@pytest.mark.parametrize("limit", [1, 2])
async def test_pages_hold_each_disclosure_and_each_session_once(log, limit):
    index, stream = Index(), memory_stream(log)
    pages = [await index.disclosures(stream, Selection(), limit)]
    while pages[-1].next:
        # Any dashboard may serve the next page.
        pages.append(await Index().disclosures(stream, Selection(), limit, int(pages[-1].next)))
    assert [row for page in pages for row in page.disclosures] == (
        await index.disclosures(stream, Selection(), 100)
    ).disclosures

    pages = [await index.sessions(stream, Selection(), LATER, limit)]
    while pages[-1].next:
        pages.append(await index.sessions(stream, Selection(), LATER, limit, pages[-1].next))
    assert [row for page in pages for row in page.sessions] == (
        await index.sessions(stream, Selection(), LATER, 100)
    ).sessions


async def test_an_attachment_whose_key_was_revoked_says_so_and_when(log):
    forgery = Forgery(log)
    name, revoked_at = attachment_in(forgery), time_of(forgery, "KeyRevoked")
    # The same name is paired again, with another key.
    forgery.insert(
        len(log), "codraft.log.agent.driver", forgery.find("KeyIssued", bridge="clinic")[0] | {"keyHash": "0" * 64}
    )
    log = forgery.sealed()
    state = await state_at(Memory(log), name, None, LATER, values=False)
    assert state.session == await listed(log, name)
    assert (state.session.phase, state.session.closed_at, state.session.closed_by) == ("revoked", revoked_at, "zoe")
    last = state.steps[-1]
    assert (state.consent, last.summary, last.at, last.recipient) == (None, "Revoked the agent's key", revoked_at, None)

    earlier = await state_at(Memory(log), name, state.session.version, LATER, values=False)
    assert (earlier.session.phase, earlier.consent.recipient) == ("attached", "paired/driver")


async def test_an_ended_walkthrough_says_so_and_when(log):
    forgery = Forgery(log)
    has_a_subject_of_its_own = forgery.entries[0][1]["format"] == 1
    name = attachment_in(forgery, 1) if has_a_subject_of_its_own else clinic.WALKTHROUGH
    state = await state_at(Memory(log), name, None, LATER, values=False)
    assert state.session == await listed(log, name)
    ended_at = time_of(forgery, "Ended", on=clinic.WALKTHROUGH)
    assert (state.session.phase, state.session.closed_at, state.consent) == ("ended", ended_at, None)


async def test_a_walkthrough_of_format_1_also_ends_when_its_session_lapses_or_is_retired(clinic_logs):
    forgery, running = Forgery(clinic_logs[1]), clinic_logs[1][:-1]
    name, last_used = attachment_in(forgery, 1), time_of(forgery, "Replied", on=clinic.WALKTHROUGH)
    assert (await state_at(Memory(running), name, None, last_used, values=False)).session.phase == "attached"
    lapsed, retired = await listed(running, name), await listed(with_tombstone(running, clinic.WALKTHROUGH), name)
    assert (lapsed.phase, lapsed.closed_at, lapsed.closed_by) == ("ended", last_used + timedelta(hours=8), None)
    assert (retired.phase, retired.closed_by) == ("ended", "olga")


async def test_a_launch_whose_key_was_revoked_says_so_by_whom_and_when():
    story = await clinic.Clinic(log := memory_stream(), memory_stream()).set_up()
    await story.open(clinic.SESSION)
    await story.launch("paired", "first", clinic.DRAFT)
    await story.ask(c.RevokeAgent(Person(name="olga", operator=True), "first"))
    state = await state_at(Memory(log.messages), clinic.SESSION, None, story.now, values=False)
    assert (state.session.phase, state.session.closed_by, state.session.closed_at) == ("revoked", "olga", story.now)
    last = state.steps[-1]
    assert (last.summary, last.actor, last.phase) == ("Stopped, because the agent's key was revoked", "olga", "revoked")
    assert Forgery(log.messages).find("Stopped")[0]["failure"]["code"] == "revoked"

    story.revision += 1
    await story.launch("paired", "second", clinic.DRAFT)
    state = await state_at(Memory(log.messages), clinic.SESSION, None, story.now, values=False)
    assert (state.session.phase, state.session.closed_at) == ("active", None)


async def test_a_launch_of_format_1_whose_key_was_revoked_is_no_crash_either():
    log = [stored async for batch in ExportSource(format_1.EXPORT).read() for stored in batch]
    name = next(stored.subject for stored in log if b"key was revoked" in stored.data).rpartition(".")[2]
    state = await state_at(Memory(log), name, None, time_of(Forgery(log), "KeyRevoked"), values=False)
    assert (state.session.phase, state.session.closed_by) == ("revoked", None)
    assert state.steps[-1].summary == "Stopped, because the agent's key was revoked"
