"""An export holds the stored bytes, survives an editor, and says when it has not."""

import codecs
from datetime import UTC, datetime

import pytest

from audit.logs import Memory
from codraft_broker.audit.export import ExportSource, write
from codraft_broker.audit.source import LogSource
from codraft_broker.audit.verify import verify
from codraft_broker.log.chain import BrokenLog
from codraft_broker.log.jetstream import NatsStream
from codraft_broker.log.stream import Stored
from codraft_contracts import subjects
from codraft_contracts.connection import connect


async def messages_of(source):
    return [stored async for batch in source.read() for stored in batch]


async def test_an_export_is_the_stored_bytes_with_or_without_a_bom_and_crlf(story, tmp_path):
    async with connect(story.server.nats, "operator") as client:
        stored = await messages_of(LogSource(NatsStream(client, subjects.LOG_STREAM)))
    assert story.messages == stored
    assert story.export.stat().st_mode & 0o777 == 0o600

    (edited := tmp_path / "edited").write_bytes(
        codecs.BOM_UTF8 + story.export.read_bytes().replace(b"\n", b"\r\n") + b"\r\n"
    )
    assert await messages_of(ExportSource(edited)) == stored
    assert (await verify(ExportSource(edited), ExportSource(story.export))).fault is None


async def test_damaged_messages_are_exported_as_they_are(tmp_path):
    odd = [b"", b"{", b"\xff\xfe", b' {"a":1}', b'{"a":\r\n1}', b'"\xff"', b"null", b'{"a": 1.50}']
    messages = [Stored("codraft.log.session.a", sequence, data) for sequence, data in enumerate(odd, 1)]
    with (tmp_path / "odd").open("wb") as file:
        await write(Memory(messages), file, datetime.now(UTC))
    assert await messages_of(ExportSource(tmp_path / "odd")) == messages


async def test_an_export_that_was_edited_or_cut_is_refused_with_the_place(story, tmp_path):
    lines = story.export.read_bytes().splitlines(keepends=True)
    last = len(story.messages)
    for edited, cause in [
        ([*lines[:-2], lines[-2].replace(b'"owner"', b'"other"'), lines[-1]], f"Message {last} on codraft.log.bridge"),
        ([*lines[:-2], lines[-1]], f"missing at sequence {last}"),
        (lines[:-1], "cut short"),
        ([*lines[:9], lines[9][:50]], "Line 10 of"),
        (lines + lines, "goes on after its end"),
    ]:
        (tmp_path / "edited").write_bytes(b"".join(edited))
        assert cause in (await verify(ExportSource(tmp_path / "edited"))).fault.error

    for other in (b"", b"a,b\n", story.export.read_text().encode("utf-16")):
        (tmp_path / "other").write_bytes(other)
        with pytest.raises(BrokenLog, match="not a Codraft export in UTF-8"):
            ExportSource(tmp_path / "other")


async def test_reading_goes_on_to_the_tombstone_of_a_purge_made_meanwhile():
    class Purging:
        ends = iter([3, 4])

        async def last_sequence(self):
            return next(self.ends)

        async def first(self, subject, *, after):
            return Stored(subject, after + 1, b"")

        async def read(self, subject, *, after, until):
            yield [Stored(subject, sequence, b"") for sequence in (1, 3, 4) if after < sequence <= until]

    source = LogSource(Purging())
    assert ([stored.sequence for stored in await messages_of(source)], source.end) == ([1, 3, 4], 4)
