"""The folder of checkpoints: the signing key, the journal and its index. Every method blocks, in one thread.

Brokers may share a folder. Each takes its lock and reads what the others have added before it adds anything.
"""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import IO

import filelock
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from msgspec.structs import replace

from codraft_broker.checkpoints import journal, signing_keys
from codraft_broker.checkpoints.index import Index, Position
from codraft_broker.checkpoints.journal import BrokenCheckpoints, Checkpoint, Cursor, Entry, Head, Lift
from codraft_contracts.losses import Loss

JOURNAL = "checkpoints.jsonl"
PRIVATE_KEY = "signing-key.pem"
PUBLIC_KEY = "public-key.pem"
INDEX = "index.sqlite"

LOCK_SECONDS = 3
LOCK_POLL_SECONDS = 0.002
# Enough of the first line to hold its signature.
OPENING_BYTES = 100
HEADS_PER_LINE = 2000
# The journal is summarised when it has grown to twice the last summary and this much more.
SLACK_BYTES = 1024 * 1024


class CannotWrite(Exception):
    """The disk refused, or another broker kept the lock. The checkpoints are as they were."""


class Locked(CannotWrite):
    pass


class Folder:
    def __init__(self, path: Path) -> None:
        """Makes the folder and its key, if there are none."""
        self.path = path
        self._journal = path / JOURNAL
        self._lock = filelock.FileLock(path / "write.lock")
        with self._writing():
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
            with self._locked():
                self._key = self._load_key()
                self.index = Index(path / INDEX)
        self._fingerprint = signing_keys.fingerprint(self._key.public_key())

    def close(self) -> None:
        self.index.close()

    def position(self) -> Position:
        """Brings the index up to date first."""
        with self._writing():
            position = self.index.position()
            if position.key == self._fingerprint and (position.end, position.modified) == self._size_and_time():
                return position
            with self._locked():
                return self._sync()

    def head(self, subject: str) -> Head | None:
        self.position()
        with self._writing():
            return self.index.head(subject)

    @contextmanager
    def turn(self) -> Iterator[Position]:
        """No other broker writes during this. `append` needs it."""
        with self._writing(), self._locked():
            yield self.position()

    def append(
        self,
        position: Position,
        heads: dict[str, Head],
        *,
        cursor: Cursor | None = None,
        baseline: bool | None = None,
        losses: tuple[Loss, ...] = (),
        lifts: tuple[Lift, ...] = (),
    ) -> None:
        """Returns once the checkpoint is synced to disk."""
        checkpoint = replace(
            _next(position),
            heads=heads,
            cursor=cursor or position.cursor,
            baseline=position.baseline if baseline is None else baseline,
            losses=losses,
            lifts=lifts,
        )
        line, own_hash = journal.sign(checkpoint, self._key)
        with self._journal.open("ab") as file:
            # A crash or a full disk may have left part of a line.
            if file.tell() != position.end:
                file.truncate(position.end)
            file.write(line)
            _sync_file(file)
        if position.end == 0:
            _sync_folder(self.path)
            position = replace(position, opening=line[:OPENING_BYTES])
        position = self._indexed(position, Entry(checkpoint, own_hash, position.end + len(line)))
        self.index.save(replace(position, modified=self._size_and_time()[1]))

    def forget_place(self) -> None:
        """The log is followed from its start again. Its heads stay as they are."""
        with self.turn() as position:
            self.append(replace(position, absent=None), {}, cursor=Cursor())

    def note_absent(self, absent: int | None) -> None:
        """With none, the next start compares every head."""
        with self.turn() as position:
            self.index.save(replace(position, absent=absent))

    def summarise_if_due(self, *, for_erasure: bool) -> bool:
        """Replaces the journal with what it adds up to. It has doubled by then, so this costs no more than it did."""

        def is_due(position: Position) -> bool:
            is_long = position.end > 2 * position.summary_bytes + SLACK_BYTES
            return not position.baseline and (is_long or (for_erasure and position.holds_erased_hashes))

        if not is_due(self.position()):
            return False
        # A summary must not hide damage. Reading needs no lock, so the other brokers go on meanwhile.
        with self._writing(), self._journal.open("rb") as file:
            for _ in journal.read(file, [self._key.public_key()]):
                pass
        with self.turn() as position:
            if is_due(position):
                self._summarise(position)
        return True

    def _summarise(self, position: Position) -> None:
        written = replace(position, hash=None)

        def lines() -> Iterator[bytes]:
            nonlocal written
            pages = ((page, True) for page in self.index.pages(HEADS_PER_LINE))
            for heads, more in chain(pages, [({}, False)]):
                checkpoint = replace(_next(written), heads=heads, more=more)
                if not more:
                    checkpoint = replace(checkpoint, losses=self.index.losses(), lifts=self.index.lifts())
                line, own_hash = journal.sign(checkpoint, self._key)
                opening = written.opening if written.hash else line[:OPENING_BYTES]
                written = replace(written, number=checkpoint.number, hash=own_hash, at=checkpoint.at, opening=opening)
                yield line

        _replace_file(self._journal, lines(), 0o644)
        end, modified = self._size_and_time()
        self.index.save(replace(written, end=end, modified=modified, summary_bytes=end, holds_erased_hashes=False))
        self.index.drop_old_pages()

    def _sync(self) -> Position:
        position, (size, modified) = self.index.position(), self._size_and_time()
        afresh = Position(key=self._fingerprint)
        if not self._journal.exists():
            self.index.clear()
            self.index.save(afresh)
            return afresh
        with self._journal.open("rb") as file:
            opening = file.read(OPENING_BYTES)
            is_same_file = position.end > 0 and position.opening.startswith(opening)
            if is_same_file and size < position.end:
                raise BrokenCheckpoints(f"{self._journal} was cut short: it had checkpoint {position.number}.")
            was_edited = size == position.end and modified != position.modified
            if was_edited or not is_same_file or position.key != self._fingerprint:
                self.index.clear()
                position = replace(afresh, opening=opening)
            file.seek(position.end)
            for entry in journal.read(file, [self._key.public_key()], position.hash):
                position = self._indexed(position, entry)
        position = replace(position, modified=modified)
        self.index.save(position)
        return position

    def _indexed(self, position: Position, entry: Entry) -> Position:
        checkpoint = entry.checkpoint
        self.index.add(checkpoint)
        is_summary = checkpoint.more or checkpoint.baseline
        erases = not is_summary and any(head.unsalted and head.kept_from > 1 for head in checkpoint.heads.values())
        return replace(
            position,
            end=entry.end,
            summary_bytes=entry.end if checkpoint.more else position.summary_bytes,
            number=checkpoint.number,
            hash=entry.hash,
            at=checkpoint.at,
            since=checkpoint.since,
            cursor=checkpoint.cursor,
            baseline=checkpoint.baseline,
            holds_erased_hashes=position.holds_erased_hashes or erases,
        )

    def _size_and_time(self) -> tuple[int, int]:
        try:
            status = self._journal.stat()
        except FileNotFoundError:
            return 0, 0
        return status.st_size, status.st_mtime_ns

    def _load_key(self) -> Ed25519PrivateKey:
        file = self.path / PRIVATE_KEY
        if not file.exists():
            if self._size_and_time()[0]:
                raise BrokenCheckpoints(f"{file} is missing, and the checkpoints beside it were signed with it.")
            _replace_file(file, [signing_keys.new_private_pem()], 0o600)
        key = signing_keys.private_key(file.read_bytes())
        if key is None:
            raise BrokenCheckpoints(f"{file} is not an Ed25519 private key in PEM.")
        public, public_file = signing_keys.public_pem(key.public_key()), self.path / PUBLIC_KEY
        if not public_file.exists() or (not self._size_and_time()[0] and public_file.read_bytes() != public):
            _replace_file(public_file, [public], 0o644)
        return key

    def _locked(self) -> AbstractContextManager[object]:
        return self._lock.acquire(timeout=LOCK_SECONDS, poll_interval=LOCK_POLL_SECONDS)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except filelock.Timeout as error:
            raise Locked(f"another broker has kept {self.path} locked") from error
        except (OSError, sqlite3.Error) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise CannotWrite(f"{self.path}: {cause}") from error
        finally:
            # Whatever was not saved belongs to a checkpoint that failed. There is no index while the folder is opened.
            with suppress(AttributeError, sqlite3.Error):
                self.index.discard()


def _next(position: Position) -> Checkpoint:
    now = datetime.now(UTC)
    return Checkpoint(journal.FORMAT, position.number + 1, position.hash, now, position.since or now, position.cursor)


def _replace_file(path: Path, content: Iterable[bytes], mode: int) -> None:
    """A reader sees the old content or the new, never a part."""
    draft = path.with_name(f".{path.name}.draft")
    draft.unlink(missing_ok=True)
    try:
        draft.touch(mode=mode)
        with draft.open("wb") as file:
            file.writelines(content)
            _sync_file(file)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    _sync_folder(path.parent)


def _sync_file(file: IO[bytes]) -> None:
    file.flush()
    os.fsync(file.fileno())


def _sync_folder(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
