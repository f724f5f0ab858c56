"""Records have no chain, and a stream cannot show that its own end has gone. So the log keeps an inventory of them.

An entry holds no value and no name. It outlives an erasure, so nothing that was submitted can be guessed from it.
"""

from contextlib import suppress
from typing import Final, Literal

import msgspec

from codraft_contracts import subjects
from codraft_contracts.canonical import sha256
from codraft_contracts.stored import UNREADABLE
from codraft_contracts.values import Wire

INVENTORY_SUBJECT: Final = f"{subjects.LOG}.records.inventory"
# A backup of a damaged store adds a subject under this, which lists what is missing.
DAMAGE_SUBJECTS: Final = f"{subjects.LOG}.damage"
FINGERPRINT_DIGITS: Final = 32
SALT_BYTES: Final = 16


class Noted(msgspec.Struct, frozen=True, array_like=True):
    """One message of the records. `sequence` is where it was when it was noted: a restore numbers the stream afresh."""

    sequence: int
    list_key: str
    fingerprint: str


class Damage(Wire, omit_defaults=True):
    """`error` is a whole sentence, which names the rest where they are known."""

    stream: Literal["log", "records"]
    error: str
    subject: str | None = None
    sequence: int | None = None


class _Outline(msgspec.Struct):
    """The parts of a stored record that say nothing of its values."""

    salt: str | None = None
    id: str = ""
    at: str = ""
    status: str = ""
    version: int = 1


_outline = msgspec.json.Decoder(_Outline).decode


def list_key_of(subject: str) -> str:
    """The hashes of a form and of a user, as in the subject or the wildcard of their records."""
    return ".".join(subject.removeprefix(f"{subjects.RECORDS}.").split(".")[:2])


def fingerprint(subject: str, data: bytes) -> str:
    """Of all its bytes, unless it is a record with no salt, as those of format 1 are. Then it leaves out the values."""
    with suppress(*UNREADABLE):
        outline = _outline(data)
        if outline.id and outline.salt is None:
            data = msgspec.json.encode(outline)
    return sha256(b"%s %s" % (subject.encode(), data))[:FINGERPRINT_DIGITS]
