"""The folded states that a process keeps, bounded by their number and by an estimate of their memory.

Small and large states are kept apart, so a large one never evicts a small one. One state that is too large for either
part has a place of its own, so that it is not replayed for each command.
"""

from typing import Any, NamedTuple

from cachetools import LRUCache

from codraft_broker.log.chain import Folded
from codraft_contracts import limits

# An earlier state shares its content with the latest, but has its own tables, with a row for each stored message.
EARLIER_BYTES_PER_MESSAGE = 100


class _Entry(NamedTuple):
    """`states` are one subject's, oldest first."""

    states: tuple[Folded[Any], ...]
    size_bytes: int


def _bounded(most_bytes: int) -> LRUCache[str, _Entry]:
    """No entry counts as less than an equal part, which bounds their number too."""
    least = most_bytes // limits.CACHED_AGGREGATES
    return LRUCache(most_bytes, lambda entry: max(entry.size_bytes, least))


class FoldedCache:
    """`earlier` is how many superseded states to keep of each subject."""

    def __init__(self, earlier: int = 0) -> None:
        self._earlier = earlier
        self._small = _bounded(limits.CACHED_SMALL_BYTES)
        self._large = _bounded(limits.CACHED_LARGE_BYTES)
        self._largest: LRUCache[str, _Entry] = LRUCache(1)

    @property
    def size_bytes(self) -> int:
        return int(self._small.currsize + self._large.currsize) + sum(e.size_bytes for e in self._largest.values())

    def get(self, subject: str) -> Folded[Any] | None:
        entry = self._entry(subject)
        return entry.states[-1] if entry else None

    def at(self, subject: str, version: int) -> Folded[Any] | None:
        entry = self._entry(subject)
        return next((state for state in entry.states if state.version == version), None) if entry else None

    def put(self, subject: str, folded: Folded[Any]) -> None:
        old = self._small.pop(subject, None) or self._large.pop(subject, None) or self._largest.pop(subject, None)
        # After a tombstone a state has no earlier messages, and nothing from before it may be kept.
        earlier = old.states[-self._earlier :] if old and self._earlier and folded.message_count > 1 else ()
        size_bytes = folded.size_bytes + sum(state.message_count for state in earlier) * EARLIER_BYTES_PER_MESSAGE
        if earlier:
            # What the oldest state holds for a while, the latest may have let go of.
            size_bytes += earlier[0].held_bytes
        self._part_for(size_bytes)[subject] = _Entry((*earlier, folded), size_bytes)

    def _entry(self, subject: str) -> _Entry | None:
        return self._small.get(subject) or self._large.get(subject) or self._largest.get(subject)

    def _part_for(self, size_bytes: int) -> LRUCache[str, _Entry]:
        if size_bytes <= limits.SMALL_AGGREGATE_BYTES:
            return self._small
        return self._large if size_bytes <= limits.CACHED_LARGE_BYTES // 2 else self._largest
