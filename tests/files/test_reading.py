"""The server's side, with real workers. A test holds one still with SIGSTOP, and so needs no slow file."""

import asyncio
import hashlib
import os
import re
import signal
import subprocess
import sys
import zlib
from datetime import UTC, datetime
from pathlib import Path

import pytest

from bench.usage import family
from codraft_contracts import limits
from codraft_contracts.values import FileText
from codraft_contracts.views import FileProgress
from codraft_dashboard.files import reading, reading_time, refusals
from codraft_dashboard.files.reading import FileReader
from files.making import RECEIPT, encoded, pdf, receipt, saying
from support.waiting import until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

NOTE = b"Please pay by Friday."
LONG = pdf(*[saying("word " * 300)] * limits.FILE_PAGES)


@pytest.fixture(scope="module")
async def reader():
    reader = FileReader()
    yield reader
    await reader.close()


def read(reader, data=NOTE, user="ann", report=lambda _: None):
    return asyncio.create_task(reader.read(user, "a file", data, report))


def worker_of(queued):
    return queued.worker._process.pid


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


async def held_at_its_first_page(reader, queued, data):
    """The task, and the worker's processes."""
    held = asyncio.get_running_loop().create_future()

    def hold(progress):
        if progress.page == 1 and not held.done() and queued.worker._process:
            os.killpg(worker_of(queued), signal.SIGSTOP)
            held.set_result(family(worker_of(queued)))

    return read(reader, data, report=hold), await held


async def test_a_file_gives_its_text_size_and_hash_and_reports_each_page(reader):
    data, reported = pdf(saying("One"), saying("Two")), []
    assert await read(reader, data, report=reported.append) == FileText(
        name="a file", size=len(data), hash=hashlib.sha256(data).hexdigest(), text="One\fTwo", notes=[]
    )
    assert reported == [FileProgress(page=1, pages=2), FileProgress(page=2, pages=2)]
    assert await read(reader, data[:600]) == refusals.DAMAGED


async def test_no_worker_starts_for_a_file_that_is_empty_or_too_large():
    unused = FileReader()
    assert await read(unused, b"") == refusals.EMPTY
    assert await read(unused, bytes(limits.FILE_BYTES + 1)) == refusals.TOO_MANY_BYTES
    assert unused._quick.worker._process is None


async def test_a_file_of_the_largest_size_is_read(reader):
    data = pdf(saying("One"))
    padded = data.replace(b"1 0 obj", b"%".ljust(limits.FILE_BYTES - len(data) - 1, b"x") + b"\n1 0 obj", 1)
    found = await read(reader, padded)
    assert (found.size, found.text) == (limits.FILE_BYTES, "One")


async def test_the_process_that_saw_a_file_ends_with_it(reader):
    task, (worker, child) = await held_at_its_first_page(reader, reader._quick, LONG)
    os.killpg(worker, signal.SIGCONT)
    assert isinstance(await task, FileText)
    await until(lambda: not is_running(child))
    assert is_running(worker)


async def test_cancelling_ends_the_work_and_the_next_worker_is_confined_and_has_no_secrets(reader, monkeypatch):
    task, processes = await held_at_its_first_page(reader, reader._quick, LONG)
    monkeypatch.setenv("OPENAI_API_KEY", "a-secret")
    following = read(reader, user="bob")
    task.cancel()
    await until(lambda: not any(map(is_running, processes)))
    assert (await following).text == NOTE.decode()

    def filters(pid):
        return int(re.search(r"Seccomp_filters:\s+(\d+)", proc(pid, "status"))[1])

    def proc(pid, name):
        return Path(f"/proc/{pid}/{name}").read_text()

    worker = worker_of(reader._quick)
    assert filters(worker) == filters("self") + 2
    assert re.search(rf"Max data size\s+{limits.FILE_READING_BYTES}\s", proc(worker, "limits"))
    assert "a-secret" not in proc(worker, "environ")
    assert "Threads:\t1\n" in proc(worker, "status")


async def test_a_crash_refuses_that_file_only(reader):
    task, (worker, child) = await held_at_its_first_page(reader, reader._quick, LONG)
    os.kill(child, signal.SIGKILL)
    os.kill(worker, signal.SIGCONT)
    assert await task == refusals.CRASHED
    assert (await read(reader)).text == NOTE.decode()


async def test_a_file_that_needs_more_memory_than_the_cap_is_refused(reader, monkeypatch):
    monkeypatch.setattr(reader._quick, "_seconds", limits.FILE_READING_SECONDS)
    packer = zlib.compressobj()
    start, more = (packer.compress(b" " * 2**22) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    content = start + more * (limits.FILE_READING_BYTES // 2**22)
    swelling = b"""%%PDF-1.4
1 0 obj <</Type /Catalog /Pages 2 0 R>> endobj
2 0 obj <</Type /Pages /Kids [3 0 R] /Count 1>> endobj
3 0 obj <</Type /Page /Parent 2 0 R /MediaBox [0 0 99 99] /Contents 4 0 R>> endobj
4 0 obj <</Filter /FlateDecode /Length %d>> stream\n%b\nendstream endobj
trailer <</Root 1 0 R>>
%%%%EOF"""
    assert await read(reader, swelling % (len(content), content)) == refusals.TOO_MUCH_MEMORY


async def test_users_take_turns_and_a_full_queue_says_whose_it_is(reader, monkeypatch):
    monkeypatch.setattr(reader._quick._queue, "_most", limits.FILES_PER_LAUNCH + 1)
    first, (worker, _) = await held_at_its_first_page(reader, reader._quick, LONG)
    reported = []
    anns = [read(reader) for _ in range(limits.FILES_PER_LAUNCH - 1)]
    bobs = read(reader, user="bob", report=reported.append)
    assert await read(reader) == refusals.OWN_QUEUE_FULL
    assert await read(reader, user="cat") == refusals.QUEUE_FULL
    assert reported == [FileProgress(waiting=True)]
    os.killpg(worker, signal.SIGCONT)
    await bobs
    assert not any(task.done() for task in anns[1:])
    assert all(isinstance(found, FileText) for found in await asyncio.gather(first, *anns))


async def test_a_user_past_their_share_of_time_gives_way_to_others_at_either_worker(reader, monkeypatch):
    monkeypatch.setattr(reading_time, "GRACE_SECONDS", 0)
    for queued in (reader._quick, reader._slow):
        monkeypatch.setattr(queued, "_seconds", 3600)
        monkeypatch.setattr(queued._time, "_seconds_left", lambda user: 0 if user == "ann" else 3600)

    slow_file, _ = await held_at_its_first_page(reader, reader._quick, LONG)
    assert (await read(reader, user="bob")).text == NOTE.decode()
    assert isinstance(await slow_file, FileText)

    scan, _ = await held_at_its_first_page(reader, reader._slow, encoded(receipt()))
    assert (await read(reader, encoded(receipt()), user="bob")).text == RECEIPT
    refused = await scan
    assert (refused.code, refused.limit.name, refused.limit.whose) == ("over_share", "reading_time", "user")
    assert refused.limit.frees > datetime.now(UTC)


async def test_a_scan_does_not_hold_up_a_text_file(reader):
    scan, (worker, _) = await held_at_its_first_page(reader, reader._slow, encoded(receipt()))
    assert (await read(reader, user="bob")).text == NOTE.decode()
    assert not scan.done()
    os.killpg(worker, signal.SIGCONT)
    assert (await scan).text == RECEIPT


async def test_a_slow_file_moves_to_the_slow_worker_and_is_refused_when_its_time_is_up(reader, monkeypatch):
    monkeypatch.setattr(reader._quick, "_seconds", 0)
    assert isinstance(await read(reader, LONG), FileText)
    monkeypatch.setattr(reader._slow, "_seconds", 0)
    processes = family(worker_of(reader._slow))
    assert await read(reader, LONG) == refusals.TOO_SLOW
    await until(lambda: not any(map(is_running, processes)))


async def test_without_ocr_a_picture_is_refused_and_closing_ends_the_worker(reader, monkeypatch):
    monkeypatch.setattr(reading, "has_ocr", lambda: False)
    assert await read(reader, encoded(receipt())) == refusals.NO_OCR
    worker = worker_of(reader._quick)
    await reader.close()
    assert not is_running(worker)
    assert await read(reader) == refusals.NO_WORKER


def test_the_server_imports_no_parser():
    code = "import sys, codraft_dashboard.files.reading as r; assert r.has_ocr(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "PIL", "lxml", "pypdfium2", "rapidocr", "magika"} & set(loaded)
