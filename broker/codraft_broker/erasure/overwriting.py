"""Overwrites stored messages in NATS's own files. A purge would only drop them from its index."""

from collections.abc import AsyncIterator
from contextlib import suppress

from nats.aio.client import Client

from codraft_broker.log import api
from codraft_broker.log.chain import BrokenLog, unseal
from codraft_broker.log.jetstream import NatsStream
from codraft_broker.log.lagging import lagging_nodes, peers_of
from codraft_broker.log.stream import Stored, everything
from codraft_contracts import events as e
from codraft_contracts.connection import Outage

# NATS gives the last of these for every kind of failure.
_NOT_DELETED = (api.NO_MESSAGE, 10043, 10057)

NOT_BEGUN = "NATS node {} is down or behind, and would keep the content in its files. Try again when it is back."
NOT_CONFIRMED = (
    "NATS node {} went away while a message was overwritten, and may keep that message in its files. "
    "Start it with an empty store folder, so that it copies the streams afresh. Then try again."
)


class NodeAway(Outage):
    """A node that catches up from a snapshot drops a message without overwriting it, and nothing can do so later."""


async def denies_overwriting(client: Client, stream: str) -> bool:
    """As every stream does that the first release created."""
    info = await api.stream_info(client, stream)
    return info is not None and info.config.deny_delete


class Overwriter:
    def __init__(self, client: Client, name: str) -> None:
        self._client = client
        self._name = name
        self._stream = NatsStream(client, name)
        self._has_peers: bool | None = None

    async def message(self, subject: str, sequence: int) -> None:
        """Another run may have overwritten it already."""
        if self._has_peers is None:
            self._has_peers = bool(await peers_of(self._client, self._name))
            await self._need_every_node(NOT_BEGUN)
        verb = f"STREAM.MSG.DELETE.{self._name}"
        error = (await api.call(self._client, verb, {"seq": sequence}, expect=_NOT_DELETED)).error
        if error and (left := await self._stream.first(subject, after=sequence - 1)) and left.sequence == sequence:
            raise Outage(f"NATS would not overwrite message {sequence} of {self._name}: {error.description}.")
        await self._need_every_node(NOT_CONFIRMED)

    async def behind_tombstone(self, subject: str) -> int:
        """How many messages there were. The newest goes first, so that whatever is left is still a chain from
        version 1, and still names its user.
        """
        sequences = await superseded(everything(self._stream, subject))
        for sequence in reversed(sequences):
            await self.message(subject, sequence)
        return len(sequences)

    async def _need_every_node(self, otherwise: str) -> None:
        if self._has_peers and (lagging := await lagging_nodes(self._client, self._name)):
            raise NodeAway(otherwise.format(lagging[0]))


async def superseded(messages: AsyncIterator[Stored]) -> list[int]:
    """The sequences of those of a subject's messages that may go. That is read from the log, and never taken on trust.

    They are all before a `Retired`, or all before an erasure of which every part is there. Otherwise none may go.
    """
    sequences: list[int] = []
    may_go = before_part_0 = 0
    next_part: int | None = None
    async for stored in messages:
        may_go, tombstone = 0, _tombstone_in(stored)
        if isinstance(tombstone, e.Erased) and tombstone.part in (0, next_part):
            before_part_0 = len(sequences) if tombstone.part == 0 else before_part_0
            may_go, next_part = 0 if tombstone.more else before_part_0, tombstone.part + 1
        else:
            may_go, next_part = len(sequences) if isinstance(tombstone, e.Retired) else 0, None
        sequences.append(stored.sequence)
    return sequences[:may_go]


def _tombstone_in(stored: Stored) -> e.Tombstone | None:
    if b'"Erased"' in stored.data or b'"Retired"' in stored.data:
        with suppress(BrokenLog):
            return next((event for event in unseal(stored).events if isinstance(event, e.TOMBSTONES)), None)
    return None
