"""Each subject's latest head, in SQLite, so that neither a start nor a checkpoint reads the journal or the log.

It is only a copy of what the journal adds up to, and is made again from that if it is missing or cannot be opened.
SQLite does not notice a flipped bit, and a summary would sign it, so each row has a checksum.
"""

import sqlite3
import zlib
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import msgspec

from codraft_broker.checkpoints.journal import Checkpoint, Cursor, Head, Lift
from codraft_contracts.losses import Loss

IN_MEMORY = Path(":memory:")
CHECKSUM_BYTES = 4
SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA cache_size = -512;
PRAGMA wal_autocheckpoint = 256;
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS heads (subject TEXT PRIMARY KEY, head BLOB) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS losses (loss BLOB);
CREATE TABLE IF NOT EXISTS lifts (lift BLOB);
CREATE TABLE IF NOT EXISTS position (one INTEGER PRIMARY KEY, position BLOB);
"""


class Position(msgspec.Struct, frozen=True):
    """How far the journal has been read, and what its last checkpoint said.

    `opening` is how the journal begins and `modified` its time, which tell it from another file or an edited one.
    `summary_bytes` is its size when it was last summarised. It `holds_erased_hashes` of format 1 until the next time.
    `absent` is how many sequences had no message when the log was last found to hold every head.
    """

    key: str = ""
    opening: bytes = b""
    modified: int = 0
    end: int = 0
    summary_bytes: int = 0
    number: int = 0
    hash: str | None = None
    at: datetime | None = None
    since: datetime | None = None
    cursor: Cursor = Cursor()
    baseline: bool = True
    holds_erased_hashes: bool = False
    absent: int | None = None


_decode_head = msgspec.json.Decoder(Head).decode
_decode_position = msgspec.json.Decoder(Position).decode


class Index:
    """Changes count from `save` on."""

    def __init__(self, path: Path) -> None:
        try:
            self._db = _connect(path)
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError:
            for suffix in ("", "-wal", "-shm"):
                path.with_name(path.name + suffix).unlink(missing_ok=True)
            self._db = _connect(path)

    def close(self) -> None:
        self._db.close()

    def position(self) -> Position:
        return _position_in(self._db)

    def head(self, subject: str) -> Head | None:
        row = self._db.execute("SELECT head FROM heads WHERE subject = ?", (subject,)).fetchone()
        return _decode_head(_checked(row[0], subject)) if row else None

    def heads(self, after: str, most: int) -> dict[str, Head]:
        """In the order of their subjects."""
        rows = self._db.execute("SELECT * FROM heads WHERE subject > ? ORDER BY subject LIMIT ?", (after, most))
        return {subject: _decode_head(_checked(head, subject)) for subject, head in rows}

    def pages(self, size: int) -> Iterator[dict[str, Head]]:
        after = ""
        while page := self.heads(after, size):
            yield page
            after = next(reversed(page))

    def losses(self) -> tuple[Loss, ...]:
        rows = self._db.execute("SELECT * FROM losses")
        return tuple(msgspec.json.decode(_checked(loss), type=Loss) for (loss,) in rows)

    def lifts(self) -> tuple[Lift, ...]:
        rows = self._db.execute("SELECT * FROM lifts")
        return tuple(msgspec.json.decode(_checked(lift), type=Lift) for (lift,) in rows)

    def add(self, checkpoint: Checkpoint) -> None:
        heads = ((subject, _encode(head, subject)) for subject, head in checkpoint.heads.items())
        self._db.executemany("INSERT OR REPLACE INTO heads VALUES (?, ?)", heads)
        self._db.executemany("INSERT INTO losses VALUES (?)", [(_encode(loss),) for loss in checkpoint.losses])
        self._db.executemany("INSERT INTO lifts VALUES (?)", [(_encode(lift),) for lift in checkpoint.lifts])

    def clear(self) -> None:
        self._db.execute("DELETE FROM heads")
        self._db.execute("DELETE FROM losses")
        self._db.execute("DELETE FROM lifts")

    def save(self, position: Position) -> None:
        self._db.execute("INSERT OR REPLACE INTO position VALUES (1, ?)", (_encode(position),))
        self._db.commit()

    def discard(self) -> None:
        self._db.rollback()

    def drop_old_pages(self) -> None:
        self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _encode(value: object, subject: str = "") -> bytes:
    data = msgspec.json.encode(value)
    return _checksum(data, subject) + data


def _checked(row: object, subject: str = "") -> bytes:
    if not isinstance(row, bytes) or row[:CHECKSUM_BYTES] != _checksum(row[CHECKSUM_BYTES:], subject):
        raise sqlite3.DatabaseError("A row fails its checksum.")
    return row[CHECKSUM_BYTES:]


def _checksum(data: bytes, subject: str) -> bytes:
    return zlib.crc32(subject.encode() + data).to_bytes(CHECKSUM_BYTES)


def _position_in(db: sqlite3.Connection) -> Position:
    row = db.execute("SELECT position FROM position").fetchone()
    return _decode_position(_checked(row[0])) if row else Position()


def _connect(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path)
    try:
        db.executescript(SCHEMA)
        _position_in(db)
    except sqlite3.Error:
        db.close()
        raise
    return db
