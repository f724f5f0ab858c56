"""A checkpoint's cost follows what has changed. This times the work from the messages to the synced disk."""

from contextlib import ExitStack, closing
from functools import partial
from itertools import count

import msgspec

from bench.rig import STAGED, Figure, alternate
from codraft_broker.checkpoints import linking
from codraft_broker.checkpoints.folder import JOURNAL, Folder
from codraft_broker.checkpoints.journal import Head
from codraft_broker.log.stream import Stored
from codraft_broker.session.projector import SESSIONS
from codraft_contracts.canonical import sha256

HEADS_PER_FILL = 10_000


async def checkpoints(rig):
    # A round changes 1,100 subjects of the larger log, and none of them twice.
    sizes = rig.count(100_000, least=1100), rig.count(10_000, least=100)
    rounds = range(rig.count(100, least=1))
    with ExitStack() as stack:
        large, small = (
            _Log(stack.enter_context(closing(Folder(rig.folder / f"checkpoints-{number}"))), size)
            for number, size in enumerate(sizes)
        )

        async def turns(*sides):
            for _ in rounds:
                yield [side() for side in sides]

        before = [log.journal_bytes for log in (large, small)]
        by_size = await alternate(turns(partial(large.change, 10), partial(small.change, 10)))
        grown = [(log.journal_bytes - size) / len(rounds) for log, size in zip((large, small), before, strict=True)]
        by_change = await alternate(turns(partial(large.change, 1000), partial(large.change, 100)))
        opening = await alternate(turns(lambda: large.reopen, lambda: small.reopen))
    return [
        Figure("checkpoints, 100,000 subjects against 10,000: signing 10 changes", *by_size, "ms", 1.3),
        Figure("checkpoints, 100,000 subjects against 10,000: bytes for 10 changes", *grown, "B", 1.3),
        Figure("checkpoints, 100,000 subjects against 10,000: opening the folder", *opening, "ms", 1.3),
        Figure("checkpoints: signing 1,000 changes against 100", *by_change, "ms", 12),
    ]


class _Log:
    def __init__(self, folder, size):
        self._folder, self._size, self._next = folder, size, count()
        for start in range(0, size, HEADS_PER_FILL):
            numbers = range(start, min(size, start + HEADS_PER_FILL))
            with folder.turn() as position:
                folder.append(position, {_subject(n): Head(1, sha256(b"%d" % n)) for n in numbers}, baseline=False)

    @property
    def journal_bytes(self):
        return (self._folder.path / JOURNAL).stat().st_size

    def change(self, subjects):
        """A function that signs one new message on each of so many subjects."""
        messages = [self._next_message(_subject(next(self._next) % self._size)) for _ in range(subjects)]

        async def sign():
            with self._folder.turn() as position:
                heads = linking.link(messages, self._folder.index.head).heads
                self._folder.append(position, heads)
            assert len(heads) == subjects

        return sign

    async def reopen(self):
        with closing(Folder(self._folder.path)) as folder:
            folder.position()

    def _next_message(self, subject):
        head, events = self._folder.index.head(subject), [{"type": "SnapshotStaged", "snapshot": STAGED}]
        envelope = {"version": head.version + 1, "prev": head.hash, "events": events, "salt": "0" * 32}
        return Stored(subject, 0, msgspec.json.encode(envelope))


def _subject(number):
    return SESSIONS.subject(sha256(b"%d" % number)[:32])
