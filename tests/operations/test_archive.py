"""The backup file: whole, or refused."""

import gzip
from datetime import UTC, datetime

import pytest

from codraft.operations.archive import Archive, Header, Message, writing
from codraft.operations.restore import survey
from codraft.problem import Problem

HEADER = Header(datetime(2026, 1, 1, tzinfo=UTC), "0.1.0")
MESSAGES = [
    Message("codraft.log.settings.main", b'{"format":1}'),
    Message("codraft.log.session.a", b"not JSON\n\xff\r\nend 00\n"),
    Message("codraft.records.a.b.c", b""),
]


def written(path, messages=MESSAGES):
    with writing(path, HEADER) as writer:
        for message in messages:
            writer.add(*message)
    return path


def test_any_bytes_come_back_exactly_from_a_file_that_only_its_owner_can_read(tmp_path):
    archive = Archive(written(tmp_path / "backup"))
    assert (archive.header(), list(archive.messages())) == (HEADER, MESSAGES)
    assert archive.path.stat().st_mode & 0o777 == 0o600


def test_every_changed_byte_and_every_cut_is_refused_even_inside_sound_gzip(tmp_path):
    path = written(tmp_path / "backup")
    packed = path.read_bytes()
    plain = gzip.decompress(packed)
    changed = [plain[:at] + bytes([plain[at] ^ 1]) + plain[at + 1 :] for at in range(len(plain))]
    cut = [plain[:at] for at in range(len(plain))]
    inside = map(gzip.compress, [*changed, *cut, plain + b"\n"])
    for damaged in [*inside, *(packed[:at] for at in range(len(packed))), packed + packed, packed + b"x", plain]:
        path.write_bytes(damaged)
        with pytest.raises(Problem, match=r"damaged|newer"):
            survey(Archive(path))


def test_a_backup_can_write_only_to_the_log_and_the_records(tmp_path):
    for subject in ("codraft.command.operator", "codraft.log.*", "codraft.live.agent.a.b.1"):
        with pytest.raises(Problem, match="damaged"):
            survey(Archive(written(tmp_path / "backup", [Message(subject, b"{}")])))


def test_what_a_newer_codraft_wrote_is_refused_by_name(tmp_path):
    path = written(
        tmp_path / "backup", [Message("codraft.log.session.a", b'{"format":3,"events":{"of":"another shape"}}')]
    )
    with pytest.raises(Problem, match="events from a newer Codraft"):
        survey(Archive(path))
    path.write_bytes(gzip.compress(b"codraft-backup 2\n"))
    with pytest.raises(Problem, match="format 2, from a newer Codraft"):
        survey(Archive(path))


def test_a_failed_backup_leaves_the_earlier_one_and_nothing_else(tmp_path):
    def failing():
        yield MESSAGES[0]
        raise OSError(28, "No space left on device")

    earlier = written(tmp_path / "backup").read_bytes()
    with pytest.raises(Problem, match="No space left"):
        written(tmp_path / "backup", failing())
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [earlier]
