"""Disclosures in the order of the log, in a temporary file that has no name. Like them, it holds no value."""

import sqlite3
from collections.abc import Iterator

import msgspec

from codraft_broker.audit.disclosures import Disclosure

# Far more than any command records.
RELEASES_PER_MESSAGE = 1000
LAST_POSITION = 2**63 - 1

_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(Disclosure).decode


def position_of(sequence: int, number: int) -> int:
    """Of the release with this number in a stored message. Every dashboard on one log gives it the same."""
    return sequence * RELEASES_PER_MESSAGE + number


class DisclosureTable:
    def __init__(self) -> None:
        # The garbage collector may close it from the thread in which forms are compiled.
        self._file = sqlite3.connect("", check_same_thread=False)
        self._file.executescript(
            "PRAGMA journal_mode = OFF;"
            "CREATE TABLE disclosures (position INTEGER PRIMARY KEY, session TEXT, value BLOB);"
            "CREATE INDEX by_session ON disclosures (session)"
        )

    def __del__(self) -> None:
        self._file.close()

    def add(self, position: int, disclosure: Disclosure) -> None:
        row = position, disclosure.session, _encode(disclosure)
        self._file.execute("INSERT OR REPLACE INTO disclosures VALUES (?, ?, ?)", row)

    def drop(self, session: str) -> None:
        self._file.execute("DELETE FROM disclosures WHERE session = ?", (session,))

    def newest_first(self, before: int | None) -> Iterator[tuple[int, Disclosure]]:
        query = "SELECT position, value FROM disclosures WHERE position < ? ORDER BY position DESC"
        rows = self._file.execute(query, (LAST_POSITION if before is None else before,))
        return ((position, _decode(value)) for position, value in rows)
