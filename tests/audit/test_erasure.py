"""What an erasure keeps, by a real broker on a log in memory: the audit's answers stay, at every point of the way."""

import asyncio
import re
from datetime import timedelta
from itertools import count

import pytest
from msgspec import json
from msgspec.structs import asdict, replace

from audit import clinic
from audit.logs import Forgery, Memory, memory_stream
from audit.test_answers import LATER, ask
from codraft_broker.audit import queries
from codraft_broker.audit.index import Index
from codraft_broker.audit.kinds import split
from codraft_broker.audit.overview import Overviews
from codraft_broker.audit.replay import state_at
from codraft_broker.audit.selection import Selection
from codraft_broker.audit.verify import verify
from codraft_broker.erasure.overwriting import superseded
from codraft_broker.log.stream import everything
from codraft_contracts import bodies, limits
from codraft_contracts import commands as c
from codraft_contracts.bridge import Interact, Postback
from codraft_contracts.canonical import sha256
from codraft_contracts.refusals import LOG_BROKEN
from codraft_contracts.values import Person

OLGA = Person(name="olga", operator=True)
SESSION = f"codraft.log.session.{clinic.SESSION}"
FILTERS = [{}, {"field": "Summary", "provider": "paired"}, {"field": "name"}, {"user": "zoe", "form": "clinic"}]


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(limits, "ERASURE_PART_BYTES", 2_000)


def broker_on(messages):
    stream = memory_stream(messages)
    stream._sequences = count(messages[-1].sequence + 1)
    story = clinic.Clinic(stream, memory_stream())
    story.now = LATER
    return stream, story


def subjects_of(messages, *kinds):
    return [s for kind in kinds for s in dict.fromkeys(each.subject for each in messages) if split(s)[0] == kind]


async def stages(messages, command=c.Erase):
    """The log after each append and each overwriting, in the order of a run."""
    stream, story = broker_on(messages)
    for subject in subjects_of(messages, "session", "bridge", "submit"):
        await story.ask(command(OLGA, *split(subject), "user"))
    found = [stream.messages[:length] for length in range(len(messages) + 1, len(stream.messages) + 1)]
    for subject in subjects_of(messages, "submit", "bridge", "session"):
        for sequence in reversed(await superseded(everything(stream, subject))):
            found.append([stored for stored in found[-1] if stored.sequence != sequence])
    return found


def lasting(row):
    gone = ("hash", "file_name", "file_hash", "what", "erased")
    return {name: value for name, value in asdict(row).items() if name not in gone}


async def sessions_and_usage(log):
    sessions = (await Index().sessions(memory_stream(log), Selection(), LATER, 100)).sessions
    unclosed = [replace(each, phase="", closed_at=None, closed_by=None, version=0) for each in sessions]
    uses = [use async for use in queries.uses(Memory(log), Overviews(), Selection())]
    return (
        sorted(unclosed, key=lambda each: each.session),
        uses,
        await Index().usage(memory_stream(log), Selection(), 9, None),
    )


async def test_at_every_point_the_same_releases_are_listed_once_and_the_log_verifies(log):
    before, facts = [lasting(row) for row in (await ask(log))[0]], await sessions_and_usage(log)
    found = await stages(log)
    # Every append, and every third overwriting.
    appends = found.index(max(found, key=len))
    for stage in [*found[:appends], *found[appends::3], found[-1]]:
        closed = {split(stored.subject)[1] for stored in stage if b'"Erased"' in stored.data}
        rows, _ = await ask(stage)
        assert [lasting(row) for row in rows] == before
        assert [(row.erased, row.hash is None) for row in rows] == [(row.session in closed,) * 2 for row in rows]
        assert await sessions_and_usage(stage) == facts
        assert (await verify(Memory(stage), Memory(log))).fault is None


async def test_each_filter_finds_what_it_found_and_gives_the_same_notes(log):
    erased = (await stages(log))[-1]
    for filters in [*FILTERS, {"since": (await ask(log))[0][5].at}]:
        (rows, notes), (later_rows, later_notes) = await ask(log, **filters), await ask(erased, **filters)
        assert rows
        assert ([lasting(row) for row in later_rows], later_notes) == ([lasting(row) for row in rows], notes)


async def test_a_page_that_read_the_log_before_drops_the_hashes_too(log):
    index, stream = Index(), memory_stream(log)
    before = (await index.disclosures(stream, Selection(), 100)).disclosures
    stream.messages = (await stages(log))[-1]
    after = (await index.disclosures(stream, Selection(), 100)).disclosures
    assert [(row.at, row.fields, True, None) for row in before] == [(r.at, r.fields, r.erased, r.hash) for r in after]
    first = await index.disclosures(stream, Selection(), 3)
    assert (await index.disclosures(stream, Selection(), 100, int(first.next))).disclosures == after[3:]


async def test_no_text_id_or_hash_of_the_conversation_is_kept(log):
    owned = subjects_of(log, "session", "bridge", "submit")
    kept = b" ".join(stored.data for stored in (await stages(log))[-1] if stored.subject in owned).decode()
    assert not re.findall('Secret|DE89|Zo[eë]|morning|Thank|greeting|paying|job_workflow|"question"|Instance', kept)
    originals = b" ".join(stored.data for stored in log if stored.subject in owned).decode()
    hashes = set(re.findall("[0-9a-f]{16,}", originals)) | {sha256(s.data) for s in log if b'"salt"' not in s.data}
    names = {split(subject)[1] for subject in subjects_of(log, "form", "session")}
    assert {each for each in hashes if each in kept} <= names


async def test_verify_counts_what_it_could_no_longer_check_and_what_is_still_stored(log):
    releases, found = (await verify(Memory(log))).releases, await stages(log)
    sessions = len(subjects_of(log, "session", "bridge"))
    report = await verify(Memory(found[-1]), Memory(log))
    assert (report.releases, report.erased, report.erased_releases) == (0, sessions, releases)
    assert (report.half_erased, report.compared) == (0, len(log))
    assert (await verify(Memory(found[-2]))).half_erased == 1


async def test_a_replay_keeps_who_was_given_what_and_shows_no_content_from_the_first_part_on(log):
    before = await state_at(Memory(log), clinic.SESSION, None, LATER, values=True)
    found = await stages(log)
    for stage in (found[0], found[1], found[-3], found[-1]):
        state = await state_at(Memory(stage), clinic.SESSION, None, LATER, values=True)
        assert (state.session.phase, state.session.closed_by, state.snapshot) == ("erased", "olga", None)
        assert (state.exposure, state.carried) == (before.exposure, before.carried)
        assert [step.content for step in state.steps] == [None] * len(state.steps)
        for kind in ("consent", "release"):
            was, now = (
                [(s.version, s.fields, s.recipient) for s in x.steps if s.kind == kind] for x in (before, state)
            )
            assert now == was


async def test_any_broker_finishes_an_erasure_from_any_part_and_two_do_not_double_it(log):
    def kept(messages):
        return [json.decode(s.data)["events"] for s in messages[len(log) :] if s.subject == SESSION]

    found = await stages(log)
    whole = kept(max(found, key=len))
    assert len(whole) >= 3
    for stage in found[: len(whole)]:
        stream, story = broker_on(stage)
        other = clinic.Clinic(stream, memory_stream())
        stream._pause = lambda *_: asyncio.sleep(0)
        command = c.Erase(OLGA, "session", clinic.SESSION, "user")
        await asyncio.gather(story.ask(command), other.ask(command))
        assert kept(stream.messages) == whole


@pytest.mark.parametrize("head_start", range(0, 60, 3))
async def test_no_part_follows_a_retirement_that_overtakes_it(clinic_logs, head_start):
    stream, story = broker_on(clinic_logs[2])
    stream._pause = lambda *_: asyncio.sleep(0)
    erasing = asyncio.create_task(story.ask(c.Erase(OLGA, "session", clinic.SESSION, "user")))
    for _ in range(head_start):
        await asyncio.sleep(0)
    await clinic.Clinic(stream, memory_stream()).ask(c.Retire(OLGA, "session", clinic.SESSION, "user"))
    await erasing
    assert b'"Retired"' in stream.on(SESSION)[-1].data


async def test_nothing_may_go_until_every_part_is_there(log):
    found = await stages(log)
    parts = [stored for stored in max(found, key=len) if stored.subject == SESSION and b'"Erased"' in stored.data]
    for missing in parts:
        stream = memory_stream([stored for stored in max(found, key=len) if stored != missing])
        assert await superseded(everything(stream, SESSION)) == []
    without_last = Forgery(max(found, key=len)).sealed()
    gone = [s for s in without_last if s.subject != SESSION or (b'"Erased"' in s.data and b'"more"' in s.data)]
    report = await verify(in_part(Memory(gone)))
    assert "an erasure that lacks its last part" in report.fault.error


def in_part(source):
    source.whole = False
    return source


async def test_a_session_that_has_lost_a_message_gets_no_further_part(log):
    lost = [stored for stored in log if stored.subject == SESSION][4]
    stream, story = broker_on([stored for stored in (await stages(log))[0] if stored != lost])
    request = c.Request(c.Erase(OLGA, "session", clinic.SESSION, "user"), LATER)
    assert await story.broker.handle(request) == LOG_BROKEN
    assert await superseded(everything(stream, SESSION)) == []


async def test_an_erasure_cannot_hide_a_release_from_an_earlier_export_or_one_without_consent(clinic_logs, monkeypatch):
    monkeypatch.setattr(limits, "ERASURE_PART_BYTES", 100_000)
    log = clinic_logs[2]
    *earlier, last = [s for s in (await stages(log))[-1] if s.subject == SESSION or split(s.subject)[0] == "form"]
    for change, fault in [({"fields": []}, "its erasure does not keep"), ({"fields": ["iban"]}, "was not shared")]:
        envelope = json.decode(last.data)
        next(row for row in envelope["events"][0]["kept"] if row["kept"] == "release" and "fields" in row).update(
            change
        )
        forged = in_part(Memory([*earlier, last._replace(data=json.encode(envelope))]))
        assert fault in (await verify(forged, Memory(log))).fault.error


async def test_retiring_an_erased_log_leaves_no_name_and_verifies_on_the_way(log):
    found = await stages(log)
    for stage in await stages(found[-1], c.Retire):
        assert (await verify(Memory(stage), Memory(log))).fault is None
    owned = subjects_of(log, "session", "bridge", "submit")
    assert [stored for stored in stage if stored.subject in owned and b"zoe" in stored.data] == []
    assert ((await ask(stage))[0], (await verify(Memory(stage))).erased) == ([], 0)


async def test_a_history_of_format_1_still_may_carry_what_a_walkthrough_wrote_on_its_own_subject(clinic_logs):
    forgery, subject = Forgery(clinic_logs[1]), f"codraft.log.session.{clinic.WALKTHROUGH}"
    forgery.find("BridgeRequested", 1, action="form_field_set")[0]["operation"]["path"] = ["iban"]
    started = forgery.find("Started", on=clinic.WALKTHROUGH)[0]
    greeting, generation = forgery.find("Replied", on=clinic.WALKTHROUGH)[0]["messageId"], started["generation"] + 1
    history = forgery.find("Released", kind="history")[0] | {"detail": {"messageIds": [greeting]}}
    history |= {"generation": generation, "recipient": started["execution"], "turnId": None}
    forgery.insert(
        forgery.find("Ended", on=clinic.WALKTHROUGH)[2], subject, started | {"generation": generation}, history
    )
    log = forgery.sealed()
    for messages in (log, (await stages(log))[-1]):
        rows, _ = await ask(messages, field="iban")
        assert [(row.session, row.kind) for row in rows] == [(clinic.WALKTHROUGH, "history")]


async def test_the_receipts_in_an_attachment_verify_while_the_one_before_it_is_overwritten(monkeypatch):
    monkeypatch.setattr(limits, "STORED_MESSAGES_PER_ATTACHMENT", 2)
    story = clinic.Clinic(stream := memory_stream(), memory_stream())
    await story.set_up()
    story.key = story.keys["driver"]
    placed = await story.act("form_field_set", "set", field="name", value="Zoë")
    receipt = bodies.RecordReceipt("receipt", placed.request_id, "applied", ["name"], [], 1)
    await story.ask(c.RecordSetReceipt(clinic.ZOE, placed.attachment, receipt))
    story.now += timedelta(hours=1)
    read, call = await story.act("form_get_state", "read"), Interact("form_get_state", "clinic")
    await story.ask(c.ReleaseState(story.key, call, read.attachment, read.request_id, Postback(True, fields={})))
    await story.ask(c.Erase(OLGA, "bridge", placed.attachment, "session"))
    newest = (await superseded(everything(stream, f"codraft.log.bridge.{placed.attachment}")))[-1]
    report = await verify(Memory([stored for stored in stream.messages if stored.sequence != newest]))
    assert (report.fault, report.unchecked) == (None, 1)
