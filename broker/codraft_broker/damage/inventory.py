"""A process's copy of the records' inventory, and of the erasures that excuse an absence, in a file with no name."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import suppress

import msgspec

from codraft_broker.log.chain import BrokenLog, unseal
from codraft_broker.log.stream import Stored
from codraft_contracts.erasing import RecordsErased
from codraft_contracts.events import RecordsNoted
from codraft_contracts.inventory import Noted
from codraft_contracts.stored import UNREADABLE, NewerFormat, StoredDecoder

_SCHEMA = """
PRAGMA journal_mode = OFF;
CREATE TABLE noted (place INTEGER PRIMARY KEY, sequence INTEGER, list_key TEXT, fingerprint TEXT UNIQUE);
CREATE INDEX by_list ON noted (list_key);
CREATE TABLE excused (fingerprint TEXT PRIMARY KEY) WITHOUT ROWID;
"""
_UNEXCUSED = "NOT EXISTS (SELECT 1 FROM excused WHERE excused.fingerprint = noted.fingerprint)"

_decode_mark = StoredDecoder(RecordsErased).decode


class Inventory:
    """Entries have places, from 1, in the order in which they were noted. `last` is the latest entry."""

    def __init__(self) -> None:
        self.last: Noted | None = None
        # The garbage collector may close it from the thread in which forms are compiled.
        self._file = sqlite3.connect("", check_same_thread=False)
        self._file.executescript(_SCHEMA)

    def __del__(self) -> None:
        self._file.close()

    @property
    def size(self) -> int:
        return int(self._file.execute("SELECT coalesce(max(place), 0) FROM noted").fetchone()[0])

    def take_note(self, stored: Stored) -> None:
        """One that cannot be read is damage to the log, and is reported as that."""
        with suppress(BrokenLog):
            for event in unseal(stored).events:
                if isinstance(event, RecordsNoted) and event.entries:
                    rows = map(msgspec.structs.astuple, event.entries)
                    self._file.executemany("INSERT OR IGNORE INTO noted VALUES (NULL, ?, ?, ?)", rows)
                    self.last = event.entries[-1]

    def take_mark(self, stored: Stored) -> None:
        """The mark of an erasure or a retirement, from the records' stream."""
        with suppress(NewerFormat, *UNREADABLE):
            self.excuse(_decode_mark(stored.data).fingerprints)

    def excuse(self, fingerprints: Iterable[str]) -> None:
        self._file.executemany("INSERT OR IGNORE INTO excused VALUES (?)", ((each,) for each in fingerprints))

    def has(self, fingerprint: str) -> bool:
        return self._file.execute("SELECT 1 FROM noted WHERE fingerprint = ?", (fingerprint,)).fetchone() is not None

    def expected_in(self, list_key: str, after: int, through: int, most: int) -> list[tuple[int, str]]:
        """The place and the fingerprint of what one list should hold."""
        query = (
            f"SELECT place, fingerprint FROM noted WHERE list_key = ? AND place > ? AND place <= ? AND {_UNEXCUSED} "
            "ORDER BY place LIMIT ?"
        )
        return self._file.execute(query, (list_key, after, through, most)).fetchall()

    def unexcused(self) -> Iterator[Noted]:
        """List by list."""
        query = f"SELECT sequence, list_key, fingerprint FROM noted WHERE {_UNEXCUSED} ORDER BY list_key, place"
        return (Noted(*row) for row in self._file.execute(query))
