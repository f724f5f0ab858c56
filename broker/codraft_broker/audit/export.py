"""An export is JSON lines: a header, each stored message byte for byte, and a trailer that shows it is complete."""

import codecs
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import IO, Final

import msgspec

from codraft_broker.audit.source import Batches, Messages, Progress, Source, picked
from codraft_broker.log.chain import BrokenLog, NewerLog
from codraft_broker.log.stream import Stored
from codraft_contracts.canonical import sha256
from codraft_contracts.stored import UNREADABLE
from codraft_contracts.values import Wire

# Of the file. Each message in it names its own.
FORMAT: Final = 1
BATCH_BYTES = 1024 * 1024


class _AnyHeader(msgspec.Struct, rename="camel"):
    codraft_export: int


class Header(Wire):
    codraft_export: int
    at: datetime
    whole: bool


class Line(Wire, omit_defaults=True):
    """A message that could not stand inside a line of JSON, such as a damaged one, is in `base64` instead."""

    sequence: int
    subject: str
    sha256: str
    envelope: msgspec.Raw = msgspec.Raw()
    base64: bytes = b""


class Trailer(Wire):
    messages: int
    last_sequence: int


_encode = msgspec.json.encode
_raw = msgspec.json.Decoder(msgspec.Raw).decode
_line = msgspec.json.Decoder(Line).decode


async def write(source: Source, file: IO[bytes], now: datetime) -> int:
    """The number of messages."""
    messages = 0
    file.write(_encode(Header(codraft_export=FORMAT, at=now, whole=source.whole)) + b"\n")
    async for batch in source.read():
        file.writelines(_encode(_to_line(stored)) + b"\n" for stored in batch)
        messages += len(batch)
    file.write(_encode(Trailer(messages=messages, last_sequence=source.end)) + b"\n")
    return messages


def _to_line(stored: Stored) -> Line:
    subject, sequence, data = stored
    with suppress(*UNREADABLE):
        raw = _raw(data)
        if len(raw) == len(data) and b"\n" not in data and b"\r" not in data:
            return Line(sequence=sequence, subject=subject, sha256=sha256(data), envelope=raw)
    return Line(sequence=sequence, subject=subject, sha256=sha256(data), base64=data)


class ExportSource:
    def __init__(self, path: Path, progress: Progress = lambda _: None) -> None:
        self._path = path
        self._progress = progress
        _, first_line = next(self._lines(), (0, b""))
        try:
            if msgspec.json.decode(first_line, type=_AnyHeader).codraft_export > FORMAT:
                raise NewerLog(f"{path} was written by a newer Codraft.")
            header = msgspec.json.decode(first_line, type=Header)
        except UNREADABLE:
            raise BrokenLog(f"{path} is not a Codraft export in UTF-8. Make one with `codraft audit export`.") from None
        self.end, self.whole = 0, header.whole

    async def read(self) -> Batches:
        """What comes before a damaged line is given out first, so that the first fault is the first to be found."""
        batch: list[Stored] = []
        size = 0
        try:
            for stored in self._messages():
                batch.append(stored)
                size += len(stored.data)
                if size > BATCH_BYTES:
                    yield batch
                    batch, size = [], 0
        except BrokenLog:
            yield batch
            raise
        yield batch

    def on(self, *subjects: str) -> Messages:
        return picked(self.read(), subjects)

    def _messages(self) -> Iterator[Stored]:
        lines = self._lines()
        next(lines)  # The header.
        for messages, (number, text) in enumerate(lines):
            try:
                line = _line(text)
            except UNREADABLE:
                return self._close(number, text, messages, more=next(lines, None) is not None)
            data = bytes(line.envelope) or line.base64
            if sha256(data) != line.sha256:
                where = f"line {number} of {self._path}"
                raise BrokenLog(f"Message {line.sequence} on {line.subject} ({where}) was altered after the export.")
            yield Stored(line.subject, line.sequence, data)
        raise BrokenLog(f"{self._path} was cut short: its last line is missing.")

    def _close(self, number: int, text: bytes, messages: int, *, more: bool) -> None:
        try:
            trailer = msgspec.json.decode(text, type=Trailer)
        except UNREADABLE:
            raise BrokenLog(f"Line {number} of {self._path} cannot be read.") from None
        if more:
            raise BrokenLog(f"{self._path} goes on after its end, at line {number}.")
        self.end = trailer.last_sequence
        if messages != trailer.messages:
            raise BrokenLog(f"{self._path} has {messages:,} messages, and was written with {trailer.messages:,}.")

    def _lines(self) -> Iterator[tuple[int, bytes]]:
        with self._path.open("rb") as file:
            size = self._path.stat().st_size
            for number, line in enumerate(file, 1):
                if number % 1024 == 0:
                    self._progress(file.tell() / size)
                if line := line.removeprefix(codecs.BOM_UTF8).strip():
                    yield number, line
