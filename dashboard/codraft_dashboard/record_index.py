"""Where in the records' stream each submission's last state is, so that a page or a `unique` check reads only its own.

A list is read once, when it is first wanted, and from then on only what is new. The index is in a temporary file that
has no name. It holds no value, and of a `unique` field only a keyed hash.
"""

import asyncio
import hashlib
import sqlite3
from collections.abc import Callable, Hashable, Iterable
from contextlib import aclosing, suppress
from secrets import token_bytes
from typing import Literal, NamedTuple
from weakref import WeakValueDictionary

from codraft_broker.read_model import Stored, Stream, end_of
from codraft_contracts.forms.form import Form
from codraft_contracts.forms.unique import taken_values
from codraft_contracts.inventory import fingerprint
from codraft_contracts.pacing import Pacer
from codraft_contracts.stored import UNREADABLE
from codraft_contracts.values import Fields
from codraft_dashboard.submissions import Submission, short_hash

Kind = Literal["records", "proposals", "waiting"]

LAST_PLACE = 2**63 - 1

_SCHEMA = """
PRAGMA journal_mode = OFF;
CREATE TABLE lists (list INTEGER PRIMARY KEY, name TEXT UNIQUE, first INTEGER, through INTEGER, checked INTEGER);
CREATE TABLE fingerprints (list INTEGER, fingerprint TEXT, PRIMARY KEY (list, fingerprint)) WITHOUT ROWID;
CREATE TABLE items (
    list INTEGER, id TEXT, sequence INTEGER, size INTEGER,
    record_place INTEGER, proposal_place INTEGER, is_record INTEGER, is_waiting INTEGER,
    PRIMARY KEY (list, id)
) WITHOUT ROWID;
CREATE INDEX records ON items (list, record_place) WHERE is_record;
CREATE INDEX proposals ON items (list, proposal_place) WHERE proposal_place IS NOT NULL;
CREATE INDEX waiting ON items (list, proposal_place) WHERE is_waiting;
CREATE TABLE unique_values (list INTEGER, hash BLOB, id TEXT, PRIMARY KEY (list, hash, id)) WITHOUT ROWID;
CREATE INDEX by_item ON unique_values (list, id);
"""
_PUT_ITEM = """
INSERT INTO items VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
    sequence = excluded.sequence, size = excluded.size, record_place = coalesce(record_place, excluded.record_place),
    is_record = excluded.is_record, is_waiting = excluded.is_waiting
"""
# For each kind, the column that orders it and the condition for being in it.
_KINDS: dict[Kind, tuple[str, str]] = {
    "records": ("record_place", "is_record"),
    "proposals": ("proposal_place", "proposal_place IS NOT NULL"),
    "waiting": ("proposal_place", "is_waiting"),
}


class Item(NamedTuple):
    """`place` is the sequence of the message that put it into its list, and `sequence` that of its last state."""

    id: str
    place: int
    sequence: int
    size_bytes: int


class IndexedList:
    """The submissions on one subject or wildcard, as they were when `RecordIndex.of` returned, or later."""

    def __init__(self, file: sqlite3.Connection, number: int, form: Form | None, hash_key: bytes) -> None:
        self._file = file
        self._number = number
        self._form = form
        self._hash_key = hash_key

    def count(self, kind: Kind) -> int:
        query = f"SELECT count(*) FROM items WHERE list = ? AND {_KINDS[kind][1]}"
        return int(self._file.execute(query, (self._number,)).fetchone()[0])

    def between(self, kind: Kind, after: int, before: int, most: int, *, newest_first: bool = False) -> list[Item]:
        place, condition = _KINDS[kind]
        query = (
            f"SELECT id, {place}, sequence, size FROM items INDEXED BY {kind} WHERE list = ? AND {condition} "
            f"AND {place} > ? AND {place} < ? ORDER BY {place} {'DESC' if newest_first else 'ASC'} LIMIT ?"
        )
        return [Item(*row) for row in self._file.execute(query, (self._number, after, before, most))]

    def place_of(self, kind: Kind, submission_id: str) -> int | None:
        """One that has left its list since keeps its place, so that paging can go on from it."""
        return self._column(_KINDS[kind][0], submission_id)

    def sequence_of(self, submission_id: str) -> int | None:
        return self._column("sequence", submission_id)

    def unique_hashes(self, values: Fields) -> set[bytes]:
        taken = taken_values(self._form, [values]) if self._form else {}
        spelled = (b"%s\0%s" % (name.encode(), key) for name, keys in taken.items() for key in keys)
        return {hashlib.blake2b(each, digest_size=16, key=self._hash_key).digest() for each in spelled}

    def holders(self, hashes: Iterable[bytes], other_than: str) -> set[int]:
        """For each of these unique values that is in use, the sequence of one record that has it."""
        query = "SELECT id FROM unique_values WHERE list = ? AND hash = ? AND id != ? LIMIT 1"
        found = (self._file.execute(query, (self._number, each, other_than)).fetchone() for each in hashes)
        return {sequence for row in found if row and (sequence := self.sequence_of(row[0]))}

    def distrust(self) -> None:
        """A message that it names is gone, so it is read afresh when it is next wanted."""
        self._file.execute("UPDATE lists SET first = -1 WHERE list = ?", (self._number,))

    def has(self, its_fingerprint: str) -> bool:
        query = "SELECT 1 FROM fingerprints WHERE list = ? AND fingerprint = ?"
        return self._file.execute(query, (self._number, its_fingerprint)).fetchone() is not None

    @property
    def checked_to(self) -> int:
        """The place in the inventory up to which the list is known to lack nothing."""
        return int(self._file.execute("SELECT checked FROM lists WHERE list = ?", (self._number,)).fetchone()[0])

    @checked_to.setter
    def checked_to(self, place: int) -> None:
        self._file.execute("UPDATE lists SET checked = ? WHERE list = ?", (place, self._number))

    def take(self, stored: Stored, submission: Submission) -> None:
        seen = self._number, fingerprint(stored.subject, stored.data)
        self._file.execute("INSERT OR IGNORE INTO fingerprints VALUES (?, ?)", seen)
        key, sequence, is_record = (self._number, submission.id), stored.sequence, submission.is_record
        places = sequence if is_record else None, sequence if submission.is_proposal else None
        is_waiting = submission.status in ("open", "failed")
        self._file.execute(_PUT_ITEM, (*key, sequence, len(stored.data), *places, is_record, is_waiting))
        if self._form and self._form.unique_fields:
            self._file.execute("DELETE FROM unique_values WHERE list = ? AND id = ?", key)
            for each in self.unique_hashes(submission.values) if is_record else ():
                self._file.execute("INSERT INTO unique_values VALUES (?, ?, ?)", (self._number, each, submission.id))
        self._file.execute("UPDATE lists SET through = ? WHERE list = ?", (sequence, self._number))

    def _column(self, name: str, submission_id: str) -> int | None:
        query = f"SELECT {name} FROM items WHERE list = ? AND id = ?"
        row = self._file.execute(query, (self._number, submission_id)).fetchone()
        return row[0] if row else None


class RecordIndex:
    def __init__(self, stream: Stream, read: Callable[[Stored], Submission], pacer: Pacer) -> None:
        self._stream = stream
        self._read = read
        self._pacer = pacer
        self._hash_key = token_bytes(16)
        self._catching_up: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        # The garbage collector may close it from the thread in which forms are compiled.
        self._file = sqlite3.connect("", check_same_thread=False)
        self._file.executescript(_SCHEMA)

    def __del__(self) -> None:
        self._file.close()

    async def of(self, subject: str, reader: Hashable, form: Form | None = None) -> IndexedList:
        """Up to the subject's head. It knows the values of the `form`'s unique fields. `reader` is who is paced."""
        name = short_hash(subject, [node.field.name for node in form.unique_fields] if form else [])
        async with self._catching_up.setdefault(name, asyncio.Lock()):
            first, last = await self._ends_of(subject)
            number, through = self._open(name, first)
            indexed = IndexedList(self._file, number, form, self._hash_key)
            async with aclosing(self._stream.read(subject, after=through, until=last)) as batches:
                async for batch in batches:
                    async with self._pacer.step(reader, len(batch), sum(len(stored.data) for stored in batch)):
                        for stored in batch:
                            # One that is no record is left out, and the inventory then shows the list as incomplete.
                            with suppress(*UNREADABLE):
                                indexed.take(stored, self._read(stored))
            return indexed

    def distrust_all(self) -> None:
        """Records have been erased, and their mark does not say whose."""
        self._file.execute("UPDATE lists SET first = -1")

    async def _ends_of(self, subject: str) -> tuple[int, int]:
        first, last = await asyncio.gather(self._stream.first(subject), self._stream.head(subject))
        if first is None:
            return 0, 0
        return first.sequence, last.sequence if last else await end_of(self._stream, subject)

    def _open(self, name: str, first: int) -> tuple[int, int]:
        """The list's number, and how far it has been read. One that begins elsewhere now has been purged."""
        self._file.execute("INSERT OR IGNORE INTO lists VALUES (NULL, ?, ?, 0, 0)", (name, first))
        query = "SELECT list, first, through FROM lists WHERE name = ?"
        number, known_first, through = self._file.execute(query, (name,)).fetchone()
        if known_first == first:
            return number, through
        self._file.execute("DELETE FROM fingerprints WHERE list = ?", (number,))
        self._file.execute("DELETE FROM items WHERE list = ?", (number,))
        self._file.execute("DELETE FROM unique_values WHERE list = ?", (number,))
        self._file.execute("UPDATE lists SET first = ?, through = 0, checked = 0 WHERE list = ?", (first, number))
        return number, 0
