"""The backup file. It is written and read a message at a time, and a reader that reaches its end has had all of it.

Inside gzip, format 1 is:

    codraft-backup 1
    {"made_at": …, "codraft": …}
    SUBJECT LENGTH                   for each message, followed by
    …                                its bytes exactly as they were stored, and a newline
    end SHA256                       of everything before this line
"""

import gzip
import hashlib
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Final, NamedTuple

import msgspec

from codraft.nats_server.config import MAX_PAYLOAD_BYTES
from codraft.problem import Problem
from codraft.whole_file import whole_file
from codraft_contracts import subjects

FORMAT: Final = 1
LINE_BYTES = 4096

_MAGIC = re.compile(rb"codraft-backup ([0-9]{1,9})\n")
_PREFIXES = "|".join(map(re.escape, (subjects.LOG, subjects.RECORDS)))
_FRAME = re.compile(rf"((?:{_PREFIXES})(?:\.[A-Za-z0-9_:-]+)+) ([0-9]{{1,9}})\n".encode())


class Header(msgspec.Struct, frozen=True):
    made_at: datetime
    codraft: str


class Message(NamedTuple):
    subject: str
    data: bytes


class Writer:
    def __init__(self, file: gzip.GzipFile) -> None:
        self._file = file
        self.hash = hashlib.sha256()

    def add(self, subject: str, data: bytes) -> None:
        self.put(b"%s %d\n%s\n" % (subject.encode(), len(data), data))

    def put(self, data: bytes) -> None:
        self.hash.update(data)
        self._file.write(data)


@contextmanager
def writing(path: Path, header: Header) -> Iterator[Writer]:
    """The file, which only its owner can read, appears whole or not at all."""
    try:
        with whole_file(path) as file, gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
            writer = Writer(packed)
            writer.put(b"codraft-backup %d\n%s\n" % (FORMAT, msgspec.json.encode(header)))
            yield writer
            packed.write(_last_line(writer.hash.hexdigest()))
    except OSError as error:
        raise Problem(f"Cannot write {path} ({error.strerror}).") from error


class Archive:
    def __init__(self, path: Path) -> None:
        self.path = path

    def header(self) -> Header:
        with self._opened() as file:
            return self._read_header(file)[0]

    def messages(self) -> Iterator[Message]:
        """Raises at the latest where it would have ended, so trust nothing until then."""
        with self._opened() as file:
            hashed = hashlib.sha256(self._read_header(file)[1])
            while frame := _FRAME.fullmatch(line := file.readline(LINE_BYTES)):
                data = file.read(min(int(frame[2]), MAX_PAYLOAD_BYTES) + 1)
                hashed.update(line + data)
                yield Message(frame[1].decode(), data[:-1])
            if line != _last_line(hashed.hexdigest()) or file.read(1):
                raise self.damaged()

    def damaged(self) -> Problem:
        return Problem(f"{self.path} is damaged or cut short.")

    def _read_header(self, file: gzip.GzipFile) -> tuple[Header, bytes]:
        try:
            first = file.readline(LINE_BYTES)
            magic = _MAGIC.fullmatch(first)
        except gzip.BadGzipFile:
            magic = None
        if magic is None:
            raise Problem(f"{self.path} is not a Codraft backup, or is damaged.")
        if int(magic[1]) > FORMAT:
            raise Problem(f"{self.path} is a backup of format {int(magic[1])}, from a newer Codraft. Upgrade first.")
        second = file.readline(LINE_BYTES)
        return msgspec.json.decode(second, type=Header), first + second

    @contextmanager
    def _opened(self) -> Iterator[gzip.GzipFile]:
        try:
            with gzip.GzipFile(self.path, "rb") as file:
                yield file
        except (gzip.BadGzipFile, EOFError, zlib.error, msgspec.DecodeError, UnicodeDecodeError):
            raise self.damaged() from None
        except OSError as error:
            raise Problem(f"Cannot read {self.path} ({error.strerror}).") from error


def _last_line(digest: str) -> bytes:
    return f"end {digest}\n".encode()
