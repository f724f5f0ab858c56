"""The file of checkpoints: one signed line each, which names the line before it and lists only what has changed.

A series opens with a line that has no `prev`. Files may be joined end to end, and then hold several series.
"""

import codecs
from collections import deque
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import IO, Final, NamedTuple

import msgspec
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from codraft_contracts.canonical import sha256
from codraft_contracts.connection import Unfit
from codraft_contracts.losses import Loss
from codraft_contracts.sign_ins import EndedSignIns
from codraft_contracts.stored import UNREADABLE
from codraft_contracts.values import Settings

FORMAT: Final = 1
# What is signed begins with this, so that the key's signature on anything else is no checkpoint.
CONTEXT: Final = b"codraft checkpoint\n"


class BrokenCheckpoints(Unfit):
    """A checkpoint was altered, dropped or signed by another key."""


class Head(msgspec.Struct, frozen=True, omit_defaults=True, rename="camel"):
    """A subject's last checkpointed message. Only the messages before version `kept_from` may be absent.

    `settings`, `sign_ins`, `disconnected` and `key_hash` are what a broker needs to store a withdrawal again, if the
    log loses it. `unsalted` says that the subject has messages of format 1. One that is `lost` has none left.
    """

    version: int
    hash: str
    kept_from: int = 1
    settings: Settings | None = None
    sign_ins: EndedSignIns | None = None
    disconnected: bool = False
    key_hash: str | None = None
    unsalted: bool = False
    lost: bool = False


class Cursor(msgspec.Struct, frozen=True):
    """The last message that was looked at. A restore numbers the stream afresh, so this proves nothing."""

    sequence: int = 0
    subject: str = ""
    hash: str = ""


class Lift(msgspec.Struct, frozen=True):
    """An operator lifted the fence, which acknowledges each loss that had been found by then."""

    at: datetime
    by: str


class Checkpoint(msgspec.Struct, frozen=True, omit_defaults=True, rename="camel"):
    """`since` is when the series began. Until its `baseline` is complete, the log is taken as it is found.

    With `more`, this is part of a summary of earlier checkpoints, which goes on in the next line.
    """

    format: int
    number: int
    prev: str | None
    at: datetime
    since: datetime
    cursor: Cursor
    heads: dict[str, Head] = {}
    losses: tuple[Loss, ...] = ()
    lifts: tuple[Lift, ...] = ()
    baseline: bool = False
    more: bool = False


class Entry(NamedTuple):
    """`hash` is what the next checkpoint names, and `end` is the offset after this one's line."""

    checkpoint: Checkpoint
    hash: str
    end: int


class _Line(msgspec.Struct):
    signature: bytes
    checkpoint: msgspec.Raw


class _AnyFormat(msgspec.Struct):
    format: int


_decode_line = msgspec.json.Decoder(_Line).decode
_decode_format = msgspec.json.Decoder(_AnyFormat).decode
_decode_checkpoint = msgspec.json.Decoder(Checkpoint).decode


def sign(checkpoint: Checkpoint, key: Ed25519PrivateKey) -> tuple[bytes, str]:
    """Its line, and its hash."""
    body = msgspec.json.encode(checkpoint)
    return msgspec.json.encode(_Line(key.sign(CONTEXT + body), msgspec.Raw(body))) + b"\n", sha256(body)


def read(
    file: IO[bytes], keys: Sequence[Ed25519PublicKey], prev: str | None = None, *, ended_lines_only: bool = False
) -> Iterator[Entry]:
    """From the file's position, where the checkpoint before has the hash `prev`. A torn last line is left out.

    An editor may have saved a copy, so a whole last line counts without its newline, unless `ended_lines_only`.
    """
    end, number, more = file.tell(), None, False
    for raw in file:
        start, end = end, end + len(raw)
        line = raw.removeprefix(codecs.BOM_UTF8).strip()
        if not raw.endswith(b"\n") and (ended_lines_only or not _is_whole(line)):
            break
        if not line:
            continue
        where = f"The checkpoint at byte {start} of {file.name}" + (f", after number {number}," if number else "")
        body = _signed_body(line, keys, where)
        if _decode_format(body).format > FORMAT:
            raise BrokenCheckpoints(f"{where} was written by a newer Codraft. Upgrade first.")
        checkpoint = _decode_checkpoint(body)
        opens_a_series = checkpoint.prev is None and not more
        if checkpoint.prev != prev and not opens_a_series:
            raise BrokenCheckpoints(f"{where} does not follow the one before it: one was dropped, or moved.")
        number, more, prev = checkpoint.number, checkpoint.more, sha256(body)
        yield Entry(checkpoint, prev, end)
    if more:
        raise BrokenCheckpoints(f"{file.name} was cut short after checkpoint {number}.")


def last_cursor(file: IO[bytes]) -> Cursor:
    """No signature is checked. Raises one of `UNREADABLE`."""
    last = deque((line for line in file if line.endswith(b"\n")), maxlen=1)
    return _decode_checkpoint(_decode_line(last[0]).checkpoint).cursor if last else Cursor()


def _is_whole(line: bytes) -> bool:
    try:
        _decode_line(line)
    except UNREADABLE:
        return False
    return True


def _signed_body(line: bytes, keys: Sequence[Ed25519PublicKey], where: str) -> bytes:
    try:
        signed = _decode_line(line)
    except UNREADABLE:
        raise BrokenCheckpoints(f"{where} cannot be read.") from None
    body = bytes(signed.checkpoint)
    for key in keys:
        try:
            key.verify(signed.signature, CONTEXT + body)
        except InvalidSignature:
            continue
        return body
    raise BrokenCheckpoints(f"{where} was altered, or signed by another key.")
