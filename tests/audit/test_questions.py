"""Filters, times, overviews and rows, with no process started."""

import csv
import io
from datetime import UTC, datetime, timedelta

import pytest

from audit.logs import Memory
from codraft.row_printer import MEASURED_ROWS, Format, RowPrinter
from codraft_broker.audit import index, queries, spill_map
from codraft_broker.audit.disclosures import Search
from codraft_broker.audit.field_filter import is_field
from codraft_broker.audit.kinds import audited, shorten
from codraft_broker.audit.overview import Overviews
from codraft_broker.audit.replay import state_at
from codraft_broker.audit.selection import Selection
from codraft_broker.audit.times import moment
from codraft_broker.log.chain import BrokenLog, unseal
from codraft_broker.session import projector

NOW = datetime(2027, 1, 15, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("wanted", "name", "matches"),
    [
        (" Due date ", "due_date", True),
        ("address", "address.city", True),
        ("city", "address.city", True),
        ("people.0.name", "people", True),
        ("people[2].name", "people", True),
        ("a\\.b", "a\\.b", True),
        ("1", "1", True),
        ("a", "a\\.b", False),
        ("address.zip", "address.city", False),
        ("sum", "summary", False),
        ("summary", "2024", False),
    ],
)
def test_a_field_is_found_by_its_parent_its_child_or_its_label(wanted, name, matches):
    assert is_field(wanted, name) is matches


def test_times_are_read_as_people_type_them():
    midnight = datetime(2027, 1, 5).astimezone()
    for text in ("2027-01-05", " 2027/1/5 ", "5 Jan 2027", "January 5th, 2027", "20270105"):
        assert moment(text, NOW) == midnight
        assert moment(text, NOW, end_of_day=True) == datetime(2027, 1, 6).astimezone()
    for text in ("7d", "7D", "7 days ago", "1w", "168h", "10080m"):
        assert moment(text, NOW) == NOW - timedelta(days=7)
    for text in ("2027-01-15T12:00Z", "2027-01-15t12:00:00z", "2027-01-15 13:00:00+01:00"):
        assert moment(text, NOW, end_of_day=True) == NOW
    with pytest.raises(ValueError, match="could be 3 April 2027 or 4 March 2027"):
        moment("03/04/2027", NOW)
    for text in ("soon", "7", "6M", "-7d", "2027-02-30", "99999999999999d", "0001-01-01T00:00+14:00"):
        with pytest.raises(ValueError, match="is not a date"):
            moment(text, NOW)


@pytest.mark.parametrize("in_memory", [1, spill_map.IN_MEMORY])
async def test_filters_pick_sessions_and_disclosures(story, monkeypatch, in_memory):
    monkeypatch.setattr(spill_map, "IN_MEMORY", in_memory)

    async def found(**filters):
        source, selection = Memory(story.messages), Selection(**filters)
        sessions = [overview.name async for overview in queries.sessions(source, Overviews(), selection)]
        disclosed = [row.session async for row in queries.disclosures(source, Overviews(), Search(selection))]
        assert list(dict.fromkeys(disclosed)) == sessions
        return sessions

    began = next(unseal(stored).at for stored in story.messages if story.large in stored.subject)
    assert await found() == [story.ann, story.large, story.bridge]
    assert await found(user=" ANN ") == await found(provider="offline") == await found(until=began) == [story.ann]
    assert await found(field="Summary") == await found(provider="paired/scribe") == [story.ann, story.large]
    assert await found(form="jobs-add-job") == await found(field="params.ratio", provider="driver") == [story.bridge]
    assert await found(since=began, field="summary") == [story.large]
    # Consented to but never released, and released to another recipient.
    assert await found(field="project") == await found(field="summary", provider="offline") == []


async def test_the_state_at_each_version_is_the_brokers_own(story):
    source, session = Memory(story.messages), None
    async for stored in source.on(*audited(story.ann)):
        session = projector.fold(session, unseal(stored))
        state = await state_at(source, story.ann, session.version, NOW, values=True)
        assert (state.session.phase, state.session.patches) == (session.phase, len(session.patches))
        assert bool(state.consent) == bool(session.launch)
        assert state.steps[-1].version == session.version
    later = session.at + timedelta(days=1)
    assert (await state_at(source, story.ann, None, later, values=False)).session.phase == "expired"
    assert "only reached" in (await state_at(source, story.ann, 999, NOW, values=False)).error


async def test_a_session_is_found_by_the_start_of_its_id(story):
    source = Memory(story.messages)
    for name in (story.ann, story.bridge):
        for given in (name, shorten(name), f" {name[:8].upper()} "):
            assert await queries.find(source, given) == name
    twin = [
        stored._replace(subject=stored.subject[:-1] + "x") for stored in story.messages if story.ann in stored.subject
    ]
    assert await queries.find(Memory(story.messages + twin), story.ann[:8]) == queries.AMBIGUOUS
    assert await queries.find(source, "*") == await queries.find(source, "abc") == queries.NOT_AN_ID


async def test_damage_to_one_session_is_noticed_and_hides_no_other(story):
    second = [stored for stored in story.messages if story.ann in stored.subject][1]
    source, overviews = Memory([stored for stored in story.messages if stored != second]), Overviews()
    assert len([overview async for overview in queries.sessions(source, overviews, Selection())]) == 3
    assert overviews.damaged
    with pytest.raises(BrokenLog):
        await state_at(source, story.ann, None, NOW, values=False)


async def test_the_pages_index_reads_a_long_log_over_several_requests(story, monkeypatch):
    class OneAtATime:
        async def last_sequence(self):
            return len(story.messages)

        async def read(self, subject, *, after, until):
            for stored in story.messages[after:until]:
                yield [stored]

    monkeypatch.setattr(index, "READ_SECONDS", -1)
    kept = index.Index()
    *partial, whole = [await kept.sessions(OneAtATime(), Selection(), NOW, 2) for _ in story.messages]
    assert all(answer.read < 1 and not answer.sessions for answer in partial)
    assert ([s.session for s in whole.sessions], whole.more, whole.damaged) == (
        [story.bridge, story.large],
        True,
        False,
    )


def test_a_table_is_printed_before_its_rows_end(capsys):
    rows = RowPrinter(Format(), ["name", "n"])
    for n in range(MEASURED_ROWS + 1):
        rows.add({"name": "日本\x1b[0m", "n": n})
    header, *lines = capsys.readouterr().out.splitlines()
    assert (header, lines[-1]) == ("Name         N", f"日本\\x1b[0m  {MEASURED_ROWS}")


def test_text_stays_text_in_a_spreadsheet(capsys):
    risky, plain = ["=1+1", " +1", "-x", "@SUM(A1)", "007", "1-2", "12e34", "\uff1d1"], ["ann", 'a,"b";=c', "4o"]
    rows = RowPrinter(Format(csv=True), ["text"])
    for text in [*risky, *plain, "\t=1", ["=a", "b"]]:
        rows.add({"text": text})
    _, *cells = (cell for (cell,) in csv.reader(io.StringIO(capsys.readouterr().out)))
    assert cells == [*(f"'{text}" for text in risky), *plain, "\\t=1", "'=a, b"]
