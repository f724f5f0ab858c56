"""All that Codraft needs from one stream of stored messages. Every method may raise `Outage`."""

from collections.abc import AsyncGenerator
from typing import NamedTuple, Protocol

from codraft_contracts.connection import Outage
from codraft_contracts.refusals import STORE_FULL, Refusal


class Stored(NamedTuple):
    subject: str
    sequence: int
    data: bytes


class StoreFull(Exception):
    """The append was refused for want of room. Nothing was dropped."""

    refusal = STORE_FULL


class NotCheckpointed(Outage):
    """What was asked for is in the log and in force, but no signed checkpoint could be written."""

    refusal = Refusal(
        "unavailable",
        "This has taken effect, but it could not be put in a signed checkpoint, so a damaged store could undo it "
        "unnoticed. Try again. `codraft doctor` and the server's output say more.",
    )


class Guard(Protocol):
    """Holds a stream's reads and appends back for as long as it may have gone backwards. See `rewind.py`."""

    @property
    def is_sure(self) -> bool: ...

    async def make_sure(self) -> None: ...

    def see(self, stored: Stored) -> None: ...


class Stream(Protocol):
    async def head(self, subject: str) -> Stored | None:
        """The last message on a subject or wildcard, as the stream's leader has it."""

    async def first(self, subject: str, *, after: int = 0) -> Stored | None:
        """The first message on a subject or wildcard that comes after this sequence."""

    async def append(self, subject: str, data: bytes, *, expected: int | None) -> int | None:
        """The new sequence; or none, if the subject's last sequence is not `expected` (0 for an empty subject)."""

    def read(self, subject: str, *, after: int = 0, until: int | None) -> AsyncGenerator[list[Stored], None]:
        """Batches, in order and with nothing missed, up to sequence `until`. Without that, it follows for ever."""

    async def last_sequence(self) -> int: ...

    async def ends_at(self, sequence: int) -> bool:
        """Whether the stream's leader has nothing after this."""

    async def subjects(self, wildcard: str) -> list[str]: ...

    async def counts(self, wildcard: str) -> dict[str, int]:
        """The number of messages on each subject, with those that fail their checksums."""

    async def purge(self, subject: str, *, before: int) -> None: ...


async def end_of(stream: Stream, subject: str) -> int:
    """A sequence up to which to read a subject or wildcard, or 0 if it has nothing.

    If its last message fails its checksum, NATS says that it has no head, however many come before.
    """
    if head := await stream.head(subject):
        return head.sequence
    return await last_readable(stream, subject, await stream.last_sequence()) if await stream.first(subject) else 0


async def last_readable(stream: Stream, subject: str, end: int) -> int:
    """`end`, or the sequence of the last message that NATS gives out, if that is earlier. It finds that by bisection.

    A read up to an empty sequence is right too, but waits a second to learn that nothing more comes.
    """
    filled, empty, tried = 0, end + 1, end
    while empty - filled > 1:
        if await stream.first(subject, after=tried - 1):
            filled = tried
        else:
            empty = tried
        tried = (filled + empty) // 2
    return filled


async def everything(stream: Stream, subject: str) -> AsyncGenerator[Stored, None]:
    """Each message that is stored on a subject or wildcard now."""
    if end := await end_of(stream, subject):
        async for batch in stream.read(subject, until=end):
            for stored in batch:
                yield stored


async def up_to_head(stream: Stream, subject: str) -> AsyncGenerator[Stored, None]:
    """As `everything`, with one request fewer for an empty subject. It finds nothing behind a damaged head."""
    if head := await stream.head(subject):
        async for batch in stream.read(subject, until=head.sequence):
            for stored in batch:
                yield stored
