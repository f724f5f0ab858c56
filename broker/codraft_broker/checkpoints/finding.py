"""Finds the checkpointed heads that the log no longer holds. Usually it reads only those of the gates."""

import asyncio
from functools import partial

from nats.aio.client import Client

from codraft_broker.checkpoints import comparing, linking
from codraft_broker.checkpoints.journal import Head
from codraft_broker.checkpoints.signer import Signer
from codraft_broker.log import api, rewind
from codraft_broker.log.jetstream import NatsStream
from codraft_contracts import subjects
from codraft_contracts.connection import Outage

HEADS_AT_ONCE = 64


class Comparison:
    """After `run`: `lost` has the heads that are gone, and `absent` counts the stream's sequences with no message.

    With `is_renumbered`, the checkpoints' place in the stream no longer holds, as after a restore or a cut.
    """

    def __init__(self, client: Client, signer: Signer) -> None:
        self._client = client
        self._signer = signer
        self._stream = NatsStream(client, subjects.LOG_STREAM)
        self.lost: dict[str, Head] = {}
        self.absent = 0
        self.is_renumbered = False

    async def is_whole(self) -> bool:
        await self.run()
        return not self.lost and not await comparing.empty_sequences_at_the_end(self._stream)

    async def is_unchanged(self) -> bool:
        return await self.is_whole() and not self.is_renumbered

    async def run(self) -> None:
        """The checkpoints are read before the log, which may only have grown since."""
        self.lost, self.is_renumbered = {}, False
        position = await self._signer.in_thread(self._signer.folder.position)
        info = await api.stream_info(self._client, subjects.LOG_STREAM)
        if info is None:
            raise Outage(f"The stream {subjects.LOG_STREAM} does not exist.")
        self.absent, cursor = info.state.last_seq - info.state.messages, position.cursor
        if cursor.sequence:
            self.is_renumbered = not await rewind.holds(self._stream, cursor.sequence, cursor.subject, cursor.hash)
        if self.is_renumbered or position.absent is None:
            await self._compare(counts=None)
            return
        # A message that fails its checksum is still counted, so no count shows a revocation that was lost so.
        for kind in linking.GATES:
            await self._compare(counts=None, prefix=f"{subjects.LOG}.{kind}.")
        if position.absent != self.absent:
            # Messages have gone from the middle. Erasing does that, and so does damage.
            await self._compare(await self._stream.counts(f"{subjects.LOG}.>"))

    async def _compare(self, counts: dict[str, int] | None, prefix: str = "") -> None:
        """With each subject's number of messages, only those that have too few are read."""
        after, folder = prefix, self._signer.folder
        while page := await self._signer.in_thread(partial(folder.heads, after, HEADS_AT_ONCE)):
            if not after.startswith(prefix):
                return
            after = next(reversed(page))
            page = {subject: head for subject, head in page.items() if subject.startswith(prefix)}
            if counts is not None:
                page = {s: head for s, head in page.items() if counts.get(s, 0) <= head.version - head.kept_from}
            verdicts = await asyncio.gather(*(comparing.is_lost(self._stream, *each) for each in page.items()))
            self.lost |= {subject: page[subject] for subject, is_lost in zip(page, verdicts, strict=True) if is_lost}
