"""A small value that all brokers share: the last message on one subject of the live stream, changed by compare-and-set.

It is outside the log, so it outlasts a session's retirement. It is in no backup, and names its user only by a hash.
"""

from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

import msgspec

from codraft_broker.log.stream import Stream
from codraft_contracts import subjects
from codraft_contracts.connection import Outage

T = TypeVar("T")

PREFIX = f"{subjects.LIVE}.share"


@dataclass(frozen=True)
class Reading(Generic[T]):
    value: T
    sequence: int


class Tally(NamedTuple, Generic[T]):
    stream: Stream
    subject: str
    kind: type[T]

    async def read(self) -> Reading[T]:
        """A subject that holds nothing reads as `kind()`."""
        head = await self.stream.head(self.subject)
        if head is None:
            return Reading(self.kind(), 0)
        return Reading(msgspec.json.decode(head.data, type=self.kind), head.sequence)

    async def replace(self, known: Reading[T], value: T) -> Reading[T] | None:
        """The tally as it is now, or None if it has been changed since it was read."""
        sequence = await self.stream.append(self.subject, msgspec.json.encode(value), expected=known.sequence)
        if sequence is None:
            return None
        await self.drop(known)
        return Reading(value, sequence)

    async def drop(self, known: Reading[T]) -> None:
        """Whatever was stored after `known` stays."""
        if known.sequence:
            with suppress(Outage):
                await self.stream.purge(self.subject, before=known.sequence + 1)
