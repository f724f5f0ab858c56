"""Finds an agent's attachments. A bridge key or a script has a series of them: when one is full, the next begins."""

from cachetools import LRUCache

from codraft_broker.bridge.location import id_of
from codraft_broker.bridge.state import ATTACHMENTS, Attachment, series_of
from codraft_broker.log.replica import Replica
from codraft_contracts.events import BridgeAttached

SERIES_REMEMBERED = 10_000


def neighbour(attachment_id: str, step: int) -> str:
    series, _, number = attachment_id.rpartition("-")
    return f"{series}-{int(number) + step}"


class Series:
    def __init__(self, replica: Replica) -> None:
        self._replica = replica
        # Where to start looking in each series. An attachment that is full stays full, so this never goes too far.
        self._numbers: LRUCache[str, int] = LRUCache(SERIES_REMEMBERED)

    async def current(self, attached: BridgeAttached) -> str:
        """The id of the first attachment that this process has not heard to be full or retired."""
        if attached.session_id:
            return id_of(attached)
        series = series_of(attached)
        number = self._numbers.get(series)
        if number is None:
            number = await self._last_stored(attached)
        while True:
            self._numbers[series] = number
            state = (await self._replica.peek(ATTACHMENTS, id_of(attached, number))).state
            if state is None or (isinstance(state, Attachment) and not state.is_full):
                return id_of(attached, number)
            number += 1

    async def previous(self, attachment_id: str) -> Attachment | None:
        """The attachment before this one. It matters only until the agent has read the form through this one."""
        if attachment_id.endswith("-0"):
            return None
        state = (await self._replica.peek(ATTACHMENTS, attachment_id)).state
        if isinstance(state, Attachment) and state.last_read:
            return None
        previous = (await self._replica.load(ATTACHMENTS, neighbour(attachment_id, -1))).state
        return previous if isinstance(previous, Attachment) else None

    async def is_disconnected_after(self, attachment_id: str) -> bool:
        """A full attachment still answers old requests, but the person's Disconnect is stored in a later one.

        So this reads the head: a cached copy may not show yet that the attachment is full.
        """
        state = (await self._replica.load(ATTACHMENTS, attachment_id)).state
        if not isinstance(state, Attachment) or not state.is_full:
            return False
        while state is not None:
            if isinstance(state, Attachment) and not state.is_full:
                return not state.connected
            attachment_id = neighbour(attachment_id, 1)
            state = (await self._replica.load(ATTACHMENTS, attachment_id)).state
        return False

    async def _last_stored(self, attached: BridgeAttached) -> int:
        number = 0
        while await self._replica.stream.head(ATTACHMENTS.subject(id_of(attached, number + 1))):
            number += 1
        return number
