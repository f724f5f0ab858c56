"""The journal and its index, on a real disk and with no NATS."""

import codecs
import stat
from contextlib import closing
from datetime import UTC, datetime

import pytest

from codraft_broker.audit.signed import Signed
from codraft_broker.checkpoints import folder as folders
from codraft_broker.checkpoints import journal
from codraft_broker.checkpoints.folder import INDEX, JOURNAL, PRIVATE_KEY, PUBLIC_KEY, CannotWrite, Folder
from codraft_broker.checkpoints.journal import BrokenCheckpoints, Head, Lift
from codraft_broker.checkpoints.signing_keys import public_keys
from codraft_contracts.losses import Loss, Lost

NOW = datetime(2027, 1, 1, tzinfo=UTC)


def sign(folder, heads, **more):
    with folder.turn() as position:
        folder.append(position, heads, baseline=False, **more)


def signed(path, count=3):
    with closing(Folder(path)) as folder:
        for version in range(1, count + 1):
            sign(folder, {"a": Head(version, f"hash-{version}")})
    return (path / JOURNAL).read_bytes().splitlines(keepends=True)


def audited(path):
    return Signed(path / JOURNAL, public_keys((path / PUBLIC_KEY).read_bytes()))


def test_only_its_owner_can_read_the_private_key(tmp_path):
    signed(tmp_path)
    assert stat.S_IMODE((tmp_path / PRIVATE_KEY).stat().st_mode) == 0o600


def test_a_torn_last_line_is_no_damage_and_the_next_checkpoint_takes_its_place(tmp_path):
    lines = signed(tmp_path)
    (tmp_path / JOURNAL).write_bytes(b"".join(lines) + lines[-1][:-9])
    audited(tmp_path)
    with closing(Folder(tmp_path)) as folder:
        sign(folder, {"a": Head(4, "hash-4")})
        assert folder.position().number == 4
    audited(tmp_path)


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda ours, _: [ours[0], ours[1].replace(b"hash-2", b"hash-9"), ours[2]], "was altered"),
        (lambda ours, _: [ours[0], ours[2]], "was dropped|cut short"),
        (lambda ours, _: ours[1:], "was dropped"),
        (lambda ours, _: [ours[0], ours[2], ours[1]], "or moved"),
        (lambda ours, theirs: [*ours, theirs[3]], "another key"),
        (lambda _, theirs: theirs, "another key"),
        (lambda ours, _: [*ours, b"\0\0\0\n"], "cannot be read"),
    ],
)
def test_a_broker_and_an_auditor_both_find_a_damaged_journal(tmp_path, damage, said):
    ours = tmp_path / "ours"
    (ours / JOURNAL).write_bytes(b"".join(damage(signed(ours), signed(tmp_path / "theirs", 4))))
    with pytest.raises(BrokenCheckpoints, match=said):
        audited(ours)
    with closing(Folder(ours)) as folder, pytest.raises(BrokenCheckpoints, match=said):
        folder.position()


def test_a_broker_notices_that_its_last_checkpoint_its_journal_or_its_key_has_gone(tmp_path):
    (tmp_path / JOURNAL).write_bytes(b"".join(signed(tmp_path)[:-1]))
    with closing(Folder(tmp_path)) as folder, pytest.raises(BrokenCheckpoints, match="cut short"):
        folder.position()
    (tmp_path / JOURNAL).rename(aside := tmp_path / "aside")
    with closing(Folder(tmp_path)) as folder, pytest.raises(BrokenCheckpoints, match="missing: it had checkpoint 3"):
        folder.position()
    aside.rename(tmp_path / JOURNAL)
    (tmp_path / PRIVATE_KEY).unlink()
    with pytest.raises(BrokenCheckpoints, match="is missing"):
        Folder(tmp_path)


def test_a_start_reads_no_checkpoint_unless_the_index_has_to_be_made_again(tmp_path, monkeypatch):
    signed(tmp_path)
    read, entries = journal.read, []
    monkeypatch.setattr(journal, "read", lambda *a, **k: (entries.append(each) or each for each in read(*a, **k)))
    for expected in (0, 3):
        with closing(Folder(tmp_path)) as folder:
            assert (folder.head("a"), len(entries)) == (Head(3, "hash-3"), expected)
        (tmp_path / INDEX).write_bytes(b"not a database" * 100)


def test_brokers_that_share_a_folder_write_one_bounded_series_that_keeps_every_head_and_loss(tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "SLACK_BYTES", 2000)
    monkeypatch.setattr(folders, "HEADS_PER_LINE", 2)
    lost = (Lost(subject="s0", version=2, found=1),)
    loss = Loss(found_at=NOW, checkpoint=1, checkpoint_at=NOW, messages=1, subjects=1, lost=lost)
    sizes = []
    with closing(Folder(tmp_path)) as first, closing(Folder(tmp_path)) as second:
        sign(first, {}, losses=(loss,), lifts=(Lift(NOW, "owner"),))
        for number in range(100):
            sign((first, second)[number % 2], {f"s{number % 5}": Head(number + 1, "hash")})
            list(first.summarise_if_due(for_erasure=False))
            sizes.append((tmp_path / JOURNAL).stat().st_size)
    assert max(sizes[50:]) < 1.2 * max(sizes[:50])
    (tmp_path / INDEX).unlink()
    with closing(Folder(tmp_path)) as folder:
        assert [folder.head(f"s{number}").version for number in range(5)] == [96, 97, 98, 99, 100]
    assert [(each.loss, each.lift.by) for each in audited(tmp_path).proof.losses] == [(loss, "owner")]
    (tmp_path / JOURNAL).write_bytes((tmp_path / JOURNAL).read_bytes().splitlines(keepends=True)[0])
    with pytest.raises(BrokenCheckpoints, match="cut short"):
        audited(tmp_path)


def test_checkpoints_are_added_during_a_summary_and_it_keeps_them(tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "SLACK_BYTES", 0)
    monkeypatch.setattr(folders, "HEADS_PER_LINE", 1)
    with closing(Folder(tmp_path)) as first, closing(Folder(tmp_path)) as second:
        sign(first, dict.fromkeys("abc", Head(1, "old")))
        for version, _ in enumerate(first.summarise_if_due(for_erasure=False), 2):
            sign(second, {"a": Head(version, "new")})
            assert list(second.summarise_if_due(for_erasure=False)) == []
        assert (tmp_path / JOURNAL).read_bytes().count(b'"more":true') == 3
        sign(second, {"d": Head(1, "later")})
    (tmp_path / INDEX).unlink()
    with closing(Folder(tmp_path)) as folder:
        assert [folder.head(subject).version for subject in "abcd"] == [4, 1, 1, 1]


def test_a_flipped_bit_in_the_index_is_not_taken_for_a_signed_head(tmp_path):
    signed(tmp_path)
    (tmp_path / INDEX).write_bytes((tmp_path / INDEX).read_bytes().replace(b"hash-3", b"hash-7"))
    with closing(Folder(tmp_path)) as folder, pytest.raises(CannotWrite, match="Stop the brokers and delete it"):
        folder.head("a")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_key_and_a_copy_are_read_as_an_editor_on_windows_saves_them(tmp_path, encoding):
    lines, copy = signed(tmp_path), tmp_path / "copy"
    copy.write_bytes(codecs.BOM_UTF8 + b"\r\n\r\n".join(line.strip() for line in lines))
    keys = public_keys((tmp_path / PUBLIC_KEY).read_text().replace("\n", "\r\n").encode(encoding))
    assert Signed(copy, keys).proof == audited(tmp_path).proof


def test_the_hash_of_an_erased_message_of_format_1_leaves_the_folder(tmp_path):
    with closing(Folder(tmp_path)) as folder:
        sign(folder, {"a": Head(5, "guessable", unsalted=True)})
        sign(folder, {"a": Head(7, "tombstone", kept_from=6, unsalted=True)})
        assert [any(list(folder.summarise_if_due(for_erasure=True))) for _ in range(2)] == [True, False]
        assert not any(b"guessable" in file.read_bytes() for file in tmp_path.iterdir())
