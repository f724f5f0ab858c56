"""Rows in the order of their times, in a temporary file that has no name. They hold no value."""

import sqlite3
from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Generic, TypeVar

import msgspec

T = TypeVar("T")

# Far more than any command records, or any erasure keeps.
ROWS_PER_MESSAGE = 1_000_000
LARGEST = 2**63 - 1
# A row's place is its time in microseconds, and then its position, as one number.
POSITIONS = 10**18

_encode = msgspec.msgpack.Encoder().encode


def position_of(sequence: int, number: int) -> int:
    """Of the row with this number in a stored message. Every dashboard on one log gives it the same."""
    return sequence * ROWS_PER_MESSAGE + number


class RowTable(Generic[T]):
    def __init__(self, kind: type[T]) -> None:
        self._decode = msgspec.msgpack.Decoder(kind).decode
        # The garbage collector may close it from the thread in which forms are compiled.
        self._file = sqlite3.connect("", check_same_thread=False)
        self._file.executescript(
            # A row may name a file, and must not outlast its session's erasure in a free page.
            "PRAGMA journal_mode = OFF; PRAGMA secure_delete = ON;"
            "CREATE TABLE entries (at INTEGER, position INTEGER, session TEXT, value BLOB, PRIMARY KEY (at, position))"
            " WITHOUT ROWID;"
            "CREATE INDEX by_session ON entries (session)"
        )

    def __del__(self) -> None:
        self._file.close()

    def add(self, at: datetime, position: int, session: str, row: T) -> None:
        entry = round(at.timestamp() * 1_000_000), position, session, _encode(row)
        self._file.execute("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)", entry)

    def change(self, session: str, rule: Callable[[T], T]) -> None:
        rows = self._file.execute("SELECT at, position, value FROM entries WHERE session = ?", (session,)).fetchall()
        changed = ((_encode(rule(self._decode(value))), at, position) for at, position, value in rows)
        self._file.executemany("UPDATE entries SET value = ? WHERE at = ? AND position = ?", changed)

    def drop(self, session: str) -> None:
        self._file.execute("DELETE FROM entries WHERE session = ?", (session,))

    def oldest_first(self) -> Iterator[T]:
        rows = self._file.execute("SELECT value FROM entries ORDER BY at, position")
        return (self._decode(value) for (value,) in rows)

    def newest_first(self, before: int | None = None) -> Iterator[tuple[int, T]]:
        """Each with its place, which `before` is one of."""
        at, position = (LARGEST, 0) if before is None else divmod(before, POSITIONS)
        query = "SELECT at, position, value FROM entries WHERE (at, position) < (?, ?) ORDER BY at DESC, position DESC"
        rows = self._file.execute(query, (min(at, LARGEST), position))
        return ((at * POSITIONS + position, self._decode(value)) for at, position, value in rows)
