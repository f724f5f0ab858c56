"""The folder of checkpoints: the signing key, the journal and its index. Every method blocks, in one thread.

Brokers may share a folder. Each takes its lock and reads what the others have added before it adds anything.
"""

import sqlite3
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

import filelock
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from msgspec.structs import replace

from codraft_broker.checkpoints import files, journal, signing_keys
from codraft_broker.checkpoints.index import IN_MEMORY, Index, Position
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


class CannotIndex(CannotWrite):
    """It was SQLite that the disk refused. On a full one it cannot even read."""


def what_to_do_about(broken: BrokenCheckpoints, path: Path) -> str:
    advice = f"Put back a good copy of {path}. To begin afresh, trusting the log as it is, move all of its files away."
    return f"{broken} {advice}"


class Folder:
    def __init__(self, path: Path, *, index_in_memory: bool = False) -> None:
        """Makes the folder and its key, if there are none."""
        self.path = path
        self._journal = path / JOURNAL
        self._lock = filelock.FileLock(path / "write.lock")
        self._summary_lock = filelock.FileLock(path / "summary.lock")
        with self._writing():
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
            with self._locked():
                self._key = self._load_key()
                self.index = Index(IN_MEMORY if index_in_memory else path / INDEX)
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

    def heads(self, after: str, most: int) -> dict[str, Head]:
        """As of the last `position`, in the order of their subjects."""
        with self._writing():
            return self.index.heads(after, most)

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
            files.sync_file(file)
        if position.end == 0:
            files.sync_folder(self.path)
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

    def summarise_if_due(self, *, for_erasure: bool) -> Generator[bool, None, None]:
        """Replaces the journal with what it adds up to. It has doubled by then, so this costs no more than it did.

        It yields after each small step. Checkpoints may be added between two steps, so no command waits for it all.
        """
        if not _is_summary_due(self.position(), for_erasure):
            return
        with self._writing():
            try:
                claim = self._summary_lock.acquire(blocking=False)
            except filelock.Timeout:
                return
            with claim:
                if _is_summary_due(start := self.position(), for_erasure):
                    yield from self._check_journal(start)
                    yield from self._summarise(start)

    def _check_journal(self, start: Position) -> Iterator[bool]:
        """A summary must not hide damage."""
        with self._journal.open("rb") as file:
            for entry in self._read(file):
                if entry.end >= start.end:
                    return
                yield True

    def _summarise(self, start: Position) -> Iterator[bool]:
        written = replace(start, hash=None)
        with files.draft_of(self._journal, 0o644) as draft:
            for heads in self.index.pages(HEADS_PER_LINE):
                written = self._write_line(draft, written, replace(_next(written), heads=heads, more=True))
                yield True
            with self.turn() as now:
                if now.opening != start.opening:
                    return
                changed, number = self._heads_since(start), max(now.number, written.number)
                written = replace(now, number=number, hash=written.hash, opening=written.opening)
                last = replace(_next(written), heads=changed, losses=self.index.losses(), lifts=self.index.lifts())
                written = self._write_line(draft, written, last)
                files.put_in_place(draft, self._journal)
                end, modified = self._size_and_time()
                written = replace(written, end=end, modified=modified, summary_bytes=end)
                self.index.save(replace(written, holds_erased_hashes=_erases_format_1(changed)))
                self.index.drop_old_pages()

    def _write_line(self, draft: IO[bytes], written: Position, checkpoint: Checkpoint) -> Position:
        line, own_hash = journal.sign(checkpoint, self._key)
        draft.write(line)
        files.sync_file(draft)
        opening = written.opening if checkpoint.prev else line[:OPENING_BYTES]
        return replace(written, number=checkpoint.number, hash=own_hash, at=checkpoint.at, opening=opening)

    def _heads_since(self, position: Position) -> dict[str, Head]:
        heads: dict[str, Head] = {}
        with self._journal.open("rb") as file:
            file.seek(position.end)
            for entry in self._read(file, position.hash):
                heads |= entry.checkpoint.heads
        return heads

    def _read(self, file: IO[bytes], prev: str | None = None) -> Iterator[Entry]:
        return journal.read(file, [self._key.public_key()], prev, ended_lines_only=True)

    def _sync(self) -> Position:
        position, (size, modified) = self.index.position(), self._size_and_time()
        afresh = Position(key=self._fingerprint)
        if not self._journal.exists():
            if position.end and position.key == self._fingerprint:
                raise BrokenCheckpoints(f"{self._journal} is missing: it had checkpoint {position.number}.")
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
            for entry in self._read(file, position.hash):
                position = self._indexed(position, entry)
        position = replace(position, modified=modified)
        self.index.save(position)
        return position

    def _indexed(self, position: Position, entry: Entry) -> Position:
        checkpoint = entry.checkpoint
        self.index.add(checkpoint)
        is_summary = checkpoint.more or checkpoint.baseline
        erases = not is_summary and _erases_format_1(checkpoint.heads)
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
            files.replace_file(file, signing_keys.new_private_pem(), 0o600)
        key = signing_keys.private_key(file.read_bytes())
        if key is None:
            raise BrokenCheckpoints(f"{file} is not an Ed25519 private key in PEM.")
        public, public_file = signing_keys.public_pem(key.public_key()), self.path / PUBLIC_KEY
        if not public_file.exists() or (not self._size_and_time()[0] and public_file.read_bytes() != public):
            files.replace_file(public_file, public, 0o644)
        return key

    def _locked(self) -> AbstractContextManager[object]:
        return self._lock.acquire(timeout=LOCK_SECONDS, poll_interval=LOCK_POLL_SECONDS)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except filelock.Timeout as error:
            raise Locked(f"Another broker has kept {self.path} locked.") from error
        except OSError as error:
            raise CannotWrite(f"Cannot write the checkpoints in {self.path}: {error.strerror}.") from error
        except sqlite3.OperationalError as error:
            raise CannotIndex(f"Cannot write {self.path / INDEX}: {error}. Is that disk full?") from error
        except sqlite3.Error as error:
            advice = "Stop the brokers and delete it. It is made again from the checkpoints."
            raise CannotWrite(f"{self.path / INDEX} is damaged. {advice}") from error
        finally:
            # Whatever was not saved belongs to a checkpoint that failed. There is no index while the folder is opened.
            with suppress(AttributeError, sqlite3.Error):
                self.index.discard()


def _next(position: Position) -> Checkpoint:
    now = datetime.now(UTC)
    return Checkpoint(journal.FORMAT, position.number + 1, position.hash, now, position.since or now, position.cursor)


def _is_summary_due(position: Position, for_erasure: bool) -> bool:
    is_long = position.end > 2 * position.summary_bytes + SLACK_BYTES
    return not position.baseline and (is_long or (for_erasure and position.holds_erased_hashes))


def _erases_format_1(heads: dict[str, Head]) -> bool:
    return any(head.unsalted and head.kept_from > 1 for head in heads.values())
