"""A mapping that keeps a bounded number and size of values in memory, and the rest in a nameless temporary file.

Sessions interleave in the log, and any of them may have a later event, so a reader can never forget one.
"""

import sqlite3
from collections.abc import Iterator
from typing import Generic, TypeVar

import msgspec

T = TypeVar("T")

IN_MEMORY = 4096
# Encoded. Values are changed in place, so they are weighed again whenever their number has grown by a quarter.
IN_MEMORY_BYTES = 4 * 1024 * 1024

_encode = msgspec.msgpack.Encoder().encode


class SpillMap(Generic[T]):
    """A value may be changed in place, until the next call on its map."""

    def __init__(self, kind: type[T], in_memory: int | None = None) -> None:
        self._in_memory = in_memory or IN_MEMORY
        self._decode = msgspec.msgpack.Decoder(kind).decode
        self._held: dict[str, T] = {}
        self._spilled = False
        self._weigh_at = 1
        # The garbage collector may close it from the thread in which forms are compiled.
        self._file = sqlite3.connect("", check_same_thread=False)
        self._file.executescript("PRAGMA journal_mode = OFF; CREATE TABLE spilled (key TEXT UNIQUE, value BLOB)")

    def __del__(self) -> None:
        self._file.close()

    def get(self, key: str) -> T | None:
        if key in self._held or not self._spilled:
            return self._held.get(key)
        row = self._file.execute("SELECT value FROM spilled WHERE key = ?", (key,)).fetchone()
        return self.put(key, self._decode(row[0])) if row else None

    def put(self, key: str, value: T) -> T:
        if key not in self._held and self._is_full():
            self._spill()
        self._held[key] = value
        return value

    def values(self, *, newest_first: bool = False) -> Iterator[T]:
        """In the order in which their keys were first put."""
        self._spill()
        rows = self._file.execute(f"SELECT value FROM spilled ORDER BY rowid {'DESC' if newest_first else 'ASC'}")
        return (self._decode(value) for (value,) in rows)

    def _is_full(self) -> bool:
        if len(self._held) >= self._in_memory:
            return True
        if len(self._held) < self._weigh_at:
            return False
        self._weigh_at = len(self._held) * 5 // 4 + 1
        return sum(len(_encode(value)) for value in self._held.values()) > IN_MEMORY_BYTES

    def _spill(self) -> None:
        with self._file:
            self._file.executemany(
                "INSERT INTO spilled VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET value = excluded.value",
                ((key, _encode(value)) for key, value in self._held.items()),
            )
        self._held.clear()
        self._spilled, self._weigh_at = True, 1
