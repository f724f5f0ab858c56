"""Format 2 goes on where format 1 stopped, skips fields that it does not know, and names a newer format as newer."""

import json
from datetime import UTC, datetime

import pytest

from audit.logs import Forgery, Memory
from codraft.operations import archive
from codraft_broker.audit.export import ExportSource
from codraft_broker.audit.verify import verify
from codraft_broker.log.chain import BrokenLog, NewerLog, unseal
from codraft_broker.log.jetstream import NatsStream
from codraft_broker.log.stream import everything
from codraft_contracts import subjects
from codraft_contracts.connection import connect
from operations import format_1
from support.api import S, Session, new_id, refusal, snapshot
from support.processes import codraft

TASKS = "/api/forms/task-create"
# These hold a person's or a form's own names, which are never skipped.
FREE_FORM = {"fields", "values", "value", "schema", "detail", "errorsByField", "errors_by_field"}
NEWER = {"format": 3, "events": {"of": "another shape"}}


def with_unknown_fields(value):
    if isinstance(value, list):
        return [with_unknown_fields(item) for item in value]
    if not isinstance(value, dict):
        return value
    known = {name: inner if name in FREE_FORM else with_unknown_fields(inner) for name, inner in value.items()}
    return known | {"addedLater": {"type": ["anything"]}}


@pytest.fixture
async def old_log():
    return [stored async for batch in ExportSource(format_1.EXPORT).read() for stored in batch]


@pytest.fixture
def restored(tmp_path, serve):
    """Starts a server on the backup of format 1, with each message as `change` leaves it."""

    async def start(change=lambda subject, data: data):
        with archive.writing(path := tmp_path / "backup", archive.Header(datetime.now(UTC), "test")) as writer:
            for subject, data in archive.Archive(format_1.BACKUP).messages():
                writer.add(subject, change(subject, data))
        await codraft("restore", path, "--data", tmp_path / "data-0")
        server = await serve()
        await server.cli("fence", "lift")
        return server

    return start


async def test_unknown_fields_are_skipped_at_any_depth_from_format_2_on(old_log):
    for stored in old_log:
        later = with_unknown_fields(json.loads(stored.data))
        read = unseal(stored._replace(data=json.dumps(later | {"format": 2}).encode()))
        assert (read.format, read.actor, read.events) == (2, unseal(stored).actor, unseal(stored).events)
        for damaged in (later, later | {"format": 2, "version": "one"}):
            with pytest.raises(BrokenLog, match="cannot be read"):
                unseal(stored._replace(data=json.dumps(damaged).encode()))


async def test_a_log_with_unknown_fields_verifies_and_a_change_to_one_is_found(old_log):
    forgery = Forgery([stored for stored in old_log if b'"Retired"' not in stored.data])
    forgery.entries = [(subject, with_unknown_fields(each) | {"format": 2}) for subject, each in forgery.entries]
    log = forgery.sealed()
    assert (await verify(Memory(log))).fault is None
    position = forgery.find("Prepared")[2]
    log[position] = log[position]._replace(data=log[position].data.replace(b"anything", b"altered"))
    assert "altered" in (await verify(Memory(log))).fault.error


async def test_a_newer_message_or_export_is_named_as_newer_whatever_its_shape(old_log, tmp_path):
    newer = old_log[0]._replace(data=json.dumps(NEWER).encode())
    with pytest.raises(NewerLog, match="newer Codraft, in format 3"):
        unseal(newer)
    assert "newer Codraft" in (await verify(Memory([newer]))).fault.error
    (path := tmp_path / "export").write_text('{"codraftExport": 2, "of": "another shape"}\n')
    with pytest.raises(NewerLog):
        ExportSource(path)


async def test_a_server_says_newer_and_not_damaged_of_a_newer_session_or_record(server):
    await (api := server.api()).patch("/api/settings", {"assistance": True})
    session = await api.prepare()
    await api.post(f"{TASKS}/records", {"requestId": new_id(), "values": {"title": "One"}})
    for role, name, prefix in (
        ("broker", subjects.LOG_STREAM, f"{subjects.LOG}.session"),
        ("dashboard", subjects.RECORDS_STREAM, subjects.RECORDS),
    ):
        async with connect(server.nats, role) as client:
            head = await (stream := NatsStream(client, name)).head(f"{prefix}.>")
            await stream.append(head.subject, json.dumps(NEWER).encode(), expected=head.sequence)

    for call in (session.read, session.end):
        assert "newer Codraft" in (await refusal(call())).body["error"]
    for path in (f"/api/audit/sessions/{session.id}", f"{TASKS}/records"):
        assert "newer Codraft" in (await refusal(api.get(path))).body["error"]
    listed = await api.get("/api/audit/sessions")
    assert (listed["newer"], listed["damaged"]) == (True, False)
    for command in (["audit", "sessions"], ["records", "task-create"], ["retire", "--user", "owner"]):
        result = await server.cli(*command, check=False)
        assert (result.status, "newer Codraft" in result.err) == (1, True), result.err
    await server.api("other").post(f"{TASKS}/records", {"requestId": new_id(), "values": {"title": "Two"}})


async def test_a_retry_of_a_command_that_format_1_stored_gets_its_first_answer(restored):
    server = await restored()
    view = json.loads(format_1.EXPECTED.read_text())["sessions"][0]["view"]
    session, before = Session(server.api("zoe"), view), await server.stored(f"session.{view['sessionId']}")
    first = {event["type"]: (event, each) for each in reversed(before) for event in each["events"]}

    def own_id(event_type):
        return first[event_type][1]["command"].partition(":")[2]

    opened = {"requestId": own_id("Prepared"), "formId": view["formId"], "identity": view["identity"]}
    assert (await session.api.post(S, opened))["sessionId"] == session.id
    start = {"requestId": own_id("Started"), "expectedControlRevision": 1, **view["execution"]}
    start |= {"initialSnapshot": snapshot({"project": "Finance"}), "timeZone": "Europe/Paris", "locale": "fr-FR"}
    message = {"messageId": own_id("MessageSent"), "text": first["MessageSent"][0]["text"]}
    assert (await session.command("start", start))["version"] == first["Started"][1]["version"]
    assert (await session.command("messages", message))["version"] == first["MessageSent"][1]["version"]
    assert (await refusal(session.command("start", start | {"shareHistory": False}))).code == "id_conflict"
    assert await server.stored(f"session.{session.id}") == before


async def test_format_2_goes_on_in_the_subjects_of_format_1(restored):
    def from_a_later_release(subject, data):
        is_failed_proposal = subject.startswith(subjects.RECORDS) and json.loads(data)["status"] == "failed"
        later = with_unknown_fields(json.loads(data)) | {"format": 2}
        return json.dumps(later).encode() if is_failed_proposal else data

    server = await restored(from_a_later_release)
    api, expected = server.api(), json.loads(format_1.EXPECTED.read_text())
    assert (await api.get(f"{TASKS}/proposals")) == expected["lists"]["task-create/proposals"]
    session = Session(api, expected["sessions"][2]["view"])
    await session.end()
    formats = [envelope["format"] for envelope in await server.stored(f"session.{session.id}")]
    assert (set(formats[:-1]), formats[-1]) == ({1}, 2)
    assert (await server.cli("audit", "verify", "--against", format_1.EXPORT)).status == 0


async def test_records_of_format_1_are_changed_and_removed_and_a_backup_keeps_that(restored, tmp_path, serve):
    server, jobs = await restored(), "/api/forms/job-create/records"
    api, job = server.api(), {"schedule": "0 9 * * *", "job_type": "prompt", "prompt": "Tidy up"}
    submitted, accepted = (await api.get(f"{TASKS}/records"))["records"]
    await api.delete(f"{TASKS}/records/{submitted['id']}?expectedVersion=1")
    change = {"values": {"title": "Changed"}, "expectedVersion": 1}
    changed = await api.request("PUT", f"{TASKS}/records/{accepted['id']}", change)
    made = await api.post(jobs, {"requestId": new_id(), "values": job | {"name": "old"}, "timeZone": "Asia/Tokyo"})
    renamed = await api.request("PUT", f"{jobs}/{made['id']}", {"values": job | {"name": "new"}})

    await server.cli("backup", tmp_path / "later")
    await codraft("restore", tmp_path / "later", "--data", tmp_path / "data-1")
    again = (await serve()).api()
    assert [(await again.get(path))["records"] for path in (f"{TASKS}/records", jobs)] == [[changed], [renamed]]
    taken = await refusal(again.post(jobs, {"requestId": new_id(), "values": job | {"name": "new"}}))
    assert list(taken.body["errors_by_field"]) == ["name"]
    await again.post(jobs, {"requestId": new_id(), "values": job | {"name": "old"}})


async def test_a_proposal_of_format_1_is_settled_in_format_2(restored):
    server = await restored()
    proposals = (await server.api().get(f"{TASKS}/proposals"))["proposals"]
    (failed,) = (proposal["id"] for proposal in proposals if proposal["status"] == "failed")
    await server.api().post(f"{TASKS}/proposals/{failed}/dismiss", {"requestId": new_id()})
    async with connect(server.nats, "operator") as client:
        stored = everything(NatsStream(client, subjects.RECORDS_STREAM), f"{subjects.RECORDS}.*.*.{failed}")
        assert [json.loads(message.data)["format"] async for message in stored] == [1, 1, 2]
