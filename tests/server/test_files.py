"""The routes of a session's files, with the real worker behind them."""

import asyncio
import io
import json
import os
import signal
from pathlib import Path

import pytest

from codraft_contracts import limits
from codraft_contracts.canonical import sha256
from support.api import Session, new_id, refusal
from support.processes import codraft

NOTE = "Title: Café with Zoë\nProject: Apollo\n".encode()


@pytest.fixture
async def session(shared):
    session = await shared.api(new_id("user")).launch()
    await session.answered()
    yield session
    await session.end()


async def attachments(server, session):
    events = [event for message in await server.stored(f"session.{session.id}") for event in message["events"]]
    return [event for event in events if event["type"] == "FileAttached"]


async def lines_of(server, session, data):
    headers = session.api.headers | {"Accept": "application/x-ndjson"}
    async with server.http.post(f"{session.api.url}{session.path}/files?name=a", data=data, headers=headers) as answer:
        assert (answer.status, answer.content_type) == (200, "application/x-ndjson")
        return [json.loads(line) async for line in answer.content]


async def test_a_file_is_read_once_sent_with_an_empty_message_and_quoted_by_page(shared, session):
    file = await session.attach("note.txt", NOTE)
    assert (file["name"], file["size"], file["hash"], file["pages"]) == ("note.txt", len(NOTE), sha256(NOTE), 1)
    assert file["text"].splitlines() == NOTE.decode().splitlines()
    assert (
        await session.attach("note.txt", NOTE)
        == file
        == await session.api.get(f"{session.path}/files/{file['fileId']}")
    )
    assert len(await attachments(shared, session)) == 1

    await session.say("", files=[file["fileId"]], struckLines={file["fileId"]: [2]})
    (patch,) = (await session.answered())["patches"]
    source = {"quote": "Title: Café with Zoë", "fileId": file["fileId"], "page": 1}
    assert patch["operations"] == [{"op": "set", "path": ["title"], "value": "Café with Zoë", "source": source}]
    assert "Zoë" not in shared.output


async def test_the_answer_can_be_lines_that_end_with_the_file_or_its_refusal(shared, session):
    assert (await lines_of(shared, session, NOTE))[-1]["file"]["hash"] == sha256(NOTE)
    assert (await lines_of(shared, session, b""))[-1]["refusal"]["code"] == "unreadable_file"


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("C:\\fakepath\\note.txt", "note.txt"),
        ("../../note.txt", "note.txt"),
        (" Cafe\u0301 at 9.41\u202fPM\r\n.txt ", "Café at 9.41 PM .txt"),
        ("note\u202etxt.exe\x00", "notetxt.exe"),
    ],
)
async def test_a_name_is_kept_without_its_folders_and_unseen_characters(session, given, kept):
    assert (await session.attach(given, NOTE))["name"] == kept


async def test_a_bad_upload_gets_its_cause_and_stores_nothing(shared, session):
    async def in_chunks():
        for _ in range(21):
            yield b"a" * limits.KIB**2

    for name, data, status, cause in [
        (" ", NOTE, 400, "name"),
        ("n" * 256, NOTE, 413, "255 characters"),
        ("big.txt", b"a" * (limits.FILE_BYTES + 1), 413, "20 MiB"),
        ("big.txt", in_chunks(), 413, "20 MiB"),
        ("form.txt", {"file": io.BytesIO(NOTE)}, 400, "multipart"),
        ("empty.txt", b"", 422, "empty"),
    ]:
        refused = await refusal(session.attach(name, data))
        assert (refused.status, cause in refused.body["error"]) == (status, True), refused.body
    assert await attachments(shared, session) == []


async def test_attaching_takes_a_live_launch_and_only_its_user_reads_the_text(shared, session):
    path = f"{session.path}/files/{(await session.attach('note.txt', NOTE))['fileId']}"
    stranger = Session(shared.api(new_id("user")), session.view)
    assert (await refusal(stranger.attach("note.txt", NOTE))).code == "session_not_found"
    assert (await refusal(stranger.api.get(path))).code == "session_not_found"
    assert (await refusal(session.api.get(f"{session.path}/files/none"))).code == "not_found"
    await session.stop()
    assert (await refusal(session.attach("note.txt", NOTE))).code == "not_active"
    assert (await session.api.get(path))["name"] == "note.txt"


async def test_the_eleventh_file_is_refused_and_a_repeat_is_not(session):
    for number in range(limits.FILES_PER_LAUNCH):
        await session.attach(f"{number}.txt", NOTE)
    assert (await refusal(session.attach("more.txt", NOTE))).code == "limit_reached"
    assert (await session.attach("0.txt", NOTE))["name"] == "0.txt"


async def test_hanging_up_ends_the_reading_and_stores_nothing(server):
    def workers():
        children = Path(f"/proc/{server.process.pid}/task/{server.process.pid}/children").read_text().split()
        command_lines = {int(pid): Path(f"/proc/{pid}/cmdline").read_text() for pid in children}
        return {pid: line for pid, line in command_lines.items() if "files.worker" in line}

    def upload(name):
        headers = session.api.headers | {"Accept": "application/x-ndjson"}
        return server.http.post(f"{session.api.url}{session.path}/files?name={name}", data=NOTE, headers=headers)

    await server.api().patch("/api/settings", {"assistance": True})
    session = await server.api().launch()
    await session.attach("first", NOTE)
    (held,) = workers()
    os.killpg(held, signal.SIGSTOP)
    async with upload("one") as one, upload("other") as other:
        # Either may reach the worker first. Only the one behind it has something to say.
        first_lines = {asyncio.create_task(each.content.readline()): each for each in (one, other)}
        (said,), (silent,) = await asyncio.wait(first_lines, return_when=asyncio.FIRST_COMPLETED)
        assert json.loads(said.result())["waiting"]
        silent.cancel()
        first_lines[silent].close()
        behind = [json.loads(line) async for line in first_lines[said].content][-1]["file"]["name"]
    # A file that had only run out of time would have gone on to the worker that has OCR.
    assert [line for pid, line in workers().items() if pid == held or line.endswith("ocr\0")] == []
    assert [event["file"]["name"] for event in await attachments(server, session)] == ["first", behind]


async def test_only_the_text_is_stored_and_backup_restore_and_retire_cover_it(server, serve, tmp_path):
    await server.api().patch("/api/settings", {"assistance": True})
    session = await server.api().launch()
    page = b"<!doctype html><html><body><!-- ONLY-IN-THE-BYTES --><p>Title: IN-THE-TEXT</p></body></html>"
    file = await session.attach("page.html", page)
    await session.say("", files=[file["fileId"]])
    await session.until(lambda view: view["patches"])
    on_disk = b"".join(each.read_bytes() for each in server.data.rglob("*") if each.is_file())
    assert (b"IN-THE-TEXT" in on_disk, b"ONLY-IN-THE-BYTES" in on_disk) == (True, False)

    await server.cli("backup", backup := tmp_path / "backup")
    await codraft("restore", backup, "--data", tmp_path / "data-1")
    copy, path = await serve(), f"{session.path}/files/{file['fileId']}"
    assert await copy.api().get(path) == file
    await copy.cli("audit", "verify")

    await copy.cli("retire", "--session", session.id, "--yes")
    assert (await refusal(copy.api().get(path))).code == "session_not_found"
    left = json.dumps(await copy.stored())
    assert not any(words in left for words in ("IN-THE-TEXT", "page.html"))
