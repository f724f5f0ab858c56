"""Rows in the order of the log, in a temporary file that has no name. They hold no value."""

import sqlite3
from collections.abc import Iterator
from typing import Generic, TypeVar

import msgspec

T = TypeVar("T")

# Far more than any command records.
EVENTS_PER_MESSAGE = 1000
LAST_POSITION = 2**63 - 1

_encode = msgspec.msgpack.Encoder().encode


def position_of(sequence: int, number: int) -> int:
    """Of the row with this number in a stored message. Every dashboard on one log gives it the same."""
    return sequence * EVENTS_PER_MESSAGE + number


class RowTable(Generic[T]):
    def __init__(self, kind: type[T]) -> None:
        self._decode = msgspec.msgpack.Decoder(kind).decode
        # The garbage collector may close it from the thread in which forms are compiled.
        self._file = sqlite3.connect("", check_same_thread=False)
        self._file.executescript(
            "PRAGMA journal_mode = OFF;"
            "CREATE TABLE entries (position INTEGER PRIMARY KEY, session TEXT, value BLOB);"
            "CREATE INDEX by_session ON entries (session)"
        )

    def __del__(self) -> None:
        self._file.close()

    def add(self, position: int, session: str, row: T) -> None:
        self._file.execute("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", (position, session, _encode(row)))

    def drop(self, session: str) -> None:
        self._file.execute("DELETE FROM entries WHERE session = ?", (session,))

    def newest_first(self, before: int | None = None) -> Iterator[tuple[int, T]]:
        query = "SELECT position, value FROM entries WHERE position < ? ORDER BY position DESC"
        rows = self._file.execute(query, (LAST_POSITION if before is None else before,))
        return ((position, self._decode(value)) for position, value in rows)
